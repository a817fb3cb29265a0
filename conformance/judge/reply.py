"""Checks a reply against the rubric and the sources, and adds up the mark."""

import msgspec
from msgspec import Struct

from conformance.judge.judgement import DimensionMark, Disqualification, Flag, Quote, Run
from conformance.judge.material import Material
from conformance.judge.rubric import Dimension, Rubric
from conformance.llm import ModelError, Reply, json_in


class _Mark(Struct):
    points: float
    quotes: list[str] | str | None = None
    reason: str | None = None


class _Claim(Struct):
    id: str
    quote: str | None = None


class _Answer(Struct):
    dimensions: dict[str, _Mark]
    disqualifying: list[_Claim] | None = None


def read_reply(reply: Reply, material: Material, rubric: Rubric) -> Run:
    answer = _answer(reply, rubric)
    marks = tuple(_checked(each, answer.dimensions[each.id], material) for each in rubric.dimensions)
    score = rubric.out_of_ten(sum(mark.points for mark in marks))
    defects = {defect.id: defect for defect in rubric.disqualifying}
    proven, flags = [], []
    for claim in answer.disqualifying or ():
        defect, quote = defects[claim.id], _quote(claim.quote or "", material)
        if quote.verified:
            proven.append(Disqualification(defect.id, defect.description, quote))
            score = min(score, defect.cap)
        else:
            flags.append(Flag("unsupported_defect", f"{defect.id}: no verified quote, so it is not applied"))
    return Run(
        score=round(score, 2),
        dimensions=marks,
        disqualifications=tuple(proven),
        flags=tuple(flags),
        input_tokens=reply.usage.input_tokens,
        output_tokens=reply.usage.output_tokens,
    )


def _answer(reply: Reply, rubric: Rubric) -> _Answer:
    def unusable(cause: str) -> ModelError:
        return ModelError("malformed", f"the judge's reply is not a mark: {cause}", reply.usage)

    try:
        answer = msgspec.convert(json_in(reply.text), _Answer, strict=False)
    except (msgspec.ValidationError, ModelError, UnicodeError) as error:
        raise unusable(str(error)) from None
    for dimension in rubric.dimensions:
        mark = answer.dimensions.get(dimension.id)
        if mark is None:
            raise unusable(f"it leaves out '{dimension.id}'")
        if not 0 <= mark.points <= dimension.points:
            raise unusable(f"{mark.points:g} for '{dimension.id}' is outside 0 to {dimension.points:g}")
    if rubric.disqualifying and answer.disqualifying is None:
        raise unusable("it does not say whether there is a disqualifying defect")
    for claim in answer.disqualifying or ():
        if claim.id not in (defect.id for defect in rubric.disqualifying):
            raise unusable(f"the rubric has no disqualifying defect {claim.id[:64]!r}")
    return answer


def _checked(dimension: Dimension, mark: _Mark, material: Material) -> DimensionMark:
    texts = [mark.quotes] if isinstance(mark.quotes, str) else mark.quotes or []
    quotes = tuple(_quote(text, material) for text in dict.fromkeys(texts) if text.strip())
    supported = any(quote.verified for quote in quotes)
    flags = []
    if mark.points and not supported:
        message = f"{dimension.id}: {mark.points:g} given with no verified quote, and not counted"
        flags.append(Flag("unsupported_points", message))
    elif not all(quote.verified for quote in quotes):
        flags.append(Flag("unverified_quote", f"{dimension.id}: a quote was not found, or is too short"))
    return DimensionMark(
        id=dimension.id,
        title=dimension.title or dimension.id,
        maximum=dimension.points,
        points=mark.points if supported else 0.0,
        claimed=mark.points,
        reason=mark.reason or "",
        quotes=quotes,
        flags=tuple(flags),
    )


def _quote(text: str, material: Material) -> Quote:
    return Quote(text, material.locate(text))
