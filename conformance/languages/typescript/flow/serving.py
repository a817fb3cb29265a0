"""Where a project builds its transports, and the calls that lead to the one on stdio."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from conformance.languages.typescript.flow.names import Names
from conformance.languages.typescript.flow.referents import Frame, Library, Written
from conformance.languages.typescript.flow.scopes import FUNCTIONS, holds, key_of, part, scopes_of
from conformance.languages.typescript.interpreter.values import Place
from conformance.languages.typescript.syntax.parsing import Node, text_of
from conformance.languages.typescript.syntax.searches import mentions
from conformance.source.files import SourceFile

Site = tuple[Node, Frame]

_STDIO = r"StdioServerTransport|serveStdio"
_HTTP = r"\w*(?:StreamableHTTP|SSE)(?:Server)?Transport|createMcpHandler"
_BUILDS = re.compile(rb"new (?:\w+\.)?(?:McpServer|Server|FastMCP)\b")
_MAX_WAY = 60


class Serving:
    def __init__(self, names: Names, files: Sequence[SourceFile], built: Place) -> None:
        self._names, self._files = names, files
        self._built = built  # where this server is constructed

    def calls_named(self, pattern: str) -> Iterator[Site]:
        # The start of a word costs much to search for, and decides nothing here.
        for file in (it for it in self._files if mentions(it, pattern.removeprefix(r"\w*"))):
            scopes = scopes_of(file)
            for name in scopes.written(rf"(?:{pattern})\)?\s*\(".encode()):
                calls = (
                    it for it in scopes.around(name)[:4] if it.type in ("call_expression", "new_expression")
                )
                call = next(calls, None)
                if call and (callee := part(call, "function", "constructor")) and holds(callee, name):
                    yield call, self._names.frame_around(call, self._names.module(file))

    def _transports(self, classes: str, options: str) -> list[Site]:
        """FastMCP is told by an option of `start`."""
        started = self.calls_named("start") if any("fastmcp" in it.text for it in self._files) else ()
        found = [
            *(
                it
                for it in self.calls_named(classes)
                if not any(isinstance(c, Written) for c in self._names.callees(*it))
            ),
            *(
                it
                for it in started
                if re.search(options, text_of(part(it[0], "arguments")))
                and any(
                    isinstance(c, Library) and c.name.startswith("fastmcp.") for c in self._names.callees(*it)
                )
            ),
        ]
        return [it for it in found if self._is_ours(it[1])]

    def _is_ours(self, frame: Frame) -> bool:
        """A transport belongs to the server that is constructed nearest round it, if there is one."""
        while frame.outer and not _BUILDS.search(frame.node.text or b""):
            frame = frame.outer
        is_here = frame.file is self._built.file and holds(frame.node, self._built.node)
        return is_here or not _BUILDS.search(frame.node.text or b"")

    @cached_property
    def stdio(self) -> list[Site]:
        return self._transports(_STDIO, r"""['"]stdio['"]|\A\(\s*\)""")

    @cached_property
    def http(self) -> list[Site]:
        return self._transports(_HTTP, r"""['"](?:httpStream|sse)['"]""")

    @cached_property
    def way(self) -> list[Site]:
        """What surely runs along with one of these calls runs in a stdio server."""
        found = list(self.stdio)
        seen: set[int] = set()
        for _, frame in found:  # it grows
            if frame.outer is None or frame.node.id in seen or len(found) > _MAX_WAY:
                continue
            seen.add(frame.node.id)
            if not (name := name_of(frame.node)):
                found += [(frame.node, frame.outer)] if _runs_at_once(frame) else []
                continue
            for site in (it for it in self.calls_named(re.escape(name)) if not _is_unused(it[1])):
                if any(
                    isinstance(it, Written) and it.node == frame.node for it in self._names.callees(*site)
                ):
                    found.append(site)
        return found

    def leads_there(self, file: SourceFile, start: int, end: int) -> bool:
        return any(frame.file is file and start <= node.start_byte < end for node, frame in self.way)


def name_of(function: Node) -> str:
    """Its own, or that of the variable or the property that it is given to."""
    holder = function.parent
    is_named = holder and holder.type in (
        "variable_declarator",
        "pair",
        "public_field_definition",
        "field_definition",
    )
    name = part(function, "name") or (part(holder, "name", "key", "property") if is_named else None)
    return key_of(name)


def _is_unused(frame: Frame) -> bool:
    """A function that is not exported, and that nothing names."""
    if frame.node.type != "function_declaration" or frame.scopes.around(frame.node)[0].type != "program":
        return False
    return len(frame.scopes.written(re.escape(name_of(frame.node)).encode() + rb"\b")) == 1


def _runs_at_once(frame: Frame) -> bool:
    """A callback may be one command of several, but then what registers it runs for all of them."""
    around = frame.scopes.around(frame.node)
    return frame.node.type in FUNCTIONS and any(it.type == "call_expression" for it in around[:2])
