"""Resolves the names of types and fields, by Java's rules of scope."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from conformance.languages.java.symbols import library
from conformance.languages.java.symbols.usage import builds, imports_module
from conformance.languages.java.syntax.declarations import (
    Class,
    Declared,
    JavaFile,
    Method,
    Variable,
    dotted,
)
from conformance.languages.java.syntax.parsing import Node
from conformance.languages.java.syntax.repairs import code_only

_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
_MAX_DEPTH = 20


class Type(Struct, frozen=True):
    name: str = ""  # in full; "" when not known; "[]" for an array of its one argument
    arguments: tuple["Type", ...] = ()

    def argument(self, index: int) -> "Type":
        return self.arguments[index] if index < len(self.arguments) else Type()

    @property
    def simple_name(self) -> str:
        return str(self).rpartition(".")[2]

    def __str__(self) -> str:
        return f"{self.arguments[0]}[]" if self.name == "[]" else self.name


Bindings = Mapping[str, Type]  # type variables


class Names:
    """The classes that one build module sees. Of two with one name, the earlier file's wins."""

    def __init__(self, files: Iterable[JavaFile], packages: Mapping[str, frozenset[str]]) -> None:
        self.classes: dict[str, Class] = {}
        self.ambiguous: set[str] = set()  # declared in two files
        self.packages = {**library.packages(), **packages}
        self._own_packages: set[str] = set()
        self._unreadable: set[str] = set()
        self._resolved: dict[tuple[str, Class], str] = {}
        self._types: dict[tuple[Node, Class], Type] = {}
        self._subclasses: dict[Class, list[Class]] = {}
        self._marks: dict[tuple[Declared, Class], dict[str, Node]] = {}
        self.overloads: dict[tuple[Class, str], list[Method]] = {}  # filled as calls are resolved
        self._supertypes: dict[Class, list[Type]] = {}
        self._library_supertypes: dict[Class, list[str]] = {}
        self._lineages: dict[Class, list[Class]] = {}
        self._visible: dict[tuple[str, Class], tuple[Class, Variable] | None] = {}
        self._built: dict[str, bool] = {}
        for file in files:
            self._own_packages.add(file.package)
            if file.problem:
                self._unreadable.add(file.source.name.rpartition("/")[2].removesuffix(".java"))
            for each in file.types:
                if self.classes.setdefault(each.qualified, each) is not each:
                    self.ambiguous.add(each.qualified)
        self.files = list(dict.fromkeys(each.file for each in self.classes.values()))
        self._nested = {each.name for each in self.classes.values() if each.outer}

    def resolve(self, written: str, scope: Class) -> str:
        """The full name of a type as written inside a class, or ""."""
        if (known := self._resolved.get((written, scope))) is not None:
            return known
        first, *rest = written.split(".")
        if (first, scope) not in self._resolved:
            self._resolved[first, scope] = self._simple(first, scope)
        name = self._resolved[first, scope]
        if not name:
            return written if rest and first[:1].islower() else ""
        for part in rest:
            name = (name in self.classes and self.member_type(self.classes[name], part)) or f"{name}.{part}"
        return name

    def _simple(self, name: str, scope: Class) -> str:
        for each in scope.enclosing():
            if found := self.member_type(each, name):
                return found
        return self._in_file(name, scope.file)

    def _in_file(self, name: str, file: JavaFile) -> str:
        if name in file.imports:
            return file.imports[name]
        for owner in file.static_imports.get(name, ()):
            member = f"{owner}.{name}"
            if member in self.classes or (owner not in self.classes and library.looks_like_type(name)):
                return member
        for package in (file.package, *file.wildcards, *file.static_wildcards, "java.lang"):
            full = f"{package}.{name}" if package else name
            if full in self.classes or name in self.packages.get(package, ()):
                return full
        if name in self._unreadable or not name[:1].isupper():
            return ""
        if file.source.derived(imports_module):
            for package, members in library.packages().items():
                if name in members:
                    return f"{package}.{name}"
        unlisted = [
            package
            for package in file.wildcards
            if package not in self.packages
            and package not in self._own_packages
            and package not in self.classes
        ]
        for package in unlisted:
            if f"{package}.{name}" in library.well_known_types():
                return f"{package}.{name}"
        return f"{unlisted[0]}.{name}" if len(unlisted) == 1 and library.looks_like_type(name) else ""

    def member_type(self, owner: Class, name: str) -> str:
        if name not in self._nested:  # spares a walk up the supertypes for nearly every name
            return ""
        members = (f"{each.qualified}.{name}" for each in self.lineage(owner))
        return next((member for member in members if member in self.classes), "")

    def type(self, node: Node | None, scope: Class, bindings: Bindings | None = None, depth: int = 0) -> Type:
        if node is None or depth > _MAX_DEPTH:
            return Type()
        if bindings or depth:
            return self._type(node, scope, bindings, depth)
        if (node, scope) not in self._types:
            self._types[node, scope] = self._type(node, scope, None, 0)
        return self._types[node, scope]

    def _type(self, node: Node, scope: Class, bindings: Bindings | None, depth: int) -> Type:
        if node.kind in _PRIMITIVES:
            return Type(scope.file.quote(node))
        if node.kind == "array_type":
            found = self.type(node.get("element"), scope, bindings, depth + 1)
            brackets = sum(
                code_only(scope.file.source.text[each.start : each.end]).count("[")
                for each in node.of_kind("dimensions")
            )
            return _array(found, min(brackets, _MAX_DEPTH))
        if node.kind in ("wildcard", "annotated_type"):
            return self.type(node.children[-1] if node.children else None, scope, bindings, depth + 1)
        written = dotted(node)
        if bindings and written in bindings:
            return bindings[written]
        for each in scope.enclosing():
            if written in (variables := each.type_variables):
                return self.type(variables[written], scope, {written: Type()}, depth + 1)
        arguments = [each for group in node.of_kind("type_arguments") for each in group.children]
        return Type(
            self.resolve(written, scope),
            tuple(self.type(each, scope, bindings, depth + 1) for each in arguments),
        )

    def type_of(self, variable: Variable, scope: Class, bindings: Bindings | None = None) -> Type:
        return _array(self.type(variable.type, scope, bindings), variable.dimensions)

    def supertypes(self, owner: Class) -> list[Type]:
        if owner not in self._supertypes:
            self._supertypes[owner] = []  # a class that extends itself ends here
            self._supertypes[owner] = [Type(self._outside(dotted(each), owner)) for each in owner.supertypes]
        return self._supertypes[owner]

    def _outside(self, written: str, owner: Class) -> str:
        """A name in a class's header, where its own members are not in scope."""
        if owner.outer:
            return self.resolve(written, owner.outer)
        first, dot, rest = written.partition(".")
        found = self._in_file(first, owner.file)
        return found + dot + rest if found else written if dot and first[:1].islower() else ""

    def lineage(self, owner: Class) -> list[Class]:
        """The class, then its supertypes in the project, nearest first."""
        if owner not in self._lineages:
            found, seen = [owner], {owner}
            for each in found:
                for supertype in self.supertypes(each):
                    if (parent := self.classes.get(supertype.name)) and parent not in seen:
                        seen.add(parent)
                        found.append(parent)
            self._lineages[owner] = found
        return self._lineages[owner]

    def library_supertypes(self, owner: Class) -> list[str]:
        """Those outside the project; "" for one that could not be resolved."""
        if owner not in self._library_supertypes:
            names = dict.fromkeys(it.name for each in self.lineage(owner) for it in self.supertypes(each))
            self._library_supertypes[owner] = [name for name in names if name not in self.classes]
        return self._library_supertypes[owner]

    def bindings(self, receiver: Type, declaring: Class) -> Bindings:
        """What the type variables of `declaring` stand for in one of its subtypes."""
        if not declaring.type_variables:
            return {}
        owner = self.classes.get(receiver.name)
        known = {owner: receiver}
        for each in self.lineage(owner) if owner else ():
            given = zip(each.type_variables, known.get(each, Type()).arguments, strict=False)
            bound = {name: argument for name, argument in given if argument.name}
            if each is declaring:
                return bound
            for node in each.supertypes:
                parent = self.type(node, each, bound)
                known.setdefault(self.classes.get(parent.name), parent)
        return {}

    def subclasses(self, owner: Class) -> list[Class]:
        """However indirect, nearest first."""
        if owner not in self._subclasses:
            found, seen = [owner], {owner}
            for each in found:
                new = [child for child in self._children.get(each.qualified, ()) if child not in seen]
                seen.update(new)
                found += new
            self._subclasses[owner] = found[1:]
        return self._subclasses[owner]

    @cached_property
    def _children(self) -> dict[str, list[Class]]:
        found = defaultdict(list)
        for each in self.classes.values():
            for parent in self.supertypes(each):
                found[parent.name].append(each)
        return found

    @cached_property
    def namesakes(self) -> Mapping[str, list[Class]]:
        """The classes by their simple names."""
        found = defaultdict(list)
        for each in self.classes.values():
            found[each.name].append(each)
        return found

    @cached_property
    def packages_with_classes(self) -> set[str]:
        return {file.package for file in self.files}

    def may_be_built(self, owner: Class) -> bool:
        """By a container, for any annotation may make it a bean, or by the code itself."""
        return bool(owner.annotations) or owner.kind == "enum" or self.is_built(owner)

    def is_built(self, owner: Class) -> bool:
        if owner.name not in self._built:
            self._built[owner.name] = builds(self.files, owner.name)
        return self._built[owner.name]

    def field(self, owner: Class, name: str) -> tuple[Class, Variable] | None:
        for each in self.lineage(owner):
            if name in each.fields:
                return each, each.fields[name]
        return None

    def visible_field(self, name: str, scope: Class) -> tuple[Class, Variable] | None:
        """The field that a bare name means inside a class."""
        if (name, scope) not in self._visible:
            imported = scope.file.static_imports.get(name) or scope.file.static_wildcards
            owners = [*scope.enclosing(), *(self.classes[each] for each in imported if each in self.classes)]
            self._visible[name, scope] = next(
                (it for owner in owners if (it := self.field(owner, name))), None
            )
        return self._visible[name, scope]

    def annotations(self, declared: Declared, scope: Class) -> list[tuple[str, Node]]:
        return [(self.resolve(dotted(node.get("name")), scope), node) for node in declared.annotations]

    def annotated(self, declared: Declared, scope: Class) -> Mapping[str, Node]:
        if not declared.annotations:
            return {}
        if (declared, scope) not in self._marks:
            self._marks[declared, scope] = dict(self.annotations(declared, scope))
        return self._marks[declared, scope]


def _array(element: Type, dimensions: int) -> Type:
    for _ in range(dimensions):
        element = Type("[]", (element,))
    return element
