"""Quarkus MCP Server: primitives declared by annotations."""

import json
import re
from collections.abc import Iterator
from typing import Any

from conformance.extract.java.annotations import Annotation, slot_for_new_annotation
from conformance.extract.java.declarations import Method, Variable
from conformance.extract.java.framework import Declaration, Framework, Sources, handler_of
from conformance.extract.java.quarkus_managers import registrations
from conformance.extract.java.schemas import OPTIONALS, schema_of
from conformance.extract.java.syntax import Node
from conformance.extract.java.templates import bind
from conformance.model.facts import (
    Argument,
    Binding,
    Name,
    Presence,
    Primitive,
    Prompt,
    Resource,
    Schema,
    Tool,
    Unknown,
)

_PACKAGE = "io.quarkiverse.mcp.server"
_NEUTRAL = "org.mcpjava.server"  # the framework-neutral annotations, which Quarkus also serves
_KINDS = {"Tool": "tools", "Prompt": "prompts", "Resource": "resources", "ResourceTemplate": "resources"}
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
_ELEMENT_NAME = "<<element name>>"
_DEFAULT_SERVER = "<default>"
_HINTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}
_CONDITIONS = {
    f"io.quarkus.arc.{package}.{word}Build{what}"
    for package, what in (("profile", "Profile"), ("properties", "Property"))
    for word in ("If", "Unless")
}


def _declarations(sources: Sources) -> Iterator[Declaration]:
    for file in sources.files:
        methods = [method for owner in file.types for method in owner.methods if method.annotations]
        for method in sorted(methods, key=lambda method: method.node.start):
            for name, node in sources.names.annotations(method, method.owner):
                if name in _FEATURES:
                    feature = _Feature(sources, method, name, node)
                    primitive = feature.primitive()
                    for server in feature.servers():
                        yield Declaration(primitive, method.owner, method, server)
        yield from registrations(sources, file)


