"""Object, Reflect, errors, and the methods of functions."""

from functools import partial

from conformance.languages.typescript.interpreter.library.table import (
    Inexact,
    Table,
    as_text,
    charge,
    is_nullish,
    may_be_absent,
    new_array,
    new_object,
    present,
    unread,
)
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    Accessor,
    Arguments,
    Array,
    Bound,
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
    if isinstance(target, Opaque | str):
        return [], True
    if not isinstance(target, Object):
        return [], False
    keys = rt.own_keys(target)
    entries = []
    for key in list(target.properties) if keys is None else keys:
        stored = target.properties.get(key)
        is_certain = not may_be_absent(stored)
        entries.append((key, rt.get(target, key) if is_certain else present(stored), is_certain))
    return entries if rt.afford(len(entries)) else [], keys is None or rt.exhausted


def _listed(part: str, rt: Runtime, call: Arguments) -> Value:
    entries, is_open = own_entries(rt, call.get(0))
    items = []
    for key, value, is_certain in entries:
        item = key if part == "keys" else value if part == "values" else new_array(rt, call, [key, value])
        items.append(item if is_certain else maybe(item))
    return new_array(rt, call, items + [ANY_NUMBER] * is_open)


for _part in ("keys", "values", "entries"):
    models.model(f"Object.{_part}")(partial(_listed, _part))
models.model("Object.getOwnPropertyNames", "Reflect.ownKeys")(
    lambda rt, call: OPAQUE if isinstance(call.get(0), Array) else _listed("keys", rt, call)
)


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
    for source in [*call.values[1:], *[OPAQUE] * call.is_open]:
        entries, is_open = own_entries(rt, source)
        if is_open:
            rt.put(target, OPAQUE, OPAQUE)
        for key, value, is_certain in entries:
            _put(rt, target, key, value, is_certain=is_certain)
            if key in source.places:
                target.places[key] = source.places[key]
    return target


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
models.model("Object.setPrototypeOf")(lambda rt, call: call.get(0))
models.model("Reflect.get")(lambda rt, call: rt.get(call.get(0), call.get(1), call.place))
models.model("Proxy")(unread)


@models.model("Reflect.set")
def _reflect_set(rt: Runtime, call: Arguments) -> Value:
    rt.put(call.get(0), call.get(1), call.get(2))
    return True


@models.model("Object.defineProperty")
def _define_property(rt: Runtime, call: Arguments) -> Value:
    read, write, value = (rt.get(call.get(2), it) for it in ("get", "set", "value"))
    rt.put(call.get(0), call.get(1), ABSENT)
    rt.put(call.get(0), call.get(1), Accessor(read, write) if isinstance(read, Function) else value)
    return call.get(0)


def _error(name: str, rt: Runtime, call: Arguments) -> Value:
    error = new_object(
        rt, call, {"name": name, "message": "" if is_nullish(call.get(0)) else rt.to_text(call.get(0))}
    )
    error.is_open = True
    return error


for _name in ERRORS:
    models.model(_name)(partial(_error, _name))


def _applied(rt: Runtime, call: Arguments, callee: Value, this: Value, values: list[Value]) -> Value:
    known = next((index for index, it in enumerate(values) if may_be_absent(it)), len(values))
    arguments = Arguments(values[:known], call.place, this)
    arguments.is_open = known < len(values)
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
