"""Micronaut MCP: primitives declared by annotations."""

import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from conformance.languages.java.frameworks.features import (
    DEFAULT_HINTS,
    ELEMENT_NAME,
    Feature,
    Kind,
    packages_of,
)
from conformance.languages.java.frameworks.framework import Declaration, Framework, Sources
from conformance.languages.java.frameworks.micronaut_tools import (
    CONSTANTS,
    TYPES,
    bean_presence,
    interface_tools,
)
from conformance.languages.java.frameworks.schemas import ARRAYS
from conformance.languages.java.frameworks.templates import bind_with_operators
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.syntax.declarations import Variable
from conformance.model.facts import Argument, Binding, Data, Presence, Schema, Text, Unknown

_PACKAGE = "io.micronaut.mcp.annotations"
_KINDS: tuple[Kind, ...] = ("Tool", "Prompt", "Resource", "ResourceTemplate")
_SCHEMA = "io.micronaut.jsonschema.JsonSchema"
_READ_REQUEST = "io.modelcontextprotocol.spec.McpSchema.ReadResourceRequest"
_INJECTED = {
    _READ_REQUEST,
    "io.modelcontextprotocol.spec.McpSchema.CallToolRequest",
    "io.modelcontextprotocol.spec.McpSchema.GetPromptRequest",
    "io.modelcontextprotocol.common.McpTransportContext",
    "io.micronaut.mcp.server.context.MicronautMcpTransportContext",
}
_BUILT_IN = re.compile(r"java\..*|[a-z]+|\[\]|io\.modelcontextprotocol\.spec\.McpSchema\.CallToolResult")
_TYPE_NAMES = {"integer": "number", "boolean": "bool"}  # the framework's own words


class _Feature(Feature):
    kinds: ClassVar = {f"{_PACKAGE}.{kind}": kind for kind in _KINDS}
    injected = _INJECTED

    def presence(self) -> Presence:
        return bean_presence(self.sources, self.owner)

    def is_injected(self, parameter: Variable) -> bool:
        """A prompt is given its context and request too, but lists them among its arguments."""
        return self.kind != "Prompt" and super().is_injected(parameter)

    def annotations(self) -> Data | Unknown:
        hints = super().annotations()
        return {} if hints == DEFAULT_HINTS else hints

    def output_schema(self) -> Schema | Unknown | None:
        result = self.result_type()
        return Unknown(str(result)) if self._may_have_schema(result.name) else None

    def _may_have_schema(self, declared: str) -> bool:
        """One that is generated at build time, from the type and its Javadoc."""
        if own := self.names.classes.get(declared):
            return _SCHEMA in self.names.annotated(own, own)
        # A type whose source is not at hand may carry the annotation too.
        return not (declared in _INJECTED or _BUILT_IN.fullmatch(declared))

    def mime_type(self) -> Text:
        return super().mime_type() or "text/plain"

    def bind(self, uri: str, parameters: tuple[str, ...]) -> Binding:
        binding = bind_with_operators(uri, parameters)
        return replace(binding, unmatched_variables=()) if self.takes(_READ_REQUEST) else binding

    def arguments(self) -> tuple[Argument, ...] | Unknown:
        for parameter in self.method.parameters if self.kind == "Tool" else ():
            if self.mark(parameter, _SCHEMA) or self._may_have_schema(self.type_of(parameter).name):
                return Unknown(self.owner.file.quote(parameter.node))
        return super().arguments()

    def required(self, parameter: Variable, annotation: Annotation | None) -> bool | Unknown:
        return not any(name.endswith(".Nullable") for name in self.names.annotated(parameter, self.owner))

    def schema(self, parameter: Variable, annotation: Annotation | None) -> Schema | Unknown:
        declared = self.type_of(parameter)
        if declared.name in ARRAYS:
            return {"type": "array"}
        if own := self.names.classes.get(declared.name):
            return {"type": "string" if own.kind == "enum" else "object"}
        schema = self.plain_schema(parameter)
        if isinstance(schema, Unknown) or declared.name.startswith("java.util.Optional"):
            return Unknown(str(declared))
        kind = schema.get("type", "object")
        return {"type": _TYPE_NAMES.get(kind, kind)}


def _declarations(sources: Sources) -> Iterator[Declaration]:
    yield from _Feature.declared_in(sources, sources.classes)
    yield from interface_tools(sources)


_ANNOTATIONS = (*_Feature.kinds, f"{_PACKAGE}.ToolArg", f"{_PACKAGE}.PromptArg")

MICRONAUT = Framework(
    name="micronaut",
    expected="io.micronaut.mcp:micronaut-mcp-server-java-sdk",
    artifacts=re.compile(r"io\.micronaut\.mcp:micronaut-mcp-server[\w-]*"),
    packages=packages_of((*_ANNOTATIONS, *TYPES)),
    constants={f"{name}.ELEMENT_NAME": ELEMENT_NAME for name in _ANNOTATIONS} | CONSTANTS,
    declarations=_declarations,
)
