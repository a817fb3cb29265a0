"""The rest of a listing: annotations, output schemas, icons, `_meta` and the server's instructions."""

import ast
import re
from functools import lru_cache
from typing import Any

from conformance.languages.python.frameworks.lowlevel import TYPES
from conformance.languages.python.frameworks.registry import ServerState
from conformance.languages.python.interpreter.values import (
    SCALARS,
    STRING_TYPES,
    Arguments,
    Instance,
    Opaque,
    Value,
    is_complete,
    is_small,
    is_uncertain,
    primitive,
)
from conformance.languages.python.listing.merging import Listed
from conformance.languages.python.listing.texts import place_of_text, text_fact, unknown
from conformance.languages.python.syntax.parsing import span_of
from conformance.model.facts import Data, Unknown
from conformance.model.spans import Span

_MAX_SIZE = 200_000
_SEQUENCES = (list, tuple)
_ANNOTATIONS = {
    "tool": ("title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"),
    "resource": ("audience", "priority", "lastModified"),
}
_ICON = ("src", "mimeType", "sizes", "theme")
_KEYWORDS = {
    "annotations": "annotations",
    "icons": "icons",
    "meta": "_meta",
    "_meta": "_meta",
    "input_schema": "inputSchema",
    "inputSchema": "inputSchema",
    "output_schema": "outputSchema",
    "outputSchema": "outputSchema",
}


def details(item: Listed) -> dict[str, Any]:
    """The fields that every kind of primitive has."""
    fields, kind = item.component.values, item.spec.kind
    annotations = fields.get("annotations") if kind in _ANNOTATIONS else None
    icons = fields.get("icons") or []
    is_list = isinstance(icons, list | tuple) and is_complete(icons)
    return {
        "annotations": {} if annotations is None else _record(annotations, _ANNOTATIONS[kind], item.owner),
        "icons": [_record(it, _ICON, item.owner) for it in icons] if is_list else unknown(icons),
        "meta": _meta(fields, item.owner.tags_key),
        "places": _places(item.spec.options, annotations),
    }


def output_schema(tool: Instance) -> Data | Unknown | None:
    schema = either_spelling(tool, "outputSchema", "output_schema")
    return None if schema is None else _object(schema)


def input_schema(schema: Value) -> Data | Unknown:
    """The SDK's own type for it leaves out a keyword that is None."""
    data = _object(schema)
    return {key: it for key, it in data.items() if it is not None} if isinstance(data, dict) else data


def instructions(server: ServerState) -> dict[str, Any]:
    given = server.instance.values.get("instructions")
    written = _written(server.site.node).get("instructions")
    place = span_of(server.site.file, written) if written else place_of_text(given)
    return {"instructions": text_fact(given), "instructions_location": None if given is None else place}


def either_spelling(component: Instance, camel_case: str, snake_case: str) -> Value:
    """A low-level tool's schema has two spellings; the one that was assigned afterwards wins."""
    fields, given = component.values, component.site.keywords if component.site else {}
    original = given.get(camel_case, given.get(snake_case))
    changed = (
        fields[key]
        for key in (camel_case, snake_case)
        if fields.get(key) is not None and fields[key] is not original
    )
    return next(changed, fields.get(camel_case, fields.get(snake_case)))


def _data(value: Value) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, dict):
        is_known = is_complete(value) and STRING_TYPES.issuperset(map(type, value))
        return {str.__str__(key): _data(it) for key, it in value.items()} if is_known else Unknown()
    if isinstance(value, _SEQUENCES):
        return list(map(_data, value)) if is_complete(value) else Unknown()
    if isinstance(value, SCALARS):
        return Unknown() if isinstance(value, bytes) else value
    inner = primitive(value)
    return unknown(value) if inner is value or isinstance(inner, Instance) else _data(inner)


def _object(value: Value) -> Data | Unknown:
    data = _data(value) if is_small(value, _MAX_SIZE) else Unknown()  # it may contain itself
    return data if isinstance(data, (dict, Unknown)) else Unknown()


@lru_cache(maxsize=256)
def _camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda it: it[1].upper(), name)


def _record(value: Value, names: tuple[str, ...], server: ServerState) -> Data | Unknown:
    """One of the protocol's own types, or a dictionary that stands for it."""
    if isinstance(value, Instance) and getattr(value.cls, "name", "").startswith(TYPES):
        value = dict.fromkeys(names if value.site and value.site.is_open else (), Opaque()) | value.values
    if not isinstance(value, dict):
        return unknown(value)
    fields: dict[str, Value] = {}
    for key, part in value.items():
        if not isinstance(key, str):  # it may be any of them
            fields = dict.fromkeys(names, key)
        elif not server.takes_snake_case:  # then a field of any name is served as it is written
            fields[key] = part
        elif _camel_case(key) in names:
            fields[_camel_case(key)] = part
    return _object(
        {key: Opaque() if is_uncertain(it) else it for key, it in fields.items() if it is not None}
    )


def _meta(fields: dict[str, Value], tags_key: Value) -> Data | Unknown:
    meta = _object(given) if (given := fields.get("meta")) else {}
    if tags_key is None or isinstance(meta, Unknown):
        return meta
    if not isinstance(tags_key, str) or tags_key in meta:
        return Unknown()
    tags = fields.get("tags") or ()
    are_known = isinstance(tags, set | frozenset | list | tuple) and all(
        isinstance(primitive(it), str) for it in tags
    )
    own: Data = {"tags": sorted(set(map(_data, tags))) if are_known else unknown(tags)}
    if (version := fields.get("version")) is not None:
        own["version"] = str(version) if isinstance(version, str | int) else unknown(version)
    return meta | {tags_key: own}


def _written(node: ast.AST | None) -> dict[str, ast.expr]:
    """The keywords of a call, or the entries of a dictionary."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}
    return {it.arg: it.value for it in node.keywords if it.arg} if isinstance(node, ast.Call) else {}


def _places(options: Arguments, annotations: Value) -> dict[str, Span]:
    written = _written(options.node)
    places = {
        path: span_of(options.file, written.get(keyword, options.node))
        for keyword, path in _KEYWORDS.items()
        if options.keywords.get(keyword) is not None
    }
    built = annotations.site if isinstance(annotations, Instance) else None
    file, node = (built.file, built.node) if built else (options.file, written.get("annotations"))
    return places | {
        f"annotations.{_camel_case(key)}": span_of(file, it) for key, it in _written(node).items()
    }
