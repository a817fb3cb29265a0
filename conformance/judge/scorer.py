"""The judge as a scorer, to be put on trial with mutants."""

from collections.abc import Callable, Sequence

from conformance.checking.wording import Lang
from conformance.judge.judgement import Judgement
from conformance.judge.rubric import Rubric
from conformance.judge.run import LASTING_FAULTS, judge_material
from conformance.judge.sources import main_sources
from conformance.llm import Model, ModelError
from conformance.model.errors import UsageError
from conformance.model.scorer import Evidence, Mark, ScorerError, ScorerTimeout, Scoring
from conformance.source.tree import Tree


class JudgeScorer:
    """The same text is never sent twice: a change that the judge cannot see keeps the mark that it had."""

    evidence: Evidence = "mark"

    def __init__(
        self,
        rubric: Rubric,
        model: Model,
        repeats: int,
        rules: Sequence[str],
        document: Callable[[Judgement], str],
        lang: Lang = "en",
    ) -> None:
        self._lang: Lang = lang
        self.rules = tuple(rules)
        self.description = f"the judge ({model.name}, rubric {rubric.name}, {repeats} repeats)"
        self._rubric, self._model, self._repeats, self._document = rubric, model, repeats, document
        self._known: dict[str, Scoring] = {}
        self._stopped_by: str | None = None

    def score(self, sources: Tree) -> Scoring:
        try:
            return self._score(sources)
        except ModelError as error:
            if error.kind in LASTING_FAULTS:
                self._stopped_by = str(error)
            raise (ScorerTimeout if error.kind == "timeout" else ScorerError)(str(error)) from None
        except UsageError as error:
            raise ScorerError(str(error)) from None

    def _score(self, sources: Tree) -> Scoring:
        material = main_sources(sources)
        if (digest := material.digest) not in self._known:
            if self._stopped_by:
                raise ScorerError(f"not asked, after an earlier failure: {self._stopped_by}")
            judgement = judge_material(material, self._rubric, self._model, self._repeats, self._lang)
            self._known[digest] = Scoring(
                files={"judge.json": self._document(judgement).encode()},
                mark=Mark(judgement.score, judgement.spread),
            )
        return self._known[digest]
