"""What a client is served, as JSON that keeps an Unknown in place of each part that is not known."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from conformance.checking.kinds.base import quoted
from conformance.model import subjects
from conformance.model.facts import Argument, Primitive, Prompt, Resource, Schema, Server, Tool, Unknown
from conformance.model.protocol import Json, Pointer
from conformance.model.spans import Span

LISTS = ("tools", "resources", "resourceTemplates", "prompts")
_MAX_DEPTH = 80  # the libraries that are given this data recurse
SCHEMAS_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_SCHEMAS_WITHIN = ("items", "prefixItems", "contains", "additionalProperties", "propertyNames")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")


class Entry(Struct, frozen=True):
    """One item of a listing."""

    listing: str  # one of LISTS
    subject: subjects.Subject
    primitive: Primitive
    json: Json

    @property
    def is_guess(self) -> bool:
        """It stands for whatever a registration that could not be followed may have been given."""
        return self.primitive.presence == "conditional" and isinstance(self.primitive.name, Unknown)

    @property
    def may_be_accused(self) -> bool:
        return self.primitive.presence != "off" and not self.is_guess

    def argument_at(self, pointer: Pointer) -> tuple[subjects.Subject, Argument] | None:
        arguments = getattr(self.primitive, "arguments", ())
        for rank, each in enumerate(() if isinstance(arguments, Unknown) else arguments):
            if pointer[:3] == ("inputSchema", "properties", each.name) or pointer[:2] == ("arguments", rank):
                key, label = f"{self.subject.key}/{rank}", f"{self.subject.label}.{each.name}"
                return subjects.Subject("argument", key, label, each.location), each
        return None

    def place(self, pointer: Pointer) -> Span:
        """The nearest place in the source to where that part is written."""
        if found := self.argument_at(pointer):
            return found[1].location
        written = (self.primitive.places.get(dotted(pointer[:length])) for length in (2, 1))
        field = str(pointer[0]).removesuffix("Template") if pointer else ""
        slot = getattr(self.primitive, f"{field}_slot", None) if field != "name" else None
        own = slot.span if slot and slot.form != "absent" else self.subject.location
        return next(filter(None, written), own)


def entries(server: Server) -> Iterator[Entry]:
    """Every declared primitive, listed or not."""
    for subject, tool in subjects.tools(server):
        fields = {"inputSchema": _input_schema(tool), "outputSchema": tool.output_schema}
        yield _entry("tools", subject, tool, fields)
    for subject, resource in subjects.resources(server):
        yield _resource_entry(subject, resource)
    for subject, prompt in subjects.prompts(server):
        yield _entry("prompts", subject, prompt, {"arguments": _prompt_arguments(prompt)})


def _resource_entry(subject: subjects.Subject, resource: Resource) -> Entry:
    listing, key = ("resourceTemplates", "uriTemplate") if resource.is_template else ("resources", "uri")
    return _entry(listing, subject, resource, {key: resource.uri, "mimeType": resource.mime_type})


def _entry(listing: str, subject: subjects.Subject, primitive: Primitive, fields: Json) -> Entry:
    common = {"name": primitive.name, "title": primitive.title, "description": primitive.description}
    optional = {"annotations": primitive.annotations, "icons": primitive.icons, "_meta": primitive.meta}
    given = _given(common | fields | {key: value or None for key, value in optional.items()})
    return Entry(listing, subject, primitive, _bounded(given, _MAX_DEPTH))


def _given(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _input_schema(tool: Tool) -> Schema | Unknown:
    if tool.input_schema is not None:
        return tool.input_schema
    if isinstance(tool.arguments, Unknown):
        return tool.arguments
    properties = {
        each.name: each.schema | _given({"description": each.description})
        if isinstance(each.schema, dict)
        else each.schema
        for each in tool.arguments
    }
    doubts = (each.required for each in tool.arguments if isinstance(each.required, Unknown))
    required = next(doubts, [each.name for each in tool.arguments if each.required] or None)
    return _given({"type": "object", **tool.schema_extras, "properties": properties, "required": required})


def _prompt_arguments(prompt: Prompt) -> list[Json] | Unknown:
    if isinstance(prompt.arguments, Unknown):
        return prompt.arguments
    return [
        _given({"name": each.name, "description": each.description, "required": each.required})
        for each in prompt.arguments
    ]


def _bounded(value: Any, depth: int) -> Any:
    if not depth:
        return Unknown()
    if isinstance(value, str):
        return _encodable(value)
    if isinstance(value, dict):
        return {_encodable(key): _bounded(part, depth - 1) for key, part in value.items()}
    if isinstance(value, list):
        return [_bounded(part, depth - 1) for part in value]
    return Unknown() if isinstance(value, float) and not math.isfinite(value) else value


def _encodable(text: str) -> str:
    """Without lone surrogates, which a native library refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def with_nulls(value: Any) -> Any:
    """Plain JSON, with null for each Unknown."""
    if isinstance(value, dict):
        return {key: with_nulls(part) for key, part in value.items()}
    if isinstance(value, list):
        return [with_nulls(part) for part in value]
    return None if isinstance(value, Unknown) else value


def subschemas(schema: Any, pointer: Pointer = ()) -> Iterator[tuple[Pointer, Schema]]:
    """The schema and those within it. A default or an example that looks like one is not one."""
    if not isinstance(schema, dict):
        return
    yield pointer, schema
    for keyword, part in schema.items():
        if keyword in _SCHEMAS_BY_NAME and isinstance(part, dict):
            for name, each in part.items():
                yield from subschemas(each, (*pointer, keyword, name))
        elif keyword in SCHEMAS_IN_PLACE or keyword in _SCHEMAS_WITHIN:
            yield from subschemas(part, (*pointer, keyword))
            for rank, each in enumerate(part if isinstance(part, list) else ()):
                yield from subschemas(each, (*pointer, keyword, rank))


def lies_within(pointer: Pointer, reported: Pointer) -> bool:
    """`reported` comes from the validator, which gives a key made of digits as a number."""
    steps = (
        int(step) if isinstance(step, str) and re.fullmatch(r"[0-9]{1,18}", step) else step
        for step in pointer
    )
    return tuple(steps)[: len(reported)] == reported or pointer[: len(reported)] == reported


def dotted(pointer: Pointer) -> str:
    return ".".join(map(str, pointer))


def shown(value: Any) -> str:
    """A part of a listing, short enough for a message."""
    return quoted(value if isinstance(value, str) else json.dumps(with_nulls(value), ensure_ascii=False))
