"""Object, Reflect, errors, and the methods of functions."""

from functools import partial

from conformance.languages.typescript.interpreter.library.table import (
    Inexact,
    Table,
    as_text,
    charge,
    given,
    is_nullish,
    new_array,
    new_object,
    unread,
)
from conformance.languages.typescript.interpreter.objects import known_keys
from conformance.languages.typescript.interpreter.states import may_be_absent, when_present
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Accessor,
    Arguments,
    Array,
    Bound,
    External,
    Function,
    Object,
    OneOf,
    Opaque,
    Runtime,
    Value,
    either,
    maybe,
)

models = Table()
methods = Table()
function_methods = Table()

ERRORS = ("Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError")


def own_entries(rt: Runtime, target: Value) -> tuple[list[tuple[str, Value, bool]], bool]:
    """Each key, its value and whether it is certainly there; then whether there may be others."""
    if isinstance(target, Opaque | str) or (isinstance(target, Array) and rt.own_keys(target) is None):
        return [], True
    if not isinstance(target, Object):
        return [], False
    keys = rt.own_keys(target)
    entries = []
    for key in known_keys(target) if keys is None else keys:
        stored = target.properties.get(key)
        is_certain = not may_be_absent(stored)
        entries.append((key, rt.get(target, key) if is_certain else when_present(stored), is_certain))
    return entries if rt.afford(len(entries)) else [], keys is None or rt.exhausted


def _listed(part: str, rt: Runtime, call: Arguments) -> Value:
    if isinstance(target := call.get(0), OneOf):
        return rt.fork([partial(_listed, part, rt, Arguments([it], call.place)) for it in target.options])
    entries, is_open = own_entries(rt, target)
    items = []
    for key, value, is_certain in entries:
        item = key if part == "keys" else value if part == "values" else new_array(rt, call, [key, value])
        items.append(item if is_certain else maybe(item))
    return new_array(rt, call, items + [ANY_NUMBER] * is_open)


for _part in ("keys", "values", "entries"):
    models.model(f"Object.{_part}")(partial(_listed, _part))


@models.model("Object.getOwnPropertyNames")
def _own_names(rt: Runtime, call: Arguments) -> Value:
    target = call.get(0)
    if not isinstance(target, Object) or isinstance(target, Array | Function) or target.is_open:
        return _listed("keys", rt, call) if isinstance(target, Opaque) else OPAQUE
    names = {name: it for name, it in target.properties.items() if not name.startswith("\0")}
    if any(map(str.isdigit, names)):  # they come first
        raise Inexact
    return new_array(rt, call, [maybe(name) if may_be_absent(it) else name for name, it in names.items()])


def _put(rt: Runtime, target: Value, key: Value, value: Value, *, is_certain: bool) -> None:
    if not is_certain and isinstance(target, Object) and isinstance(key, str):
        value = either((target.properties.get(key, ABSENT), value))
    rt.put(target, key, value)


@models.model("Object.assign", "tslib.__assign")
def assign(rt: Runtime, call: Arguments) -> Value:
    target = call.get(0)
    if not isinstance(target, Object):
        rt.escape(call.values[1:])
        return target
    for source in given(call, 1):
        _copy(rt, source, target)
    return target


def _copy(rt: Runtime, source: Value, target: Object) -> None:
    if source is ABSENT:
        return
    if isinstance(source, OneOf):
        rt.fork([partial(_copy, rt, it, target) for it in source.options])
        return
    entries, is_open = own_entries(rt, source)
    if is_open:
        rt.put(target, OPAQUE, OPAQUE)
    for key, value, is_certain in entries:
        _put(rt, target, key, value, is_certain=is_certain)
        if key in source.places:
            target.places[key] = source.places[key]


@models.model("Object.fromEntries")
def _from_entries(rt: Runtime, call: Arguments) -> Value:
    result = new_object(rt, call)
    charge(rt, len(items := rt.elements(call.get(0))))
    for item in items:
        for entry in item.options if isinstance(item, OneOf) else (item,):
            if entry is not ABSENT:
                _put(rt, result, rt.get(entry, "0"), rt.get(entry, "1"), is_certain=entry is item)
    return result


@models.model("Object.create")
def _create(rt: Runtime, call: Arguments) -> Value:
    result = new_object(rt, call)
    result.prototype, result.is_open = call.get(0), len(call.values) > 1
    return result


def _has_own(rt: Runtime, target: Value, key: Value) -> Value:
    if not isinstance(target, Object) or isinstance(target, Array):
        raise Inexact
    if (name := as_text(rt, key)) in target.properties:
        return OPAQUE if may_be_absent(target.properties[name]) else True
    return (
        False
        if rt.own_keys(target) is not None and not isinstance(target.member(rt, name), Object)
        else OPAQUE
    )


models.model("Object.hasOwn", "Object.prototype.hasOwnProperty.call")(
    lambda rt, call: _has_own(rt, call.get(0), call.get(1))
)
methods.model("hasOwnProperty")(lambda rt, call: _has_own(rt, call.this, call.get(0)))
models.model("Object.freeze", "Object.seal", "Object.preventExtensions")(lambda rt, call: call.get(0))
models.model("Symbol.for")(lambda rt, call: External(f"Symbol.for {as_text(rt, call.get(0))}"))
models.model("Object.getPrototypeOf")(lambda rt, call: getattr(call.get(0), "prototype", None) or OPAQUE)
models.model("Reflect.get")(lambda rt, call: rt.get(call.get(0), call.get(1), call.place))
models.model("Proxy")(unread)


