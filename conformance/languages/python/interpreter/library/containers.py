"""Lists, dictionaries and sets."""

from collections import defaultdict
from functools import partial

from conformance.languages.budget import MAX_ITEMS
from conformance.languages.meter import ELEMENTS_A_STEP, afford
from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.library.builtin import copy_with, first, sort
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.operators import entry, equal, key_of, safely
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    CONTAINERS,
    OPAQUE,
    Arguments,
    Instance,
    Opaque,
    Value,
    is_complete,
    is_plain,
    is_uncertain,
    maybe,
    when_present,
)

library = Library()
library.aliases["collections.OrderedDict"] = "builtins.dict"


def _collect(kind: Value, interpreter: Interpreter, call: Arguments) -> Value:
    items = interpreter.elements(first(call, ()))
    return kind(map(key_of, items) if kind in (set, frozenset) else items)


for _kind in (list, tuple, set, frozenset):
    library.models[f"builtins.{_kind.__name__}"] = partial(_collect, _kind)


@library.model("builtins.dict")
def _dict(interpreter: Interpreter, call: Arguments) -> dict[Value, Value]:
    source = first(call, {})
    result = interpreter.entries(source) if isinstance(source, dict) else {}
    for element in () if isinstance(source, dict) else interpreter.elements(source):
        pair = when_present(element)
        if isinstance(pair, tuple | list) and len(pair) == 2:
            result[key_of(pair[0])] = maybe(pair[1]) if is_uncertain(element) else pair[1]
        else:
            result[ANY_NUMBER] = ANY_NUMBER
    return result | call.keywords


@library.model("builtins.dict.fromkeys")
def _fromkeys(interpreter: Interpreter, call: Arguments) -> Value:
    return dict.fromkeys(map(key_of, interpreter.elements(first(call))), call.get(1, "value"))


@library.model("collections.defaultdict")
def _defaultdict(interpreter: Interpreter, call: Arguments) -> Value:
    return defaultdict(partial(interpreter.call, first(call), call.replaced([])))


@library.model("copy.copy", "copy.deepcopy")
def _copy(interpreter: Interpreter, call: Arguments, depth: int = 0) -> Value:
    value = first(call)
    interpreter.machine.steps += 1
    if (
        depth > 16
        or interpreter.machine.exhausted
        or (isinstance(value, list | dict) and not afford(len(value)))
    ):
        return OPAQUE

    def inner(item: Value) -> Value:
        return _copy(interpreter, call.replaced([item]), depth + 1) if isinstance(item, list | dict) else item

    if isinstance(value, dict):
        return {key: inner(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(inner, value))
    return copy_with(interpreter, call.replaced([value])) if isinstance(value, Instance) else value


def _method(kind: type, name: str, interpreter: Interpreter, call: Arguments) -> Value:
    receiver, rest = first(call), call.shifted(dropped=1)
    if not isinstance(receiver, kind):
        return OPAQUE
    if name in _CHANGING:
        interpreter.machine.will_change(receiver)  # type: ignore[arg-type]
    if name in _SCANNING and not afford(len(receiver) * _SCANNING[name]):  # type: ignore[arg-type]
        if name in _CHANGING:
            interpreter.machine.forget(receiver)
        return OPAQUE
    return (_dict_method if kind is dict else _sequence_method)(interpreter, receiver, name, rest)


def _dict_method(interpreter: Interpreter, mapping: Value, name: str, call: Arguments) -> Value:
    match name:
        case "get":
            return entry(mapping, first(call), call.get(1, "default"))
        case "pop":
            found = entry(mapping, first(call), call.get(1, "", OPAQUE))
            mapping.pop(key_of(first(call)), None)
            return found
        case "setdefault":
            found = mapping[key_of(first(call))] = entry(mapping, first(call), call.get(1, ""))
            return found
        case "update":
            return mapping.update(_dict(interpreter, call))
        case "keys":
            return interpreter.elements(mapping)
        case "values":
            return list(mapping.values())
        case "items":
            return [
                maybe((key, when_present(it))) if is_uncertain(it) else (key, it)
                for key, it in mapping.items()
            ]
    return getattr(mapping, name)()


def _sequence_method(interpreter: Interpreter, items: Value, name: str, call: Arguments) -> Value:
    match name:
        case "append" | "insert" if call.positional:
            position = first(call) if name == "insert" else len(items)
            return items.insert(
                position if isinstance(position, int) and abs(position) <= MAX_ITEMS else 0,
                call.positional[-1],
            )
        case "add":
            return items.add(key_of(first(call)))
        case "extend" | "update":
            added = [element for value in call.positional for element in interpreter.elements(value)]
            added = added if len(items) + len(added) <= MAX_ITEMS else [ANY_NUMBER]
            return items.extend(added) if name == "extend" else items.update(map(key_of, added))
        case "union":
            return type(items)(
                key_of(it) for value in (items, *call.positional) for it in interpreter.elements(value)
            )
        case "sort":
            items[:] = sort(interpreter, call.shifted((items,)))
            return None
        case "remove" | "discard" if not isinstance(first(call), Opaque):
            found = next((it for it in items if equal(when_present(it), first(call))), ABSENT)
            return None if found is ABSENT else items.remove(found)
        case "copy" | "clear" | "reverse":
            return getattr(items, name)()
        case "pop" if isinstance(items, list) and is_complete(items):
            return safely(items.pop, *call.positional)
    if is_plain([items, call.positional]) and name != "pop":
        return safely(getattr(items, name), *call.positional)
    if name in _CHANGING:
        interpreter.machine.forget(items)
    return OPAQUE


# What a method costs for each element of its receiver.
_SCANNING = {
    "values": 1,
    "copy": 1,
    "reverse": 1,
    "items": 2,
    "remove": ELEMENTS_A_STEP // 2,
    "discard": ELEMENTS_A_STEP // 2,
}
_READING = [
    "get",
    "keys",
    "values",
    "items",
    "copy",
    "union",
    "index",
    "count",
    "intersection",
    "difference",
    "issubset",
    "issuperset",
    "isdisjoint",
]
_CHANGING = {
    "append",
    "insert",
    "add",
    "extend",
    "update",
    "sort",
    "remove",
    "discard",
    "clear",
    "reverse",
    "pop",
    "setdefault",
    "difference_update",
}
for _container in CONTAINERS:
    for _name in (*_READING, *_CHANGING):
        if hasattr(_container, _name):
            library.models[f"builtins.{_container.__name__}.{_name}"] = partial(_method, _container, _name)
