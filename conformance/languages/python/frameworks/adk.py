"""Google ADK's function tools, which a project converts and serves from a low-level server of its own."""

from conformance.languages.python.frameworks.functions import seen_through
from conformance.languages.python.frameworks.lowlevel import TYPES
from conformance.languages.python.frameworks.pydantic_types import Schema
from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.frameworks.schemas import (
    SchemaWriter,
    is_field,
    origin_name,
    union_members,
    without_metadata,
)
from conformance.languages.python.interpreter.instances import FIELD
from conformance.languages.python.interpreter.library.reflection import get_doc, parameters_of
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    External,
    Instance,
    Opaque,
    Value,
)

library = Library()

TOOLS = "google.adk.tools"
FUNCTION_TOOL = f"{TOOLS}.FunctionTool"


@library.model(f"{FUNCTION_TOOL}.__init__")
def construct(reader: Reader, call: Arguments) -> None:
    function = seen_through(call.get(1, "func", OPAQUE))
    call.positional[0].values.update(
        func=function,
        name=function if isinstance(function, Opaque) else reader.interpreter.attribute(function, "__name__"),
        description=function
        if isinstance(function, Opaque)
        else get_doc(reader.interpreter, call.replaced([function])) or "",
    )


def _is_context(annotation: Value) -> bool:
    names = map(origin_name, union_members(annotation))
    return any(it.startswith("google.adk.") and it.endswith("Context") for it in names)


def input_schema(reader: Reader, function: Value, call: Arguments) -> Schema | Opaque:
    if (parameters := parameters_of(reader.interpreter, function)) is None:
        return OPAQUE
    context = next((it["name"] for it in parameters if _is_context(it["annotation"])), "tool_context")
    writer = SchemaWriter(reader.interpreter, call, inline=False)
    schema: Schema = {"type": "object", "properties": {}}
    for it in parameters:
        if it["name"] not in (context, "input_stream") and not str(it["kind"]).startswith("VAR_"):
            default = it["default"]
            if is_field(default) and without_metadata(it["annotation"])[1]:
                default = External(FIELD)  # ADK then takes it for an ordinary default value
            writer.add_property(schema, it["name"], it["annotation"], default, aliases=False)
    return writer.root(schema)


@library.model(f"{TOOLS}.mcp_tool.conversion_utils.adk_to_mcp_tool_type")
def _convert(reader: Reader, call: Arguments) -> Value:
    tool = call.get(0, "tool")
    if not (isinstance(tool, Instance) and tool.is_a(FUNCTION_TOOL)):
        return Opaque(call.node, call.file)
    function = (
        OPAQUE
        if reader.interpreter.special(tool, "_get_declaration")
        else reader.interpreter.attribute(tool, "func")
    )
    fields = {key: reader.interpreter.attribute(tool, key) for key in ("name", "description")}
    fields["input_schema"] = input_schema(reader, function, call)
    # One conversion serves many tools, so each is placed where it was wrapped.
    return reader.interpreter.call(External(f"{TYPES}.Tool"), (tool.site or call).replaced([], fields))


library.aliases[f"{TOOLS}.function_tool.FunctionTool"] = FUNCTION_TOOL
library.models[f"{TOOLS}.mcp_tool.adk_to_mcp_tool_type"] = _convert
