"""Checks a listing against the protocol's specification. What is not known is never accused."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, get_args
from urllib.parse import unquote

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, unknown_value
from conformance.checking.kinds.plain_schemas import is_plainly_valid
from conformance.checking.kinds.served import (
    Entry,
    dotted,
    entries,
    lies_within,
    shown,
    subschemas,
    with_nulls,
)
from conformance.model.facts import Schema, Unknown
from conformance.model.protocol import Pointer, parts, unknown_parts
from conformance.model.regexes import regex

if TYPE_CHECKING:
    from jsonschema_rs import Validator

Case = Literal[
    "input-type",
    "output-type",
    "keyword",
    "reference",
    "header",
    "uri",
    "relative-template",
    "duplicate",
    "meta-key",
    "icon",
]
Fault = tuple[Case, Pointer, str]  # with what was found there

_DEFAULT_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_DIALECTS = (
    _DEFAULT_DIALECT,
    "https://json-schema.org/draft/2019-09/schema",
    *(f"http://json-schema.org/draft-0{number}/schema" for number in (4, 6, 7)),
)
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*"
# A space further on is left alone: some SDKs escape it before they serve the URI.
_URI = regex(rf"{_SCHEME}:(?!//[^/?#{{]*\s)|(?:{_SCHEME}|\$)?\{{")
_RELATIVE = regex(r"[^\s:/]*(?:/\S*)?")
_HTTP_TOKEN = regex(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
# Wider than the specification, to admit FastMCP's `_fastmcp` and OpenAI's `openai/toolInvocation/invoking`.
_META_KEY = regex(r"[A-Za-z0-9._/-]*")
_ICON_SOURCE = regex(r"(?:https?|data):", re.IGNORECASE)


class ValidListing(Kind, frozen=True, tag="valid-listing"):
    """Schemas, URIs, `_meta` keys and icons are well formed, and no URI or prompt is declared twice."""

    subjects = ("declaration",)
    cases = get_args(Case)
    comparing_cases = ("duplicate",)
    placeholders = ("path", "value")

    allow: tuple[Case, ...] = ()  # the cases that are not reported

    def observe(self, scope: Scope) -> Iterator[Observation]:
        live = [entry for entry in entries(scope.server) if entry.may_be_accused]
        duplicates = dict(_duplicates(live))
        for entry in live:
            faults = [*_faults(entry), *duplicates.get(entry.subject.key, ())]
            faults = [fault for fault in faults if fault[0] not in self.allow]
            for case, pointer, value in faults:
                values = {"path": dotted(pointer), "value": value}
                yield Observation(entry.subject, "fail", case, values, entry.place(pointer))
            essentials = (entry.json.get(key) for key in ("inputSchema", "uri", "uriTemplate"))
            doubts = [each for each in essentials if isinstance(each, Unknown)]
            if not faults:
                yield (
                    unknown_value(entry.subject, doubts[0]) if doubts else Observation(entry.subject, "pass")
                )


def _faults(entry: Entry) -> Iterator[Fault]:
    served = entry.json
    roots: dict[str, Case] = {"inputSchema": "input-type", "outputSchema": "output-type"}
    for key, case in roots.items():
        if isinstance(schema := served.get(key), dict):
            if schema.get("type") != "object" and not unknown_parts(schema.get("type")):
                yield case, (key,), shown(schema)
            yield from _keyword_faults(schema, key)
            yield from _reference_faults(schema, key)
    yield from _header_faults(served.get("inputSchema"))
    for key in ("uri", "uriTemplate"):
        if isinstance(uri := served.get(key), str) and uri and not _URI.match(uri.strip()):
            is_relative = key == "uriTemplate" and _RELATIVE.fullmatch(uri)
            yield "relative-template" if is_relative else "uri", (key,), quoted(uri)
    for key in served["_meta"] if isinstance(served.get("_meta"), dict) else ():
        if not _META_KEY.fullmatch(key):
            yield "meta-key", ("_meta",), quoted(key)
    for icon in served["icons"] if isinstance(served.get("icons"), list) else ():
        source = icon.get("src") if isinstance(icon, dict) else None
        if isinstance(source, str) and not _ICON_SOURCE.match(source):
            yield "icon", ("icons",), quoted(source)


@cache
def _metaschema(dialect: str) -> "Validator":
    from jsonschema_rs import validator_for

    return validator_for({"$schema": dialect, "$ref": dialect}, validate_formats=False, offline=True)


def _keyword_errors(schema: Schema) -> dict[Pointer, Any]:
    """The values that the schema's dialect does not allow. Of another dialect, nothing can be said."""
    dialect = schema.get("$schema", _DEFAULT_DIALECT)
    if not isinstance(dialect, str) or dialect.rstrip("#") not in _DIALECTS:
        return {}
    errors = _metaschema(dialect.rstrip("#")).iter_errors(with_nulls(schema))
    return {tuple(error.instance_path): error.instance for error in errors}


