"""Runs a module's start-up code, and notes what it hands to the official SDK's servers."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec import Struct

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.frameworks.sdk import records
from conformance.languages.java.frameworks.sdk.records import SERVER, SPECIFICATIONS, fields_of
from conformance.languages.java.frameworks.sdk.sites import REGISTERS, Sites, is_server
from conformance.languages.java.interpreter.beans import (
    call_back,
    hands_itself_over,
    instance,
    is_bean,
    is_conditional,
    is_factory,
    marks,
    post_process,
)
from conformance.languages.java.interpreter.machine import Interpreter
from conformance.languages.java.interpreter.state import Exhausted
from conformance.languages.java.interpreter.values import (
    Call,
    Instance,
    Items,
    Opaque,
    Site,
    Value,
    options_of,
)
from conformance.languages.java.syntax.declarations import Class, Method
from conformance.languages.java.syntax.parsing import Node

_SPRING_CONVERTER = "org.springframework.ai.mcp.McpToolUtils"  # its tools are read as Spring AI's
_REMOVES = {"removeTool": "Tool", "removePrompt": "Prompt"}
_SET_UP = ("setApplicationContext", "onLoad", "init", "initialize", "activate")  # a host calls these first
_SAY_NOTHING = {"SuppressWarnings", "Deprecated", "SafeVarargs"}


class Registration(Struct):
    kind: str
    record: Value | None
    handler: Value | None
    site: Site
    certain: bool
    entry: Method | None


class Startup(Interpreter):
    def __init__(self, sources: Sources) -> None:
        def resource(path: str) -> str | None:
            file = sources.project.resource(path)
            return file.text if file and not file.problem else None

        super().__init__(sources.names, sources.values, resource)
        self.registrations: list[Registration] = []
        self.instructions: list[tuple[Site, Value, bool]] = []  # the argument, its value, and if it is sure
        self._sources, self._sites = sources, Sites(sources)
        self._reached: set[Node] = set()
        self._started: set[Node] = set()
        self._unregistered: dict[Instance, Value] = {}
        self._entry: Method | None = None
        self._is_sure = True
        with suppress(Exhausted, RecursionError):
            self._run_entries()
        self._note_the_rest()

    @property
    def starts(self) -> int:
        return len({*self._sites.starts, *self._started})

    def _run_entries(self) -> None:
        sites, classes = self._sites, self._sources.classes
        wanted = [*sites.starts.values(), *sites.on_server.values()]
        wanted += [site for site, _ in sites.specifications.values()]
        mains = [method for owner in classes for method in owner.own_methods("main")]
        if len(mains) > 1 and wanted:
            leading = {
                it for each in wanted if each.scope.method for it in sites.leading_to(each.scope.method)
            }
            mains = [each for each in mains if each in leading] or mains
        borrows = len(self.names.files) > len(self._sources.files)  # another module may start the server
        for method in mains if wanted or borrows else ():
            self._enter(method, method.owner)
        beans = [each for each in classes if is_bean(self, each)]
        for owner in beans if wanted else ():
            if hands_itself_over(self, owner):
                instance(self, owner)
            post_process(self, owner)
        for owner in beans:
            for method in (it for each in self.names.lineage(owner) for it in each.methods if is_factory(it)):
                self._produce(method, owner)
        # A host, such as a servlet container or an editor, calls what the project itself does not.
        for site in wanted:
            self._notify_listeners(site)
            self._reach(site, self._is_called_back)
            self._notify_listeners(site)
        if not self._started:
            self._is_sure = False
            for site in wanted:
                self._reach(site, self._is_uncalled)

    def _notify_listeners(self, site: Site) -> None:
        if site.node in self._reached or not site.scope.method or not self.listeners:
            return
        leading = {each.name for each in self._sites.leading_to(site.scope.method)}
        for node in list(self.listeners):
            if site.node not in self._reached and any(
                it is site.node or it.text in leading for it in node.walk()
            ):
                self.notify(self.listeners.pop(node))

    def _reach(self, site: Site, is_entry: Callable[[Method], bool]) -> None:
        if site.node in self._reached:
            return
        if site.scope.method is None:
            self.statics(site.scope.owner)
            if site.node not in self._reached and not self._started:
                instance(self, site.scope.owner)
            return
        for each in filter(is_entry, self._sites.leading_to(site.scope.method)):
            if site.node not in self._reached and each not in self.entered:
                for owner in self._heirs(each):
                    for first in (it for name in _SET_UP for it in self.methods(owner, name)[:1]):
                        if first is not each and first not in self.entered and self._is_called_back(first):
                            self._enter(first, owner)
                    if each not in self.entered or owner is not each.owner:
                        self._enter(each, owner)

    def _heirs(self, method: Method) -> list[Class]:
        owner = method.owner
        if not owner.abstract or "static" in method.keywords:
            return [owner]
        return [each for each in self.names.subclasses(owner) if not each.abstract] or [owner]

    def _is_called_back(self, method: Method) -> bool:
        found, owner = marks(method) - _SAY_NOTHING, method.owner
        found |= {mark for each in method.parameters for mark in marks(each) if mark.startswith("Observes")}
        if found - {"Override"} or (method in owner.constructors and is_bean(self, owner)):
            return True
        declared = any(each.own_methods(method.name) for each in self.names.lineage(owner)[1:])
        extends_a_library = bool(self.names.library_supertypes(owner))
        return extends_a_library and not declared and (bool(found) or not self._sites.callers(method))

    def _is_uncalled(self, method: Method) -> bool:
        return not self._sites.callers(method) or "public" in method.keywords

    def _enter(self, method: Method, owner: Class) -> Value:
        self._entry = method
        return call_back(self, method, owner)

    def _produce(self, method: Method, owner: Class) -> None:
        """A container hands the server each bean that is a specification, or a list of them."""
        made = self.names.type(method.node.get("type"), method.owner)
        if is_server(made.name):
            self._enter(method, owner)
        elif kind := SPECIFICATIONS.get(made.name) or SPECIFICATIONS.get(made.argument(0).name):
            value = self._enter(method, owner)
            if not self._sites.starts and not self._started:
                with self.perhaps(is_conditional(method, owner)):
                    self._add(kind, value, value.site)

    def library(self, call: Call) -> Value:
        node, data = call.site.node, call.receiver.data
        if call.type == f"{SERVER}.McpServer" and call.name in ("sync", "async"):
            self._started.add(node)
            self._reached.add(node)
            return call.site.opaque(call.type)
        is_held = data is None or isinstance(data, Opaque)
        if is_held and (node in self._sites.on_server or (data and is_server(data.type))):
            self._reached.add(node)
            return self._on_server(call)
        if call.type == _SPRING_CONVERTER:
            return self.items(call.site, [])
        if (made := records.answer(self, call)) is None:
            return super().library(call)
        self._reached.add(node)
        if made.site.node is node and isinstance(made.data, Instance) and made.data.type in SPECIFICATIONS:
            self._unregistered[made.data] = made
        return made

    def _on_server(self, call: Call) -> Value:
        given, site = call.arguments, call.site
        if call.name == "instructions" and len(given) == 1:
            argument = Site(next(iter(site.node.inside("arguments")), site.node), site.scope)
            self.instructions.append((argument, given[0], self._is_sure and not self.branch))
        elif call.name in ("tool", "toolCall") and len(given) == 2:
            for record in (options := options_of(given[0])):
                self._note("Tool", record, given[1], site, len(options) == 1)
        elif kind := REGISTERS.get(call.name):
            for each in given:
                self._add(kind, each, site)
        elif (kind := _REMOVES.get(call.name)) and given and isinstance(given[0].data, str):
            self._remove(kind, given[0].data)
        is_fluent = not call.name.startswith(("get", "list", "is")) or call.name == "getAsyncServer"
        return site.opaque(f"{SERVER}.McpServer" if is_fluent else "")

    def _remove(self, kind: str, name: str) -> None:
        for each in list(self.registrations):
            named = (fields_of(each.record, kind) or {}).get("name")
            if named and named.data == name:
                each.certain = False
                if not self.branch and self._is_sure:
                    self.registrations.remove(each)

    def _add(self, kind: str, value: Value, site: Site) -> None:
        for each, certain in self._flattened(value, True):
            if isinstance(each.data, Instance) and each.data.type in SPECIFICATIONS:
                self._unregistered.pop(each.data, None)
                self._note_specification(each, certain)
            elif fields_of(each, kind) is not None:
                self._note(kind, each, None, each.site, certain)
            else:
                self._note(kind, None, None, each.site if isinstance(each.data, Opaque) else site, certain)

    def _flattened(self, value: Value, certain: bool) -> Iterator[tuple[Value, bool]]:
        self.spend()
        options = [each for each in options_of(value) if each.data is not None] or [value]
        for each in options:
            sure = certain and len(options) == 1 and not value.maybe
            if isinstance(each.data, Items):
                inner = self.elements(each)
                yield from (found for it in inner for found in self._flattened(it, sure))
            else:
                yield each, sure

    def _note_specification(self, made: Value, certain: bool) -> None:
        options = options_of(made.data.get("record") or made.site.opaque())
        for record in options:
            kind = SPECIFICATIONS[made.data.type]
            self._note(kind, record, made.data.get("handler"), made.site, certain and len(options) == 1)

    def _note(
        self, kind: str, record: Value | None, handler: Value | None, site: Site, certain: bool
    ) -> None:
        certain = certain and self._is_sure and not self.branch
        variants = records.by_name(self, record, kind)
        for each in variants:
            sure = certain and len(variants) == 1
            self.registrations.append(Registration(kind, each, handler, site, sure, self._entry))

    def _note_the_rest(self) -> None:
        """What was not followed is unknown. It is never dropped."""
        for node, site in self._sites.on_server.items():
            if node in self._reached:
                continue
            if kind := REGISTERS.get(node.text_of("name") or node.children[-1].text):
                self._note(kind, None, None, site, False)
            else:
                argument = Site(node.inside("arguments")[0], site.scope)
                self.instructions.append((argument, argument.opaque(), False))
        followed = {each.kind for each in self.registrations}
        lost = {each.kind for each in self.registrations if fields_of(each.record, each.kind) is None}
        for made in self._unregistered.values():
            # It may have gone to the server by the way that was lost.
            if (kind := SPECIFICATIONS[made.data.type]) in lost or kind not in followed:
                self._note_specification(made, False)
        for node, (site, kind) in self._sites.specifications.items():
            if node not in self._reached and kind not in lost:
                self._note(kind, None, None, site, False)
