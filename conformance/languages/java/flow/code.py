"""The units and functions that a server's adapters and its start-up reach."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.languages.java.flow.bodies import Body
from conformance.languages.java.flow.calls import INITIALISER, Calls, Site, Target
from conformance.languages.java.flow.fields import fillers
from conformance.languages.java.flow.loggers import Console
from conformance.languages.java.flow.settings import configured, field_texts, mapped_texts
from conformance.languages.java.flow.startup import PRODUCES, Startup
from conformance.languages.java.flow.texts import Slots, slot
from conformance.languages.java.frameworks.framework import Declaration, Sources
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import Class, Method, Variable, dotted, type_parameters
from conformance.model.code import Call, Code, Function, Unit

_ANY_METHOD = "*"
_METHODLESS = {"java.io.Serializable", "java.lang.Cloneable"}
_DATABASE_KEYS = ("quarkus.datasource.jdbc.url", "spring.datasource.url")
_FILE_DATABASE = re.compile(r"jdbc:(?:h2|sqlite|derby|hsqldb|duckdb):(?!mem|:memory)")


class _Whole:
    """The code of the whole module, which few checks need."""

    def __init__(self, graph: "Graph", sources: Sources) -> None:
        self._graph = graph
        self._sources = sources
        self._code: Code | None = None

    def __iter__(self) -> Iterator[Code]:
        self._code = self._code or self._read()
        yield self._code

    def _read(self) -> Code:
        names = self._sources.names
        starts = [
            target
            for owner in self._sources.classes
            for target in (Target(owner, INITIALISER), *map(Target.of, owner.methods))
        ]
        # A call on a receiver of unknown type may also lead to another module, or to an inherited method.
        starts += [
            Target(owner, _ANY_METHOD, inherited=True)
            for owner in names.classes.values()
            if names.library_supertypes(owner)
        ]
        others = [method for owner in names.classes.values() for method in owner.methods]
        while True:
            code = self._graph.reached_from(starts)
            calls = (call for function in code.functions.values() for call in function.calls)
            unresolved = {call.callee for call in calls if call.kind == "unresolved"}
            more = [each for each in others if each.name in unresolved and each.key not in code.functions]
            if not more:
                return code
            starts += map(Target.of, more)


class Graph:
    def __init__(self, sources: Sources, declared: list[Declaration]) -> None:
        self._sources = sources
        self._names = sources.names
        self._adapters = {each.adapter for each in declared}
        self._calls: dict[str, Calls] = {}
        self._fillers: dict[Class, dict[str, list[Target]]] = {}
        self.console = Console(sources)
        self.startup = Startup(sources)
        self.handlers = [Target.of(each.method) for each in declared]
        # They are to a server what a module's top level is in Python.
        self._openers = {*self.startup.mains, *(it for each in declared for it in _registering(each))}
        self._openers -= {each.method for each in declared}
        self._producers: dict[Type, list[Method]] = defaultdict(list)
        for owner in self._names.classes.values():
            for method in owner.methods:
                if method.annotations and self.startup.marks(method) & PRODUCES:
                    made = self._names.type(method.node.get("type"), owner)
                    self._producers[Type(made.name) if made.name in self._names.classes else made].append(
                        method
                    )

    def code(self) -> Code:
        unasked = map(Target.of, (*self.startup.callbacks(), *self.startup.mains))
        code = self.reached_from(self.handlers, list(unasked))
        self._add_database(code)
        return replace(code, whole=_Whole(self, self._sources))

    def reached_from(self, starts: list[Target], later: list[Target] | None = None) -> Code:
        units: dict[str, Unit] = {}
        targets: dict[str, Target] = {}
        for pending in (deque(starts), deque(later or ())):
            while pending:
                target = pending.popleft()
                owner = target.owner
                if owner.qualified not in units:
                    location = owner.file.span(owner.identifier)
                    units[owner.qualified] = Unit(
                        name=owner.name, location=location, adapter=owner in self._adapters
                    )
                    pending += self.initialisers(owner)
                if target.key not in targets:
                    targets[target.key] = target
                    pending += self.calls(target).targets
        slots = Slots(flow for key in targets for flow in self._calls[key].flows)
        return Code(units, {key: self._function(target, slots) for key, target in targets.items()})

    def _function(self, target: Target, slots: Slots) -> Function:
        method, calls = target.method, self._calls[target.key].found
        if method in self._openers:
            # What they print may be the help: the server's early calls tell it apart.
            calls = [
                replace(call, stdout="diverted") if call.kind == "project" else call
                for call in calls
                if not self.console.may_write(call)
            ]
        marked = map(self.console.marked, calls)
        return Function(
            name=self._shown(target),
            unit=target.owner.qualified,
            location=target.owner.file.span((method or target.owner).identifier),
            calls=tuple(replace(it, texts=slots.filled(it.texts)) if it.texts else it for it in marked),
            initialiser=self._initialises(method) if method else target.name == INITIALISER,
        )

    def _add_database(self, code: Code) -> None:
        """The framework opens the data source that the settings name."""
        for key in _DATABASE_KEYS:
            texts, location = configured(self._sources, key), self._sources.project.place(key)
            if location and any(map(_FILE_DATABASE.match, texts)):
                call = Call("external", "javax.sql.DataSource.getConnection", location, texts=texts)
                code.units[key] = Unit(name=key, location=location, adapter=False)
                code.functions[key] = Function(name=key, unit=key, location=location, calls=(call,))

    @staticmethod
    def _shown(target: Target) -> str:
        if target.method in target.owner.constructors:
            return f"new {target.owner.name}"
        return target.owner.name if target.name == INITIALISER else f"{target.owner.name}.{target.name}"

    def initialisers(self, owner: Class) -> list[Target]:
        written = [each for each in (*owner.constructors, *owner.methods) if self._initialises(each)]
        return [Target(owner, INITIALISER), *map(Target.of, written)]

    def _initialises(self, method: Method) -> bool:
        if method in self._openers or self.startup.initialises(method):
            return True
        return method.owner in self._adapters and bool(self.startup.marks(method) & PRODUCES)

    def calls(self, target: Target) -> Calls:
        if target.key not in self._calls:
            self._calls[target.key] = self._read(target)
        return self._calls[target.key]

    def _read(self, target: Target) -> Calls:
        owner, method = target.owner, target.method
        body = Body(self._sources, owner, method)
        site = Site(target.name, owner.file.span((method or owner).identifier))
        if method and method.body:
            body.evaluate(method.body)
            if owner in self._adapters and body.calls.reads and not self._initialises(method):
                self._reach_fillers(owner, body.calls)
        elif method or target.inherited:
            self._implemented_by_library(target, body.calls, site)
        elif target.name == INITIALISER:
            self._initialise(owner, body, site)
        elif target.name.startswith("get"):  # Lombok's
            field = target.name[3:4].lower() + target.name[4:]
            body.calls.flows.append((slot(target.key), (slot(owner.qualified, field),)))
        return body.calls

    def _reach_fillers(self, adapter: Class, calls: Calls) -> None:
        """To use what another class gave at the start is to delegate to it."""
        if adapter not in self._fillers:
            found = self._fillers[adapter] = defaultdict[str, list[Target]](list)
            for initialiser in self.initialisers(adapter):
                for name, target in fillers(initialiser, self.calls(initialiser)):
                    found[name].append(target)
        for name, node in calls.reads.items():
            for target in dict.fromkeys(self._fillers[adapter].get(name, ())):
                calls.reach(target, Site(name, adapter.file.span(node)))

    def _initialise(self, owner: Class, body: Body, site: Site) -> None:
        given = {node: body.evaluate(node).texts for node in owner.initialisers}
        for field in owner.fields.values():
            if not field.value and self._is_of_no_known_class(field, owner):
                body.calls.record("unresolved", "new", Site(field.name, owner.file.span(field.identifier)))
            texts = field_texts(self._sources, field, owner)
            if texts := given.get(field.value, ()) if texts is None and field.value else texts:
                body.calls.flows.append((slot(owner.qualified, field.name), texts))
        for parent in self._names.supertypes(owner):
            # An interface's constants load when read, not when a class implements it.
            if (base := self._names.classes.get(parent.name)) and base.kind != "interface":
                for each in self.initialisers(base):
                    body.calls.reach(each, site)
        for produced in self._produced(owner) if self._producers else ():
            for producer in self._producers.get(produced, ()):
                body.calls.reach(Target.of(producer), site)

    def _is_of_no_known_class(self, field: Variable, owner: Class) -> bool:
        """Generated, written in another language, or from one of several wildcard imports."""
        is_variable = any(dotted(field.type) in type_parameters(each.node) for each in owner.enclosing())
        return not is_variable and not self._names.type_of(field, owner).name

    def _produced(self, owner: Class) -> list[Type]:
        """The class itself, and the collections that it is injected with."""
        held = (self._names.type_of(field, owner) for field in owner.fields.values() if not field.value)
        collections = [each for each in held if each.arguments and each.name.startswith("java.util.")]
        return [*(Type(each.qualified) for each in self._names.lineage(owner)), *collections]

    def _implemented_by_library(self, target: Target, calls: Calls, site: Site) -> None:
        owner, method = target.owner, target.method
        providers = [name for name in self._names.library_supertypes(owner) if name not in _METHODLESS]
        if method:
            marks = [*self._names.annotated(owner, owner), *self._names.annotated(method, owner)]
            providers += [name for name in marks if name and name not in self._names.classes]
            calls.flows.append((slot(target.key), mapped_texts(self._sources, method)))
        for provider in providers:
            if provider:
                calls.record("external", f"{provider}.{target.name}", site)
            else:
                calls.record("unresolved", target.name, site)


def _registering(declared: Declaration) -> Iterator[Method]:
    """The adapter's method whose code registers the primitive, if there is one."""
    if declared.method.annotations:
        return
    owner = declared.adapter
    for method in owner.methods:
        if method.body and owner.file.span(method.body).contains(declared.primitive.declaration):
            yield method
