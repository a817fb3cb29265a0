"""Arcade's `MCPApp`, which serves each tool as `App_Tool`."""

from conformance.languages.python.frameworks.functions import as_keywords, is_injected, or_else, seen_through
from conformance.languages.python.frameworks.pydantic_types import Schema
from conformance.languages.python.frameworks.registry import (
    DETAILS,
    Framework,
    Reader,
    ServerState,
    Spec,
    add_methods,
    started,
)
from conformance.languages.python.frameworks.schemas import (
    SchemaWriter,
    is_field,
    union_members,
    without_metadata,
)
from conformance.languages.python.frameworks.uris import RFC_6570, bind
from conformance.languages.python.interpreter.library.reflection import (
    EMPTY,
    get_doc,
    parameters_of,
    result_of,
)
from conformance.languages.python.interpreter.mentions import mentions
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Function,
    Instance,
    Module,
    Native,
    Opaque,
    Value,
    is_plain,
    maybe,
    primitive,
)

library = Library()

ARCADE = Framework("arcade", ("arcade-mcp-server", "arcade-mcp"), first_name_wins=True)
_SERVER = "arcade_mcp_server.MCPApp"
_NAME, _DESCRIPTION, _OPTIONS = "__tool_name__", "__tool_description__", "<arcade>"
_METADATA = "arcade_core.metadata"
_HINTS = {
    "read_only": "readOnlyHint",
    "destructive": "destructiveHint",
    "idempotent": "idempotentHint",
    "open_world": "openWorldHint",
}
_IN_META = ("requires_auth", "requires_secrets", "requires_metadata", "metadata")
_TOOL_OPTIONS = ("func", "desc", "name")


def _pascal_case(name: str) -> str:
    if "_" in name:
        return "".join(piece.capitalize() or "_" for piece in name.split("_"))
    return name if name[:1].isupper() else name.capitalize()


@library.model(f"{_SERVER}.__init__")
def _construct(reader: Reader, call: Arguments) -> None:
    instructions = call.get(4, "instructions") or OPAQUE  # else its settings give them
    reader.new_server(
        ARCADE, call.replaced([call.positional[0], call.get(1, "name", "ArcadeMCP")]), instructions
    )


def _mark(reader: Reader, function: Value, options: Arguments) -> Value:
    own_name = reader.interpreter.attribute(function, "__name__")
    own_name = _pascal_case(own_name) if isinstance(own_name, str) else own_name
    doc = get_doc(reader.interpreter, options.replaced([function]))
    reader.interpreter.set_attribute(function, _NAME, or_else(reader, options.get(None, "name"), own_name))
    reader.interpreter.set_attribute(function, _DESCRIPTION, or_else(reader, options.get(None, "desc"), doc))
    reader.interpreter.set_attribute(function, _OPTIONS, options)
    return function


@library.model("arcade_mcp_server.tool", "arcade_tdk.tool", "arcade_mcp_server.decorators.tool")
def _standalone(reader: Reader, call: Arguments) -> Value:
    options = as_keywords(call, *_TOOL_OPTIONS)
    if (function := options.keywords.get("func")) is not None:
        return _mark(reader, seen_through(function), options)
    return Native(lambda applied: _mark(reader, seen_through(applied.get(0, "func", OPAQUE)), options))


def _decorator(reader: Reader, server: ServerState, call: Arguments) -> Value:
    options = as_keywords(call, *_TOOL_OPTIONS)
    if (function := options.keywords.get("func")) is not None:
        return _register(reader, server, function, options, call)
    return Native(lambda applied: _register(reader, server, applied.get(0, "func", OPAQUE), options, applied))


def _register(
    reader: Reader, server: ServerState, function: Value, options: Arguments, site: Arguments
) -> Value:
    function = seen_through(function)
    if not isinstance(function, Function):
        reader.declare(server, OPAQUE, site)
        return function
    if _NAME not in function.values:
        _mark(reader, function, options)
    marked = function.values.get(_OPTIONS)
    marked = marked if isinstance(marked, Arguments) else options
    app, own = primitive(server.name), primitive(reader.interpreter.attribute(function, _NAME))
    name: Value = Opaque(site.node, site.file)
    if isinstance(app, str) and isinstance(own, str):
        name = f"{_pascal_case(app.replace(' ', '_'))}_{_pascal_case(own)}".replace(".", "_")
    component = reader.component(
        "Tool",
        Spec(kind="tool", handler=function, options=options),
        name=name,
        title=own,
        description=reader.interpreter.attribute(function, _DESCRIPTION),
        parameters=_input_schema(reader, function, options),
        output_schema=_output_schema(reader, function, options),
        annotations={"title": own, **_hints(marked.get(None, "metadata"))},
        meta=_meta(reader, marked, options),
    )
    reader.declare(server, component, site)
    return function


def _hints(metadata: Value) -> dict[str, Value]:
    def given(holder: Value, keyword: str) -> Value:
        return holder.site.get(None, keyword) if isinstance(holder, Instance) and holder.site else holder

    return {hint: given(given(metadata, "behavior"), keyword) for keyword, hint in _HINTS.items()}


