"""Spring AI: the `@McpTool` family, and the `@Tool` family where it is wired to the server."""

import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from conformance.languages.java.frameworks.features import DEFAULT_HINTS, Feature, Kind, packages_of
from conformance.languages.java.frameworks.framework import (
    Declaration,
    Framework,
    Sources,
    configured_instructions,
)
from conformance.languages.java.frameworks.schemas import JACKSON, SWAGGER, Dialect, schema_of
from conformance.languages.java.frameworks.spring.beans import (
    WIRING_TYPES,
    Wiring,
    applications,
    conditional,
    is_bean,
    is_scanned,
    why_no_bean,
    why_only_inherited,
)
from conformance.languages.java.frameworks.spring.refusals import (
    missing_beans,
    refused_providers,
    refused_result,
)
from conformance.languages.java.frameworks.templates import bind_in_order
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.symbols.usage import uses_package
from conformance.languages.java.syntax.declarations import Class, Variable
from conformance.model.facts import Binding, Data, Failure, Flaw, Name, Presence, Schema, Text, Unknown
from conformance.model.spans import Slot

_ROOTS = ("org.springaicommunity.mcp", "org.springframework.ai.mcp.annotation")
_PACKAGES = ("org.springaicommunity.mcp.annotation", "org.springframework.ai.mcp.annotation")
_KINDS: tuple[Kind, ...] = ("Tool", "Prompt", "Resource")
_TOOL = "org.springframework.ai.tool.annotation.Tool"
_TOOL_CONTEXT = "org.springframework.ai.chat.model.ToolContext"
_CONTEXTS = {
    *(f"{root}.context.Mcp{mode}RequestContext" for root in _ROOTS for mode in ("Sync", "Async")),
    *(f"{package}.{name}" for package in _PACKAGES for name in ("McpMeta", "McpProgressToken")),
}
_SDK_CONTEXTS = {
    f"io.modelcontextprotocol.{name}"
    for name in (
        *("server.McpSyncServerExchange", "server.McpAsyncServerExchange"),
        *("server.McpTransportContext", "common.McpTransportContext"),
        *(f"spec.McpSchema.{each}Request" for each in ("CallTool", "ReadResource", "GetPrompt")),
    )
}
_STARTERS = r"org\.springframework\.ai:spring-ai-(?:starter-mcp-server[\w-]*|mcp-server[\w-]*-starter)"
_REACTIVE = {"reactor.core.publisher.Mono", "reactor.core.publisher.Flux", "org.reactivestreams.Publisher"}
_FUTURES = {f"java.util.concurrent.{name}" for name in ("Future", "CompletableFuture", "CompletionStage")}
_TWO_WAY = re.compile(r"Mcp(?:Sync|Async)(?:RequestContext|ServerExchange)")
_SIMPLE_RESULT = re.compile(
    r"[a-z]+|java\.lang\.(?!Object|Iterable)\w+|java\.(?:math|time)\.\w+|java\.util\.(?:UUID|Date)|java\.net\.UR[IL]"
    r"|io\.modelcontextprotocol\.spec\.McpSchema\.CallToolResult"
)
_META_ATTRIBUTES = (
    "metaProvider",
    "resourceUri",
    "visibility",
    "csp",
    "permissions",
    "domain",
    "prefersBorder",
)


class _Spring(Feature):
    unnamed = ("",)
    pending: ClassVar[set[str]]  # results that it serialises as they are, without waiting

    def mismatches(self) -> Iterator[Flaw]:
        file, result = self.owner.file, self.result_type()
        if (
            self.kind == "Tool"
            and result.name in self.pending
            and not self.annotation.unknown("resultConverter")
        ):
            yield Flaw("not-awaited", file.span(self.method.identifier), result.simple_name)
        if self._lacks_parameter_names():
            for parameter in self.method.parameters:
                named = self.given_name(self.mark(parameter, self.argument_annotation()))
                if not named and not self.is_injected(parameter):
                    yield Flaw("no-parameter-names", file.span(parameter.identifier))
                    break

    def _lacks_parameter_names(self) -> bool:
        """A resource has no need of them: its parameters are filled by position."""
        return self.kind != "Resource" and self.sources.project.steps.drops_parameter_names

    def compiled_name(self, parameter: Variable) -> str:
        if self._lacks_parameter_names():
            return f"arg{self.method.parameters.index(parameter)}"
        return parameter.name

    def argument_annotation(self) -> str:
        return f"{self.annotation_name}Param"

    def argument_description(
        self, parameter: Variable, annotation: Annotation | None
    ) -> tuple[Text, Slot | None]:
        own = super().argument_description(parameter, annotation)
        others = ((f"{JACKSON}.JsonPropertyDescription", "value"), (SWAGGER, "description"))
        written = [
            (mark.text(key), mark.slot(key)) for name, key in others if (mark := self.mark(parameter, name))
        ]
        return next((each for each in (own, *written) if _has_text(each[0])), (None, own[1]))

    def required(self, parameter: Variable, annotation: Annotation | None) -> bool | Unknown:
        if annotation:
            return annotation.flag("required", True)
        if jackson := self.mark(parameter, f"{JACKSON}.JsonProperty"):
            return jackson.flag("required", False)
        if swagger := self.mark(parameter, SWAGGER):
            optional = swagger.constants("requiredMode") == ["NOT_REQUIRED"]
            return swagger.flag("required", False) if optional else True
        for name, node in self.names.annotations(parameter, self.owner):
            if name == "org.springframework.lang.Nullable":
                return False
            if name.endswith(".Nullable"):  # which other ones count depends on the version
                return Unknown(self.owner.file.quote(node))
        return True

    def schema(self, parameter: Variable, annotation: Annotation | None) -> Schema | Unknown:
        dialect = Dialect(formats=True, field_annotation=self.argument_annotation())
        return schema_of(self.type_of(parameter), self.sources, dialect)


