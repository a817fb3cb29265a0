"""Tells a tool whose answer is certainly made of constants and of its own arguments, and of nothing else."""

from itertools import islice
from typing import Literal

from conformance.analysis.graph import Visit, walk
from conformance.languages.library import Library
from conformance.model.code import Call, Code, Summary
from conformance.model.origins import (
    ARGUMENTS,
    RECEIVER,
    Constant,
    Field,
    Items,
    Joined,
    Origin,
    Parameter,
    Result,
)
from conformance.model.patterns import matches

Ingredient = Literal[
    "text",
    "list",
    "echo",  # an argument as it was given
    "respelt",  # one that was trimmed, or put in another case
    "unknown",
]
Ingredients = frozenset[Ingredient]
_UNKNOWN: Ingredients = frozenset({"unknown"})
_MAX_FUNCTIONS = 40
_MAX_STEPS = 2000
_MAX_DEPTH = 8


def ingredients(code: Code, library: Library, handler: str, parameters: list[str]) -> Ingredients | None:
    """What the answer is made of. None if the handler may look up, compute, fail or have an effect."""
    if not code.function(handler):
        return None
    reader = _Reader(code, library)
    found = reader.answer(handler, dict.fromkeys(parameters, frozenset({"echo"})), 0)
    if "unknown" in found or ("respelt" in found and "text" not in found):
        return None
    return found if _only_reads(code, library, handler) else None


def _only_reads(code: Code, library: Library, handler: str) -> bool:
    """Also true of a call for show, whose result is thrown away."""
    known = library.plain.wrappers + library.plain.respellers + library.plain.readers
    visits = list(islice(walk(code, [handler], lambda call, _: not _sets_up(code, call)), _MAX_FUNCTIONS + 2))
    for rank, visit in enumerate(visits):
        summary, outline = code.summary(visit.key), visit.outline
        if rank > _MAX_FUNCTIONS or outline.raises or outline.is_wrapper or _needs_a_key(summary):
            return False
        if (summary.stores or summary.edits_in_place) and not _is_record(visit.call, summary):
            return False
        if visit.caller and summary == Summary(parameters=summary.parameters):  # its body may be elsewhere
            return False
        for call in summary.calls:
            if code.function(call.callee) if call.kind == "project" else matches(call.callee, known):
                continue
            loads = matches(call.callee, library.plain.loaders) and library.effects(call) <= {"reads"}
            if not loads or _may_see_arguments(summary, visits):
                return False
    return True


def _may_see_arguments(summary: Summary, visits: list[Visit]) -> bool:
    """To open or parse what the client gave is a test of it. An object may carry it there."""
    builds = any(it.call and it.call.constructs and it.call.arguments for it in visits)
    return builds or any(it != RECEIVER for it in summary.parameters)


def _sets_up(code: Code, call: Call) -> bool:
    """What fills a field or a module once is no work of the handler."""
    return call.earlier or (
        not call.constructs and not call.arguments and code.outline(call.callee).is_set_up
    )


def _is_record(call: Call | None, summary: Summary) -> bool:
    """A constructor that only keeps what it is given."""
    keeps = all(isinstance(it.value, Parameter | Constant) for it in summary.stores)
    return bool(call and call.constructs) and keeps and not summary.edits_in_place


def _needs_a_key(summary: Summary) -> bool:
    """Indexing raises on a missing key, which is an answer too. A test of membership does not."""
    memberships = {it.location for it in summary.checks if it.test == "contains"}
    return any(it.test == "among" and it.location not in memberships for it in summary.checks)


class _Reader:
    def __init__(self, code: Code, library: Library) -> None:
        self._code, self._plain = code, library.plain
        self._steps = 0

    def answer(self, key: str, given: dict[str, Ingredients], depth: int) -> Ingredients:
        summary = self._code.summary(key)
        if depth > _MAX_DEPTH or _chooses(summary) or len(self._code.outline(key).returns) > 1:
            return _UNKNOWN
        return _UNKNOWN if summary.assumes_start_up else self._of(summary.result, summary, given, depth)

    def _of(self, origin: Origin, at: Summary, given: dict[str, Ingredients], depth: int) -> Ingredients:
        def of_all(values: list[Origin] | tuple[Origin, ...]) -> Ingredients:
            return frozenset(it for value in values for it in self._of(value, at, given, depth))

        self._steps += 1
        match origin:
            case _ if self._steps > _MAX_STEPS:
                return _UNKNOWN
            case Constant(value):
                return frozenset({"text"} if isinstance(value, str) else ())
            case Parameter(name):
                return given.get(name, _UNKNOWN)
            case Field(_, _, Parameter(name)) if name == ARGUMENTS:
                return frozenset({"echo"})
            case Joined(parts, False) if "text" in (found := of_all(parts)):  # else it may be a sum
                return found
            case Items(held, keys) if all(keys):
                return of_all(held) | frozenset(() if keys else {"list"})
            case Result(place):
                calls = [it for it in at.calls if it.location == place and not it.earlier]
                if len(calls) == 1 and all(it.value != origin for it in calls[0].arguments):
                    return self._returned(calls[0], at, given, depth + 1)
        return _UNKNOWN

    def _returned(self, call: Call, at: Summary, given: dict[str, Ingredients], depth: int) -> Ingredients:
        if depth > _MAX_DEPTH:
            return _UNKNOWN
        passed: dict[str, Ingredients] = {}
        for each in call.arguments:
            passed[each.name] = passed.get(each.name, frozenset()) | self._of(each.value, at, given, depth)
        everything: Ingredients = frozenset(it for each in passed.values() for it in each)
        if call.kind == "project":
            if not self._code.function(call.callee):
                return _UNKNOWN
            if not call.constructs:
                return self.answer(call.callee, passed, depth)
            built = self._code.summary(call.callee)
            return everything if _is_record(call, built) and passed and not _chooses(built) else _UNKNOWN
        if matches(call.callee, self._plain.wrappers):
            return everything
        if matches(call.callee, self._plain.respellers) and call.receiver:
            found = everything | self._of(call.receiver, at, given, depth)
            return found | {"respelt"} if "echo" in found else found
        return _UNKNOWN


def _chooses(summary: Summary) -> bool:
    tests = any(it.test != "declared" for it in summary.checks)
    return tests or any(it.conditional for it in summary.calls)
