"""Checks that an adapter leaves files, databases, HTTP and processes to other code."""

from collections.abc import Iterator

from conformance.analysis.graph import Visit, calls_of, handlers, walk
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided, unread_code
from conformance.checking.kinds.loaders import DataTable
from conformance.languages.library import library_of
from conformance.model.code import Call
from conformance.model.facts import Server
from conformance.model.patterns import matches
from conformance.model.spans import Span
from conformance.model.subjects import Subject, adapters

_FILE_CASES = {"deletes": "file-deleted", "writes": "file-written", "reads": "file-read"}


class LoadsNoData(Kind, frozen=True, tag="loads-no-data"):
    subjects = ("adapter",)
    cases = ("file", "classpath", "sql", "http", "process", "stream", *_FILE_CASES.values())
    placeholders = ("callee",)
    runs_last = True

    data: DataTable

    def observe(self, scope: Scope) -> Iterator[Observation]:
        unread = {problem.location.path for problem in unread_code(scope.server)}
        code = scope.server.code
        starts: dict[str, list[str]] = {}
        for key in handlers(scope.server):
            if function := code.function(key):
                starts.setdefault(function.unit, []).append(key)
        for subject, unit in adapters(scope.server):
            entries = [*starts.get(unit, ()), *code.unit(unit).initialisers]
            found = self._in_unit(scope.server, subject, unit, entries)
            if not any(each.status == "fail" for each in found):
                found += self._parsed_streams(scope.server, subject, unit, entries)
            if found:
                yield from [each for each in found if each.status == "fail"] or found
            elif subject.location.path in unread:
                yield undecided(subject, "unread", subject.location.path)
            else:
                yield Observation(subject, "pass")

    def _in_unit(self, server: Server, subject: Subject, unit: str, starts: list[str]) -> list[Observation]:
        """One for each place that loads data, or may."""
        found: dict[Span, Observation] = {}
        for visit in walk(server.code, starts, lambda _, callee: callee.unit == unit, bare=True):
            for call in visit.calls:
                place = call.location
                if place in found and found[place].status == "fail":
                    continue
                if category := self.data.category(call):
                    values, path = {"callee": call.callee}, visit.path_to(call)
                    subcase = _file_case(visit, call, server) if category == "file" else ""
                    found[place] = Observation(
                        subject, "fail", category, values, place, path, subcase=subcase
                    )
                elif place not in found and self.data.suspects(call):
                    values, path = {"source": quoted(call.callee)}, visit.path_to(call)
                    found[place] = Observation(subject, "unknown", "unresolved", values, place, path)
        return [found[place] for place in sorted(found)]

    def _parsed_streams(
        self, server: Server, subject: Subject, unit: str, starts: list[str]
    ) -> list[Observation]:
        """Where the adapter parses what another unit opened for it. A stream made in memory is no data."""
        parsers = library_of(server.language).parsers
        found = {
            call.location: Observation(
                subject, "fail", "stream", {"callee": call.callee}, call.location, visit.path_to(call)
            )
            for visit in walk(server.code, starts, lambda _, callee: callee.unit == unit, bare=True)
            for call in visit.calls
            if parsers.reads_stream(call)
        }
        reached = calls_of(walk(server.code, starts, initialises=lambda _: True, bare=True)) if found else []
        is_opened = any(map(self.data.category, reached))
        in_memory = any(matches(call.callee, parsers.in_memory) for call in reached)
        return [found[place] for place in sorted(found)] if is_opened and not in_memory else []


def _file_case(visit: Visit, bare: Call, server: Server) -> str:
    """By the gravest effect that is certain. There may be none, as when a file's mode is computed."""
    calls = server.code.summary(visit.key).calls
    call = next((it for it in calls if (it.location, it.callee) == (bare.location, bare.callee)), bare)
    effects = {*call.effects, *library_of(server.language).effects(call)}
    return next((case for effect, case in _FILE_CASES.items() if effect in effects), "")