class _Feature:
    """One annotated method."""

    def __init__(self, sources: Sources, method: Method, name: str, node: Node) -> None:
        self._names = sources.names
        self._values = sources.values
        self._method = method
        self._owner = method.owner
        self._kind = _FEATURES[name]
        self._argument_annotation = f"{name}Arg"
        self._annotation = self._read(node)

    def _read(self, node: Node) -> Annotation:
        return Annotation(node, self._owner, self._values)

    def servers(self) -> list[str]:
        for declared in (self._method, self._owner):
            bindings = [
                self._read(node).text("value")
                for name, written in self._names.annotations(declared, self._owner)
                if name in (f"{_PACKAGE}.McpServer", f"{_PACKAGE}.McpServers")
                for node in written.walk()
                if node.kind == "annotation" and (node is not written or name.endswith("Server"))
            ]
            if bindings:
                names = [each.source if isinstance(each, Unknown) else each or "" for each in bindings]
                return list(dict.fromkeys("" if name == _DEFAULT_SERVER else name for name in names))
        return [""]

    def primitive(self) -> Primitive:
        annotation, handler = self._annotation, handler_of(self._method)
        name = _given_name(annotation)
        common: dict[str, Any] = {
            "name": self._method.name if name is None else name,
            "named_after_handler": name is None,
            "description": annotation.text("description"),
            "title": annotation.text("title") or None,
            "location": annotation.place("name") or handler.location,
            "declaration": annotation.span,
            "handler": handler,
            "presence": self._presence(),
            "name_slot": annotation.slot("name"),
            "description_slot": annotation.slot("description"),
        }
        if self._kind == "Tool":
            return Tool(**common, arguments=self._arguments(), hints=self._hints())
        if self._kind == "Prompt":
            return Prompt(**common, arguments=self._arguments())
        attribute = "uri" if self._kind == "Resource" else "uriTemplate"
        uri = annotation.text(attribute)
        if uri is None:
            uri = Unknown(self._owner.file.quote(annotation.node))
        return Resource(
            **common,
            uri=uri,
            is_template=self._kind == "ResourceTemplate",
            binding=self._binding(uri),
            mime_type=annotation.text("mimeType") or None,
            uri_slot=annotation.slot(attribute),
        )

    def _presence(self) -> Presence:
        marks = self._names.annotated(self._owner, self._owner).keys()
        # Only the methods that a bean's own class declares are scanned.
        if self._owner.abstract or "jakarta.enterprise.inject.Vetoed" in marks:
            return "off"
        return "conditional" if marks & _CONDITIONS else "served"

    def _hints(self) -> dict[str, Any]:
        written = self._annotation.nested("annotations")
        if written is None:
            return {}
        hints = {"title": written.text("title") or None, **{k: written.flag(k, v) for k, v in _HINTS.items()}}
        return {key: value for key, value in hints.items() if isinstance(value, str | bool)}

    def _arguments(self) -> tuple[Argument, ...] | Unknown:
        written = self._method.node.get("parameters")
        if written and written.broken:
            return Unknown(self._owner.file.quote(written))
        if generator := self._annotation.attributes.get("inputSchema"):
            return Unknown(self._owner.file.quote(generator))
        arguments = []
        for parameter in self._method.parameters:
            if self._names.type_of(parameter, self._owner).name not in _INJECTED:
                argument = self._argument(parameter)
                if isinstance(argument, Unknown):
                    return argument
                arguments.append(argument)
        return tuple(arguments)

    def _argument(self, parameter: Variable) -> Argument | Unknown:
        declared = self._names.type_of(parameter, self._owner)
        schema = schema_of(declared, self._names)
        location = self._owner.file.span(parameter.identifier)
        node = self._names.annotated(parameter, self._owner).get(self._argument_annotation)
        if node is None:
            slot = slot_for_new_annotation(parameter, self._owner, self._argument_annotation, "description")
            return Argument(
                name=parameter.name,
                description=None,
                required=declared.name not in OPTIONALS,
                location=location,
                schema=schema,
                description_slot=slot,
            )
        annotation = self._read(node)
        name, default = _given_name(annotation), annotation.text("defaultValue")
        if isinstance(name, Unknown):
            return name
        if default and not isinstance(schema, Unknown):
            schema = default if isinstance(default, Unknown) else _with_default(schema, default)
        return Argument(
            name=parameter.name if name is None else name,
            description=annotation.text("description"),
            required=annotation.flag("required", declared.name not in OPTIONALS and not default),
            location=location,
            schema=schema,
            description_slot=annotation.slot("description"),
        )

    def _binding(self, uri: Name) -> Binding | Unknown:
        arguments = self._arguments()
        if isinstance(arguments, Unknown):
            return arguments
        parameters = tuple(argument.name for argument in arguments)
        if self._kind == "Resource":
            return Binding(parameters=parameters, unmatched_parameters=parameters)
        return uri if isinstance(uri, Unknown) else bind(uri, parameters)


def _given_name(annotation: Annotation) -> Name | None:
    name = annotation.text("name")
    return None if name == _ELEMENT_NAME else name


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


def _packages() -> dict[str, frozenset[str]]:
    others = (f"{_PACKAGE}.{name}" for name in _OTHER_TYPES.split())
    found: dict[str, frozenset[str]] = {}
    for full in (*_FEATURES, *(f"{name}Arg" for name in _FEATURES), *_INJECTED, *others):
        package, _, name = full.rpartition(".")
        found[package] = found.get(package, frozenset()) | {name}
    return found


QUARKUS = Framework(
    name="quarkus",
    expected="io.quarkiverse.mcp:quarkus-mcp-server-stdio (or -http)",
    artifacts=re.compile(r"io\.quarkiverse\.mcp:quarkus-mcp-server-(?:stdio|http|sse|websocket|core)"),
    packages=_packages(),
    constants={
        f"{_PACKAGE}.McpServer.DEFAULT": _DEFAULT_SERVER,
        **{f"{name}{suffix}.ELEMENT_NAME": _ELEMENT_NAME for name in _FEATURES for suffix in ("", "Arg")},
    },
    declarations=_declarations,
)
