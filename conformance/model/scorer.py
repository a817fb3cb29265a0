"""What anything that scores a server must offer to be put on trial with mutants."""

from typing import Literal, Protocol, TypeVar

from msgspec import Struct

Sources = TypeVar("Sources", contravariant=True)

# How closely a scorer says what turned red, from the strongest proof to the weakest.
Evidence = Literal["finding", "rule", "exit_status"]


class Alarm(Struct, frozen=True, kw_only=True):
    """One thing that a scorer objects to. What the scorer cannot tell is None."""

    rule: str | None = None
    server: int | None = None  # its rank in the reading, which survives a rename
    subject: str | None = None  # Subject.key
    red: bool = True  # False: the scorer could not decide, which catches nothing


class ScorerError(Exception):
    """The scorer gave no verdict. The message says why."""


class ScorerTimeout(ScorerError):
    """The scorer ran out of time."""


class Scorer(Protocol[Sources]):
    @property
    def rules(self) -> tuple[str, ...]:
        """The ids of the rules that it claims to enforce."""

    @property
    def evidence(self) -> Evidence: ...

    def score(self, sources: Sources) -> tuple[Alarm, ...]:
        """Nothing when all is green. Raises ScorerError rather than guess."""
