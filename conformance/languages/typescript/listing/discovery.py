"""Decides what to evaluate: first what starting the package would run, then whatever that left out."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from conformance.languages.typescript.frameworks.registry import (
    Declaration,
    Kind,
    Registry,
    ServerObject,
    ServerState,
)
from conformance.languages.typescript.interpreter.scopes import THIS
from conformance.languages.typescript.interpreter.values import (
    OPAQUE,
    UNDEFINED,
    Arguments,
    Condition,
    External,
    Function,
    Module,
    Object,
    Opaque,
    Place,
    Scope,
    Value,
)
from conformance.languages.typescript.listing.handlers import FUNCTIONS, parameters_of
from conformance.languages.typescript.listing.orphans import Orphans, name_of
from conformance.languages.typescript.listing.sites import Site, sites_in
from conformance.languages.typescript.manifests import Project
from conformance.languages.typescript.syntax.parsing import Node, text_of
from conformance.languages.typescript.syntax.searches import mentions, whole_word
from conformance.model.facts import Flaw
from conformance.source.files import SourceFile

_SCRIPT = re.compile(r"(?:src/)?(?:index|main|server|cli|stdio|app)\.\w+")
_SOUNDS_LIKE_A_SERVER = re.compile(r"(?i)(?:mcp|server|srv)(?:instance)?$")
_SERVER_TYPE = re.compile(r":\s*(?:McpServer|FastMCP|Server)\b")
_STARTING_METHODS = ("init", "initialize", "setup", "start", "run")


class Discovery:
    def __init__(self, registry: Registry, project: Project) -> None:
        self.registry, self.rt, self.project = registry, registry.rt, project
        self.sites = [(file, site) for file in project.files for site in file.derived(sites_in)]
        self.orphans = Orphans(project)
        self.never_met: dict[Condition, Flaw] = {}

    def run(self) -> None:
        own, folder = self.project.files, self.project.folder
        entries = [it for it in self.project.entry_points if it in own]
        scripts = [it for it in own if _SCRIPT.fullmatch(it.name.removeprefix(folder)) or len(own) == 1]
        for file in dict.fromkeys([*entries, *scripts]):
            if not self._is_started() or (file in entries and any(self._unvisited())):
                self._phase(partial(self.rt.load, file))
        for file, site in self._unvisited():
            if not site.method:
                self._phase(partial(self._build, file, site))
        loaded = set(self.rt.modules.files.values())
        for file, site in self._unvisited():
            if site.method and not self._repeats_a_visited(file, site):
                self._phase(partial(self._reach, file, site, was_loaded=file in loaded))

    def _is_started(self) -> bool:
        return any(it.is_started for it in self.registry.servers)

    def _is_visited(self, file: SourceFile, site: Site) -> bool:
        return (file, site.node.end_byte) in self.registry.visited

    def _unvisited(self) -> Iterator[tuple[SourceFile, Site]]:
        return (it for it in self.sites if not self._is_visited(*it))

    def _repeats_a_visited(self, file: SourceFile, site: Site) -> bool:
        """A function that passes its argument on in several branches declares nothing new in the others."""
        return any(
            other.node.text == site.node.text
            and self._is_visited(file, other)
            and other.enclosing == site.enclosing
            for other in file.derived(sites_in)
        )

    def _phase(self, work: Callable[[], object]) -> None:
        self.registry.reading += 1
        self.rt.attempt(work)
        self._settle()

    def _settle(self) -> None:
        for server in self.registry.servers:
            while server.pending:
                self.rt.attempt(server.pending.pop(0))

    def _build(self, file: SourceFile, site: Site) -> None:
        """Runs a factory, or builds a class, that nothing reached."""
        if not self._builds_server(file, site):
            return
        module = self.rt.load(file)
        for definition in site.enclosing:
            if not self._is_visited(file, site):
                self.rt.attempt(partial(self._enter, module, definition, module, None))

    def _builds_server(self, file: SourceFile, site: Site) -> bool:
        if not any(it in file.text for it in ("@modelcontextprotocol", "fastmcp", "Mcp")):
            return False
        if not self.rt.modules.files.get(file.name) and not site.enclosing:
            return True
        cls = self.rt.evaluate(site.callee, self.rt.load(file))
        while isinstance(cls, Object):
            cls = cls.prototype
        return isinstance(cls, External) and (cls.name in self.rt.models or cls.name == text_of(site.callee))

    def _enter(self, module: Module, definition: Node, scope: Scope, server: ServerState | None) -> None:
        """Calls a function, or builds and starts a class, with arguments that are not known."""
        place, name = Place(module.file, definition), text_of(name_of(definition))
        if definition.type in FUNCTIONS:
            function = Function(self.rt.clock, definition, scope, name)
            self.rt.call(function, self._arguments(place, scope.properties.get(THIS, OPAQUE), server))
        elif isinstance(cls := module.properties.get(name), Function):
            arguments = Arguments((), place)
            arguments.is_new = arguments.is_open = True
            instance = self.rt.call(cls, arguments)
            for method in (self.rt.get(instance, it) for it in _STARTING_METHODS):
                if isinstance(method, Function) and method.node.id not in self.rt.codes:
                    self.rt.call(method, self._arguments(Place(method.file, method.node), instance, None))

    def _arguments(self, function: Place, this: Value, server: ServerState | None) -> Arguments:
        values: list[Value] = []
        for parameter in parameters_of(function.node):
            name = text_of(parameter.child_by_field_name("pattern") or parameter)
            if server and (_SERVER_TYPE.search(text_of(parameter)) or _SOUNDS_LIKE_A_SERVER.search(name)):
                values.append(server.instance)
            else:
                has_default = parameter.child_by_field_name("value") or parameter.type == "assignment_pattern"
                values.append(UNDEFINED if has_default else Opaque(Place(function.file, parameter)))
        return Arguments(values, function, this)

    def _reach(self, file: SourceFile, site: Site, *, was_loaded: bool) -> None:
        """A registration that start-up did not come to, or whose receiver it lost."""
        is_distinctive = site.method.startswith("register") and len(site.arguments) > 2
        if not (
            is_distinctive or _SOUNDS_LIKE_A_SERVER.search(text_of(site.receiver)) or _is_typed(file, site)
        ):
            return
        is_whole = self._is_started() and not self.rt.exhausted and not self.rt.overflowed
        orphan = self.orphans.of(file, site) if is_whole else None
        may_run = was_loaded or not self._is_started() or self.orphans.has_computed_import
        doubt = Condition("conditional" if may_run and not orphan else "unreached")
        if orphan:
            self.never_met[doubt] = orphan.flaw
        self.rt.aside(partial(self._register, file, site, (orphan or site).enclosing), doubt)

    def _register(self, file: SourceFile, site: Site, enclosing: list[Node]) -> None:
        module = self.rt.load(file)
        if self._is_visited(file, site):
            return
        fitting = (it for it in self.registry.servers if _fits(it, site.method))
        server = min(fitting, key=lambda it: (it.site.file is not file, not it.is_started), default=None)
        if server is None:
            return
        scope = self._scope_with(module, site, server)
        is_sure = _is_typed(file, site) or not self._has_own_method(site)
        for definition in (it for it in enclosing if is_sure and it.type in FUNCTIONS):
            if not self._is_visited(file, site):
                self.rt.attempt(partial(self._enter, module, definition, scope, server))
        if not self._is_visited(file, site):
            self.registry.visit(place := Place(file, site.node))
            if kind := _kind_of(site):
                unknown = dict.fromkeys(
                    ("name", "description", "inputSchema", "uri", "handler"), Opaque(place)
                )
                self.registry.declare(server, Declaration(kind=kind, fields=Object(0, unknown), site=place))
        self._settle()

    def _has_own_method(self, site: Site) -> bool:
        """Whether the call may be to a class of the project that only sounds like a server."""
        definition = re.compile(
            rf"(?m)^\s*(?:(?:public|private|protected|async) )*{site.method}\s*(?:<.*>)?\("
        )
        return any(site.method in it.text and mentions(it, definition) for it in self.project.files)

    def _scope_with(self, module: Module, site: Site, server: ServerState) -> Scope:
        """Where the call's receiver, a variable or a field of `this`, is the server."""
        *holders, name = re.split(r"[?!]?\.", text_of(site.receiver))
        value: Value = server.instance
        if site.method == "setRequestHandler" and not server.framework.is_low_level:
            value = server.instance.properties.get("server")
        scope = Scope(self.rt.clock, module, module)
        if holders == ["this"]:
            scope.properties[THIS] = this = Object(self.rt.clock, {name: value})
            this.is_open = True
        elif not holders and not isinstance(module.properties.get(name), ServerObject):
            scope.properties[name] = value
        return scope


def _is_typed(file: SourceFile, site: Site) -> bool:
    name = text_of(site.receiver).rpartition(".")[2]
    return mentions(file, whole_word(name) + _SERVER_TYPE.pattern)


def _fits(server: ServerState, method: str) -> bool:
    if method == "setRequestHandler":
        return server.framework.dialect != "fastmcp"
    return not server.framework.is_low_level and method.startswith("add") == (
        server.framework.dialect == "fastmcp"
    )


def _kind_of(site: Site) -> Kind | None:
    subject = site.method
    if site.method == "setRequestHandler":
        subject = text_of(next(iter(site.arguments), None))
        if "list" not in subject.lower():
            return None
    kinds: tuple[Kind, ...] = ("tool", "prompt", "template", "resource")
    return next((it for it in kinds if it in subject.lower()), None)
