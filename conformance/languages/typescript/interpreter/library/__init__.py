"""Models of the standard objects, of Node's modules, and of libraries that start-up code uses."""

import re
from copy import copy
from functools import partial

from conformance.languages.typescript.interpreter.library import (
    arrays,
    commands,
    compiled,
    documents,
    files,
    keyed,
    numbers,
    objects,
    patterns,
    promises,
    settings,
    strings,
)
from conformance.languages.typescript.interpreter.library.table import Table, is_number, to_units, unread
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Bound,
    Function,
    Getter,
    Keyed,
    Model,
    Native,
    OneOf,
    Pattern,
    Promise,
    Run,
    Runtime,
    Value,
)

__all__ = ["MODELS", "member"]


def _constant(value: Value) -> Getter:
    return Getter(lambda rt, place: value)


def _function(run: Run) -> Getter:
    return Getter(lambda rt, place: Native(run))


MODELS: dict[str, Model] = {
    **{
        name: _constant(value)
        for name, value in {**numbers.CONSTANTS, "path.sep": "/", "os.EOL": "\n"}.items()
    },
    **settings.GETTERS,
    **commands.GETTERS,
}
for _module in (arrays, commands, documents, files, keyed, numbers, objects, patterns, promises, strings):
    MODELS.update(_module.models)
MODELS.update(compiled.models)
# Compiled code tests whether these exist before it calls them.
MODELS.update({name: _function(run) for name, run in objects.models.items() if name.startswith("Object.")})

# What exists, but has no model. Any other member is undefined.
_UNMODELLED = re.compile(
    "codePointAt|copyWithin|difference|intersection|is[A-Z].*|next|normalize|symmetricDifference"
    "|to[A-Z].*(?<!JSON)|union|valueOf|with"
)


def _methods(value: Value) -> Table:
    if isinstance(value, str):
        return strings.methods
    if is_number(value) or isinstance(value, bool):
        return numbers.methods
    return next((table for kinds, table in _METHODS if isinstance(value, kinds)), objects.methods)


_METHODS: list[tuple[type | tuple[type, ...], Table]] = [
    (Array, arrays.methods),
    (Keyed, keyed.methods),
    (Pattern, patterns.methods),
    (Promise, promises.methods),
    ((Function, Bound, Native), objects.function_methods),
]


def _run(key: str, table: Table, rt: Runtime, call: Arguments) -> Value:
    """`call` and `apply` may give a method another receiver."""
    if isinstance(call.this, OneOf) and ABSENT not in call.this.options:
        return rt.fork([partial(_run, key, table, rt, _on(call, it)) for it in call.this.options])
    return (
        table[key](rt, call) if table is objects.methods or _methods(call.this) is table else unread(rt, call)
    )


def _on(call: Arguments, this: Value) -> Arguments:
    other = copy(call)
    other.this = this
    return other


def member(rt: Runtime, value: Value, key: str) -> Value:
    """What the standard prototypes supply; ABSENT if they do not have the key."""
    if key == "length" and isinstance(value, str):
        return len(to_units(value))
    if isinstance(value, str) and key.isascii() and key.isdigit():
        is_plain = key == str(int(key[:9])) and to_units(value) == value
        return (value[int(key) : int(key) + 1] or UNDEFINED) if is_plain else OPAQUE
    if key == "constructor":
        return OPAQUE
    if key == "size" and isinstance(value, Keyed):
        return keyed.size_of(value)
    if isinstance(value, Pattern) and key in ("source", "flags", "global", "lastIndex"):
        return {
            "source": value.source,
            "flags": "".join(sorted(value.flags)),
            "global": "g" in value.flags,
        }.get(key, 0)
    for table in (_methods(value), objects.methods):
        if key in table:
            return Native(partial(_run, key, table))
    exists = (
        key in ("toString", "valueOf") if _methods(value) is objects.methods else _UNMODELLED.fullmatch(key)
    )
    return Native(unread) if exists else ABSENT
