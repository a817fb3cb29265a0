"""Edits to what a registration declares: its options, its hints and its schemas."""

from typing import Any

from conformance.edit.editor import DoesNotFit
from conformance.languages.typescript.editing.nodes import (
    arguments_of,
    as_code,
    as_data,
    bare,
    entries_of,
    field,
    method_of,
    needed,
    node_at,
    with_entry,
)
from conformance.languages.typescript.syntax.parsing import Node, span_of
from conformance.model.facts import Data, Tool
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

POSITIONAL = ("tool", "prompt")  # these methods take the description and the shape as plain arguments
_SCHEMA_KEYS = ("inputSchema", "argsSchema", "parameters")


def options_of(declaration: Node) -> Node:
    """The object that holds the description."""
    if declaration.type == "object":
        return declaration
    given = [] if method_of(declaration) in POSITIONAL else map(bare, arguments_of(declaration))
    return needed(next((each for each in given if each.type == "object"), None))


def shape_of(declaration: Node) -> Node:
    """The object that has a schema for each argument, where it is written in the declaration."""
    if method_of(declaration) in POSITIONAL:
        schema = needed(next((it for it in arguments_of(declaration) if it.type == "object"), None))
    else:
        options = entries_of(options_of(declaration))
        schema = bare(field(needed(next(filter(None, map(options.get, _SCHEMA_KEYS)), None)), "value"))
    if method_of(schema) == "object" and arguments_of(schema):
        schema = arguments_of(schema)[0]
    values = (entry.child_by_field_name("value") for entry in entries_of(schema).values())
    if any(value and bare(value).type in ("string", "object", "true", "false") for value in values):
        raise DoesNotFit  # JSON Schema, or hints
    return schema


class TypeScriptListing:
    def __init__(self, file: SourceFile, tool: Tool) -> None:
        self._file = file
        self._tool = tool
        self._declaration = node_at(file, tool.declaration)

    def write_annotations(self, values: Data) -> Edit:
        return self._set("annotations", as_code(values) if values else None)

    def set_output_schema(self, schema: Data | None) -> Edit:
        self.input_schema()  # only a tool that is written in JSON Schema takes one
        if schema is None:
            raise DoesNotFit
        return self._set("outputSchema", as_code(schema))

    def remove_output_schema(self) -> Edit:
        return self._set("outputSchema", None)

    def input_schema(self) -> tuple[Span, Any]:
        value = field(needed(entries_of(options_of(self._declaration)).get("inputSchema")), "value")
        if not (schema := as_data(value)):  # an empty shape
            raise DoesNotFit
        return span_of(self._file, value), schema

    def schema_literal(self, schema: Any) -> str:
        return as_code(schema)

    def extend_property(self, argument: str, fragment: Data) -> list[Edit]:
        """Only zod 4 has `meta`. The schemas of zod 3 are those that say yes or no to other properties."""
        served = self._tool.input_schema
        if not isinstance(served, dict) or not isinstance(served.get("additionalProperties", {}), dict):
            raise DoesNotFit
        schema = field(needed(entries_of(shape_of(self._declaration)).get(argument)), "value")
        if method_of(schema) != "describe":  # it may be of another library
            raise DoesNotFit
        return [Edit(span_of(self._file, schema).end, f".meta({as_code(fragment)})")]

    def _set(self, key: str, code: str | None) -> Edit:
        return with_entry(self._file, options_of(self._declaration), key, code)
