"""A tool-selection case, as users write it."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta
from msgspec.structs import replace

from conformance.source.records import Record

Fuzzy = Literal["minimal", "very-low", "low", "medium", "high", "very-high", "critical"]
FUZZY_WEIGHTS = {"minimal": 1, "very-low": 2, "low": 3, "medium": 4, "high": 5, "very-high": 6, "critical": 7}
Filled = Annotated[str, Meta(pattern=r"\S")]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Amount = Annotated[float, Meta(ge=0, le=1e12)]
_TOLERANCE, _MAX_DIFFERENCE = 500.0, 7200.0


class Critic(Record, frozen=True, kw_only=True):
    argument: Filled
    kind: Literal["exact", "similarity", "numeric", "datetime", "none"] = "exact"
    weight: _Amount | Fuzzy = 1.0
    # Without it, the critic applies to every expected call that has the argument.
    tool: str | None = None
    range: tuple[float, float] | None = None
    # The similarity from which a text earns full credit.
    similarity_threshold: Annotated[float, Meta(gt=0, le=1)] | None = None
    tolerance_seconds: _Amount | None = None
    max_difference_seconds: _Amount | None = None

    def __post_init__(self) -> None:
        if (self.kind == "numeric") != (self.range is not None):
            raise ValueError("a numeric critic needs a 'range', and no other kind takes one")
        if self.range and not 0 < self.range[1] - self.range[0] < math.inf:
            raise ValueError("'range' must be two finite numbers, the lower first")
        if self.kind != "similarity" and self.similarity_threshold is not None:
            raise ValueError("only a similarity critic takes 'similarity-threshold'")
        if self.kind != "datetime" and (self.tolerance_seconds, self.max_difference_seconds) != (None, None):
            raise ValueError("only a datetime critic takes 'tolerance-seconds' or 'max-difference-seconds'")
        if self.seconds[0] > self.seconds[1]:
            raise ValueError("'tolerance-seconds' must not exceed 'max-difference-seconds'")

    @property
    def seconds(self) -> tuple[float, float]:
        """The gap that still earns full credit, and the one that earns none."""
        tolerance, most = self.tolerance_seconds, self.max_difference_seconds
        if tolerance is None:
            tolerance = _TOLERANCE if most is None or most > _TOLERANCE else 0.0
        return tolerance, max(_MAX_DIFFERENCE, tolerance) if most is None else most


class Rubric(Record, frozen=True, kw_only=True):
    """A score below `fail_threshold` fails; else one below `warn_threshold` warns."""

    fail_threshold: _Share = 0.8
    warn_threshold: _Share = 0.9
    fail_on_tool_selection: bool = True
    fail_on_tool_call_quantity: bool = True
    tool_selection_weight: _Amount = 1.0

    def __post_init__(self) -> None:
        if self.fail_threshold > self.warn_threshold:
            raise ValueError(f"'fail-threshold' must not exceed 'warn-threshold' ({self.warn_threshold:g})")
        if self.fail_threshold == 0:
            raise ValueError("with a 'fail-threshold' of 0 no score could fail")


class WrittenCall(Record, frozen=True, kw_only=True):
    tool: Filled
    arguments: dict[str, Any] = {}  # noqa: RUF012


class PastCall(WrittenCall, frozen=True, kw_only=True):
    result: str


class Turn(Record, frozen=True, kw_only=True):
    """A message from before the case's own."""

    role: Literal["user", "assistant"]
    text: str = ""
    calls: tuple[PastCall, ...] = ()

    def __post_init__(self) -> None:
        if self.calls and self.role == "user":
            raise ValueError("only the assistant makes 'calls'")
        if not (self.text.strip() or self.calls):
            raise ValueError("a turn needs a 'text' or 'calls'")


class Expectation(Record, frozen=True, kw_only=True):
    """What a case expects on a track whose tools differ. A key left out keeps the case's."""

    expected: tuple[WrittenCall, ...] | None = None
    critics: tuple[Critic, ...] | None = None


_OfTool = TypeVar("_OfTool", WrittenCall, PastCall, Critic)


class Case(Record, frozen=True, kw_only=True):
    name: Filled
    user: Filled
    context: tuple[Turn, ...] = ()
    # Empty: no call is expected. None: not written yet, which only capturing allows.
    expected: tuple[WrittenCall, ...] | None = None
    critics: tuple[Critic, ...] = ()
    rubric: Rubric | None = None
    on_track: dict[str, Expectation] = {}  # noqa: RUF012
    # Played in place of a model's reply.
    script: tuple[WrittenCall, ...] | None = None

    @property
    def scripted(self) -> bool:
        return self.script is not None

    def expectation(self, track: str) -> tuple[tuple[WrittenCall, ...] | None, tuple[Critic, ...]]:
        own = self.on_track.get(track, Expectation())
        return (
            self.expected if own.expected is None else own.expected,
            self.critics if own.critics is None else own.critics,
        )

    def renamed(self, names: Mapping[str, str]) -> "Case":
        """For a track that names its tools otherwise. `on_track` already uses that track's names."""

        def each(items: tuple[_OfTool, ...]) -> tuple[_OfTool, ...]:
            return tuple(replace(item, tool=names.get(item.tool or "", item.tool)) for item in items)

        return replace(
            self,
            context=tuple(replace(turn, calls=each(turn.calls)) for turn in self.context),
            expected=self.expected and each(self.expected),
            critics=each(self.critics),
            script=self.script and each(self.script),
        )
