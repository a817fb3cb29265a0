"""Checks that data is not opened by a path of one person's machine."""

from collections.abc import Iterator
from itertools import groupby

from conformance.analysis.graph import everything
from conformance.analysis.texts import Openings
from conformance.analysis.values import Flow, Held
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, unless_unread
from conformance.checking.kinds.loaders import DataTable
from conformance.languages.library import Library, library_of, selected
from conformance.languages.printing import Selector
from conformance.model.code import Call
from conformance.model.facts import Server
from conformance.model.origins import Origin
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.model.subjects import server_subject
from conformance.source.records import Record

_PERSONAL = regex(
    r"(?:file:|jdbc:\w+:(?:file:)?|(?:sqlite|duckdb)[+\w]*:///(?=/|\w:))?"
    r"(?:/+(?:home|Users|mnt/[a-z]/Users)/(?P<account>[^/]+)|/*[A-Za-z]:[\\/]+(?P<folder>[^\\/]+))"
)
_ON_DISK = ("file", "sql", "classpath")
# A constant that such a path may be made from.
_BEGINNING = regex(r"\A(?:[\w+:]+:)?/*(?:/home|/Users|/mnt|(?<![^/:])[A-Za-z]:(?:[\\/]|\Z))")


class WorkingFolder(Record, frozen=True):
    """Calls that set the folder from which relative paths start."""

    callees: Patterns
    folder: tuple[Selector, ...]

    def __post_init__(self) -> None:
        refuse_malformed(self.callees)


class PortablePaths(Kind, frozen=True, tag="portable-paths"):
    subjects = ("server",)
    placeholders = ("path", "callee")

    data: DataTable
    shared_folders: tuple[str, ...] = ()  # under /home, /Users or a drive, and nobody's own
    working_folders: tuple[WorkingFolder, ...] = ()

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, subject = scope.server, server_subject(scope.server)
        found = self._opened(server) if server.code.may_hold(_BEGINNING) else []
        for location, at_one_place in groupby(sorted(found), key=lambda it: it[0]):
            _, path, callee = next(at_one_place)
            yield Observation(subject, "fail", "", {"path": quoted(path), "callee": callee}, location)
        if not found:
            yield unless_unread(server, Observation(subject, "pass"))

    def _opened(self, server: Server) -> list[tuple[Span, str, str]]:
        """Each place that opens a personal path, with the path and the callee."""
        visits, library = list(everything(server)), library_of(server.language)
        openings = Openings(Flow(server.code, library, visits))
        return [
            (call.location, path, call.callee)
            for visit in visits
            for call in visit.calls
            for path in self._personal_paths(call, visit.key, openings, library)
        ]

    def _personal_paths(
        self, call: Call, function: str, openings: Openings, library: Library
    ) -> Iterator[str]:
        category = self.data.category(call)
        values = [*self._entered(call), *(_opened_by(call, library) if category in _ON_DISK else ())]
        given = [[it.text for it in openings.of(Held(value, function))] for value in values]
        shared = [each.lower() for each in self.shared_folders]
        for text in (text for texts in given for text in texts):
            # A Spring resource is on the disk only when it says so.
            match = _PERSONAL.match(text) if category != "classpath" or text.startswith("file:") else None
            if match and (match["account"] or match["folder"]).lower() not in shared:
                yield text

    def _entered(self, call: Call) -> list[Origin]:
        rows = (
            it for it in self.working_folders if call.kind == "external" and matches(call.callee, it.callees)
        )
        return [value for row in rows for value in selected(call, row.folder)]


def _opened_by(call: Call, library: Library) -> list[Origin]:
    targets = [row.target for row in library.rows(call) if row.target]
    # What is written, or run as a query, may spell a path too.
    is_query = "runs-sql" in library.effects(call)
    return selected(call, ("this",) if is_query else targets[0] if targets else ("this", "*"))