class _McpFeature(_Spring):
    kinds: ClassVar = {f"{package}.Mcp{kind}": kind for package in _PACKAGES for kind in _KINDS}
    injected = _CONTEXTS | _SDK_CONTEXTS
    strings_only = True
    pending: ClassVar = _FUTURES

    def unserved(self) -> Flaw | None:
        sources, owner = self.sources, self.owner
        if flaw := why_no_bean(sources, owner) or why_only_inherited(sources, self.method):
            return flaw
        if owner.abstract or conditional(sources, owner, owner) or not self._is_set_up_by_files():
            return None
        place, result = owner.file.span(self.method.identifier), self.result_type()
        mode = sources.project.setting("spring.ai.mcp.server.type", "sync")
        if mode == "sync" and result.name in _REACTIVE:
            return Flaw("reactive-on-sync", place)
        is_plain = self.is_never_injected(result) or result.name.startswith("io.modelcontextprotocol.")
        if mode == "async" and is_plain:
            return Flaw("plain-on-async", place)
        if sources.project.setting("spring.ai.mcp.server.protocol", "sse") == "stateless":
            for parameter in self.method.parameters:
                if _TWO_WAY.fullmatch(name := self.type_of(parameter).simple_name):
                    return Flaw("stateless-exchange", owner.file.span(parameter.identifier), name)
        return None

    def _is_set_up_by_files(self) -> bool:
        """The module is no library, and its code neither sets the server's type nor builds the providers."""
        sources = self.sources
        if not applications(sources) and not sources.project.configures("spring.ai.mcp.server"):
            return False
        words = ('"spring.ai.mcp.server.', "McpAnnotationProviders", "mcp.provider.", "annotation.provider.")
        return not any(word in file.source.text for file in sources.files for word in words)

    def presence(self) -> Presence:
        if self.owner.abstract or not is_bean(self.sources, self.owner):
            return "off"
        # A synchronous server skips reactive methods, and an asynchronous one skips the others.
        reactive = self.result_type().name in _REACTIVE
        mode = self.sources.project.setting("spring.ai.mcp.server.type", "sync")
        if isinstance(mode, Unknown):
            return "conditional"
        if reactive != (mode == "async"):
            return "off"
        return "conditional" if conditional(self.sources, self.owner, self.owner) else "served"

    def title(self) -> Text:
        if self.kind != "Tool":
            return super().title() if self.kind == "Prompt" else None
        hints = self.annotation.nested("annotations")
        return (
            super().title()
            or (hints and hints.text("title"))
            or self.given_name(self.annotation)
            or self.method.name
        )

    def annotations(self) -> Data | Unknown:
        if self.kind == "Tool":
            return super().annotations() or dict(DEFAULT_HINTS)
        return self.annotation.unknown("annotations") or {}  # not every release serves a resource's

    def output_schema(self) -> Schema | Unknown | None:
        result = self.result_type(*_REACTIVE)
        own = self.names.classes.get(result.name)
        simple = _SIMPLE_RESULT.fullmatch(result.name) or (own and own.kind == "enum")
        if simple or not self.annotation.flag("generateOutputSchema", False):
            return None
        self.note_place("outputSchema", self.annotation, "generateOutputSchema")
        return Unknown(str(result))  # each release sets up its generator in another way

    def meta(self) -> Data | Unknown:
        self.note_place("_meta", self.annotation, "metaProvider")
        return self.annotation.unknown(*_META_ATTRIBUTES) or {}

    def mime_type(self) -> Text:
        return super().mime_type() or "text/plain"

    def is_template(self, uri: Name) -> bool:
        return isinstance(uri, Unknown) or bool(bind_in_order(uri, ()).variables)

    def bind(self, uri: str, parameters: tuple[str, ...]) -> Binding:
        return bind_in_order(uri, parameters)

    def is_injected(self, parameter: Variable) -> bool:
        all_arguments = self.kind == "Prompt" and self.type_of(parameter).name == "java.util.Map"
        return all_arguments or super().is_injected(parameter)

    def argument_annotation(self) -> str:
        if self.kind == "Prompt":
            return self.annotation_name.removesuffix("Prompt") + "Arg"
        return super().argument_annotation()

    def argument_description(
        self, parameter: Variable, annotation: Annotation | None
    ) -> tuple[Text, Slot | None]:
        if self.kind != "Prompt":
            return super().argument_description(parameter, annotation)
        text, slot = self.described_by(parameter, annotation, "description")
        return text if annotation else f"Parameter of type {self.type_of(parameter).simple_name}", slot

    def required(self, parameter: Variable, annotation: Annotation | None) -> bool | Unknown:
        if self.kind == "Prompt":
            return annotation.flag("required", False) if annotation else False
        return super().required(parameter, annotation)


