"""Checks that data is not opened by a path of one person's machine."""

import re
from collections.abc import Iterator

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided, unread_code
from conformance.checking.kinds.calls import DataTable
from conformance.model.code import Call
from conformance.model.facts import Server
from conformance.model.subjects import server_subject

_PERSONAL = re.compile(
    r"(?:file:|jdbc:\w+:(?:file:)?|(?:sqlite|duckdb)[+\w]*:///(?=/|\w:))?"
    r"(?:/+(?:home|Users|mnt/[a-z]/Users)/(?P<account>[^/]+)|/*[A-Za-z]:[\\/]+(?P<folder>[^\\/]+))"
)
# A string that starts like one, unless it is an example quoted in prose.
_SIGN = re.compile(r"""["'](?<!\. .)(?<!"')(?:[\w+:]+:)?/*(?:/home|/Users|/mnt/|[A-Za-z]:[\\/]+[\w"'])""")


class PortablePaths(Kind, frozen=True, tag="portable-paths"):
    subjects = ("server",)
    placeholders = ("path", "callee")

    data: DataTable
    shared_folders: tuple[str, ...] = ()  # under /home, /Users or a drive, and nobody's own

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, subject = scope.server, server_subject(scope.server)
        functions = server.code.every_function().values() if _may_name_one(server) else ()
        found = {
            call.location: {"path": quoted(path), "callee": call.callee}
            for function in functions
            for call in function.calls
            for path in self._personal_paths(call)
        }
        for location in sorted(found):
            yield Observation(subject, "fail", "", found[location], location)
        if not found:
            unread = unread_code(server)
            yield (
                undecided(subject, "unread", unread[0].location.path)
                if unread
                else Observation(subject, "pass")
            )

    def _personal_paths(self, call: Call) -> Iterator[str]:
        category = self.data.category(call) if call.texts else None
        if category not in ("file", "sql", "classpath"):
            return
        takes_content = call.callee.rpartition(".")[2].startswith(("write", "execute"))
        for text in call.texts[:1] if takes_content else call.texts:
            # A Spring resource is on the disk only when it says so.
            match = _PERSONAL.match(text) if category != "classpath" or text.startswith("file:") else None
            if match and (match["account"] or match["folder"]).lower() not in map(
                str.lower, self.shared_folders
            ):
                yield text


def _may_name_one(server: Server) -> bool:
    texts = server.source_texts
    return texts is None or any(map(_SIGN.search, texts))
