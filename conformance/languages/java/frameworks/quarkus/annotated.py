"""Quarkus MCP Server: primitives declared by annotations."""

import json
import re
from collections.abc import Iterator
from itertools import product
from typing import ClassVar

from msgspec.structs import replace

from conformance.languages.java.frameworks import langchain4j
from conformance.languages.java.frameworks.features import ELEMENT_NAME, Feature, Kind, json_in, packages_of
from conformance.languages.java.frameworks.framework import (
    Declaration,
    Framework,
    Instructions,
    Sources,
    configured_instructions,
)
from conformance.languages.java.frameworks.quarkus import bindings
from conformance.languages.java.frameworks.quarkus.managers import registrations
from conformance.languages.java.frameworks.quarkus.refusals import refusals
from conformance.languages.java.frameworks.schemas import OPTIONALS, schema_of
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.syntax.declarations import Variable
from conformance.model.facts import (
    Argument,
    Data,
    Failure,
    Flaw,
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
    "McpServers ToolManager PromptManager ResourceManager ResourceTemplateManager ToolResponse"
    " ToolCallException McpException Content TextContent ImageContent AudioContent EmbeddedResource Role"
    " PromptMessage PromptResponse ResourceContents TextResourceContents BlobResourceContents"
    " ResourceResponse InitialResponseInfo"
)
_ICONS, _META_FIELDS = (
    [f"{root}.{name}" for root in (_PACKAGE, _NEUTRAL)] for name in ("Icons", "MetaField")
)
_PROMISES = ("io.smallrye.mutiny.Uni", "java.util.concurrent.CompletionStage")
_CONDITIONS = {
    f"io.quarkus.arc.{package}.{word}Build{what}"
    for package, what in (("profile", "Profile"), ("properties", "Property"))
    for word in ("If", "Unless")
}
_MAY_DISABLE = {*_CONDITIONS, "jakarta.enterprise.inject.Vetoed", "jakarta.enterprise.inject.Alternative"}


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


def _refusals(sources: Sources) -> Iterator[Failure]:
    features = [each for each in _Feature.found_in(sources, sources.classes) if _is_scanned(each)]
    if features and not sources.project.sets("quarkus.arc.exclude-types"):
        yield from refusals(sources, features, sources.project.version(QUARKUS))


def _is_scanned(feature: Feature) -> bool:
    owner = feature.owner
    marks = feature.names.annotated(owner, owner).keys()
    is_inner = owner.outer and "static" not in owner.keywords
    return not (
        owner.abstract or is_inner or owner.file.problem or marks & _MAY_DISABLE or feature.unserved()
    )


def _instructions(sources: Sources, server: str) -> Instructions | None:
    for owner in sources.names.classes.values():
        for method in owner.own_methods("instructions"):
            if f"{_PACKAGE}.InitialResponseInfo" in sources.names.library_supertypes(owner):
                return Instructions(
                    Unknown(f"{owner.name}.instructions()"), owner.file.span(method.identifier)
                )
    names = (f"{server}.", f'"{server}".') if server else ("",)
    keys = (f"quarkus.mcp.server.{name}server-info.instructions" for name in names)
    return next(filter(None, (configured_instructions(sources.project, key) for key in keys)), None)


