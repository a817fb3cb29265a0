"""The results of running a suite: one `CaseResult` for each model, track and case."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, pstdev
from typing import Any, Literal

from msgspec import Struct

from conformance.llm import Usage

# `error`: no usable reply (a failed request, a refusal, a cut-off). It has no score.
Status = Literal["pass", "warn", "fail", "error"]
STATUSES: tuple[Status, ...] = ("pass", "warn", "fail", "error")
_WORST_FIRST: tuple[Status, ...] = ("fail", "error", "warn", "pass")
DEFAULT_TRACK = "default"


class Call(Struct, frozen=True):
    name: str
    arguments: dict[str, Any] = {}
    # What the model wrote, if that was not a JSON object.
    malformed_arguments: str | None = None
    # What the tool answered, in a trajectory.
    result: str | None = None


class CriticDetail(Struct, frozen=True, kw_only=True):
    """One term of a score: it earned `credit` (0 to 1) times `weight`."""

    tool: str
    # None for the choice of the tool itself, whose `critic` is "tool".
    argument: str | None
    critic: str
    expected: Any
    actual: Any
    credit: float
    weight: float


class Check(Struct, frozen=True):
    """A named verdict. A trajectory case keeps `trajectory`, `response` and `effects` apart."""

    name: str
    status: Status
    reasons: tuple[str, ...] = ()


class Attempt(Struct, frozen=True, kw_only=True):
    """One repeat of a case."""

    status: Status
    # None when the status is `error`.
    score: float | None = None
    calls: tuple[Call, ...] = ()
    response: str = ""
    details: tuple[CriticDetail, ...] = ()
    checks: tuple[Check, ...] = ()
    # Why it did not pass, beyond what `checks` say; for an error, its message.
    reasons: tuple[str, ...] = ()
    # For an error: the `ModelError.kind`, such as `refused`.
    error_kind: str | None = None
    usage: Usage = Usage()


class CaseResult(Struct, frozen=True, kw_only=True):
    case: str
    kind: Literal["selection", "trajectory"]
    model: str
    # Fixed or recorded calls were played: this says nothing about a real model.
    scripted: bool = False
    track: str = DEFAULT_TRACK
    status: Status
    user: str = ""
    expected: tuple[Call, ...] = ()
    repeats: tuple[Attempt, ...]

    @property
    def scores(self) -> list[float]:
        return [attempt.score for attempt in self.repeats if attempt.score is not None]

    @property
    def score(self) -> float | None:
        """The mean over the repeats that have a score."""
        return fmean(self.scores) if self.scores else None

    @property
    def deviation(self) -> float | None:
        return pstdev(self.scores) if self.scores else None

    @property
    def usage(self) -> Usage:
        return sum((attempt.usage for attempt in self.repeats), Usage())

    @property
    def worst(self) -> Attempt:
        """The repeat to show when there is room for one."""
        return min(self.repeats, key=lambda each: (_WORST_FIRST.index(each.status), each.score or 0))


class ModelInfo(Struct, frozen=True):
    name: str
    scripted: bool = False


class Results(Struct, frozen=True, kw_only=True):
    suite: str
    models: tuple[ModelInfo, ...]
    tracks: tuple[str, ...]
    # Not a full grid: a scripted case runs on no other model, and a case may keep to some tracks.
    cases: tuple[CaseResult, ...]
    notes: tuple[str, ...] = ()
    # Tracks shown for comparison only, such as a vague one: their failures do not set the exit status.
    baseline_tracks: tuple[str, ...] = ()

    def of(self, model: str, track: str) -> list[CaseResult]:
        return [case for case in self.cases if (case.model, case.track) == (model, track)]

    @property
    def usage(self) -> Usage:
        return sum((case.usage for case in self.cases), Usage())

    @property
    def exit_status(self) -> int:
        """1 if a case failed, else 2 if one had no usable reply, else 0."""
        if any(case.status == "fail" and case.track not in self.baseline_tracks for case in self.cases):
            return 1
        return 2 if any(case.status == "error" for case in self.cases) else 0


def worst_status(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=_WORST_FIRST.index, default="pass")


def counts(cases: Iterable[CaseResult]) -> dict[Status, int]:
    found = Counter(case.status for case in cases)
    return {status: found[status] for status in STATUSES}


def mean_score(cases: Sequence[CaseResult]) -> float | None:
    """Cases without a score are left out, not counted as zeros."""
    scores = [score for case in cases if (score := case.score) is not None]
    return fmean(scores) if scores else None
