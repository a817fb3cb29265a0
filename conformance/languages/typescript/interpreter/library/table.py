"""What the models share: the table that names them, and how they look at values."""

from collections.abc import Callable, Iterable

from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Object,
    OneOf,
    Opaque,
    Run,
    Runtime,
    Traced,
    Value,
    either,
)

MAX_TEXT = 2_000_000
MAX_EXACT = 2**53
_CHARACTERS_PER_ELEMENT = 64


class Inexact(Exception):
    """A model cannot give the exact result, so the result is unknown."""


class Table(dict[str, Run]):
    def model(self, *names: str) -> Callable[[Run], Run]:
        def register(run: Run) -> Run:
            self.update(dict.fromkeys(names, guarded(run)))
            return run

        return register


def guarded(run: Run) -> Run:
    def attempt(rt: Runtime, call: Arguments) -> Value:
        try:
            return run(rt, call)
        except Inexact:
            return Opaque(call.place)

    return attempt


def unread(rt: Runtime, call: Arguments) -> Value:
    """The model of what has none."""
    rt.escape([call.this, *call.values])
    return Opaque(call.place)


def charge(rt: Runtime, elements: int) -> None:
    if not rt.afford(elements):
        raise Inexact


def charge_text(rt: Runtime, length: int) -> None:
    if length > MAX_TEXT:
        raise Inexact
    charge(rt, length // _CHARACTERS_PER_ELEMENT + 1)


def invoke(rt: Runtime, call: Arguments, callee: Value, *values: Value, this: Value = UNDEFINED) -> Value:
    return rt.call(callee, Arguments(values, call.place, this))


def new_array(rt: Runtime, call: Arguments, items: Iterable[Value]) -> Array:
    array = Array(rt.clock, items, call.place)
    charge(rt, len(array.items))
    return array


def new_object(rt: Runtime, call: Arguments, properties: dict[str, Value] | None = None) -> Object:
    return Object(rt.clock, properties, call.place)


def is_nullish(value: Value) -> bool:
    return value is None or value is UNDEFINED


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def may_be_absent(item: Value) -> bool:
    return item is ABSENT or (isinstance(item, OneOf) and any(it is ABSENT for it in item.options))


def present(item: Value) -> Value:
    """An element, if it is there."""
    if not may_be_absent(item):
        return item
    return OPAQUE if item is ABSENT else either(it for it in item.options if it is not ABSENT)


def certain(items: list[Value]) -> list[Value]:
    if any(map(may_be_absent, items)):
        raise Inexact
    return items


def as_text(rt: Runtime, value: Value) -> str:
    if isinstance(value, Traced) and value.assumed:
        rt.assuming = True
    text = value if isinstance(value, str) else rt.to_text(value)
    if not isinstance(text, str):
        raise Inexact
    return text


def only_text(rt: Runtime, value: Value) -> str:
    if not isinstance(value, str):
        raise Inexact
    return as_text(rt, value)


def as_integer(value: Value, default: int = 0) -> int:
    if value is UNDEFINED:
        return default
    if not is_number(value) or value != value:
        raise Inexact
    return int(max(-MAX_EXACT, min(MAX_EXACT, value)))


def to_units(text: str) -> str:
    """One character for each UTF-16 unit, which is how JavaScript counts and compares."""
    if text.isascii() or max(text) <= "\uffff":
        return text
    return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]))


def from_units(units: str) -> str:
    try:
        return units if units.isascii() else units.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:  # half of a character
        raise Inexact from None


def joined(rt: Runtime, values: list[Value], separator: str = "") -> str:
    charge(rt, len(values))
    texts = [as_text(rt, it) for it in values]
    charge_text(rt, sum(map(len, texts)) + len(separator) * len(texts))
    return separator.join(texts)
