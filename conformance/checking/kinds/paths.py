"""Checks that data is not opened by a path of one person's machine."""

import re
from collections.abc import Iterator

from conformance.analysis.graph import everything
from conformance.analysis.texts import Openings
from conformance.analysis.values import Flow, Held
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, unless_unread
from conformance.checking.kinds.loaders import DataTable
from conformance.languages.library import Library, library_of, selected
from conformance.model.code import Call
from conformance.model.facts import Server
from conformance.model.spans import Span
from conformance.model.subjects import server_subject

_PERSONAL = re.compile(
    r"(?:file:|jdbc:\w+:(?:file:)?|(?:sqlite|duckdb)[+\w]*:///(?=/|\w:))?"
    r"(?:/+(?:home|Users|mnt/[a-z]/Users)/(?P<account>[^/]+)|/*[A-Za-z]:[\\/]+(?P<folder>[^\\/]+))"
)
# A constant that such a path may be made from.
_BEGINNING = re.compile(r"\A(?:[\w+:]+:)?/*(?:/home|/Users|/mnt|(?<![^/:])[A-Za-z]:(?:[\\/]|\Z))")


class PortablePaths(Kind, frozen=True, tag="portable-paths"):
    subjects = ("server",)
    placeholders = ("path", "callee")

    data: DataTable
    shared_folders: tuple[str, ...] = ()  # under /home, /Users or a drive, and nobody's own

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, subject = scope.server, server_subject(scope.server)
        found = self._opened(server) if server.code.may_hold(_BEGINNING) else []
        for location, (path, callee) in sorted({it[0]: it[1:] for it in sorted(found)[::-1]}.items()):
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
        if category not in ("file", "sql", "classpath"):
            return
        targets = [row.target for row in library.rows(call) if row.target]
        # What is written, or run as a query, may spell a path too.
        is_query = "runs-sql" in library.effects(call)
        values = selected(call, ("this",) if is_query else targets[0] if targets else ("this", "*"))
        given = [[it.text for it in openings.of(Held(value, function))] for value in values]
        shared = [each.lower() for each in self.shared_folders]
        for text in (text for texts in given for text in texts):
            # A Spring resource is on the disk only when it says so.
            match = _PERSONAL.match(text) if category != "classpath" or text.startswith("file:") else None
            if match and (match["account"] or match["folder"]).lower() not in shared:
                yield text
