"""When the code of a function runs, and how it ends. Few rules ask, so it is kept apart from the summary."""

from typing import Literal

from msgspec import Struct

from conformance.model.spans import Span

Scalar = str | int | float | bool | None


class Test(Struct, frozen=True):
    """One thing that a branch needs."""

    form: Literal[
        "truth",
        "among",  # the variable is one of `values`
        "other",  # it depends on the variable, in a way that is not worked out
        "setting",  # it looks only at what outlives the call
        "missing",  # a file or a folder is not there yet
    ]
    variable: str = ""  # a parameter, or a local variable
    values: tuple[Scalar, ...] = ()
    holds: bool = True  # False: it needs the opposite


class Branch(Struct, frozen=True):
    """Code that runs only if all the tests pass. What follows an early return is a branch too."""

    span: Span
    tests: tuple[Test, ...]


class Return(Struct, frozen=True):
    location: Span
    plain: bool  # text or data, with nothing that marks it as an error
    call: Span | None = None  # the call whose result it is, or serialises
    reports_failure: bool = False  # it tells of an exception that was caught
    given: "Return | None" = None  # the only argument of that call, as if it were returned
    echoes: bool = False  # it is the function's first parameter, as it was given


class Outline(Struct, frozen=True, kw_only=True):
    runs: Literal["in-turn", "on-event-loop", "elsewhere"] = "in-turn"  # elsewhere: perhaps in another thread
    is_set_up: bool = False  # a constructor, or a function that runs once
    is_wrapper: bool = False  # a decorator puts it round another function
    raises: bool = False
    defaults: dict[str, Scalar] = {}
    branches: tuple[Branch, ...] = ()
    mentions: frozenset[Span] = frozenset()  # of functions that are named there, and not called
    deferred: tuple[Span, ...] = ()  # code that is handed to something else to run
    # By where each call ends, the variables that are its receiver and its first argument.
    names: dict[Span, tuple[str, ...]] = {}
    returns: tuple[Return, ...] = ()
    recovering: tuple[Span, ...] = ()  # code whose failure may be caught, and not raised again
    refusing: tuple[Span, ...] = ()  # conditions that only lead to raising

    def recovers(self, place: Span) -> bool:
        return any(span.contains(place) for span in self.recovering)

    def refuses(self, place: Span) -> bool:
        return any(span.contains(place) for span in self.refusing)

    def tests_at(self, place: Span) -> list[Test]:
        return [test for branch in self.branches if branch.span.contains(place) for test in branch.tests]

    def defers(self, place: Span) -> bool:
        return place in self.mentions or any(span.contains(place) for span in self.deferred)
