"""What anything that scores a server must offer to be put on trial with mutants."""

from typing import Literal, Protocol, TypeVar

from msgspec import Struct

Sources = TypeVar("Sources", contravariant=True)

# How closely a scorer says what turned red, from the strongest proof to the weakest.
Evidence = Literal[
    "finding",  # the rule, and the subject that it accuses
    "rule",  # the rule, through a mapping from its own tests
    "report",  # which of its tests, but nothing says whether that is the right one
    "exit_status",  # only that it turned red
    "mark",  # only that its mark moved, by more than it does on the unchanged sources
]


class Alarm(Struct, frozen=True, kw_only=True):
    """One thing that a scorer objects to. What the scorer cannot tell is None."""

    rule: str | None = None
    server: int | None = None  # its rank in the reading, which survives a rename
    subject: str | None = None  # Subject.key
    test: str | None = None  # an outside scorer's own name for what objects: a test, or one of its rules
    red: bool = True  # False: the scorer could not decide, which catches nothing


class Mark(Struct, frozen=True):
    """From a scorer that gives a number, and not always the same one."""

    mean: float
    spread: float  # the highest of its repeats, less the lowest


class Scoring(Struct, frozen=True):
    """A scorer's answer about one tree. It is green when there is no alarm."""

    alarms: tuple[Alarm, ...] = ()
    passed: frozenset[Alarm] = frozenset()  # the alarms that it looked for and did not raise
    files: dict[str, bytes] = {}  # its own words, by relative file name, to keep as evidence
    mark: Mark | None = None  # when there is one, it is on trial instead of the alarms


class ScorerError(Exception):
    """The scorer gave no verdict. The message says why."""

    def __init__(self, message: str, files: dict[str, bytes] | None = None) -> None:
        super().__init__(message)
        self.files = files or {}


class ScorerTimeout(ScorerError):
    """The scorer ran out of time."""


class Scorer(Protocol[Sources]):
    @property
    def description(self) -> str:
        """What is on trial, for people."""

    @property
    def rules(self) -> tuple[str, ...]:
        """The ids of the rules that it claims to enforce."""

    @property
    def evidence(self) -> Evidence:
        """Read after the baseline, which may show what the scorer can tell."""

    def score(self, sources: Sources) -> Scoring:
        """The first call is about the unchanged sources. Raises ScorerError rather than guess."""
