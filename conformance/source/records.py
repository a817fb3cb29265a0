"""Reads a TOML file into a typed record, and says what is wrong with it in the user's terms."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from conformance.model.errors import UsageError, unknown_choice
from conformance.source.decoding import DecodingError, decode

T = TypeVar("T")

FORMAT_VERSION = 1


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab", kw_only=True):
    """Base of every table that users write."""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.name, path.read_bytes()).text)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except (DecodingError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None


def read_versioned(path: Path) -> dict[str, Any]:
    """Every stored file may carry `format-version`; one that does not is version 1."""
    table = read_toml(path)
    version = table.pop("format-version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise UsageError(f"{path}: format-version {version!r} is not supported; this release reads 1")
    return table


def load_record(path: Path, kind: type[T]) -> T:
    return convert(read_versioned(path), kind, str(path))


def convert(table: object, kind: type[T], origin: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"{origin}: {_explain(str(error), kind)}") from None


def _explain(error: str, kind: type) -> str:
    from msgspec.inspect import type_info

    what, _, where = error.partition(" - at `$")
    place = f" (in {where.strip('.`')})" if where else ""
    if key := re.fullmatch(r"Object contains unknown field `(.*)`", what, re.DOTALL):
        keys = set(_keys(type_info(kind), re.findall(r"\.([^.\[`]+)", where)))
        return unknown_choice("key", key[1], keys) + place
    if key := re.fullmatch(r"Object missing required field `(.*)`", what):
        return f"key '{key[1]}' is missing{place}"
    return what[0].lower() + what[1:].replace("`object`", "`table`") + place


def _keys(info: Any, way: list[str]) -> Iterator[str]:
    """The keys that are valid in the table reached by following `way`."""
    for inner in getattr(info, "types", ()):
        yield from _keys(inner, way)
    for container in ("item_type", "value_type"):
        if hasattr(info, container):
            yield from _keys(getattr(info, container), way)
    for field in getattr(info, "fields", ()):
        if not way:
            yield field.encode_name
        elif field.encode_name == way[0]:
            yield from _keys(field.type, way[1:])