@models.model("Reflect.set")
def _reflect_set(rt: Runtime, call: Arguments) -> Value:
    rt.put(call.get(0), call.get(1), call.get(2))
    return True


@models.model("Object.setPrototypeOf")
def _set_prototype(rt: Runtime, call: Arguments) -> Value:
    if isinstance(target := call.get(0), Object) and target.prototype is not call.get(1):
        target.prototype = OPAQUE if rt.conditions else call.get(1)  # a branch cannot undo it
    return target


def define(rt: Runtime, target: Value, key: Value, descriptor: Value) -> None:
    read, write, listed = (rt.get(descriptor, it) for it in ("get", "set", "enumerable"))
    value = rt.get(descriptor, "value")
    if isinstance(read, Object) or isinstance(write, Object):
        value = Accessor(read or None, write or None)
    elif read is not UNDEFINED:
        value = OPAQUE
    if isinstance(target, Object) and isinstance(key, str):
        is_new = key not in target.properties
        if (truth := rt.truth(listed)) is None:
            value = value if isinstance(value, Accessor) else maybe(value)
        elif is_new or listed is not UNDEFINED:
            target.unlisted = target.unlisted - {key} if truth else target.unlisted | {key}
        if not is_new and value is UNDEFINED and "value" not in (rt.own_keys(descriptor) or ()):
            return
        if isinstance(target.properties.get(key), Accessor):
            rt.put(target, key, ABSENT)
    rt.put(target, key, value if isinstance(key, str) or not isinstance(value, Accessor) else OPAQUE)


@models.model("Object.defineProperty")
def _define_property(rt: Runtime, call: Arguments) -> Value:
    define(rt, call.get(0), call.get(1), call.get(2))
    return call.get(0)


@models.model("Object.defineProperties")
def _define_properties(rt: Runtime, call: Arguments) -> Value:
    entries, is_open = own_entries(rt, call.get(1))
    for key, descriptor, is_certain in [*entries, *[("", OPAQUE, False)] * is_open]:
        define(rt, call.get(0), key if is_certain else OPAQUE, descriptor)
    return call.get(0)


@models.model("Object.getOwnPropertyDescriptor")
def _descriptor(rt: Runtime, call: Arguments) -> Value:
    target, key = call.get(0), as_text(rt, call.get(1))
    if (is_own := _has_own(rt, target, key)) is not True:
        return UNDEFINED if is_own is False else OPAQUE
    fields = {"enumerable": key not in target.unlisted, "configurable": OPAQUE}
    if isinstance(value := target.properties[key], Accessor):
        return new_object(
            rt, call, fields | {"get": value.read or UNDEFINED, "set": value.write or UNDEFINED}
        )
    return new_object(rt, call, fields | {"value": value, "writable": True})


@models.model("Object.getOwnPropertyDescriptors")
def _descriptors(rt: Runtime, call: Arguments) -> Value:
    if (keys := rt.own_keys(call.get(0))) is None:
        raise Inexact
    return new_object(
        rt, call, {it: _descriptor(rt, Arguments([call.get(0), it], call.place)) for it in keys}
    )


models.model("Object.getOwnPropertySymbols")(
    lambda rt, call: OPAQUE if _has_symbols(call.get(0)) else new_array(rt, call, ())
)


def _has_symbols(value: Value) -> bool:
    return not isinstance(value, Object) or any(it.startswith("\0") for it in value.properties)


def _error(name: str, rt: Runtime, call: Arguments) -> Value:
    is_subclass = call.is_new and isinstance(call.this, Object)
    error = call.this if is_subclass else new_object(rt, call)
    if not is_subclass:
        error.prototype = External(name)
    error.unlisted |= {"name", "message"}
    if isinstance(rt.get(error, "name"), External):
        rt.put(error, "name", name)
    rt.put(error, "message", "" if call.get(0) is UNDEFINED else rt.to_text(call.get(0)))
    return error


for _name in ERRORS:
    models.model(_name)(partial(_error, _name))


def _applied(rt: Runtime, call: Arguments, callee: Value, this: Value, values: list[Value]) -> Value:
    known = next((index for index, it in enumerate(values) if may_be_absent(it)), len(values))
    arguments = Arguments(values[:known], call.place, this)
    arguments.is_open, arguments.uncertain = known < len(values), values[known:]
    return rt.call(callee, arguments)


def _spread(rt: Runtime, values: Value) -> list[Value]:
    return [] if is_nullish(values) else rt.elements(values)


@function_methods.model("call")
def _call(rt: Runtime, call: Arguments) -> Value:
    arguments = Arguments(call.values[1:], call.place, call.get(0))
    arguments.places, arguments.is_open = call.places[1:], call.is_open
    return rt.call(call.this, arguments)


function_methods.model("apply")(
    lambda rt, call: _applied(rt, call, call.this, call.get(0), _spread(rt, call.get(1)))
)
function_methods.model("bind")(
    lambda rt, call: OPAQUE if call.is_open else Bound(call.this, call.get(0), tuple(call.values[1:]))
)
models.model("Reflect.apply")(
    lambda rt, call: _applied(rt, call, call.get(0), call.get(1), _spread(rt, call.get(2)))
)
