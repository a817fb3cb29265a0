"""Quarkus MCP Server: primitives declared by annotations."""

import json
import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from conformance.languages.java.frameworks import langchain4j
from conformance.languages.java.frameworks.features import ELEMENT_NAME, Feature, Kind, packages_of
from conformance.languages.java.frameworks.framework import Declaration, Framework, Sources
from conformance.languages.java.frameworks.quarkus.managers import registrations
from conformance.languages.java.frameworks.schemas import OPTIONALS
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.syntax.declarations import Variable
from conformance.model.facts import (
    Argument,
    Name,
    Presence,
    Schema,
    Text,
    Unknown,
)

_PACKAGE = "io.quarkiverse.mcp.server"
_NEUTRAL = "org.mcpjava.server"  # the framework-neutral annotations, which Quarkus also serves
_KINDS: dict[Kind, str] = {
    "Tool": "tools",
    "Prompt": "prompts",
    "Resource": "resources",
    "ResourceTemplate": "resources",
}
_FEATURES = {
    f"{package}.{kind}": kind for kind, part in _KINDS.items() for package in (_PACKAGE, f"{_NEUTRAL}.{part}")
}
_INJECTED_HERE = (
    "McpConnection McpLog RequestId RequestUri Progress Roots Sampling Elicitation Cancellation RawMessage"
    " Meta CompleteContext"
)
_INJECTED_NEUTRAL = "McpRequest Cancellation progress.Progress completion.CompletionContext"
_INJECTED = {f"{_PACKAGE}.{name}" for name in _INJECTED_HERE.split()} | {
    f"{_NEUTRAL}.{name}" for name in _INJECTED_NEUTRAL.split()
}
_OTHER_TYPES = (
    "McpServer McpServers ToolManager PromptManager ResourceManager ResourceTemplateManager ToolResponse"
    " ToolCallException McpException Content TextContent ImageContent AudioContent EmbeddedResource Role"
    " PromptMessage PromptResponse ResourceContents TextResourceContents BlobResourceContents"
    " ResourceResponse"
)
_DEFAULT_SERVER = "<default>"
_CONDITIONS = {
    f"io.quarkus.arc.{package}.{word}Build{what}"
    for package, what in (("profile", "Profile"), ("properties", "Property"))
    for word in ("If", "Unless")
}


def _declarations(sources: Sources) -> Iterator[Declaration]:
    native = [
        each
        for file in sources.files
        for each in (*_Feature.declared_in(sources, file.types), *registrations(sources, file))
    ]
    yield from native
    borrowed = list(_LangChain4jTool.declared_in(sources, sources.classes))
    project = sources.project
    if borrowed and (native or project.declares(QUARKUS) or project.configures("quarkus.mcp.server")):
        switch = project.setting("quarkus.mcp.server.support-langchain4j-annotations", "true")
        for each in borrowed:
            if isinstance(switch, Unknown):
                yield replace(each, primitive=replace(each.primitive, presence="conditional"))
            elif switch != "false":
                yield each


class _Feature(Feature):
    kinds: ClassVar = _FEATURES
    injected = _INJECTED
    strings_only = True

    def servers(self) -> list[str]:
        for declared in (self.method, self.owner):
            bindings = [
                self.read(node).text("value")
                for name, written in self.names.annotations(declared, self.owner)
                if name in (f"{_PACKAGE}.McpServer", f"{_PACKAGE}.McpServers")
                for node in written.walk()
                if node.kind == "annotation" and (node is not written or name.endswith("Server"))
            ]
            if bindings:
                names = [each.source if isinstance(each, Unknown) else each or "" for each in bindings]
                return list(dict.fromkeys("" if name == _DEFAULT_SERVER else name for name in names))
        return [""]

    def presence(self) -> Presence:
        marks = self.names.annotated(self.owner, self.owner).keys()
        # Only the methods that a bean's own class declares are scanned.
        if self.owner.abstract or "jakarta.enterprise.inject.Vetoed" in marks:
            return "off"
        if self.method.keywords & {"private", "static"} or self.method.node.of_kind("void_type"):
            return "off"  # the build refuses it
        return "conditional" if marks & _CONDITIONS else "served"

    def arguments(self) -> tuple[Argument, ...] | Unknown:
        if generator := self.annotation.attributes.get("inputSchema"):
            return Unknown(self.owner.file.quote(generator))
        return super().arguments()

    def required(self, parameter: Variable, annotation: Annotation | None) -> bool | Unknown:
        needed = self.type_of(parameter).name not in OPTIONALS
        if annotation is None:
            return needed
        return annotation.flag("required", needed and not annotation.text("defaultValue"))

    def schema(self, parameter: Variable, annotation: Annotation | None) -> Schema | Unknown:
        schema = super().schema(parameter, annotation)
        default = annotation.text("defaultValue") if annotation else None
        if not default or isinstance(schema, Unknown):
            return schema
        return default if isinstance(default, Unknown) else _with_default(schema, default)


class _LangChain4jTool(_Feature):
    """The extension serves these too, by rules of its own: `@P`'s value is the argument's name."""

    kinds: ClassVar = {langchain4j.TOOL: "Tool"}
    description_attribute = "value"

    def description(self) -> Text:
        return self.annotation.joined("value", "")

    def argument_annotation(self) -> str:
        return langchain4j.PARAMETER

    def argument_name(self, annotation: Annotation | None) -> Name | None:
        return self.given_name(annotation, "value")


def _with_default(schema: Schema, default: str) -> Schema | Unknown:
    if schema.get("type") == "string":
        return {**schema, "default": default}
    if schema.get("type") == "boolean":
        return {**schema, "default": default.lower() == "true"}
    if schema.get("type") in ("integer", "number") and re.fullmatch(
        r"-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?", default
    ):
        return {**schema, "default": json.loads(default)}
    return Unknown(default)


QUARKUS = Framework(
    name="quarkus",
    expected="io.quarkiverse.mcp:quarkus-mcp-server-stdio (or -http)",
    artifacts=re.compile(r"io\.quarkiverse\.mcp:quarkus-mcp-server-(?:stdio|http|sse|websocket|core)"),
    packages=packages_of(
        (
            *_FEATURES,
            *(f"{name}Arg" for name in _FEATURES),
            *_INJECTED,
            *(f"{_PACKAGE}.{name}" for name in _OTHER_TYPES.split()),
        )
    ),
    constants={
        f"{_PACKAGE}.McpServer.DEFAULT": _DEFAULT_SERVER,
        **{f"{name}{suffix}.ELEMENT_NAME": ELEMENT_NAME for name in _FEATURES for suffix in ("", "Arg")},
    },
    declarations=_declarations,
)
