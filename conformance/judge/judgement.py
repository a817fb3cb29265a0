"""What the judge found, once we have checked it."""

from statistics import fmean
from typing import Literal

from msgspec import Struct

from conformance.judge.material import Place
from conformance.judge.rubric import Rubric
from conformance.model.facts import Problem

FlagKind = Literal[
    "unsupported_points", "unverified_quote", "unsupported_defect", "unsteady_verdict", "broken_source"
]


class Quote(Struct, frozen=True):
    text: str
    place: Place | None  # None: it is not in what the judge was shown, or is too short to show anything

    @property
    def verified(self) -> bool:
        return self.place is not None


class Flag(Struct, frozen=True):
    """Something that a person should look at before trusting the mark."""

    kind: FlagKind
    message: str


class DimensionMark(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    maximum: float
    points: float  # those that count: a quote bears them out
    claimed: float  # those that the model gave
    reason: str
    quotes: tuple[Quote, ...]
    flags: tuple[Flag, ...] = ()


class Disqualification(Struct, frozen=True):
    id: str
    description: str
    quote: Quote


class Run(Struct, frozen=True, kw_only=True):
    """One reply."""

    score: float
    dimensions: tuple[DimensionMark, ...]
    disqualifications: tuple[Disqualification, ...]  # those with a verified quote
    flags: tuple[Flag, ...]  # beside those of its dimensions
    input_tokens: int
    output_tokens: int


class Judgement(Struct, frozen=True, kw_only=True):
    rubric: Rubric
    model: str
    runs: tuple[Run, ...]
    problems: tuple[Problem, ...] = ()  # sources that do not parse

    @property
    def score(self) -> float:
        """Out of 10: the mean over the runs."""
        return round(fmean(run.score for run in self.runs), 2)

    @property
    def spread(self) -> float:
        """The highest mark less the lowest. One run has none, which does not show the judge to be steady."""
        scores = [run.score for run in self.runs]
        return round(max(scores) - min(scores), 2)

    @property
    def disqualified(self) -> bool:
        return 2 * sum(bool(run.disqualifications) for run in self.runs) >= len(self.runs)

    @property
    def passed(self) -> bool:
        return self.rubric.reached_by(self.score) and not self.disqualified and not self.problems

    @property
    def dimensions(self) -> tuple[DimensionMark, ...]:
        return tuple(map(_merged, zip(*(run.dimensions for run in self.runs), strict=True)))

    @property
    def disqualifications(self) -> tuple[Disqualification, ...]:
        return tuple({each.id: each for run in self.runs for each in run.disqualifications}.values())

    @property
    def flags(self) -> tuple[Flag, ...]:
        """All of them, those of the dimensions included."""
        flags = [
            *(Flag("broken_source", f"{p.location.path} is not valid: {p.detail}") for p in self.problems),
            *(flag for dimension in self.dimensions for flag in dimension.flags),
            *(flag for run in self.runs for flag in run.flags),
        ]
        passing = sum(self.rubric.reached_by(run.score) for run in self.runs)
        if 0 < passing < len(self.runs):
            flags.append(Flag("unsteady_verdict", f"{passing} of {len(self.runs)} runs reach the threshold"))
        return tuple(dict.fromkeys(flags))

    @property
    def input_tokens(self) -> int:
        return sum(run.input_tokens for run in self.runs)

    @property
    def output_tokens(self) -> int:
        return sum(run.output_tokens for run in self.runs)


def _merged(marks: tuple[DimensionMark, ...]) -> DimensionMark:
    """Mean points, with the words of the run that is nearest to them."""
    mean = fmean(mark.points for mark in marks)
    typical = min(marks, key=lambda mark: abs(mark.points - mean))
    return DimensionMark(
        id=typical.id,
        title=typical.title,
        maximum=typical.maximum,
        points=round(mean, 2),
        claimed=round(fmean(mark.claimed for mark in marks), 2),
        reason=typical.reason,
        quotes=typical.quotes,
        flags=tuple(dict.fromkeys(flag for mark in marks for flag in mark.flags)),
    )
