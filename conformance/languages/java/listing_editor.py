"""Edits the annotations and schemas that a Java tool declares."""

import json
import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from conformance.edit.editor import DoesNotFit
from conformance.languages.java.syntax.parsing import parse
from conformance.model.facts import Data, Tool, Unknown
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

if TYPE_CHECKING:
    from conformance.languages.java.editor import JavaEditor


class Means(Struct, frozen=True, kw_only=True):
    """What goes with an annotation that declares a primitive. Empty: its framework has no such thing."""

    argument: str = ""  # the annotation that describes an argument
    hints: str = ""  # the nested annotation that holds a tool's hints
    structured: str = ""  # the flag that asks for an output schema
    non_blocking: str = ""  # the annotation that moves a handler to the event loop


_QUARKUS = "io.quarkiverse.mcp.server"
_NON_BLOCKING = "io.smallrye.common.annotation.NonBlocking"
_SPRING = ("org.springaicommunity.mcp.annotation", "org.springframework.ai.mcp.annotation")
_MEANS = {
    f"{_QUARKUS}.Tool": Means(
        argument=f"{_QUARKUS}.ToolArg",
        hints="Annotations",
        structured="structuredContent",
        non_blocking=_NON_BLOCKING,
    ),
    f"{_QUARKUS}.Prompt": Means(argument=f"{_QUARKUS}.PromptArg", non_blocking=_NON_BLOCKING),
    f"{_QUARKUS}.Resource": Means(non_blocking=_NON_BLOCKING),
    f"{_QUARKUS}.ResourceTemplate": Means(non_blocking=_NON_BLOCKING),
    **{
        f"{package}.McpTool": Means(
            argument=f"{package}.McpToolParam", hints="McpAnnotations", structured="generateOutputSchema"
        )
        for package in _SPRING
    },
    **{f"{package}.McpPrompt": Means(argument=f"{package}.McpArg") for package in _SPRING},
    "org.springframework.ai.tool.annotation.Tool": Means(
        argument="org.springframework.ai.tool.annotation.ToolParam"
    ),
    "io.micronaut.mcp.annotations.Tool": Means(argument="io.micronaut.mcp.annotations.ToolArg"),
}
_HINTS = ("title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_ANNOTATION = re.compile(r"@([\w.]+)")
_WILDCARD = re.compile(r"^import ([\w.]+)\.\*;", re.MULTILINE)


def means_of(editor: "JavaEditor", file: SourceFile, annotations: Iterable[Span]) -> Means:
    for found in filter(None, (_ANNOTATION.match(file.excerpt(each)) for each in annotations)):
        imported = [name for name in editor.imports() if name.endswith(f".{found[1]}")]
        others = (f"{package}.{found[1]}" for package in _WILDCARD.findall(file.text))
        for name in imported or (found[1], *others):
            if name in _MEANS:
                return _MEANS[name]
    return Means()


class JavaListing:
    def __init__(self, editor: "JavaEditor", file: SourceFile, tool: Tool) -> None:
        self._editor = editor
        self._file = file
        self._tool = tool
        self._means = means_of(editor, file, [tool.declaration])

    def write_annotations(self, values: Data) -> Edit:
        declaration = self._tool.declaration
        mark = _ANNOTATION.match(self._file.excerpt(declaration))
        fits = all(
            key in _HINTS and isinstance(it, str if key == "title" else bool) for key, it in values.items()
        )
        if not mark or not self._means.hints or not fits:
            raise DoesNotFit
        attributes = ", ".join(f"{key} = {json.dumps(value)}" for key, value in values.items())
        written = f"{mark[0]}.{self._means.hints}({attributes})"
        return self._editor.set_attribute(declaration, "annotations", written if values else None)

    def set_output_schema(self, schema: Data | None) -> Edit:
        if schema is not None:
            return Edit(self._output_literal(), self.schema_literal(schema))
        if not self._means.structured or self._tool.output_schema is not None:
            raise DoesNotFit
        return self._editor.set_attribute(self._tool.declaration, self._means.structured, "true")

    def remove_output_schema(self) -> Edit:
        keys = {key for key, _ in self._editor.given(self._tool.declaration)}
        if not self._means.structured or keys & {"outputSchema", "outputSchemaFrom"}:
            raise DoesNotFit
        return self._editor.set_attribute(self._tool.declaration, self._means.structured, None)

    def input_schema(self) -> tuple[Span, Any]:
        """JSON in one literal, which says where the tool's arguments are, or stands in its declaration."""
        tool = self._tool
        if isinstance(tool.arguments, Unknown):
            raise DoesNotFit
        names, output = [each.name for each in tool.arguments], tool.places.get("outputSchema")
        fitting = [
            (span, schema)
            for span, schema in self._file.derived(_json_literals)
            if list(schema.get("properties") or ()) == names and not (output and output.contains(span))
            if tool.declaration.contains(span) or any(span.contains(it.location) for it in tool.arguments)
        ]
        if len(fitting) != 1:
            raise DoesNotFit
        return fitting[0]

    def extend_property(self, argument: str, fragment: Data) -> list[Edit]:
        return []

    def schema_literal(self, schema: Any) -> str:
        return json.dumps(json.dumps(schema))

    def _output_literal(self) -> Span:
        place = self._tool.places.get("outputSchema")
        for span, _ in self._file.derived(_json_literals):
            if place and place.contains(span):
                return span
        raise DoesNotFit


def _json_literals(file: SourceFile) -> list[tuple[Span, Data]]:
    found = []
    for node in file.derived(parse).root.walk():
        if node.kind == "string_literal" and "{" in (text := file.text[node.start : node.end]):
            with suppress(ValueError, RecursionError):
                is_block = text.startswith('"""') and "\\" not in text
                value = json.loads(textwrap.dedent(text[3:-3]) if is_block else json.loads(text))
                if isinstance(value, dict) and isinstance(value.get("properties", {}), dict):
                    found.append((file.span(node.start, node.end), value))
    return found
