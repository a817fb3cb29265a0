"""The options that a rule's `from-library` can fill, from the tables of all languages."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from msgspec import to_builtins

from conformance.languages.library import libraries


def _rows(name: str) -> list[Any]:
    return [row for library in libraries() for row in getattr(library, name)]


def _listed(name: str) -> list[str]:
    return list(dict.fromkeys(_rows(name)))


def _sinks() -> list[dict[str, Any]]:
    sinks = [*filter(None, (row.as_sink() for row in _rows("callees"))), *_rows("sinks")]
    return [to_builtins(it) | {"of-library": True} for it in sinks]


def _sanitisers() -> list[dict[str, Any]]:
    # A project's own `exists` or `filter` is read, not taken for a library's.
    return [
        to_builtins(it) | {"of-library": any(name.startswith("**") for name in it.names)}
        for it in _rows("sanitisers")
    ]


def _data() -> dict[str, Any]:
    loaders: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for row in _rows("callees"):
        if row.on:
            loaders.setdefault((row.on, row.first_argument), []).extend(row.names)
    return {
        "loaders": [
            {"category": category, "callees": names, "first-argument": types}
            for (category, types), names in loaders.items()
        ],
        "unmistakable-methods": _listed("unmistakable_methods"),
    }


def _writers() -> list[str]:
    return [name for row in _rows("callees") if "prints" in row.effects for name in row.names]


LIBRARY_OPTIONS: dict[str, Callable[[], object]] = {
    "sinks": cache(_sinks),
    "sanitisers": cache(_sanitisers),
    "data": cache(_data),
    "inert-libraries": partial(_listed, "inert_libraries"),
    "storage-methods": partial(_listed, "storage_methods"),
    "value-methods": partial(_listed, "value_methods"),
    "writers": _writers,
}
