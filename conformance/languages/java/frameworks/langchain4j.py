"""LangChain4j's community MCP server, which serves the `@Tool` methods of the objects it is given."""

import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from conformance.languages.java.frameworks.features import Feature, packages_of
from conformance.languages.java.frameworks.framework import Declaration, Framework, Sources
from conformance.languages.java.frameworks.schemas import OPTIONALS
from conformance.languages.java.frameworks.wiring import Handed, traces
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.symbols.usage import uses_package
from conformance.languages.java.syntax.declarations import Variable
from conformance.model.facts import Presence, Schema, Text, Unknown
from conformance.model.spans import Slot

TOOL = "dev.langchain4j.agent.tool.Tool"
PARAMETER = "dev.langchain4j.agent.tool.P"
_SERVER = "dev.langchain4j.community.mcp.server.McpServer"
_INJECTED = {
    "dev.langchain4j.agent.tool.ToolMemoryId",
    *(f"dev.langchain4j.invocation.{name}" for name in ("InvocationParameters", "InvocationContext")),
}
_MANAGED = "dev.langchain4j.invocation.LangChain4jManaged"


class _Tool(Feature):
    kinds: ClassVar = {TOOL: "Tool"}
    injected = _INJECTED
    description_attribute = "value"
    unnamed = ("",)

    def description(self) -> Text:
        return self.annotation.joined("value", "\n")

    def is_injected(self, parameter: Variable) -> bool:
        own = self.names.classes.get(self.type_of(parameter).name)
        return bool(own and _MANAGED in self.names.library_supertypes(own)) or super().is_injected(parameter)

    def argument_annotation(self) -> str:
        return PARAMETER

    def argument_description(
        self, parameter: Variable, annotation: Annotation | None
    ) -> tuple[Text, Slot | None]:
        spelt_out = annotation is not None and "description" in annotation.attributes
        return self.described_by(parameter, annotation, "description" if spelt_out else "value")

    def required(self, parameter: Variable, annotation: Annotation | None) -> bool | Unknown:
        if self.type_of(parameter).name in OPTIONALS or (
            annotation and "defaultValue" in annotation.attributes
        ):
            return False
        return super().required(parameter, annotation)

    def schema(self, parameter: Variable, annotation: Annotation | None) -> Schema | Unknown:
        return self.plain_schema(parameter)


def _declarations(sources: Sources) -> Iterator[Declaration]:
    if not uses_package(sources.names.files, _SERVER.rpartition(".")[0]):
        return
    handed, here = Handed(), Handed()
    for trace in traces(sources, ("McpServer",)):
        for call in trace.calls_to([f"{_SERVER}.new"]):
            trace.add_objects(call.inside("arguments")[:1], handed)
            if trace.method.owner.file in sources.files:
                trace.add_objects(call.inside("arguments")[:1], here)
    borrowed = sorted(here.classes, key=lambda each: each.qualified)
    for each in _Tool.declared_in(sources, dict.fromkeys([*sources.classes, *borrowed])):
        sure = each.adapter in handed.classes and not each.adapter.abstract
        if sure or handed.unresolved or each.adapter in handed.possible | handed.classes:
            presence: Presence = "served" if sure else "conditional"
            yield replace(each, primitive=replace(each.primitive, presence=presence))


LANGCHAIN4J = Framework(
    name="langchain4j",
    expected="dev.langchain4j:langchain4j-community-mcp-server",
    artifacts=re.compile(r"dev\.langchain4j:langchain4j-community-mcp-server"),
    packages=packages_of((TOOL, PARAMETER, _SERVER, _MANAGED, *_INJECTED)),
    constants={},
    declarations=_declarations,
)
