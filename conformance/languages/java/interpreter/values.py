"""What start-up code computes with. Every value knows where it is written."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conformance.languages.java.syntax.declarations import Class, Declared, Method, Variable
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Unknown
from conformance.model.spans import Span

_MAX_OPTIONS = 16


class Scope(Struct, eq=False):
    owner: Class
    method: Method | None = None
    this: "Value | None" = None
    parent: "Scope | None" = None
    returned: list["Value"] = []  # shared by the scopes of one call
    cells: dict[str, "Cell"] = {}

    def inner(self) -> "Scope":
        return Scope(self.owner, self.method, self.this, self, self.returned)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Site(Struct, frozen=True):
    node: Node
    scope: Scope

    @property
    def span(self) -> Span:
        return self.scope.owner.file.span(self.node)

    @property
    def unknown(self) -> Unknown:
        return Unknown(self.scope.owner.file.quote(self.node))

    def of(self, data: Any) -> "Value":
        return Value(data, self)

    def opaque(self, type_: str = "", maybe: bool = False) -> "Value":
        return Value(Opaque(type_), self, maybe)


class Value(Struct, frozen=True, eq=False):
    data: Any  # a constant, None for null, or one of the classes below
    site: Site
    maybe: bool = False  # of an element: it may not be there
    setting: bool = False  # this is the value while the optional settings are unset
    origin: Site | None = None  # where it is written, if `site` only refers to a static field


class Cell(Struct, eq=False):
    """A variable or a field."""

    value: Value | None
    born: int
    variable: Variable | None = None


class Opaque(Struct, eq=False):
    """A value that is not worked out."""

    type: str = ""


class Either(Struct, eq=False):
    options: list[Value]


class Instance(Struct, eq=False):
    """An object of the project, or a library's record or builder."""

    type: str
    born: int
    owner: Class | None = None
    around: Scope | None = None  # what an inner class captures
    fields: dict[str, Cell] = {}
    constant: str = ""  # its name in an enum

    def get(self, name: str) -> Value | None:
        return self.fields[name].value if name in self.fields else None


class Items(Struct, eq=False):
    """A list, an array, a set, a stream or an optional. An opaque `maybe` stands for any others."""

    kind: str
    born: int
    values: list[Value] = []

    @property
    def is_certain(self) -> bool:
        return not any(each.maybe for each in self.values)


class Table(Struct, eq=False):
    """A map, or a JSON library's object."""

    kind: str
    born: int
    entries: dict[Hashable, tuple[Value, Value]] = {}

    @property
    def is_certain(self) -> bool:
        return not any(each.maybe for _, each in self.entries.values())


class Json(Struct, eq=False):
    """The text of a tree, which keeps the tree's places and its known parts."""

    tree: Value


class Function(Struct, eq=False):
    """A lambda, or a method reference with what stands before its colons."""

    site: Site
    holder: Value | None = None


class TypeName(Struct, frozen=True):
    """A type before a dot, or with `literal` its `Class` object."""

    name: str
    literal: bool = False


class Member(Struct, frozen=True):
    """A class, a method, a field or a parameter, as reflection gives it."""

    owner: Class
    declared: Declared


class Mark(Struct, frozen=True):
    """An annotation, as reflection gives it."""

    owner: Class
    node: Node


class Call(Struct, frozen=True):
    site: Site
    name: str  # "new" for a constructor
    receiver: Value
    arguments: list[Value]

    @property
    def type(self) -> str:
        """Of a static call or a construction."""
        data = self.receiver.data
        return data.name if isinstance(data, TypeName) and not data.literal else ""

    @property
    def given(self) -> list[Any]:
        return [each.data for each in self.arguments]


def is_constant(data: Any) -> bool:
    return isinstance(data, str | int | float)


def is_open(data: Any) -> bool:
    return isinstance(data, Opaque | Either)


def key_of(value: Value) -> Hashable:
    data: Hashable = value.data
    return data


def options_of(value: Value) -> list[Value]:
    return value.data.options if isinstance(value.data, Either) else [value]


def flagged(value: Value, maybe: bool) -> Value:
    return value if value.maybe == maybe else replace(value, maybe=maybe)


def merged(values: Iterable[Value], site: Site) -> Value:
    """One of the values. A setting that is unset yields to what stands in for it."""
    every = [option for each in values for option in options_of(each)]
    usual = [each for each in every if each.data is not None or not each.setting] or every
    distinct = list({key_of(each): each for each in reversed(usual)}.values())[::-1]
    if len(distinct) == 1:
        return replace(distinct[0], maybe=False, setting=any(each.setting for each in every))
    return site.of(Either(distinct)) if 0 < len(distinct) <= _MAX_OPTIONS else site.opaque()
