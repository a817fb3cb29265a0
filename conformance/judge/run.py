"""Asks the model. Every failure is a `ModelError` or a `UsageError`, never a mark."""

from conformance.checking.wording import Lang
from conformance.judge.judgement import Judgement
from conformance.judge.material import Material
from conformance.judge.prompt import request_for
from conformance.judge.reply import read_reply
from conformance.judge.rubric import Rubric
from conformance.judge.sources import main_sources
from conformance.llm import Model, ModelError
from conformance.model.errors import UsageError
from conformance.source.tree import Tree

# Kinds of ModelError that the next request would meet too.
LASTING_FAULTS = ("url", "model", "key", "quota")


def judge_tree(tree: Tree, rubric: Rubric, model: Model, repeats: int = 1, lang: Lang = "en") -> Judgement:
    """Marks the main sources of one project, with one request for each repeat."""
    return judge_material(main_sources(tree), rubric, model, repeats, lang)


def judge_text(text: str, rubric: Rubric, model: Model, repeats: int = 1, lang: Lang = "en") -> Judgement:
    """Marks any text, as it is."""
    return judge_material(Material.of_text(text), rubric, model, repeats, lang)


def judge_material(
    material: Material, rubric: Rubric, model: Model, repeats: int, lang: Lang = "en"
) -> Judgement:
    if repeats < 1:
        raise UsageError(f"the number of repeats must be at least 1, not {repeats}")
    check_size(material, rubric)
    request = request_for(material, rubric, lang)
    try:
        runs = tuple(read_reply(model.complete(request), material, rubric) for _ in range(repeats))
    except ModelError as error:
        if error.kind == "truncated":
            raise ModelError(
                error.kind, f"{error}; LLM_JUDGE_MAX_TOKENS sets the limit", error.usage
            ) from None
        raise
    return Judgement(rubric=rubric, model=model.name, runs=runs, problems=material.problems)


def check_size(material: Material, rubric: Rubric) -> None:
    if material.size > rubric.max_characters:
        largest = max(material.documents, key=lambda document: len(document.text))
        raise UsageError(
            f"too large to judge: {material.size:,} characters ({len(largest.text):,} in {largest.path}), "
            f"and the rubric's max-characters is {rubric.max_characters:,}; nothing was sent"
        )
