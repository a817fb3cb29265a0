"""What a branch has changed, and what holds after one of several branches."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import reduce
from typing import Any

from msgspec import Struct

from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Array,
    Function,
    Keyed,
    Object,
    OneOf,
    Opaque,
    Scope,
    Value,
    either,
    is_same,
    maybe,
)

Changes = dict[tuple[Object, str], Value]

# Names that no program writes.
CONTENT = "\0content"  # the elements or entries of an object, and whether it is open
RESULT = "\0result"
UNSET = Opaque()  # a variable whose declaration has not run yet
_MAX_ALIGNED = 400  # elements


class _Content(Struct):
    is_open: bool
    members: Any


def is_primitive(value: Value) -> bool:
    return value is None or value is UNDEFINED or isinstance(value, str | int | float)


def is_data(value: Value) -> bool:
    return value is None or value is UNDEFINED or isinstance(value, str | int | float | Array | Keyed)


def may_be_absent(value: Value) -> bool:
    return isinstance(value, OneOf) and any(it is ABSENT for it in value.options)


def when_present(value: Value) -> Value:
    return either(it for it in value.options if it is not ABSENT) if may_be_absent(value) else value


def content(target: Object, name: str) -> Value:
    if name != CONTENT:
        return target.properties.get(name, ABSENT)
    if isinstance(target, Array):
        return _Content(target.is_open, target.items.copy())
    return _Content(target.is_open, target.entries.copy() if isinstance(target, Keyed) else ())


def restore(target: Object, name: str, value: Value) -> None:
    if name == CONTENT:
        target.is_open = value.is_open
        if isinstance(target, Array):
            target.items[:] = value.members
        elif isinstance(target, Keyed):
            target.entries.clear()
            target.entries.update(value.members)
    elif value is ABSENT:
        target.properties.pop(name, None)
    else:
        target.properties[name] = value


def forgotten(value: Value) -> Changes:
    """Objects that models provide, and methods, are taken to stay as they are."""
    if isinstance(value, Array | Keyed):
        return {(value, CONTENT): _unknown_content(value)}
    if type(value) is not Object:
        return {}
    data = [key for key, item in value.properties.items() if not isinstance(item, Function)]
    return {(value, key): OPAQUE for key in data} | {(value, CONTENT): _Content(True, ())}


def _unknown_content(target: Object) -> _Content:
    return _Content(target.is_open, {ANY_NUMBER: ANY_NUMBER} if isinstance(target, Keyed) else [ANY_NUMBER])


def merged(versions: Sequence[Changes], afford: Callable[[int], bool]) -> Changes:
    result: Changes = {}
    for key in {key: None for changes in versions for key in changes}:
        target, name = key
        contents = [changes[key] if key in changes else content(target, name) for changes in versions]
        afford(4 * len(contents))
        if name != CONTENT:
            if isinstance(target, Scope):  # nothing reads a variable that is not declared
                contents = [it for it in contents if it is not UNSET and it is not ABSENT] or contents
            result[key] = either(contents)
        elif afford(8 * sum(len(it.members) for it in contents)):
            merge = _merged_entries if isinstance(target, Keyed) else _merged_items
            members = reduce(merge, [it.members for it in contents])
            result[key] = _Content(any(it.is_open for it in contents), members)
        else:
            result[key] = _unknown_content(target)
    return result


def _merged_entries(first: Any, second: Any) -> Any:
    return {key: either((first.get(key, ABSENT), second.get(key, ABSENT))) for key in first | second}


def _merged_items(first: Any, second: Any) -> Any:
    """In an order that fits both; the elements that one lacks are uncertain."""
    start = _common_start(first, second)
    items, first, second = list(first[:start]), first[start:], second[start:]
    if not first or not second or len(first) + len(second) > _MAX_ALIGNED:
        return [*items, *map(_uncertain, first), *map(_uncertain, second)]
    identities = [[(type(it), it) if is_primitive(it) else id(it) for it in side] for side in (first, second)]
    for kind, begin, end, other_begin, other_end in SequenceMatcher(
        None, identities[0], identities[1], autojunk=False
    ).get_opcodes():
        ours, theirs = first[begin:end], second[other_begin:other_end]
        if kind == "equal":
            items += ours
        elif len(ours) == len(theirs) == 1:
            items.append(either((*ours, *theirs)))
        else:
            items += map(_uncertain, ours + theirs)
    return items


def _uncertain(element: Value) -> Value:
    return element if element is ANY_NUMBER else maybe(element)


def _common_start(first: Sequence[Value], second: Sequence[Value]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((n for n, (a, b) in pairs if a is not b and not is_same(a, b)), min(len(first), len(second)))


def widened(changes: Changes) -> Changes:
    """What one more turn of the same code could make of them."""
    result = dict(changes)
    for (target, name), value in changes.items():
        before = content(target, name)
        if name != CONTENT:
            options = value.options if isinstance(value, OneOf) else (value,)
            grows = any(is_data(it) and not isinstance(it, bool | None) for it in options)
            if grows and name != RESULT and not is_same(before, value) and is_data(before):
                result[target, name] = OPAQUE
        elif isinstance(target, Array):
            if _common_start(before.members, value.members) < len(before.members):
                result[target, name] = _unknown_content(target)
            elif len(value.members) > len(before.members):
                result[target, name] = _Content(value.is_open, [*value.members, ANY_NUMBER])
    return result
