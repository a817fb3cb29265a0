"""Checks that data is not opened by a path of one person's machine."""

import re
from collections.abc import Iterator

from conformance.analysis.graph import everything
from conformance.analysis.texts import Openings
from conformance.analysis.values import Flow, Held
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, unless_unread
from conformance.checking.kinds.loaders import DataTable
from conformance.languages.library import library_of, selected
from conformance.model.code import Call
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
        visits = list(everything(server)) if server.code.may_hold(_BEGINNING) else []
        openings = Openings(Flow(server.code, library_of(server.language), visits)) if visits else None
        found = [
            (call.location, path, call.callee)
            for visit in visits
            for call in visit.calls
            for path in (self._personal_paths(call, visit.key, openings) if openings else ())
        ]
        for location, (path, callee) in sorted({it[0]: it[1:] for it in sorted(found)[::-1]}.items()):
            yield Observation(subject, "fail", "", {"path": quoted(path), "callee": callee}, location)
        if not found:
            yield unless_unread(server, Observation(subject, "pass"))

    def _personal_paths(self, call: Call, function: str, openings: Openings) -> Iterator[str]:
        category = self.data.category(call)
        if category not in ("file", "sql", "classpath"):
            return
        method = call.callee.rpartition(".")[2]
        # What is written or run may spell a path too.
        where = (
            ("this",)
            if method.startswith(("write_", "execute"))
            else ("this", 0 if method.startswith("write") else "*")
        )
        given = [[it.text for it in openings.of(Held(value, function))] for value in selected(call, where)]
        shared = [each.lower() for each in self.shared_folders]
        for text in (text for texts in given for text in texts):
            # A Spring resource is on the disk only when it says so.
            match = _PERSONAL.match(text) if category != "classpath" or text.startswith("file:") else None
            if match and (match["account"] or match["folder"]).lower() not in shared:
                yield text
