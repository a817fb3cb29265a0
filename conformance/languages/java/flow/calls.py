"""Turns one call, whose receiver and arguments are known, into facts."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from conformance.languages.java.flow.generated import BUILDER, accessed_field, constructor_parameters
from conformance.languages.java.flow.values import THIS, Value
from conformance.languages.java.symbols import library, members
from conformance.languages.java.symbols.names import Names, Type
from conformance.languages.java.syntax.declarations import Class, Method
from conformance.languages.java.syntax.parsing import Node
from conformance.model.code import Call, CallKind, Passed
from conformance.model.origins import Origin
from conformance.model.spans import Span

INITIALISER = (
    "<init>"  # of an object: its fields' values and its blocks, and a constructor that is not written
)
STATIC_INITIALISER = "<clinit>"
INHERITED = "#inherited"
# The method that a library calls on an object of the type that it is handed.
_CALLBACKS = {
    "java.lang.Runnable": "run",
    "java.lang.Thread": "run",
    "java.util.TimerTask": "run",
    "java.util.concurrent.Callable": "call",
    "java.util.concurrent.RecursiveAction": "compute",
    "java.util.concurrent.RecursiveTask": "compute",
    "java.util.Comparator": "compare",
    "java.util.function.Supplier": "get",
    **{f"java.util.function.{name}": "accept" for name in ("Consumer", "BiConsumer")},
    **{f"java.util.function.{name}": "test" for name in ("Predicate", "BiPredicate")},
    **{
        f"java.util.function.{name}": "apply"
        for name in ("Function", "BiFunction", "UnaryOperator", "BinaryOperator")
    },
}
# These only keep, compare or show what they are handed.
_NEVER_CALLS_BACK = re.compile(
    r"add|offer|push|put\w*|set|of\w*|asList|singleton\w*|remove\w*|contains\w*|indexOf|equals|requireNonNull"
    r"|valueOf|toString|append|format\w*|print\w*|trace|debug|info|warn|error"
)
_ACTIVE_RECORD = re.compile(r"io\.quarkus\.[\w.]+\.\w*Panache\w*Entity(?:Base)?")


class Target(Struct, frozen=True):
    """A function of the project. With no method, it is one that `owner` has without writing it."""

    owner: Class
    name: str
    method: Method | None = None
    inherited: bool = False  # from a library

    @classmethod
    def of(cls, method: Method) -> "Target":
        return cls(method.owner, method.name, method)

    @property
    def key(self) -> str:
        if self.method:
            return self.method.key
        return f"{self.owner.qualified}.{self.name}{INHERITED if self.inherited else ''}"

    @property
    def is_static(self) -> bool:
        return "static" in self.method.keywords if self.method else self.name == STATIC_INITIALISER


class Site(Struct, frozen=True):
    name: str
    location: Span
    given: Sequence[Value] = ()
    receiver: Origin | None = None
    is_reference: bool = False

    @property
    def arguments(self) -> members.Arguments:
        return None if self.is_reference else [each.type for each in self.given]


class Calls:
    """The calls that one function makes. Each method returns the type of the result."""

    def __init__(self, names: Names, owner: Class) -> None:
        self._names = names
        self._owner = owner
        self.found: list[Call] = []
        self.targets: list[Target] = []
        self.reads: dict[str, Node] = {}  # the fields of its own class that it names
        self.conditions = 0  # how many the code being read is under

    def record(self, kind: CallKind, callee: str, site: Site, parameters: Sequence[str] = ()) -> None:
        if kind != "project" and site.given and not _NEVER_CALLS_BACK.fullmatch(site.name):
            self._call_back(site)
        arguments = tuple(
            Passed(each.origin, str(each.type), parameters[rank] if rank < len(parameters) else "")
            for rank, each in enumerate(site.given)
        )
        self.found.append(
            Call(
                kind,
                callee,
                site.location,
                arguments,
                site.receiver,
                self.conditions > 0,
                constructs=site.name == "new",
            )
        )

    def reach(self, target: Target, site: Site) -> None:
        if (
            target.method
            and target.owner is not self._owner
            and target.method not in target.owner.constructors
        ):
            self.initialise(target.owner, site.location.start, static=target.is_static)
        self.targets.append(target)
        site = replace(site, receiver=None) if target.is_static else site
        self.record("project", target.key, site, self._parameters(target, site))

    def _parameters(self, target: Target, site: Site) -> list[str]:
        if method := target.method:
            written = [each.name for each in method.parameters]
            return written + written[-1:] * (len(site.given) - len(written))
        if not site.given or target.inherited:
            return []
        if target.name == INITIALISER:
            return constructor_parameters(self._names, target.owner, len(site.given))
        found = accessed_field(self._names, target.owner, site.name)
        return [found[1].name] if found else []

    def initialise(self, owner: Class, location: Span, *, static: bool) -> None:
        """To use a class is to have it loaded, and to use an object is to have it built."""
        if any(node.children for each in self._names.lineage(owner) for node in each.initialisers):
            name = STATIC_INITIALISER if static else INITIALISER
            self.reach(Target(owner, name), Site(name, location))

    def implicit(self, receiver: Value, name: str, location: Span, given: Sequence[Value] = ()) -> None:
        """A call that is not written, if the project has the code that it runs."""
        owner = self._names.classes.get(receiver.built or receiver.type.name)
        if owner is None:
            return
        found = [
            it for it in members.methods_named(self._names, owner, name) if len(it.parameters) == len(given)
        ]
        if found and not receiver.built:
            found = members.implementations(self._names, owner, found, [each.type for each in given])
        for method in found:
            self.reach(Target.of(method), Site(name, location, given, receiver.origin))

    def _supertypes(self, value: Value) -> list[str]:
        owner = self._names.classes.get(value.built or value.type.name)
        return self._names.library_supertypes(owner) if owner else []

    def _call_back(self, site: Site) -> None:
        for value in site.given:
            task = Value(value.type.argument(0)) if site.name in ("invokeAll", "invokeAny") else value
            for parent in filter(_CALLBACKS.__contains__, self._supertypes(task)):
                name = _CALLBACKS[parent]
                count = (
                    2 if re.search(r"\.Bi|Comparator", parent) else int(name in ("accept", "test", "apply"))
                )
                self.implicit(task, name, site.location.start, [Value()] * count)

    def behind_library(self, receiver: Value, site: Site) -> None:
        """The project's code that a library's method leads to: a thread's body, or an override."""
        if site.name == "start" and "java.lang.Thread" in self._supertypes(receiver):
            self.implicit(receiver, "run", site.location.start)
        if receiver.built and receiver.type.name not in self._names.classes:
            self.implicit(receiver, site.name, site.location, site.given)

    def construct(self, built: Type, site: Site) -> Type:
        if owner := self._names.classes.get(built.name):
            chosen = members.applicable(self._names, owner.constructors, site.arguments)
            for target in [Target.of(each) for each in chosen] or [Target(owner, INITIALISER)]:
                self.reach(target, site)
        elif not built.name:
            self.record("unresolved", "new", site)
        elif built.name != "[]":
            self.record("external", f"{built.name}.new", site)
        return built

    def on(self, receiver: Type, site: Site, *, virtual: bool = True) -> Type:
        if owner := self._names.classes.get(receiver.name):
            return self._on_project(owner, receiver, site, virtual)
        if receiver.name in ("", "[]"):
            self.record("unresolved", site.name, site)
            return members.OBJECT_METHODS.get(site.name, Type())
        if receiver.name.endswith(".Builder") and (
            built := self._names.classes.get(receiver.name.removesuffix(".Builder"))
        ):
            self.reach(Target(built, BUILDER), site)  # Lombok wrote it: it is no library's
        else:
            self.record("external", f"{receiver.name}.{site.name}", site)
        return members.library_result(receiver, site.name, site.arguments)

    def _on_project(self, owner: Class, receiver: Type, site: Site, virtual: bool) -> Type:
        names = self._names
        if found := members.applicable(names, members.methods_named(names, owner, site.name), site.arguments):
            for method in members.implementations(names, owner, found, site.arguments) if virtual else found:
                self.reach(Target.of(method), site)
            results = {self._result(method, receiver) for method in found}
            return results.pop() if len(results) == 1 else Type()
        if site.name in members.OBJECT_METHODS:
            return self.on(Type("java.lang.Object"), site)
        if accessed := members.accessor_type(names, owner, site.name):
            self.reach(Target(owner, site.name), site)
            return accessed
        parents = names.library_supertypes(owner)
        if not parents:
            return self.on(Type(), site)
        if entity := next(filter(_ACTIVE_RECORD.fullmatch, parents), None):
            # Unlike a repository, an entity is no layer of its own: the caller writes the query.
            return self.on(Type(entity), site)
        subclasses = names.subclasses(owner) if virtual and owner.abstract else ()
        written = [method for each in subclasses for method in each.methods if method.name == site.name]
        chosen = [Target.of(method) for method in members.applicable(names, written, site.arguments)]
        for target in chosen or [Target(owner, site.name, inherited=True)]:
            self.reach(target, site)
        return members.library_result(Type(parents[0]), site.name, site.arguments)

    def _result(self, method: Method, receiver: Type) -> Type:
        bound = {**self._names.bindings(receiver, method.owner), **members.variables_of(self._names, method)}
        return self._names.type(method.node.get("type"), method.owner, bound)

    def unqualified(self, scope: Class, site: Site, anonymous_parents: Sequence[Type] = ()) -> Type:
        """A call by bare name: a member of an enclosing class, else a static import."""
        names = self._names
        around = [*anonymous_parents, *(Type(each.qualified) for each in scope.enclosing())]
        if site.name in members.OBJECT_METHODS:
            return self.on(around[0], replace(site, receiver=THIS))
        single = scope.file.static_imports.get(site.name, [])
        imported = [Type(name) for name in single or scope.file.static_wildcards]
        for receiver in (*around, *imported):
            owner = names.classes.get(receiver.name)
            if owner and (
                members.methods_named(names, owner, site.name)
                or members.accessor_type(names, owner, site.name)
            ):
                return self.on(receiver, replace(site, receiver=THIS))
        outside = [each for each in imported if each.name not in names.classes]
        listed = [each for each in outside if single or (each.name, site.name) in library.return_types()]
        heirs = [
            each
            for each in around
            if each.name not in names.classes or names.library_supertypes(names.classes[each.name])
        ]
        possible = listed[:1] or [*heirs, *outside]
        site = replace(site, receiver=THIS) if possible == heirs else site
        return self.on(possible[0] if len(possible) == 1 else Type(), site)