class _Feature(Feature):
    kinds: ClassVar = _FEATURES
    injected = _INJECTED
    strings_only = True

    def _bound(self) -> dict[str, bool]:
        return bindings.Bindings(self, self.sources.project.version(QUARKUS)).servers()

    def servers(self) -> list[str]:
        return [name for name, is_certain in self._bound().items() if is_certain]

    def possible_servers(self) -> list[str]:
        return [name for name, is_certain in self._bound().items() if not is_certain]

    def unserved(self) -> Flaw | None:
        owner, project = self.owner, self.sources.project
        place = owner.file.span(owner.identifier)
        if "abstract" in owner.keywords and not self.names.subclasses(owner):
            return Flaw("not-a-bean", place, owner.name)
        return Flaw("not-indexed", place, project.name) if project.steps.is_unindexed else None

    def presence(self) -> Presence:
        marks = self.names.annotated(self.owner, self.owner).keys()
        # Only the methods that a bean's own class declares are scanned.
        if self.owner.abstract or "jakarta.enterprise.inject.Vetoed" in marks:
            return "off"
        if self.method.keywords & {"private", "static"} or self.method.node.of_kind("void_type"):
            return "off"  # the build refuses it
        return "conditional" if marks & _CONDITIONS else "served"

    def annotations(self) -> Data | Unknown:
        written = self.annotation.nested("annotations")
        if written is None or self.kind == "Tool":
            return super().annotations()
        # Older releases take one role and serve it as a string, so only an array is certain to be a list.
        roles = written.attributes.get("audience")
        is_array = roles and roles.kind == "element_value_array_initializer"
        listed = [role.lower() for role in written.constants("audience")]
        values = {
            "audience": listed if is_array else written.unknown("audience"),
            "priority": written.number("priority"),
            "lastModified": written.text("lastModified"),
        }
        return self.annotations_at(written, {key: each for key, each in values.items() if each is not None})

    def output_schema(self) -> Schema | Unknown | None:
        given = self.annotation.attributes
        attribute = next(filter(given.get, ("outputSchema", "outputSchemaFrom")), "structuredContent")
        wanted = attribute != "structuredContent" or self.annotation.flag(attribute, False)
        self.note_place("outputSchema", self.annotation, attribute)
        if wanted is not True:
            return wanted or None
        options = self.annotation.nested("outputSchema")
        if generator := options and options.unknown("generator"):
            return generator
        literal = options.attributes.get("from") if options else given.get("outputSchemaFrom")
        described = self.names.type(literal.children[0], self.owner) if literal and literal.children else None
        if described and described.name != "java.lang.Void":
            return schema_of(described, self.sources)
        if described and not self.annotation.flag("structuredContent", False):
            return None
        return schema_of(self.result_type(*_PROMISES), self.sources)

    def icons(self) -> list[Data | Unknown] | Unknown:
        for declared, name in product((self.method, self.owner), _ICONS):
            if provider := self.mark(declared, name):
                self.note_place("icons", provider)
                return Unknown(self.owner.file.quote(provider.node))
        return []

    def meta(self) -> Data | Unknown:
        fields = [
            self.read(node)
            for name, written in self.names.annotations(self.method, self.owner)
            if name.removesuffix(".MetaFields") in _META_FIELDS
            for node in written.walk()
            if node.kind == "annotation" and (node is not written or name in _META_FIELDS)
        ]
        meta = {}
        for field in fields:
            prefix, name, value = field.text("prefix") or "", field.text("name"), field.text("value")
            if not isinstance(prefix, str) or not isinstance(name, str):
                return Unknown(self.owner.file.quote(field.node))
            meta[prefix + name] = value if field.constants("type") in ([], ["STRING"]) else json_in(value)
            self.note_place(f"_meta.{prefix}{name}", field, "value")
        return meta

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
    refuses_null=True,
    expected="io.quarkiverse.mcp:quarkus-mcp-server-stdio (or -http)",
    artifacts=re.compile(r"io\.quarkiverse\.mcp:quarkus-mcp-server-(?:stdio|http|sse|websocket|core)"),
    packages=packages_of(
        (
            *_FEATURES,
            *(f"{name}Arg" for name in _FEATURES),
            *(*_INJECTED, *_ICONS, *_META_FIELDS, *bindings.ANNOTATIONS),
            *(f"{_PACKAGE}.{name}" for name in _OTHER_TYPES.split()),
        )
    ),
    constants={
        **{f"{name}.DEFAULT": bindings.DEFAULT_SERVER for name in bindings.ANNOTATIONS},
        **{f"{name}{suffix}.ELEMENT_NAME": ELEMENT_NAME for name in _FEATURES for suffix in ("", "Arg")},
    },
    declarations=_declarations,
    instructions=_instructions,
    refusals=_refusals,
)