class _ModelTool(_Spring):
    kinds: ClassVar = {_TOOL: "Tool"}
    injected = (_TOOL_CONTEXT,)
    pending: ClassVar = _REACTIVE | _FUTURES
    schema_extras: ClassVar = {"additionalProperties": False}

    def description(self) -> Text:
        written = super().description()
        return written if _has_text(written) else self.method.name

    def schema(self, parameter: Variable, annotation: Annotation | None) -> Schema | Unknown:
        schema = super().schema(parameter, annotation)
        return schema if isinstance(schema, Unknown) else {k: v for k, v in schema.items() if k != "format"}


def _has_text(text: Text) -> bool:
    return bool(text.strip() if isinstance(text, str) else text)


def _declarations(sources: Sources) -> Iterator[Declaration]:
    native = list(_McpFeature.declared_in(sources, sources.classes))
    yield from native
    if not uses_package(sources.names.files, "org.springframework.ai.tool"):
        return
    wiring = Wiring(sources)
    starter = sources.project.declares(SPRING)
    configured = sources.project.configures("spring.ai.mcp.server")
    if not (starter or configured or native or wiring.explicit or (starter is None and wiring.for_server)):
        return
    classes: list[Class] = list(dict.fromkeys([*sources.classes, *wiring.borrowed]))
    annotated_twice = {each.method for each in native}
    for each in _ModelTool.declared_in(sources, classes):
        if presence := wiring.presence(each.adapter):
            is_lost = presence == "off" and each.method not in annotated_twice
            unserved = wiring.why_unserved(each.method) if is_lost else None
            yield replace(each, primitive=replace(each.primitive, presence=presence, unserved=unserved))
    yield from wiring.callbacks


def _refusals(sources: Sources) -> Iterator[Failure]:
    yield from missing_beans(sources)
    for feature in _McpFeature.found_in(sources, sources.classes):
        if is_scanned(sources, feature.owner) and feature.presence() == "served" and not feature.unserved():
            yield from refused_result(feature)
    if uses_package(sources.files, "org.springframework.ai.tool"):
        tools = _ModelTool.found_in(sources, sources.classes)
        is_milestone = sources.project.build_mentions("1.0.0-M")
        yield from refused_providers(sources, Wiring(sources), tools, takes_any=is_milestone)


SPRING = Framework(
    name="spring-ai",
    expected="org.springframework.ai:spring-ai-starter-mcp-server (or -webmvc, -webflux)",
    artifacts=re.compile(
        rf"{_STARTERS}|org\.springframework\.ai:spring-ai-mcp(?:-annotations)?"
        r"|org\.springaicommunity:(?:spring-ai-)?mcp-annotations"
    ),
    server_artifacts=re.compile(_STARTERS),
    packages=packages_of(
        (
            *_McpFeature.kinds,
            *(f"{package}.Mcp{name}" for package in _PACKAGES for name in ("ToolParam", "Arg", "Complete")),
            *_CONTEXTS,
            *(_TOOL, f"{_TOOL}Param"),
            *WIRING_TYPES,
        )
    ),
    constants={},
    declarations=_declarations,
    refusals=_refusals,
    instructions=lambda sources, _: configured_instructions(
        sources.project, "spring.ai.mcp.server.instructions"
    ),
)
