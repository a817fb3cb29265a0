"""The model judge's mark, as a part of a student's."""

from msgspec import Struct

from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.grade.flags import flag
from conformance.grade.results import Detail, Flag, Part
from conformance.judge import Rubric, judge_tree, load_rubric
from conformance.llm import Model, connect, endpoint_from_env
from conformance.model.errors import UsageError
from conformance.source.tree import Tree


class Judge(Struct, frozen=True, kw_only=True):
    weight: float
    rubric: Rubric
    model: Model
    repeats: int = 1

    @classmethod
    def from_env(cls, weight: float, rubric: str, repeats: int) -> "Judge":
        loaded, endpoint = load_rubric(rubric), endpoint_from_env()
        if endpoint is None:
            raise UsageError("the judge has a weight, but no model: set LLM_ENDPOINT and LLM_MODEL")
        return cls(weight=weight, rubric=loaded, model=connect(endpoint), repeats=repeats)

    def mark(self, sources: Tree, lang: Lang) -> tuple[Part, list[Flag]]:
        try:
            judgement = judge_tree(sources, self.rubric, self.model, self.repeats, lang)
        except UsageError as error:
            part = Part(kind="judge", weight=self.weight, score=None, note=str(error))
            return part, [flag("judge-error", lang, str(error))]
        say = Words(lang)
        details = tuple(
            Detail(
                name=say.term(each.title or each.id),
                earned=each.points,
                possible=each.maximum,
                note=each.reason,
                quotes=tuple(quote.text for quote in each.quotes if quote.verified),
            )
            for each in judgement.dimensions
        )
        capped = [say.term(each.description) for each in judgement.disqualifications]
        doubts = [*capped, *(say.message("judge", each.message) for each in judgement.flags)]
        part = Part(
            kind="judge", weight=self.weight, score=judgement.score, details=details, note=" ".join(capped)
        )
        return part, [flag("judge-evidence", lang, *doubts)] if doubts else []
