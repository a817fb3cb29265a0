"""A Java server's units, functions and entries, by key."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from conformance.languages.java.flow.calls import INHERITED, INITIALISER, STATIC_INITIALISER, Target
from conformance.languages.java.flow.children import may_share_streams, with_children
from conformance.languages.java.flow.fields import fillers
from conformance.languages.java.flow.outlines import outline_of
from conformance.languages.java.flow.settings import configured
from conformance.languages.java.flow.startup import PRODUCES, Startup
from conformance.languages.java.flow.summaries import Summariser
from conformance.languages.java.frameworks.framework import Declaration, Sources
from conformance.languages.java.syntax.declarations import Class, Method
from conformance.model.code import Call, Effect, Entry, Function, Passed, Summary, Unit
from conformance.model.composing import text_of
from conformance.model.outlines import Outline

_ANY_METHOD = "*"
_DATABASE_KEYS = ("quarkus.datasource.jdbc.url", "spring.datasource.url")
_FILE_DATABASE = re.compile(r"jdbc:(?:h2|sqlite|derby|hsqldb|duckdb):(?!mem|:memory)")


class JavaCode:
    """Implements `model.code.Code`."""

    def __init__(self, sources: Sources, declared: list[Declaration]) -> None:
        self._sources = sources
        self._names = sources.names
        self._declared = declared
        self._adapters = dict.fromkeys(each.adapter for each in declared)
        self._startup = Startup(sources)
        self._summariser = Summariser(sources, self._startup)
        self._summaries: dict[str, Summary] = {}
        self._outlines: dict[str, Outline] = {}
        self._units: dict[str, Unit] = {}
        self._functions: dict[str, Function | None] = {}
        self._fillers: dict[Class, dict[str, list[Target]]] = {}

    @property
    def adapters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.qualified for each in self._adapters))

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        startup = self._startup
        called_back = [*startup.callbacks(), *startup.bean_methods()]
        built = [*self._adapters, *filter(startup.is_eager, self._sources.classes)]
        early = [
            *(
                it
                for each in self._adapters
                for it in self._initialisers(each)
                if it.method not in self._openers
            ),
            *(Target(each, INITIALISER) for each in (*built, *(method.owner for method in called_back))),
            *map(Target.of, (*(it for each in built for it in each.constructors), *called_back)),
        ]
        commands = [
            it for main in startup.mains for it in (Target(main.owner, STATIC_INITIALISER), Target.of(main))
        ]
        found = [
            *(Entry(each.key, "start-up") for each in early),
            *(Entry(each.key, "command") for each in commands),
            *(Entry(each.key, "other") for each in self._openers if each not in startup.mains),
            *(Entry(key, "other") for key in self._databases),
        ]
        return tuple(dict.fromkeys(found))

    def unit(self, key: str) -> Unit:
        if key in self._databases:
            return Unit(name=key, location=self._databases[key].location)
        if key not in self._units:
            owner = self._classes[key][0]
            self._units[key] = Unit(
                name=owner.name,
                location=owner.file.span(owner.identifier),
                adapter=owner in self._adapters,
                initialisers=tuple(each.key for each in self._initialisers(owner)),
            )
        return self._units[key]

    def function(self, key: str) -> Function | None:
        if key in self._databases:
            return Function(name=key, unit=key, location=self._databases[key].location)
        if key not in self._functions:
            target = self._target(key)
            self._functions[key] = _function(target) if target else None
        return self._functions[key]

    def summary(self, key: str) -> Summary:
        if key in self._databases:
            return Summary((self._databases[key],))
        if key not in self._summaries:
            if (target := self._target(key)) is None:
                raise KeyError(key)
            summary = self._summariser.of(target).summary
            calls = with_children(target.owner.file, summary.calls)
            self._summaries[key] = replace(summary, calls=(*calls, *self._earlier_calls(target)))
        return self._summaries[key]

    def bare_calls(self, key: str) -> tuple[Call, ...]:
        return self.summary(key).calls

    def stored_keys(self, key: str) -> set[str]:
        return {it.key for it in self.summary(key).stores}

    def outline(self, key: str) -> Outline:
        if key not in self._outlines:
            target = self._target(key)
            if target and target.method and target.method.body:
                self._outlines[key] = outline_of(self._names, target.method)
            else:
                self._outlines[key] = Outline(
                    is_set_up=not target or target.name in (INITIALISER, STATIC_INITIALISER)
                )
        return self._outlines[key]

    def declared(self) -> tuple[str, ...]:
        return self._every_key

    def may_hold(self, text: re.Pattern[str]) -> bool:
        return True

    def may_have(self, effect: Effect) -> bool:
        return effect not in ("shares-input", "shares-output") or any(
            it.source.derived(may_share_streams) for it in self._names.files
        )

    @cached_property
    def _every_key(self) -> tuple[str, ...]:
        """The module's functions, and those of other modules that they may lead to."""
        namesakes = defaultdict(list)
        for owner in self._names.classes.values():
            for method in owner.methods:
                namesakes[method.name].append(method.key)
        pending = [
            target.key
            for owner in self._sources.classes
            for target in (Target(owner, INITIALISER), *map(Target.of, owner.methods))
        ]
        # A call on a receiver of unknown type may also lead to an inherited method.
        heirs = filter(self._names.library_supertypes, self._names.classes.values())
        pending += (Target(owner, _ANY_METHOD, inherited=True).key for owner in heirs)
        pending += self._handlers
        found: dict[str, None] = {}
        for key in pending:
            if key not in found and (function := self.function(key)):
                found[key] = None
                pending += self.unit(function.unit).initialisers
                for call in self.summary(key).calls:
                    pending += [call.callee] if call.kind == "project" else namesakes.pop(call.callee, ())
        return tuple(found)

    @cached_property
    def _handlers(self) -> dict[str, Method]:
        """A lambda is among no class's methods."""
        return {each.method.key: each.method for each in reversed(self._declared)}

    @cached_property
    def _classes(self) -> dict[str, list[Class]]:
        """Several files may declare one name; an adapter's comes first."""
        found = defaultdict(list)
        for owner in dict.fromkeys((*self._adapters, *self._names.classes.values(), *self._sources.classes)):
            found[owner.qualified].append(owner)
        return dict(found)

    def _target(self, key: str) -> Target | None:
        if key in self._handlers:
            return Target.of(self._handlers[key])
        unit, _, member = key.rpartition(".")
        name, mark, _ = member.partition("#")
        for owner in self._classes.get(unit, ()):
            if not mark or member.endswith(INHERITED):
                return Target(owner, name, inherited=bool(mark))
            for method in (*owner.own_methods(name), *owner.constructors):
                if method.key == key:
                    return Target.of(method)
        return None

    @cached_property
    def _openers(self) -> dict[Method, None]:
        """They are to a server what a module's top level is in Python."""
        found = (*self._startup.mains, *(it for each in self._declared for it in _registering(each)))
        return dict.fromkeys(each for each in found if each.key not in self._handlers)

    def _initialisers(self, owner: Class) -> list[Target]:
        written = filter(self._initialises, (*owner.constructors, *owner.methods))
        return [Target(owner, STATIC_INITIALISER), Target(owner, INITIALISER), *map(Target.of, written)]

    def _initialises(self, method: Method) -> bool:
        if method in self._openers or self._startup.initialises(method):
            return True
        return method.owner in self._adapters and bool(self._startup.marks(method) & PRODUCES)

    def _earlier_calls(self, target: Target) -> Iterator[Call]:
        """For an adapter, to use what another class gave at the start is to delegate to it."""
        adapter, reads = target.owner, self._summariser.of(target).calls.reads
        if (
            adapter not in self._adapters
            or not reads
            or not target.method
            or self._initialises(target.method)
        ):
            return
        if adapter not in self._fillers:
            found = self._fillers[adapter] = defaultdict[str, list[Target]](list)
            for initialiser in self._initialisers(adapter):
                for name, filler in fillers(initialiser, self._summariser.of(initialiser).calls):
                    found[name].append(filler)
        for name, node in reads.items():
            for filler in dict.fromkeys(self._fillers[adapter].get(name, ())):
                yield Call("project", filler.key, adapter.file.span(node), earlier=True)

    @cached_property
    def _databases(self) -> dict[str, Call]:
        """The framework opens the data source that the settings name."""
        found = {}
        for key in _DATABASE_KEYS:
            url, location = configured(self._sources, key), self._sources.project.place(key)
            if location and _FILE_DATABASE.match(text_of(url) or ""):
                found[key] = Call("external", "javax.sql.DataSource.getConnection", location, (Passed(url),))
        return found


def _function(target: Target) -> Function:
    owner = target.owner
    if target.method in owner.constructors:
        name = f"new {owner.name}"
    else:
        name = (
            owner.name if target.name in (INITIALISER, STATIC_INITIALISER) else f"{owner.name}.{target.name}"
        )
    location = owner.file.span((target.method or owner).identifier)
    return Function(name=name, unit=owner.qualified, location=location)


def _registering(declared: Declaration) -> Iterator[Method]:
    """The adapter's method whose code registers the primitive, if there is one."""
    if declared.method.annotations:
        return
    owner = declared.adapter
    for method in owner.methods:
        if method.body and owner.file.span(method.body).contains(declared.primitive.declaration):
            yield method
