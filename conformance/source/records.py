"""Reads a TOML file into a typed record, and says what is wrong with it in the user's terms."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from conformance.model.errors import UsageError, unknown_choice
from conformance.model.regexes import regex
from conformance.source.decoding import DecodingError, decode
from conformance.source.files import read_whole
from conformance.source.prepared import prepared_table

T = TypeVar("T")

FORMAT_VERSION = 1
_STEP = regex(r"\[[^\]]*\]|\.[^.\[]+")  # of a path such as .rules[...].severity


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab", kw_only=True):
    """Base of every table that users write."""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        content = read_whole(path)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    return prepared_table(path, content) or _parsed(path, content)


def _parsed(path: Path, content: bytes) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(decode(content).text)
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
        raise UsageError(f"{origin}: {_explain(str(error), kind, table)}") from None


def convert_entry(key: str, table: object, kind: type[T], origin: str) -> T:
    """For the table under one key of a file: a fault's place starts with that key."""
    return convert({key: table}, dict[str, kind], origin)[key]  # type: ignore[valid-type]


def _explain(error: str, kind: type, table: object) -> str:
    from msgspec.inspect import type_info

    what, _, at = error.partition(" - at `")
    where = at.partition("$")[2].rstrip("`")
    steps = _STEP.findall(where)
    way = [step[1:] for step in steps if step.startswith(".")]
    place = f" (in {_named(steps, table, kind, error).lstrip('.')})" if where else ""
    if key := re.fullmatch(r"Object contains unknown field `(.*)`", what, re.DOTALL):
        return unknown_choice("key", key[1], set(_keys(type_info(kind), way))) + place
    if value := re.fullmatch(r"Invalid (?:enum )?value '?(.*?)'?", what, re.DOTALL):
        noun = "key" if at.startswith("key`") else "value"
        if choices := set(_choices(type_info(kind), way, noun)):
            return unknown_choice(noun, value[1], choices) + place
    if key := re.fullmatch(r"Object missing required field `(.*)`", what):
        return f"key '{key[1]}' is missing{place}"
    return what[0].lower() + what[1:].replace("`object`", "`table`") + place


def _keys(info: Any, way: list[str]) -> Iterator[str]:
    return (field.encode_name for each in _reached(info, way) for field in getattr(each, "fields", ()))


def _choices(info: Any, way: list[str], noun: str) -> Iterator[str]:
    for each in _reached(info, way):
        allowed = getattr(each, "key_type", None) if noun == "key" else each
        yield from map(str, getattr(allowed, "values", ()))
    for owner in _reached(info, way[:-1]) if way else ():
        if getattr(owner, "tag_field", None) == way[-1]:
            yield str(owner.tag)


def _named(steps: list[str], table: object, kind: type, error: str) -> str:
    """msgspec writes `[...]` for a key that the user chose: it is the one that fails on its own."""
    from copy import deepcopy

    table = node = deepcopy(table)
    named = list(steps)
    for rank, step in enumerate(steps):
        if step == "[...]" and isinstance(node, dict):
            for key, value in list(node.items()):
                node.clear()
                node[key] = value
                if _refusal(table, kind) == error:
                    named[rank], node = f".{key}", value
                    break
            else:
                break
        elif isinstance(node, dict):
            node = node.get(step[1:])
        elif isinstance(node, list) and step[1:-1].isdigit():
            node = node[int(step[1:-1])]
    return "".join(named)


def _refusal(table: object, kind: type) -> str:
    try:
        msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        return str(error)
    return ""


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
