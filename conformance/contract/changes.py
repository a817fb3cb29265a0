"""The result of a comparison."""

from typing import Literal, get_args

from msgspec import Struct

from conformance.model.results import Verdict
from conformance.model.spans import Span

Kind = Literal["breaking", "unknown", "wording", "compatible"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # the gravest first


class Difference(Struct, frozen=True):
    """A change inside one primitive."""

    kind: Kind
    message: str
    path: tuple[str, ...] = ()  # property names; "[]" stands for an array's items and "*" for a map's values
    texts: tuple[str, str] | None = None  # of a change of wording: before and after


class Change(Struct, frozen=True, kw_only=True):
    server: str
    subject: str
    kind: Kind
    message: str
    location: Span  # always on the new side
    texts: tuple[str, str] | None = None


class Comparison(Struct, frozen=True):
    changes: tuple[Change, ...]
    strict: bool = False

    def count(self, kind: Kind) -> int:
        return sum(change.kind == kind for change in self.changes)

    @property
    def verdict(self) -> Verdict:
        return "fail" if self.count("breaking") else "incomplete" if self.count("unknown") else "pass"

    @property
    def exit_status(self) -> int:
        return int(self.verdict == "fail" or (self.strict and self.verdict == "incomplete"))
