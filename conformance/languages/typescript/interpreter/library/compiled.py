"""The helpers that compiled code imports from tslib. The interpreter knows those for `async` itself."""

from functools import partial

from conformance.languages.typescript.interpreter.library.objects import assign, own_entries
from conformance.languages.typescript.interpreter.library.table import (
    Inexact,
    Table,
    as_text,
    certain,
    invoke,
    new_array,
    new_object,
)
from conformance.languages.typescript.interpreter.objects import known_keys
from conformance.languages.typescript.interpreter.values import (
    OPAQUE,
    UNDEFINED,
    Accessor,
    Arguments,
    Keyed,
    Native,
    Object,
    Runtime,
    Value,
    maybe,
)

models = Table()


def _read(source: Value, key: Value, rt: Runtime, call: Arguments) -> Value:
    return rt.get(source, key, call.place)


def _bind(rt: Runtime, target: Value, source: Value, key: Value, alias: Value) -> None:
    rt.put(target, alias, Accessor(Native(partial(_read, source, key))))


@models.model("tslib.__createBinding")
def _create_binding(rt: Runtime, call: Arguments) -> Value:
    _bind(rt, call.get(0), call.get(1), call.get(2), as_text(rt, call.get(3) or call.get(2)))
    return UNDEFINED


@models.model("tslib.__exportStar")
def _export_all(rt: Runtime, call: Arguments) -> Value:
    source, target = call.get(0), call.get(1)
    if isinstance(target, Object):
        target.is_open |= rt.own_keys(source) is None
        for key in known_keys(source) if isinstance(source, Object) else ():
            if key != "default" and key not in target.properties:
                _bind(rt, target, source, key, key)
    return UNDEFINED


@models.model("tslib.__importDefault", "tslib.__importStar")
def _import(rt: Runtime, call: Arguments) -> Value:
    if not isinstance(source := call.get(0), Object) or "__esModule" in source.properties:
        return source
    return assign(
        rt, Arguments([new_object(rt, call), source, new_object(rt, call, {"default": source})], call.place)
    )


@models.model("tslib.__rest")
def _rest(rt: Runtime, call: Arguments) -> Value:
    entries, is_open = own_entries(rt, call.get(0))
    taken = [as_text(rt, it) for it in certain(rt.elements(call.get(1)))]
    rest = new_object(
        rt,
        call,
        {key: it if is_certain else maybe(it) for key, it, is_certain in entries if key not in taken},
    )
    rest.is_open = is_open
    return rest


models.model("tslib.__spreadArray")(
    lambda rt, call: new_array(rt, call, [*rt.elements(call.get(0)), *rt.elements(call.get(1))])
)
models.model("tslib.__read")(lambda rt, call: new_array(rt, call, rt.elements(call.get(0))))


@models.model("tslib.__decorate")
def _decorate(rt: Runtime, call: Arguments) -> Value:
    """A decorator that is not read is taken to keep what it decorates."""
    target = call.get(1)
    for decorator in reversed(certain(rt.elements(call.get(0)))):
        if len(call.values) > 2:
            method = new_object(rt, call, {"value": rt.get(target, call.get(2))})
            invoke(rt, call, decorator, target, call.get(2), method)
        elif isinstance(result := invoke(rt, call, decorator, target), Object):
            target = result
    return target if len(call.values) == 2 else OPAQUE


def _private(rt: Runtime, call: Arguments, name: str, *values: Value) -> Value:
    if not isinstance(fields := call.get(1), Keyed) or fields.is_set:
        raise Inexact
    return invoke(rt, call, rt.get(fields, name), call.get(0), *values, this=fields)


@models.model("tslib.__classPrivateFieldGet")
def _get_private(rt: Runtime, call: Arguments) -> Value:
    return call.get(3) if call.get(2) == "m" else _private(rt, call, "get")


@models.model("tslib.__classPrivateFieldSet")
def _set_private(rt: Runtime, call: Arguments) -> Value:
    _private(rt, call, "set", call.get(2))
    return call.get(2)
