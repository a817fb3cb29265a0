"""Code that nothing in the project leads to: a module, a registering function, a server object."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TypeGuard

from conformance.languages.budget import Condition
from conformance.languages.python.frameworks.lowlevel import LOW_LEVEL
from conformance.languages.python.frameworks.official import RUN_METHODS
from conformance.languages.python.frameworks.registry import Declaration, Reader, ServerState
from conformance.languages.python.interpreter.layout import folder_of
from conformance.languages.python.interpreter.mentions import nodes_in, statements_in
from conformance.languages.python.interpreter.values import Class
from conformance.languages.python.listing.candidates import Site
from conformance.languages.python.syntax.parsing import is_main_guard, name_span, parse, span_of
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.facts import Flaw
from conformance.model.regexes import regex
from conformance.source.files import SourceFile

# With any of these, code may be loaded or called without being named.
_DYNAMIC = {
    *("import_module", "__import__", "pkgutil", "runpy", "spec_from_file_location", "SourceFileLoader"),
    *("entry_points", "iter_entry_points", "pluggy", "exec", "FileSystemProvider", "getmembers"),
    *("globals", "import_string", "import_from_string"),
}
_SDK = regex(r"(?:mcp\.server|mcp\.types|fastmcp)\b")
_RUNNER = regex(r"""mcp["',\s]+(?:run|dev|install)\b""")
_LAUNCH_NOTES = (
    "README.md",
    "Dockerfile",
    "Makefile",
    "Procfile",
    ".mcp.json",
    "mcp.json",
    ".vscode/mcp.json",
)
_STARTING = {*RUN_METHODS, "run_async", "run_http_async", "http_app", "create_initialization_options"}
_DECLARING = {"tool", "resource", "prompt"}
_PLAIN_OPTIONS = {"name", "instructions", "version", "title", "description", "host", "port", "log_level"}


def stem(file: SourceFile) -> str:
    """The last part of its module's name."""
    return file.name.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def imports_in(file: SourceFile) -> list[tuple[str, ast.stmt]]:
    """Each part of a name that an import statement spells, at any depth, but for the SDK's."""
    return [
        (part, statement)
        for statement in statements_in(file)
        if isinstance(statement, ast.Import | ast.ImportFrom)
        if not _is_from_sdk(statement)
        for dotted in (getattr(statement, "module", None) or "", *(it.name for it in statement.names))
        for part in dotted.split(".")
    ]


def _is_from_sdk(statement: ast.Import | ast.ImportFrom) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return not statement.level and bool(_SDK.match(statement.module or ""))
    return all(_SDK.match(it.name) for it in statement.names)


def may_use_a_runner(reader: Reader) -> bool:
    """Whether the project tells of `fastmcp run` or `mcp run`, which import whatever file they are given."""
    tree = reader.interpreter.layout.tree
    folders = {reader.interpreter.layout.home, *(folder_of(it.site.file.name) for it in reader.servers)}
    notes = (tree.find(folder + name) for folder in folders for name in _LAUNCH_NOTES)
    return any(tree.find(f"{it}fastmcp.json") for it in folders) or any(
        it and _RUNNER.search(it.text) for it in notes
    )


