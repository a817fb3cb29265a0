"""Reads the values that start-up left, without running or changing anything."""

from collections.abc import Callable, Iterator

from conformance.languages.typescript.flow.referents import Library, Live, Referent, Referents, Written
from conformance.languages.typescript.interpreter.values import (
    OPAQUE,
    Array,
    Bound,
    External,
    Function,
    Keyed,
    Object,
    OneOf,
    Promise,
    Scope,
    Traced,
    Value,
)

_MAX_PROTOTYPES = 20


def variable(scope: Scope | None, name: str) -> Value:
    while scope and name not in scope.properties:
        scope = scope.parent
    return scope.properties[name] if scope else OPAQUE


def referents(
    value: Value, this: Referents, written: Callable[[Function, Referents], Written]
) -> Iterator[Referent]:
    if isinstance(value, OneOf):
        yield from (it for option in value.options for it in referents(option, this, written))
    elif isinstance(value, Function):
        yield written(value, this)
    elif isinstance(value, Bound):
        if not value.leading:  # else its parameters are not those that are written
            yield from referents(value.callee, tuple(referents(value.this, (), written)), written)
    elif isinstance(value, Promise):
        yield from referents(value.value, this, written)
    elif isinstance(value, External):
        if value.name == "util.promisify" and value.made_from:
            yield from referents(value.made_from[0], this, written)
        else:
            yield Library(value.name.removesuffix(".bind"))
    elif type(value) in (Object, Array, Keyed) or (isinstance(value, Traced) and value.is_literal):
        yield Live(value)


def members(whole: Value, name: str) -> list[Value]:
    """With no name, every element or member."""
    if not isinstance(whole, Object):
        return []
    if isinstance(whole, Array):
        return whole.items[int(name) : int(name) + 1] if name.isdecimal() else [] if name else whole.items
    if not name:
        return list((whole.entries if isinstance(whole, Keyed) else whole.properties).values())
    holder: Value = whole
    for _ in range(_MAX_PROTOTYPES):
        if isinstance(holder, External):
            return [External(f"{holder.name}.{name}")]
        if not isinstance(holder, Object):
            break
        if name in holder.properties:
            return [holder.properties[name]]
        holder = holder.prototype
    return []


def holds_code(value: Value) -> bool:
    is_built = isinstance(value, Object) and value.prototype is not None
    return is_built or any(isinstance(it, Object | External) for it in members(value, ""))
