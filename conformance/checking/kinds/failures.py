"""Checks that a tool does not pass a caught exception off as its result."""

from collections.abc import Iterator

from conformance.analysis.changes import words_of
from conformance.analysis.graph import Visit, walk
from conformance.checking.kinds.base import Kind, Observation, Scope
from conformance.model.code import Call, Code
from conformance.model.outlines import Return
from conformance.model.results import Step
from conformance.model.subjects import Subject, tools

_MAX_HELPERS = 3  # one within another, that build the result


class FlagsErrors(Kind, frozen=True, tag="flags-errors"):
    subjects = ("tool",)
    placeholders = ("handler",)

    except_words: tuple[str, ...] = ()  # in the name of a tool whose job is to say whether something works

    def observe(self, scope: Scope) -> Iterator[Observation]:
        answered: dict[str, list[Subject]] = {}
        for subject, tool in tools(scope.server):
            is_probe = any(it in self.except_words for it in words_of(subject.label))
            # One with a doubtful presence and no known name may be any function at all.
            is_tool = tool.presence == "served" or (tool.listed and isinstance(tool.name, str))
            if (
                is_tool
                and not is_probe
                and tool.handler
                and scope.server.code.function(tool.handler.function)
            ):
                answered.setdefault(tool.handler.function, []).append(subject)
        for handler, subjects in answered.items():
            found = {it.location: it for it in _failures(scope.server.code, handler, subjects)}
            yield from found.values() or (Observation(it, "pass") for it in subjects)


def _failures(code: Code, handler: str, subjects: list[Subject]) -> Iterator[Observation]:
    """In a handler of several tools, a place is reported once: for the tool that its branch names, if any."""
    visits = walk(
        code, [handler], knows=lambda *step: frozenset() if _is_passed_on(*step) else None, bare=True
    )
    for visit in visits:
        for each in visit.outline.returns:
            if each.reports_failure and _is_plain(code, visit.key, each):
                way, path = visit.way(), (*visit.path(), Step("return", each.location))
                tests = way[0].outline.tests_at(path[1].location)
                named = (
                    it for it in subjects if any(test.holds and it.label in test.values for test in tests)
                )
                values = {"handler": way[0].function.name}
                yield Observation(next(named, subjects[0]), "fail", "", values, each.location, path)


def _is_passed_on(visit: Visit, call: Call) -> bool:
    return not call.earlier and any(_gives(visit, it, call) for it in visit.outline.returns)


def _gives(visit: Visit, returned: Return, call: Call) -> bool:
    """Also through a helper that hands its argument back."""
    if returned.call == call.location or returned.given is None:
        return returned.call == call.location
    if not _gives(visit, returned.given, call):
        return False
    helpers = _helpers(visit.code, visit.key, returned)
    return bool(helpers) and all(it.echoes for key in helpers for it in visit.code.outline(key).returns)


def _helpers(code: Code, function: str, returned: Return) -> list[str]:
    """What its call may run. Empty unless each is the project's, and returns without raising."""
    calls = [it for it in code.bare_calls(function) if it.location == returned.call and not it.earlier]
    are_sure = all(
        it.kind == "project" and (helper := code.outline(it.callee)).returns and not helper.raises
        for it in calls
    )
    return [it.callee for it in calls] if are_sure else []


def _is_plain(code: Code, function: str, returned: Return, depth: int = 0) -> bool:
    """Also when a helper builds it, and cannot but give a plain result."""
    if returned.plain or returned.call is None or depth == _MAX_HELPERS:
        return returned.plain
    helpers = _helpers(code, function, returned)
    return bool(helpers) and all(
        _is_plain(code, function, returned.given, depth)
        if it.echoes and returned.given
        else _is_plain(code, key, it, depth + 1)
        for key in helpers
        for it in code.outline(key).returns
    )