class Orphans:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.interpreter = reader, reader.interpreter
        self._unimported: dict[SourceFile, bool] = {}

    @cached_property
    def _files(self) -> list[SourceFile]:
        return self.interpreter.layout.sources

    @property
    def _is_all_in_sight(self) -> bool:
        return not (self.interpreter.lost_an_import or self.interpreter.machine.exhausted or self._is_dynamic)

    @cached_property
    def _is_dynamic(self) -> bool:
        return any(_DYNAMIC & spelling(it).names for it in self._files)

    def cause(self, file: SourceFile, site: Site) -> Flaw | None:
        """Why the start-up can never come to a registration."""
        if not self._is_all_in_sight:
            return None
        if file not in self._unimported:
            is_loaded = self.interpreter.layout.place_of(file) in self.interpreter.modules
            self._unimported[file] = not is_loaded and self._is_never_imported(file)
        if self._unimported[file]:
            return Flaw(
                "not-imported", span_of(file, site.node), self.interpreter.layout.module_name(file.name)
            )
        match site.enclosing:
            case [ast.FunctionDef(name, decorator_list=[]) as function] if not self._is_named(name, file):
                return Flaw("not-called", name_span(file, function), name)
        return None

    def _is_never_imported(self, file: SourceFile) -> bool:
        name, module = stem(file), parse(file).module
        if not module or name == "__main__" or any(map(is_main_guard, module.body)):
            return False
        if any(name in dotted.split(".") for dotted, _ in self.reader.manifest.commands):
            return False
        target = re.compile(rf"(?:[\w./]*[./])?{re.escape(name)}(?::\w+|\.py)")  # as a web server is given it
        for other in self._files:
            if any(map(target.fullmatch, spelling(other).texts)):
                return False
            if other is not file and any(part == name for part, _ in other.derived(imports_in)):
                is_its_package = other.name.endswith("/__init__.py") and file.name.startswith(
                    folder_of(other.name)
                )
                if not is_its_package or not self._is_unused_package(other):
                    return False
        return True

    def _is_unused_package(self, initialiser: SourceFile) -> bool:
        folder, name = folder_of(initialiser.name), stem(initialiser)
        inside = [it for it in self._files if it.name.startswith(folder)]
        return not any(it.site.file in inside for it in self.reader.servers) and not any(
            part == name for it in self._files if it not in inside for part, _ in it.derived(imports_in)
        )

    def _is_named(self, function: str, home: SourceFile) -> bool:
        if any(function == name for _, name in self.reader.manifest.commands):
            return True
        if any(isinstance(it, ast.Name) and it.id == function for it in nodes_in(home)):
            return True
        return any(
            (
                "getattr" in spelled.names
                and any(function.startswith(it) for it in spelled.texts if len(it) > 3)
            )
            or function in spelled.texts
            or (file is not home and function in spelled.names)
            for file in self._files
            for spelled in [spelling(file)]
        )

    def mark_idle_servers(self) -> None:
        """Declarations on a second server object, which the started program builds and then leaves aside."""
        started = [it for it in self.reader.servers if it.runs]
        if len(started) != 1:
            return
        for server in self.reader.servers:
            is_idle = server.entries and not (server.runs or server.is_mounted or server.given)
            if (
                is_idle
                and self._is_mistaken_for(server, started[0])
                and self._is_only_used_for(server, _DECLARING)
            ):
                for entry in (it for it in server.entries if isinstance(it, Declaration)):
                    doubt = Condition("conditional")
                    self.reader.never_met[doubt] = Flaw(
                        "other-server", span_of(entry.site.file, entry.site.node)
                    )
                    entry.conditions = (*entry.conditions, doubt)

    def _is_mistaken_for(self, idle: ServerState, started: ServerState) -> bool:
        """A server that stands by itself may be meant for a runner."""
        ours, theirs, home = _variable(idle), _variable(started), idle.site.file
        if ours is None or not self._is_all_in_sight:
            return False
        if home is started.site.file:
            return ours == theirs
        script = started.runs[0].file
        imports = [it for part, it in script.derived(imports_in) if part == stem(home)]
        bound = {
            (it.asname or it.name).partition(".")[0] for each in imports for it in getattr(each, "names", ())
        }
        is_used = any(isinstance(it, ast.Name) and it.id in bound for it in nodes_in(script))
        return bool(imports) and "*" not in bound and not is_used and not may_use_a_runner(self.reader)

    def _is_only_used_for(self, server: ServerState, methods: set[str]) -> bool:
        name, home = _variable(server), server.site.file
        if name is None:
            return False
        stores = (it.lineno for it in nodes_in(home) if _is_name(it, name, ast.Store))
        end = min((line for line in stores if line > server.site.node.lineno), default=None)
        for file in self._files:
            if file is not home and (end is not None or name not in spelling(file).names):
                continue
            if file is not home and any(
                it.site.file is file and _variable(it) == name for it in self.reader.servers
            ):
                if any(
                    isinstance(it, ast.Attribute | ast.alias)
                    and name in (getattr(it, "attr", ""), getattr(it, "name", ""))
                    for it in nodes_in(file)
                ):
                    return False
                continue  # the name is that of its own server
            is_passed_on = file is not home and file.name.endswith("__init__.py")
            if is_passed_on or any(_other_uses(file, name, methods, end)):
                return False
        return True

    def is_surely_empty(self, server: ServerState) -> bool:
        is_plain = not isinstance(server.instance.cls, Class) and not server.site.is_open
        options = _PLAIN_OPTIONS | ({"on_call_tool"} if server.framework is LOW_LEVEL else set())
        return (
            not server.entries
            and is_plain
            and server.site.keywords.keys() <= options
            and bool(server.runs or len(self.reader.servers) == 1)
            and self._is_all_in_sight
            and self._is_only_used_for(server, _STARTING | {"call_tool"})
        )


def _variable(server: ServerState) -> str | None:
    """The name that a top-level assignment gives it."""
    module = parse(server.site.file).module
    for statement in module.body if module else ():
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value is server.site.node:
                    return name
    return None


def _is_name(node: ast.AST, name: str, context: type[ast.expr_context]) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, context)


def _other_uses(file: SourceFile, name: str, methods: set[str], end: int | None) -> Iterator[ast.AST]:
    """Its reads above the line `end`, but for calls of these methods."""
    allowed = {it.value for it in nodes_in(file) if isinstance(it, ast.Attribute) and it.attr in methods}
    for node in nodes_in(file):
        if _is_name(node, name, ast.Load) or (isinstance(node, ast.Attribute) and node.attr == name):
            if node not in allowed and (end is None or node.lineno <= end):
                yield node
        elif isinstance(node, ast.alias) and node.name == name and node.asname:
            yield node
