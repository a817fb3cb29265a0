"""Checks that an adapter does not load data itself."""

from collections.abc import Iterator

from conformance.analysis.graph import handlers, walk
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided, unread_code
from conformance.checking.kinds.loaders import DataTable
from conformance.model.code import Code
from conformance.model.spans import Span
from conformance.model.subjects import Subject, adapters


class LoadsNoData(Kind, frozen=True, tag="loads-no-data"):
    subjects = ("adapter",)
    cases = ("file", "classpath", "sql", "http", "process")
    placeholders = ("callee",)

    data: DataTable

    def observe(self, scope: Scope) -> Iterator[Observation]:
        unread = {problem.location.path for problem in unread_code(scope.server)}
        code = scope.server.code
        starts: dict[str, list[str]] = {}
        for key in handlers(scope.server):
            if function := code.function(key):
                starts.setdefault(function.unit, []).append(key)
        for subject, unit in adapters(scope.server):
            found = self._in_unit(code, subject, unit, [*starts.get(unit, ()), *code.unit(unit).initialisers])
            if found:
                yield from [each for each in found if each.status == "fail"] or found
            elif subject.location.path in unread:
                yield undecided(subject, "unread", subject.location.path)
            else:
                yield Observation(subject, "pass")

    def _in_unit(self, code: Code, subject: Subject, unit: str, starts: list[str]) -> list[Observation]:
        """One for each place that loads data, or may."""
        found: dict[Span, Observation] = {}
        for visit in walk(code, starts, lambda _, callee: callee.unit == unit):
            for call in visit.calls:
                place = call.location
                if place in found and found[place].status == "fail":
                    continue
                if category := self.data.category(call):
                    values = {"callee": call.callee}
                    found[place] = Observation(subject, "fail", category, values, place, visit.path_to(call))
                elif place not in found and self.data.suspects(call):
                    values, path = {"source": quoted(call.callee)}, visit.path_to(call)
                    found[place] = Observation(subject, "unknown", "unresolved", values, place, path)
        return [found[place] for place in sorted(found)]
