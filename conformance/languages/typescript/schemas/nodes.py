"""A zod schema, as what was written. What that means in zod 3 or 4 is decided where it is used."""

import re
from collections.abc import Callable
from copy import copy
from typing import Any, ClassVar

from msgspec import Struct

from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    Arguments,
    Object,
    Opaque,
    Place,
    Runtime,
    Thrown,
    Value,
)

Release = tuple[int, int]
NEWEST = 999  # as a minor version


def release_of(version: str | None) -> Release | None:
    """What a version or a range installs. None when it admits several major versions."""
    found = re.fullmatch(r"([~^=v]*)(\d+)(?:\.(\d+|[x*]))?(?:\.[\w*.+-]+)?", (version or "").strip())
    if not found:
        return None
    is_fixed = "^" not in found[1] and (found[3] or "").isdigit()
    return int(found[2]), int(found[3]) if is_fixed else NEWEST


class Written(Struct, frozen=True):
    """A value, and the expression that gave it."""

    value: Value
    place: Place | None = None


class Zod(Object):
    """Never changed once it is made: each method gives another."""

    members: ClassVar[Callable[[Runtime, "Zod", str], Value]]  # set by the module of the methods

    def __init__(self, kind: str, release: Release | None, place: Place | None) -> None:
        super().__init__(0, None, place)
        self.kind = kind  # the name of its factory, or "unread"
        self.release = release
        self.is_mini = False
        self.is_coerced = False
        self.parts: tuple[Zod, ...] = ()  # what it wraps, or its options, its items, its key and value
        self.rest: Zod | None = None  # of a tuple; the catch-all of an object
        self.fields: dict[str, Written] = {}
        self.has_unread_fields = False
        self.other_keys = "strip"
        self.value: Value = ABSENT  # a default, a function, or the list of an enumeration's values
        self.checks: tuple[tuple[str, Value], ...] = ()
        self.meta: dict[int, dict[str, Written]] = {3: {}, 4: {}}  # each major version keeps its own
        self.resolved: Zod | None = None  # of a lazy one

    def member(self, rt: Runtime, key: str) -> Value:
        return Zod.members(rt, self, key)

    @property
    def inner(self) -> "Zod":
        return self.parts[0]

    @property
    def majors(self) -> tuple[int, ...]:
        return (self.release[0],) if self.release else (3, 4)

    def is_before(self, major: int, minor: int) -> bool:
        return self.release is not None and self.release < (major, minor)

    def changed(self, keeps: tuple[int, ...] = (3, 4), **changes: Any) -> "Zod":
        """A copy, which keeps the description in some major versions."""
        result = copy(self)
        result.properties, result.places = {}, {}
        result.meta = {major: meta if major in keeps else {} for major, meta in self.meta.items()}
        vars(result).update(changes)
        return result

    def make(self, kind: str, place: Place | None, **values: Any) -> "Zod":
        """Another schema of the same library."""
        result = Zod(kind, self.release, place)
        vars(result).update(values, is_mini=self.is_mini)
        return result

    def given(self, value: Value, place: Place | None = None) -> "Zod":
        if isinstance(value, Zod):
            return value
        return self.make("unread", (value.place if isinstance(value, Opaque) else None) or place)

    def target(self, rt: Runtime) -> "Zod":
        if self.resolved is None:
            self.resolved = self.given(result_of(rt, self.value, self.place), self.place)
        return self.resolved


def result_of(rt: Runtime, function: Value, place: Place | None, *values: Value) -> Value:
    if place is None:
        return Opaque()
    try:
        return rt.call(function, Arguments(values, place))
    except Thrown:
        return Opaque(place)


def written(arguments: Arguments, position: int) -> Written:
    place = arguments.places[position] if position < len(arguments.places) else None
    return Written(arguments.get(position), place)


def entries(rt: Runtime, value: Value) -> tuple[dict[str, Written], bool]:
    """An object's properties, and whether it may have others."""
    if not isinstance(value, Object) or isinstance(value, Zod):
        return {}, True
    keys, found = rt.own_keys(value), {}
    is_open = keys is None
    for key in list(value.properties) if keys is None else keys:
        options = getattr(value.properties.get(key), "options", (value.properties.get(key),))
        if any(it is ABSENT for it in options):
            is_open = is_open or len(options) > 1
            continue
        try:
            found[key] = Written(rt.get(value, key), value.places.get(key))
        except Thrown:  # a getter that names the schema being made
            found[key] = Written(Opaque(value.places.get(key)), value.places.get(key))
    return found, is_open
