"""Works out what one function does, whether it is written, generated or left to a library."""

from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from conformance.languages.java.flow.bodies import Body
from conformance.languages.java.flow.calls import INITIALISER, STATIC_INITIALISER, Calls, Site, Target
from conformance.languages.java.flow.generated import field_key, generated_summary, parameter_stores
from conformance.languages.java.flow.loggers import Console
from conformance.languages.java.flow.settings import field_setting, mapped_setting
from conformance.languages.java.flow.startup import PRODUCES, Startup
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import Class, Method, Variable, dotted
from conformance.model.code import Store, Summary
from conformance.model.origins import UNTRACED, Origin

_METHODLESS = {"java.io.Serializable", "java.lang.Cloneable"}


class Summarised(Struct, frozen=True):
    summary: Summary
    calls: Calls


class Summariser:
    def __init__(self, sources: Sources, startup: Startup) -> None:
        self._sources = sources
        self._names = sources.names
        self._startup = startup
        self._console = Console(sources)
        self._known: dict[str, Summarised] = {}

    def of(self, target: Target) -> Summarised:
        if target.key not in self._known:
            self._known[target.key] = self._read(target)
        return self._known[target.key]

    def _read(self, target: Target) -> Summarised:
        owner, method = target.owner, target.method
        body = Body(self._sources, owner, method)
        site = Site(target.name, owner.file.span((method or owner).identifier))
        result: Origin = UNTRACED
        if method in owner.constructors and method:
            self._construct(method, body, site)
        elif method and method.body:
            result = body.result(method.body, body.evaluate(method.body))
        elif method or target.inherited:
            self._implemented_by_library(target, body.calls, site)
            result = mapped_setting(self._sources, method) if method else UNTRACED
        elif target.name in (INITIALISER, STATIC_INITIALISER):
            self._initialise_fields(owner, body, static=target.is_static)
            (self._load_parents if target.is_static else self._build)(owner, body, site)
        else:
            return Summarised(generated_summary(self._names, owner, target.name), body.calls)
        calls = tuple(self._console.marked(body.calls.found, method))
        checks, stores = (tuple(dict.fromkeys(body.frame.checks)), tuple(dict.fromkeys(body.frame.stores)))
        branches, parameters = tuple(body.frame.branches), body.frame.parameters
        summary = Summary(calls, result, checks, stores, branches, parameters, body.frame.edits_in_place)
        return Summarised(summary, body.calls)

    def _construct(self, constructor: Method, body: Body, site: Site) -> None:
        owner = constructor.owner
        statements = constructor.node.inside("body")
        if not any(each.kind == "explicit_constructor_invocation" for each in statements):
            self._call_super(owner, body.calls, site)
        body.calls.initialise(owner, site.location, static=False)
        if constructor.body:
            body.evaluate(constructor.body)
        if constructor.node.kind == "compact_constructor_declaration":
            held = {each.name: body.frame.locals[each.name].value for each in constructor.parameters}
            body.frame.stores += (Store(field_key(owner, name), it.origin) for name, it in held.items())

    def _call_super(self, owner: Class, calls: Calls, site: Site) -> None:
        for base in self._bases(owner):
            calls.construct(Type(base.qualified), site)

    def _bases(self, owner: Class) -> list[Class]:
        """An interface's constants load when read, not when a class implements it."""
        parents = (self._names.classes.get(each.name) for each in self._names.supertypes(owner))
        return [each for each in parents if each and each.kind != "interface"]

    def _initialise_fields(self, owner: Class, body: Body, *, static: bool) -> None:
        fields = [each for each in owner.fields.values() if ("static" in each.keywords) == static]
        written = {each.value or each.node for each in fields}
        block = "static_initializer" if static else "block"
        given = {
            it: body.evaluate(it).origin for it in owner.initialisers if it in written or it.kind == block
        }
        for field in fields:
            if not field.value and self._is_of_no_known_class(field, owner):
                body.calls.record("unresolved", "new", Site(field.name, owner.file.span(field.identifier)))
            if origin := field_setting(self._sources, field, owner) or (
                field.value and given.get(field.value)
            ):
                body.frame.stores.append(Store(field_key(owner, field.name), origin))

    def _load_parents(self, owner: Class, body: Body, site: Site) -> None:
        for base in self._bases(owner):
            body.calls.initialise(base, site.location, static=True)

    def _build(self, owner: Class, body: Body, site: Site) -> None:
        calls = body.calls
        calls.initialise(owner, site.location, static=True)
        body.frame.stores += parameter_stores(self._names, owner)
        if not owner.constructors:
            self._call_super(owner, calls, site)
        for base in self._bases(owner):
            calls.reach(Target(base, INITIALISER), site)
            for method in filter(self._startup.initialises, base.methods):
                calls.reach(Target.of(method), site)
        for produced in self._produced(owner) if self._producers else ():
            for producer in self._producers.get(produced, ()):
                calls.reach(Target.of(producer), site)

    def _is_of_no_known_class(self, field: Variable, owner: Class) -> bool:
        """Generated, written in another language, or from one of several wildcard imports."""
        is_variable = any(dotted(field.type) in each.type_variables for each in owner.enclosing())
        return not is_variable and not self._names.type_of(field, owner).name

    @cached_property
    def _producers(self) -> dict[Type, list[Method]]:
        found = defaultdict(list)
        for owner in self._names.classes.values():
            for method in owner.methods:
                if method.annotations and self._startup.marks(method) & PRODUCES:
                    made = self._names.type(method.node.get("type"), owner)
                    found[Type(made.name) if made.name in self._names.classes else made].append(method)
        return found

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
        for provider in providers:
            if provider:
                calls.record("external", f"{provider}.{target.name}", site)
            else:
                calls.record("unresolved", target.name, site)
