"""Turns one call, whose receiver and arguments are known, into facts."""

import re
from collections.abc import Sequence

from msgspec import Struct

from conformance.languages.java.flow.texts import Flow, Texts, slot
from conformance.languages.java.symbols import library, members
from conformance.languages.java.symbols.names import Names, Type
from conformance.languages.java.syntax.declarations import Class, Method
from conformance.languages.java.syntax.parsing import Node
from conformance.model.code import Call, CallKind
from conformance.model.spans import Span

INITIALISER = "<init>"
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
        return self.method.key if self.method else f"{self.owner.qualified}.{self.name}"


class Site(Struct, frozen=True):
    name: str
    location: Span
    arguments: members.Arguments = ()
    texts: Texts = ()
    given: Sequence[Texts] = ()  # by argument


class Calls:
    """The calls that one function makes. Each method returns the type of the result."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self.found: list[Call] = []
        self.targets: list[Target] = []
        self.flows: list[Flow] = []
        self.reads: dict[str, Node] = {}  # the fields of its own class that it names

    def record(self, kind: CallKind, callee: str, site: Site) -> None:
        self.found.append(
            Call(kind, callee, site.location, tuple(map(str, site.arguments or ())), site.texts)
        )

    def reach(self, target: Target, site: Site) -> None:
        self.targets.append(target)
        self.record("project", target.key, site)
        if target.method:
            self.flows += ((slot(target.key, rank), texts) for rank, texts in enumerate(site.given) if texts)

    def construct(self, built: Type, site: Site) -> Type:
        if owner := self._names.classes.get(built.name):
            chosen = members.applicable(self._names, owner.constructors, site.arguments)
            for target in [Target.of(each) for each in chosen] or [Target(owner, INITIALISER)]:
                self.reach(target, site)
            if owner.kind == "record" and len(site.given) == len(owner.node.inside("parameters")):
                components = zip(owner.fields, site.given, strict=False)
                self.flows += ((slot(owner.qualified, name), texts) for name, texts in components)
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
            self.reach(Target(built, "builder"), site)  # Lombok wrote it: it is no library's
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
            return self.on(around[0], site)
        single = scope.file.static_imports.get(site.name, [])
        imported = [Type(name) for name in single or scope.file.static_wildcards]
        for receiver in (*around, *imported):
            owner = names.classes.get(receiver.name)
            if owner and (
                members.methods_named(names, owner, site.name)
                or members.accessor_type(names, owner, site.name)
            ):
                return self.on(receiver, site)
        outside = [each for each in imported if each.name not in names.classes]
        listed = [each for each in outside if single or (each.name, site.name) in library.return_types()]
        heirs = [
            each
            for each in around
            if each.name not in names.classes or names.library_supertypes(names.classes[each.name])
        ]
        possible = listed[:1] or [*heirs, *outside]
        return self.on(possible[0] if len(possible) == 1 else Type(), site)
