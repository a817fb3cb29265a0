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
    return without_version(read_toml(path), path)


def without_version(table: dict[str, Any], path: Path) -> dict[str, Any]:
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
    if value := re.fullmatch(r"Invalid enum value '(.*)'", what, re.DOTALL):
        choices = set(_values(type_info(kind), re.findall(r"\.([^.\[`]+)", where)))
        if choices and "`key`" not in error:
            return unknown_choice("value", value[1], choices) + place
    if key := re.fullmatch(r"Object missing required field `(.*)`", what):
        return f"key '{key[1]}' is missing{place}"
    return what[0].lower() + what[1:].replace("`object`", "`table`") + place


def _keys(info: Any, way: list[str]) -> Iterator[str]:
    return (field.encode_name for each in _reached(info, way) for field in getattr(each, "fields", ()))


def _values(info: Any, way: list[str]) -> Iterator[str]:
    return (str(value) for each in _reached(info, way) for value in getattr(each, "values", ()))


def _reached(info: Any, way: list[str]) -> Iterator[Any]:
    """The types that are valid at the place reached by following `way`."""
    if not way:
        yield info
    for inner in getattr(info, "types", ()):
        yield from _reached(inner, way)
    for container in ("item_type", "value_type"):
        if hasattr(info, container):
            yield from _reached(getattr(info, container), way)
    for field in getattr(info, "fields", ()):
        if way and field.encode_name == way[0]:
            yield from _reached(field.type, way[1:])
