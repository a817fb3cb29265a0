"""The ways in which a server is launched, and what goes wrong on them."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from conformance.languages.python.frameworks.registry import Reader, ServerState
from conformance.languages.python.interpreter.mentions import statements_in
from conformance.languages.python.interpreter.values import Function, Module, Value
from conformance.languages.python.listing.candidates import sites_in
from conformance.languages.python.startup.sdk import Fault
from conformance.languages.python.startup.uses import Uses
from conformance.languages.python.startup.way import Way
from conformance.languages.python.syntax.parsing import is_main_guard, parse
from conformance.model.facts import Failure, SdkGap
from conformance.model.regexes import regex
from conformance.source.files import SourceFile

_LAZY_ANNOTATIONS = regex(r"""(?i)python["']?\s*[=:]\s*["']?[>=~^ ]*3\.(?:1[4-9]|[2-9]\d)""")
_SERVER_IMPORT = regex(r"\b(?:mcp\.server|FastMCP|MCPServer)\b")


class Launch(Struct, frozen=True):
    file: SourceFile
    is_script: bool = False
    command: Function | None = None


class Outcome(Struct, frozen=True):
    failures: tuple[Failure, ...] = ()
    gaps: tuple[SdkGap, ...] = ()


class Startup:
    """After the project has been evaluated."""

    def __init__(self, reader: Reader, files: list[SourceFile]) -> None:
        self.reader, self.files, self.uses = reader, files, Uses(reader)
        manifest = reader.manifest.location
        tree = reader.interpreter.layout.tree
        self._annotations_are_lazy = bool(manifest and _LAZY_ANNOTATIONS.search(tree.at(manifest.path).text))

    def of(self, server: ServerState) -> Outcome:
        """A server that one of its launches can start is not accused."""
        # What the SDK runs before it answers a listing.
        later = [server.lifespan, *(it for name, it in _handlers(server) if name == "list_tools")]
        walks = [self._walk(it, server.site.file, later) for it in self._launches(server)]
        faults = [fault for walk in walks for fault in walk]
        is_dead = all(any(isinstance(it, Failure) for it in walk) for walk in walks)
        gaps = dict.fromkeys(it for it in faults if isinstance(it, SdkGap))
        return Outcome(_failures(faults) if is_dead else (), tuple(gaps))

    def without_server(self) -> tuple[Failure, ...]:
        """In the files that were meant to build one."""
        meant = [it for it in self.files if it.derived(_imports_a_server) or _builds_a_server(it)]
        return _failures(fault for it in meant for fault in self._walk(Launch(it, is_script=True), it, []))

    def _launches(self, server: ServerState) -> list[Launch]:
        home, interpreter = server.site.file, self.reader.interpreter
        found = []
        for start in (it.within[0] for it in self.reader.events if it.subject is server and it.within):
            if isinstance(start.scope, Module):
                found.append(Launch(start.scope.file, is_script=True))
            elif isinstance(start.callee, Function):
                found.append(Launch(start.callee.file, command=start.callee))
        if found:
            return list(dict.fromkeys(found))
        # Nothing was seen to start it, perhaps because of the very fault that is looked for.
        for dotted, name in self.reader.manifest.commands:
            place = interpreter.layout.resolve(dotted, home.name)
            if place and place.file and place in interpreter.modules:
                command = interpreter.modules[place].values.get(name)
                found.append(Launch(place.file, command=command if isinstance(command, Function) else None))
        scripts = [it for it in self.files if it.derived(_has_main_guard)]
        return (
            found
            or [Launch(it, is_script=True) for it in ([home] if home in scripts else scripts)]
            or [Launch(home)]
        )

    def _walk(self, launch: Launch, home: SourceFile, later: list[Value]) -> list[Fault]:
        way = Way(self.uses, self._annotations_are_lazy)
        with suppress(RecursionError):
            way.load(launch.file, as_script=launch.is_script)
            way.follow(launch.command)
            way.load(home)
            for callee in later:
                way.follow(callee)
        return way.faults


def _handlers(server: ServerState) -> list[tuple[str, Value]]:
    given = server.instance.values.get("request_handlers")
    return [*server.handlers.items(), *(given.items() if isinstance(given, dict) else ())]


def _failures(faults: Iterable[Fault]) -> tuple[Failure, ...]:
    """Each mistake at its first place in a file."""
    first: dict[tuple[str, ...], Failure] = {}
    for it in faults:
        if isinstance(it, Failure):
            first.setdefault((it.cause, it.owner, it.name, it.location.path), it)
    return tuple(first.values())


def _imports_a_server(file: SourceFile) -> bool:
    imports = (it for it in statements_in(file) if isinstance(it, ast.Import | ast.ImportFrom))
    return any(_SERVER_IMPORT.search(ast.unparse(it)) for it in imports)


def _builds_a_server(file: SourceFile) -> bool:
    return any(
        it.builds_server and _SERVER_IMPORT.search(ast.unparse(it.node)) for it in file.derived(sites_in)
    )


def _has_main_guard(file: SourceFile) -> bool:
    module = parse(file).module
    return any(map(is_main_guard, module.body if module else ()))
