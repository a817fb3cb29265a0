"""Map and Set. A value that may be absent stands for an entry that may not be there."""

from functools import partial

from conformance.languages.typescript.interpreter.library.table import (
    Table,
    charge,
    invoke,
    is_nullish,
    new_array,
)
from conformance.languages.typescript.interpreter.objects import Generator
from conformance.languages.typescript.interpreter.states import may_be_absent, when_present
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Keyed,
    OneOf,
    Opaque,
    Runtime,
    Value,
    either,
    maybe,
)

models = Table()
methods = Table()


def _is_unknown(key: Value) -> bool:
    # Python takes True for 1, and finds no NaN.
    return isinstance(key, Opaque | bool) or key != key


def store(keyed: Keyed, key: Value, value: Value, *, is_certain: bool = True) -> None:
    entries = keyed.entries
    if isinstance(key, OneOf):
        for option in key.options:
            if option is not ABSENT:
                store(keyed, option, option if keyed.is_set else value, is_certain=False)
    elif _is_unknown(key):
        if not keyed.is_set:
            entries.update({known: either((old, value)) for known, old in entries.items()})
        entries[ANY_NUMBER] = ANY_NUMBER
    else:
        entries[key] = value if is_certain else either((entries.get(key, ABSENT), value))


def _lookup(keyed: Keyed, key: Value) -> Value:
    """With ABSENT, if the key may not be there."""
    if isinstance(key, OneOf):
        return either(_lookup(keyed, it) for it in key.options)
    if _is_unknown(key):
        return either((ABSENT, *keyed.entries.values()))
    value = keyed.entries.get(key, ABSENT)
    may_be_unknown = ANY_NUMBER in keyed.entries and (value is ABSENT or may_be_absent(value))
    return either((value, OPAQUE)) if may_be_unknown else value


def _construct(is_set: bool, rt: Runtime, call: Arguments) -> Value:
    keyed = Keyed(rt.clock, is_set=is_set)
    for item in [] if is_nullish(call.get(0)) else rt.elements(call.get(0)):
        charge(rt, 1 + len(keyed.entries) * (ANY_NUMBER in keyed.entries))
        entry = when_present(item)
        key, value = (entry, entry) if is_set else (rt.get(entry, "0"), rt.get(entry, "1"))
        store(keyed, key, value, is_certain=not may_be_absent(item))
    return keyed


models.model("Map", "WeakMap")(partial(_construct, False))
models.model("Set", "WeakSet")(partial(_construct, True))


def size_of(keyed: Keyed) -> Value:
    return OPAQUE if any(map(may_be_absent, keyed.entries.values())) else len(keyed.entries)


@methods.model("get")
def _get(rt: Runtime, call: Arguments) -> Value:
    if isinstance(call.get(0), Opaque):
        charge(rt, len(call.this.entries))
    value = _lookup(call.this, call.get(0))
    return (
        UNDEFINED
        if value is ABSENT
        else either((when_present(value), UNDEFINED))
        if may_be_absent(value)
        else value
    )


@methods.model("has")
def _has(rt: Runtime, call: Arguments) -> Value:
    if _is_unknown(call.get(0)):
        return Opaque(call.place) if call.this.entries else False
    value = _lookup(call.this, call.get(0))
    return False if value is ABSENT else Opaque(call.place) if may_be_absent(value) else True


@methods.model("set", "add")
def _set(rt: Runtime, call: Arguments) -> Value:
    rt.will_change(call.this)
    rt.afford(len(call.this.entries) if _is_unknown(call.get(0)) else 1)
    store(call.this, call.get(0), call.get(0 if call.this.is_set else 1))
    return call.this


@methods.model("delete")
def _delete(rt: Runtime, call: Arguments) -> Value:
    entries, had = call.this.entries, _has(rt, call)
    rt.will_change(call.this)
    if _is_unknown(call.get(0)):
        rt.afford(len(entries))
        entries.update({key: maybe(value) for key, value in entries.items()})
    else:
        entries.pop(call.get(0), None)
    return had


@methods.model("clear")
def _clear(rt: Runtime, call: Arguments) -> Value:
    rt.will_change(call.this)
    call.this.entries.clear()
    return UNDEFINED


def _listed(part: str, rt: Runtime, call: Arguments) -> Array:
    charge(rt, len(call.this.entries))
    items = []
    for key, value in call.this.entries.items():
        item = key if part == "keys" else when_present(value)
        item = new_array(rt, call, [key, item]) if part == "entries" else item
        items.append(ANY_NUMBER if key is ANY_NUMBER else maybe(item) if may_be_absent(value) else item)
    return Generator(rt.clock, items)


for _part in ("keys", "values", "entries"):
    methods.model(_part)(partial(_listed, _part))


@methods.model("forEach")
def _for_each(rt: Runtime, call: Arguments) -> Value:
    def visit(entry: Value) -> None:
        invoke(rt, call, call.get(0), rt.get(entry, "1"), rt.get(entry, "0"), call.this, this=call.get(1))

    rt.each(_listed("entries", rt, call).items, visit)
    return UNDEFINED
