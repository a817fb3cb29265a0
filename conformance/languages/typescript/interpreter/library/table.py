"""What the models share: the table that names them, and how they look at values."""

from collections.abc import Callable, Iterable

from conformance.languages.budget import MAX_ITEMS, MAX_TEXT
from conformance.languages.typescript.interpreter.states import may_be_absent
from conformance.languages.typescript.interpreter.values import (
    ANY_NUMBER,
    UNDEFINED,
    Arguments,
    Array,
    Object,
    Opaque,
    Run,
    Runtime,
    Traced,
    Value,
)

_ELEMENTS_PER_LEVEL = 16
MAX_DEPTH = 60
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
    if elements > MAX_ITEMS or not rt.afford(elements):
        raise Inexact


def charge_nested(rt: Runtime, depth: int) -> None:
    """Nested collections that share their parts may double the work at each level."""
    charge(rt, _ELEMENTS_PER_LEVEL)
    if depth > MAX_DEPTH or rt.exhausted:
        raise Inexact


def charge_text(rt: Runtime, length: int) -> None:
    if length > MAX_TEXT:
        raise Inexact
    charge(rt, length // _CHARACTERS_PER_ELEMENT + 1)


def given(call: Arguments, start: int = 0) -> list[Value]:
    """The arguments, as elements."""
    is_aligned = call.uncertain and start <= len(call.values)
    return [*call.values[start:], *(call.uncertain if is_aligned else [ANY_NUMBER] * call.is_open)]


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
