"""Checks that a tool does not pass a caught exception off as its result."""

from collections.abc import Iterator

from conformance.analysis.graph import Visit, walk
from conformance.checking.kinds.base import Kind, Observation, Scope
from conformance.model.code import Call, Code
from conformance.model.outlines import Return
from conformance.model.results import Step
from conformance.model.spans import Span
from conformance.model.subjects import server_subject

_MAX_HELPERS = 3  # one within another, that build the result


class FlagsErrors(Kind, frozen=True, tag="flags-errors"):
    subjects = ("server",)
    placeholders = ("handler",)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, subject = scope.server, server_subject(scope.server)
        starts = [it.handler.function for it in server.tools if it.listed and it.handler]
        found: dict[Span, Observation] = {}
        for visit in walk(
            server.code, starts, knows=lambda *step: frozenset() if _is_passed_on(*step) else None
        ):
            for each in visit.outline.returns:
                if each.reports_failure and _is_plain(server.code, visit.key, each):
                    values = {"handler": visit.way()[0].function.name}
                    path = (*visit.path(), Step("return", each.location))
                    found[each.location] = Observation(subject, "fail", "", values, each.location, path)
        yield from [found[it] for it in sorted(found)] or [Observation(subject, "pass")]


def _is_passed_on(visit: Visit, call: Call) -> bool:
    return not call.earlier and any(it.call == call.location for it in visit.outline.returns)


def _is_plain(code: Code, function: str, returned: Return, depth: int = 0) -> bool:
    """Also when a helper builds it, and cannot but give a plain result."""
    if returned.plain or returned.call is None or depth == _MAX_HELPERS:
        return returned.plain
    calls = [it for it in code.summary(function).calls if it.location == returned.call and not it.earlier]
    return bool(calls) and all(
        it.kind == "project"
        and (helper := code.outline(it.callee)).returns
        and not helper.raises
        and all(_is_plain(code, it.callee, each, depth + 1) for each in helper.returns)
        for it in calls
    )
