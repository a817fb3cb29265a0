"""Reading and writing properties, and going through collections."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from conformance.languages.budget import MAX_ITEMS, MAX_TEXT
from conformance.languages.typescript.interpreter.operators import (
    is_nullish,
    or_undefined,
    primitive_text,
)
from conformance.languages.typescript.interpreter.states import (
    CONTENT,
    is_data,
    is_primitive,
    may_be_absent,
)
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Accessor,
    Arguments,
    Array,
    External,
    Function,
    Getter,
    Keyed,
    Library,
    Native,
    Object,
    OneOf,
    Opaque,
    Place,
    Runtime,
    Value,
    either,
    maybe,
)

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

_MAX_PROTOTYPES = 64
_HIDDEN = ("__esModule", "prototype")
_NOT_LISTED = ("\0",)  # private names and well-known symbols start so
ITERATOR = "\0Symbol.iterator"


class Generator(Array):
    """What a generator yields: it has run to its end already."""

    __slots__ = ()

    def member(self, rt: Runtime, key: str) -> Value:
        return Native(self._next) if key == "next" else ABSENT

    def _next(self, rt: Runtime, _: Arguments) -> Value:
        if not self.items:
            return Object(rt.clock, {"value": OPAQUE, "done": True})
        rt.will_change(self)
        if may_be_absent(self.items[0]):
            self.items[:] = [ANY_NUMBER]
            return OPAQUE
        return Object(rt.clock, {"value": self.items.pop(0), "done": False})


def key_of(key: Value) -> str | None:
    if isinstance(key, str):
        return key
    if isinstance(key, External) and key.name.startswith("Symbol"):
        if key.made_from is None:
            return f"\0{key.name}"
        return f"\0{key.place.file.name}:{key.place.node.start_byte}" if key.place else None
    return primitive_text(key) if is_primitive(key) else None


def _index(key: str) -> int | None:
    is_index = key.isascii() and key.isdigit() and len(key) < 10 and (key[0] != "0" or key == "0")
    return int(key) if is_index else None


def lineage(target: Value) -> Iterator[Value]:
    """The object and its prototypes. The last may be unknown."""
    for _ in range(_MAX_PROTOTYPES):
        if target is None:
            return
        yield target
        if not isinstance(target, Object):
            return
        target = target.prototype
    yield OPAQUE


def external(rt: Interpreter, name: str, place: Place | None) -> Value:
    model = rt.models.get(name)
    return model.value(rt, place or rt.place) if isinstance(model, Getter) else External(name, None, place)


def get(rt: Interpreter, target: Value, key: Value, place: Place | None = None) -> Value:
    if isinstance(target, OneOf):
        present = [it for it in target.options if not is_nullish(it)]
        return either([get(rt, it, key, place) for it in present])
    if isinstance(key, OneOf):
        return either([get(rt, target, it, place) for it in key.options])
    name = key_of(key)
    if name is None or is_nullish(target):
        return Opaque(place)
    if isinstance(target, External):
        return _of_external(rt, target, name, place)
    if isinstance(target, Opaque):
        return target if target.place else Opaque(place)
    return or_undefined(find(rt, target, name, place, target))


def _of_external(rt: Interpreter, target: External, name: str, place: Place | None) -> Value:
    if len(target.name) > 200:
        return Opaque(place)
    if target.made_from is not None:
        return External(f"{target.name}.{name}", target.made_from, place)
    if isinstance(target, Library) and name in ("default", "__esModule"):
        return target if name == "default" else True
    path = name if target.name in ("globalThis", "global") else f"{target.name}.{name}"
    return rt.globals.properties[path] if path in rt.globals.properties else external(rt, path, place)


def find(rt: Interpreter, start: Value, name: str, place: Place | None, receiver: Value) -> Value:
    """ABSENT if there is no such property."""
    if isinstance(start, Array | Keyed) and CONTENT in start.assumed:
        rt.assuming = True
    if isinstance(start, Array) and (found := _of_array(start, name, place)) is not ABSENT:
        return found
    is_open, base = False, None
    possible: list[Value] = []
    for holder in lineage(start) if isinstance(start, Object | Opaque) else ():
        if not isinstance(holder, Object):
            base = holder
            break
        if name in holder.assumed:
            rt.use_assumption(holder, name)
        is_open |= holder.is_open
        if (value := holder.properties.get(name, ABSENT)) is ABSENT:
            continue
        if isinstance(value, Accessor):
            return (
                rt.call(value.read, Arguments((), place or rt.place, receiver)) if value.read else UNDEFINED
            )
        if not isinstance(value, OneOf):
            return either([*possible, value]) if possible else value
        possible += [OPAQUE if isinstance(it, Accessor) else it for it in value.options if it is not ABSENT]
        if not may_be_absent(value):
            return either(possible)
    value = _supplied(rt, receiver, name)
    if value is ABSENT or value is UNDEFINED:
        if isinstance(base, External):
            value = External(f"{base.name}.{name}", (), place)
        elif is_open or base is not None:
            value = Opaque(place)
    return either([*possible, value]) if possible else value


def _of_array(array: Array, name: str, place: Place | None) -> Value:
    index = _index(name)
    if index is None and name != "length":
        return ABSENT
    before = array.items if index is None else array.items[: index + 1]
    if OneOf in map(type, before) and any(map(may_be_absent, before)):
        return Opaque(place)
    return len(array.items) if index is None else array.items[index] if index < len(array.items) else ABSENT


def _supplied(rt: Interpreter, target: Value, name: str) -> Value:
    if isinstance(target, Object) and (value := target.member(rt, name)) is not ABSENT:
        return value
    if isinstance(target, Function) and name == "name":
        return target.name or OPAQUE
    if isinstance(target, Function) and name == "prototype":
        return prototype_of(target)
    return rt.methods(rt, target, name)


def prototype_of(function: Function) -> Value:
    if "prototype" not in function.properties:
        function.properties["prototype"] = prototype = Object(function.born)
        prototype.properties["constructor"] = function
    return function.properties["prototype"]


def put(rt: Interpreter, target: Value, key: Value, value: Value, place: Place | None = None) -> None:
    name = key_of(key)
    if isinstance(target, OneOf):
        rt.fork([partial(put, rt, it, key, value, place) for it in target.options if not is_nullish(it)])
    elif isinstance(key, OneOf):
        rt.fork([partial(put, rt, target, it, value, place) for it in key.options])
    elif isinstance(target, External) and target.name in ("globalThis", "global") and name:
        rt.store(rt.globals, name, value)
    elif not isinstance(target, Object):
        rt.follow((value,))
    elif name is None:
        _put_anywhere(rt, target, value)
    elif isinstance(target, Array) and (name == "length" or _index(name) is not None):
        _put_element(rt, target, _index(name), value)
    elif value is not ABSENT and (accessor := _accessor(target, name)):
        if accessor.write:
            rt.call(accessor.write, Arguments((value,), place or rt.place, target))
    else:
        rt.store(target, name, value)
        if place:
            target.places[name] = place
        else:
            target.places.pop(name, None)


def _accessor(target: Object, name: str) -> Accessor | None:
    for holder in lineage(target):
        if isinstance(holder, Object) and name in holder.properties:
            found = holder.properties[name]
            return found if isinstance(found, Accessor) else None
    return None


def _put_anywhere(rt: Interpreter, target: Object, value: Value) -> None:
    if isinstance(target, Array):
        rt.forget(target)
        return
    rt.afford(8 * len(target.properties))
    rt.write({(target, key): either((old, value)) for key, old in target.properties.items()})
    rt.will_change(target)
    target.is_open = True


def _put_element(rt: Interpreter, array: Array, index: int | None, value: Value) -> None:
    size = value if index is None else max(index + 1, len(array.items))
    is_known = type(size) is int and 0 <= size <= MAX_ITEMS and rt.afford(size // 8)
    if not is_known or value is ABSENT or (size and _of_array(array, "length", None) != len(array.items)):
        rt.forget(array)
        return
    rt.will_change(array)
    # Methods differ in what they make of holes.
    array.items[size:] = []
    array.items += [OPAQUE] * (size - len(array.items))
    if index is not None:
        array.items[index] = value


def known_keys(target: Object) -> list[str]:
    """In the order of `Object.keys`."""
    is_prototype = getattr(target.properties.get("constructor"), "properties", {}).get("prototype") is target
    keys = [
        key
        for key, value in target.properties.items()
        if not key.startswith(_NOT_LISTED)
        and key not in _HIDDEN
        and key not in target.unlisted
        and not ((is_prototype or isinstance(target, Function)) and _is_of_class(key, value, target))
    ]
    numbered = sorted((key for key in keys if _index(key) is not None), key=int)
    return numbered + [key for key in keys if _index(key) is None] if numbered else keys


def _is_of_class(key: str, value: Value, holder: Object) -> bool:
    return key == "constructor" or isinstance(value, Accessor) or getattr(value, "home", None) is holder


def own_keys(rt: Interpreter, target: Value) -> list[str] | None:
    if isinstance(target, Opaque) or (isinstance(target, Object) and target.is_open):
        return None
    if isinstance(target, str | Array):
        items = elements(rt, target)
        return None if any(map(may_be_absent, items)) else [str(it) for it in range(len(items))]
    if not isinstance(target, Object):
        return []
    rt.assuming |= any(key not in target.properties for key in target.assumed)
    return known_keys(target) if rt.afford(len(target.properties)) else None


def copy_properties(rt: Interpreter, source: Value, target: Object, without: tuple[str, ...] = ()) -> None:
    """Spreads into an object that is being built."""
    if isinstance(source, OneOf):
        rt.fork([partial(copy_properties, rt, it, target, without) for it in source.options])
        return
    keys = own_keys(rt, source)
    if keys is None:
        _put_anywhere(rt, target, OPAQUE)
        keys = known_keys(source) if isinstance(source, Object) and not rt.exhausted else []
    assuming = rt.assuming
    for key in keys:
        if key in without:
            continue
        rt.steps += 1
        rt.assuming = assuming
        value = find(rt, source, key, None, source)
        if may_be_absent(value):
            value = either(target.properties.get(key, ABSENT) if it is ABSENT else it for it in value.options)
        rt.store(target, key, value)
        if isinstance(source, Object) and key in source.places:
            target.places[key] = source.places[key]
        else:
            target.places.pop(key, None)


def elements(rt: Interpreter, iterable: Value) -> list[Value]:
    if isinstance(iterable, OneOf):
        result = Array(rt.clock)

        def fill(option: Value) -> None:
            rt.will_change(result)
            result.items += elements(rt, option)

        options = [partial(fill, it) for it in iterable.options if not is_nullish(it)]
        rt.fork(options)
        return result.items if options else [ANY_NUMBER]
    if isinstance(iterable, str):
        return list(iterable) if len(iterable) <= MAX_ITEMS and rt.afford(len(iterable)) else [ANY_NUMBER]
    if not isinstance(iterable, Object):
        return [ANY_NUMBER]
    rt.assuming |= CONTENT in iterable.assumed
    if isinstance(iterable, Array):
        items = iterable.items.copy() if rt.afford(len(iterable.items)) else [ANY_NUMBER]
        if isinstance(iterable, Generator):  # how far the caller will go is not known here
            rt.forget(iterable)
        return items
    if isinstance(iterable, Keyed):
        if not rt.afford(4 * len(iterable.entries)):
            return [ANY_NUMBER]
        return [_entry(rt, iterable, key, value) for key, value in iterable.entries.items()]
    if isinstance(method := get(rt, iterable, ITERATOR), Function):
        iterator = rt.call(method, Arguments((), rt.place, iterable))
        return elements(rt, iterator) if isinstance(iterator, Array) else [ANY_NUMBER]
    return [ANY_NUMBER]


def _entry(rt: Interpreter, keyed: Keyed, key: Value, value: Value) -> Value:
    if key is ANY_NUMBER or keyed.is_set:
        return ANY_NUMBER if key is ANY_NUMBER else value
    if may_be_absent(value):
        return maybe(Array(rt.clock, (key, either(it for it in value.options if it is not ABSENT))))
    return Array(rt.clock, (key, value))


def to_text(rt: Interpreter, value: Value, depth: int = 0) -> str | Opaque:
    if is_primitive(value):
        # A text that names a setting is not served with "undefined" in it.
        return OPAQUE if value is UNDEFINED and rt.assuming else primitive_text(value)
    if isinstance(value, OneOf):
        texts: str | Opaque = either([to_text(rt, it, depth) for it in value.options])
        return texts
    if isinstance(value, Opaque):
        return Opaque(value.place)
    if type(value) is Array and depth < 4 and not rt.exhausted:
        rt.steps += len(value.items)
        parts = ["" if is_nullish(it) else to_text(rt, it, depth + 1) for it in elements(rt, value)]
        known = [it for it in parts if isinstance(it, str)]
        return ",".join(known) if len(known) == len(parts) and sum(map(len, known)) <= MAX_TEXT else OPAQUE
    if not is_data(value) and isinstance(method := get(rt, value, "toString"), Function):
        text = rt.call(method, Arguments((), rt.place, value))
        return text if isinstance(text, str) else OPAQUE
    return OPAQUE