def _meta(reader: Reader, marked: Arguments, added: Arguments) -> Value:
    if any(it.get(None, "ui") for it in (marked, added)):
        return OPAQUE
    own = reader.interpreter.entries(added.get(None, "meta") or {})
    return own | {"arcade": OPAQUE} if any(marked.get(None, key) for key in _IN_META) else own


def _output_schema(reader: Reader, function: Function, call: Arguments) -> Value:
    if (result := result_of(reader.interpreter, function)) is EMPTY:
        return None
    schema = _wire_type(SchemaWriter(reader.interpreter, call, inline=True).of(without_metadata(result)[0]))
    return {"type": "object", "properties": {"result": schema}} if is_plain(schema) else OPAQUE


def _add_package(reader: Reader, server: ServerState, call: Arguments) -> None:
    """Arcade looks for decorated functions in every file of the package."""
    package = call.get(0, "module")
    if not isinstance(package, Module) or package.folder is None:
        reader.declare(server, OPAQUE, call)
        return
    folder = package.folder.rstrip("/") + "/"
    for file in reader.interpreter.layout.tree.ending(".py"):
        if file.name.startswith(folder) and mentions(file, "tool"):
            for it in list(reader.interpreter.module_of(file).values.values()):
                if isinstance(it, Function) and _NAME in it.values and it.file is file:
                    _register(reader, server, it, call.replaced([]), call)


def _input_schema(reader: Reader, function: Function, call: Arguments) -> Schema | Opaque:
    if (parameters := parameters_of(reader.interpreter, function)) is None:
        return OPAQUE
    writer = SchemaWriter(reader.interpreter, call, inline=True)
    schema: Schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    for parameter in parameters:
        if is_injected(parameter):
            continue
        name, default = parameter["name"], parameter["default"]
        annotation, metadata = without_metadata(parameter["annotation"])
        texts = [it for it in metadata if isinstance(it, str) or type(it) is Opaque]
        if len(texts) == 2:
            name = texts[0]
        types = [it for it in union_members(annotation) if it is not None]
        entry = _wire_type(writer.of(types[0])) if len(types) == 1 else {"type": OPAQUE}
        if texts:
            entry["description"] = texts[-1]
        elif is_field(default):
            entry["description"] = reader.interpreter.attribute(default, "description", None)
        elif "description" in (written := writer.of(annotation)) and written.get("type") is OPAQUE:
            entry["description"] = OPAQUE  # an alias from a library may carry the text
        schema["properties"][name] = entry
        if None not in union_members(annotation) and not writer.has_default(default):
            is_sure = default is EMPTY or is_field(default)
            schema["required"].append(name if is_sure else maybe(name))
    return schema


def _wire_type(schema: Schema) -> Schema:
    """Arcade writes its own schemas, which agree with pydantic's for scalars and lists of them."""
    if schema.get("type") == "array" and set(schema) == {"type", "items"}:
        return {"type": "array", "items": _wire_type(schema["items"])}
    is_scalar = schema.get("type") in ("string", "integer", "number", "boolean") and len(schema) == 1
    return schema if is_scalar else {"type": OPAQUE}


def _add_resource(reader: Reader, server: ServerState, call: Arguments) -> None:
    uri = primitive(call.get(0, "uri", OPAQUE))
    spec = Spec(kind="resource", options=call, handler=call.keywords.get("handler"))
    if isinstance(uri, str):  # the handler is given the URI whole
        spec.is_template, spec.binding = "{" in uri, bind(uri, RFC_6570, None)
    fields = {key: call.get(None, key) for key in ("title", "description", "mime_type", *DETAILS)}
    name = or_else(reader, call.get(None, "name"), uri)
    reader.declare(server, reader.component("Resource", spec, uri=uri, name=name, **fields), call, "resource")


def _resource(reader: Reader, server: ServerState, call: Arguments) -> Value:
    def apply(applied: Arguments) -> Value:
        function = applied.get(0, "func", OPAQUE)
        options = as_keywords(call, "uri")
        name = or_else(reader, options.get(None, "name"), reader.interpreter.attribute(function, "__name__"))
        options.keywords |= {"handler": function, "name": name}
        options.decorated = applied.decorated
        _add_resource(reader, server, options)
        return function

    return Native(apply)


add_methods(
    library,
    _SERVER,
    {
        **dict.fromkeys(("tool", "add_tool"), _decorator),
        **dict.fromkeys(("add_resource", "add_text_resource", "add_file_resource"), _add_resource),
        "add_tools_from_module": _add_package,
        "resource": _resource,
        "run": started,
    },
)
library.models |= {f"{_METADATA}.{name}.__init__": lambda *_: None for name in ("ToolMetadata", "Behavior")}
library.aliases["arcade_mcp_server.metadata"] = _METADATA
library.aliases["arcade_mcp_server.mcp_app.MCPApp"] = _SERVER