def _keyword_faults(schema: Schema, key: str) -> Iterator[Fault]:
    errors = {} if is_plainly_valid(schema) else _keyword_errors(schema)
    doubts = unknown_parts(schema) if errors else {}
    for pointer, value in errors.items():
        is_known = not any(lies_within(doubt, pointer) for doubt in doubts)
        if is_known and pointer != ("type",):  # the root's type has a case of its own
            yield "keyword", (key, *pointer), shown(value)


def _reference_faults(schema: Schema, key: str) -> Iterator[Fault]:
    within = list(subschemas(schema))
    if any("$id" in each for _, each in within):  # it changes what a reference starts from
        return
    for pointer, each in within:
        target = each.get("$ref")
        if isinstance(target, str) and target.startswith("#/") and _leads_nowhere(target, schema):
            yield "reference", (key, *pointer, "$ref"), quoted(target)


def _leads_nowhere(reference: str, part: Any) -> bool:
    for step in unquote(reference).split("/")[1:]:
        if isinstance(part, Unknown):
            return False
        inner = {str(rank): each for rank, each in enumerate(part)} if isinstance(part, list) else part
        name = step.replace("~1", "/").replace("~0", "~")
        if not isinstance(inner, dict) or name not in inner:
            return True
        part = inner[name]
    return False


def _header_faults(schema: Any) -> Iterator[Fault]:
    taken = set()
    for pointer, each in subschemas(schema):
        name = each.get("x-mcp-header")
        if name is None or isinstance(name, Unknown):
            continue
        # A model may stand in place once served, so one under `$defs` is given the benefit of the doubt.
        is_reachable = set(pointer[::2]) == {"properties"} or pointer[:1] == ("$defs",)
        if (
            not isinstance(name, str)
            or not _HTTP_TOKEN.fullmatch(name)
            or name.lower() in taken
            or each.get("type") in ("number", "array", "object", "null")
            or not is_reachable
        ):
            yield "header", ("inputSchema", *pointer, "x-mcp-header"), shown(name)
        taken.add(str(name).lower())


def _duplicates(live: list[Entry]) -> Iterator[tuple[str, list[Fault]]]:
    """By subject. Tools have a rule of their own, and the versions of one primitive are not duplicates."""
    keys = {"resources": "uri", "resourceTemplates": "uriTemplate", "prompts": "name"}
    namesakes = defaultdict(list)
    for entry in live:
        key = keys.get(entry.listing, "")
        if isinstance(entry.json.get(key), str) and entry.primitive.presence in ("served", "shadowed"):
            versions = [str(part) for at, part in parts(entry.primitive.meta) if at[1:] == ("version",)]
            namesakes[key, entry.json[key], *versions].append(entry)
    for (key, *_), group in namesakes.items():
        for entry in group if len(group) > 1 else ():
            others = (each.subject.location for each in group if each is not entry)
            yield (
                entry.subject.key,
                [("duplicate", (key,), ", ".join(f"{at.path}:{at.line}" for at in others))],
            )
