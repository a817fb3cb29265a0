"""Helidon MCP: annotated methods of an `@Mcp.Server` class. What a builder adds is listed as unknown."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from msgspec.structs import replace

from conformance.languages.java.frameworks.features import Feature, Kind, json_in, packages_of
from conformance.languages.java.frameworks.framework import (
    Declaration,
    Framework,
    Instructions,
    Sources,
    configured_instructions,
)
from conformance.languages.java.frameworks.wiring import traces
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.symbols.usage import uses_package
from conformance.languages.java.syntax.declarations import Variable
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import (
    Binding,
    Data,
    Name,
    Presence,
    Primitive,
    Prompt,
    Resource,
    Schema,
    Text,
    Tool,
    Unknown,
)
from conformance.model.spans import Slot

_PACKAGE = "io.helidon.extensions.mcp.server"
_MCP = f"{_PACKAGE}.Mcp"
_KINDS: tuple[Kind, ...] = ("Tool", "Prompt", "Resource")
_REQUESTS = [f"{_PACKAGE}.Mcp{name}" for name in ("Request", "ResourceRequest", "Parameters")]
_CONTEXTS = "ToolRequest PromptRequest Features Logger Progress Cancellation Sampling Elicitation Roots"
_INJECTED = {*_REQUESTS, *(f"{_PACKAGE}.Mcp{name}" for name in _CONTEXTS.split())}
_BUILT = (f"{_PACKAGE}.McpServerFeature", f"{_PACKAGE}.McpServerConfig")
_ADDERS = {f"{built}.Builder.add{kind}": kind for built in _BUILT for kind in _KINDS}


class _Feature(Feature):
    kinds: ClassVar = {f"{_MCP}.{kind}": kind for kind in _KINDS}
    injected = _INJECTED
    mime_attribute = "mediaType"

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.description_attribute = "description" if self.kind == "Resource" else "value"

    def servers(self) -> list[str]:
        """Each annotated class is a server of its own."""
        server = self.mark(self.owner, f"{_MCP}.Server")
        name = server.text("value") if server else ""
        return [name if isinstance(name, str) else self.owner.name]

    def presence(self) -> Presence:
        return "served" if self.mark(self.owner, f"{_MCP}.Server") else "off"

    def naming(self) -> tuple[Annotation | None, str]:
        return self.mark(self.method, f"{_MCP}.Name"), "value"

    def name_slot(self) -> Slot | None:
        return super().name_slot() or Slot(self.annotation.span.start, "absent", f"@{_MCP}.Name(", ") ")

    def annotations(self) -> Data | Unknown:
        return self.hints_in(self.annotation) if self.kind == "Tool" else {}

    def output_schema(self) -> Schema | Unknown | None:
        text = self.mark(self.method, f"{_MCP}.ToolOutputSchemaText")
        if not (written := text or self.mark(self.method, f"{_MCP}.ToolOutputSchema")):
            return None
        self.note_place("outputSchema", written, "value")
        schema = json_in(text.text("value")) if text else None
        return schema if isinstance(schema, dict) else Unknown(self.owner.file.quote(written.node))

    def is_template(self, uri: Name) -> bool:
        return isinstance(uri, Unknown) or "{" in uri

    def bind(self, uri: str, parameters: tuple[str, ...]) -> Binding:
        binding = super().bind(uri, parameters)
        return replace(binding, unmatched_variables=()) if self.takes(*_REQUESTS) else binding

    def argument_annotation(self) -> str:
        return f"{_MCP}.Description"

    def argument_description(
        self, parameter: Variable, annotation: Annotation | None
    ) -> tuple[Text, Slot | None]:
        text, slot = self.described_by(parameter, annotation, "value")
        return parameter.name if self.kind == "Prompt" and annotation is None else text, slot

    def required(self, parameter: Variable, annotation: Annotation | None) -> bool | Unknown:
        return self.kind == "Prompt" or self.mark(parameter, f"{_MCP}.Required") is not None

    def schema(self, parameter: Variable, annotation: Annotation | None) -> Schema | Unknown:
        return self.plain_schema(parameter)


def _declarations(sources: Sources) -> Iterator[Declaration]:
    yield from _Feature.declared_in(sources, sources.classes)
    if not uses_package(sources.files, _PACKAGE):
        return
    for trace in traces(sources, [f"add{kind}" for kind in _KINDS]):
        method = trace.method
        for call in trace.calls_to(_ADDERS) if method.owner.file in sources.files else ():
            given: Node = call.get("arguments") or call
            unknown, span = Unknown(method.owner.file.quote(given)), method.owner.file.span(given)
            common: dict[str, Any] = {"name": unknown, "description": unknown}
            common |= {"location": span, "declaration": span, "presence": "conditional"}
            kind = _ADDERS[trace.callees[call]]
            primitive: Primitive
            if kind == "Resource":
                primitive = Resource(**common, uri=unknown, is_template=False, binding=unknown)
            elif kind == "Tool":
                primitive = Tool(**common, arguments=unknown, annotations=unknown, output_schema=unknown)
            else:
                primitive = Prompt(**common, arguments=unknown)
            yield Declaration(primitive, method.owner, method)


def _instructions(sources: Sources, server: str) -> Instructions | None:
    """Only a builder takes them."""
    if server or not uses_package(sources.files, _PACKAGE):
        return None
    for trace in traces(sources, ["instructions"]):
        file = trace.method.owner.file
        for call in trace.calls_to([f"{built}.Builder.instructions" for built in _BUILT]):
            given = next(iter(call.inside("arguments")), call)
            text = sources.values.of(given, trace.method.owner) if given.kind == "string_literal" else None
            return Instructions(
                text if isinstance(text, str) else Unknown(file.quote(given)), file.span(given)
            )
    return configured_instructions(sources.project, "mcp.server.instructions")


HELIDON = Framework(
    name="helidon",
    expected="io.helidon.extensions.mcp:helidon4-extensions-mcp-server",
    artifacts=re.compile(r"io\.helidon\.extensions\.mcp:helidon4?-extensions-mcp-server"),
    packages=packages_of(
        (
            *(_MCP, *_BUILT, *_INJECTED, *_Feature.kinds),
            *(f"{_MCP}.{name}" for name in ("Server", "Name", "Description", "Required")),
            *(f"{_MCP}.ToolOutputSchema{form}" for form in ("", "Text")),
        )
    ),
    constants={},
    declarations=_declarations,
    instructions=_instructions,
)
