"""The official SDK's low-level `Server`, whose own handlers return the listings."""

import ast
from functools import partial

from conformance.languages.budget import Condition
from conformance.languages.python.frameworks.functions import copy_component
from conformance.languages.python.frameworks.registry import (
    DETAILS,
    Framework,
    Kind,
    Reader,
    ServerState,
    Spec,
    add_methods,
    spec_of,
    started,
)
from conformance.languages.python.frameworks.schemas import SchemaWriter
from conformance.languages.python.frameworks.uris import RFC_6570, bind
from conformance.languages.python.interpreter.instances import FIELD
from conformance.languages.python.interpreter.library.builtin import first, keep_keywords
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.operators import as_text
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Class,
    External,
    Function,
    Instance,
    Native,
    Opaque,
    Value,
    call_at,
    either,
    is_uncertain,
    maybe,
    options_of,
    when_present,
)
from conformance.languages.python.syntax.parsing import name_span
from conformance.model.facts import Binding, Flaw

library = Library()

LOW_LEVEL = Framework("mcp-lowlevel", ("mcp", "fastmcp"), first_name_wins=True)
_SERVER = "mcp.server.lowlevel.Server"
_OPTIONS = "mcp.server.models.InitializationOptions"
TYPES = "mcp.types"
# Each listing: the protocol's method, the type of its items, the handler that answers for them.
_LISTINGS: dict[str, tuple[str, str, str]] = {
    "list_tools": ("tools/list", "Tool", "call_tool"),
    "list_resources": ("resources/list", "Resource", "read_resource"),
    "list_resource_templates": ("resources/templates/list", "ResourceTemplate", "read_resource"),
    "list_prompts": ("prompts/list", "Prompt", "get_prompt"),
}
_METHODS = {method: name for name, (method, _, _) in _LISTINGS.items()} | {
    "tools/call": "call_tool",
    "resources/read": "read_resource",
    "prompts/get": "get_prompt",
}
_KINDS: dict[str, Kind] = {
    "Tool": "tool",
    "Resource": "resource",
    "ResourceTemplate": "resource",
    "Prompt": "prompt",
}
_HANDLERS = "request_handlers"


def _request_type(handler: str) -> str:
    return f"{TYPES}.{handler.title().replace('_', '')}Request"


@library.model(f"{_SERVER}.__init__")
def _construct(reader: Reader, call: Arguments) -> None:
    server = reader.new_server(LOW_LEVEL, call, call.get(3, "instructions"))
    server.takes_snake_case = reader.version("mcp") >= (2,)
    given = {name: call.get(None, f"on_{name}") for name in _METHODS.values()}
    server.instance.values[_HANDLERS] = {name: it for name, it in given.items() if it is not None}
    server.pending += [partial(_list, reader, server, listing) for listing in _LISTINGS]


def _run(reader: Reader, server: ServerState, call: Arguments) -> Value:
    """Options that the project builds itself take the place of the server's own."""
    options = call.get(2, "initialization_options")
    if isinstance(options, Instance) and options.is_a(_OPTIONS) and options.site:
        server.instance.values["instructions"] = options.site.get(None, "instructions")
    return started(reader, server, call)


def _set_handler(name: str, reader: Reader, server: ServerState, call: Arguments) -> Value:
    earlier, later = server.handlers.get(name), call.get(0, "func")
    if name in _LISTINGS and isinstance(earlier, Function) and isinstance(later, Function):
        server.pending.append(partial(_list_replaced, reader, server, name, earlier, later))
    # Not undone with its branch: the listing is asked for after every branch has ended.
    server.handlers[name] = call.positional[-1] if call.positional else OPAQUE
    return server.handlers[name]


def _add_request_handler(reader: Reader, server: ServerState, call: Arguments) -> None:
    if isinstance(method := call.get(0, "method"), str) and method in _METHODS:
        server.handlers[_METHODS[method]] = call.get(2, "handler")


def _handler(server: ServerState, name: str) -> Value:
    table = server.instance.values.get(_HANDLERS)
    for key, handler in table.items() if isinstance(table, dict) else ():
        if (key.name == _request_type(name)) if isinstance(key, External) else key == name:
            return when_present(handler)
    return server.handlers.get(name)


def _list_replaced(
    reader: Reader, server: ServerState, listing: str, earlier: Function, later: Function
) -> None:
    """A server keeps its last listing handler alone. A later one may still call the earlier."""
    siblings = (
        earlier.closure.function.node.body if earlier.closure.function else earlier.closure.module.tree.body
    )
    if not (isinstance(siblings, list) and earlier.node in siblings and later.node in siblings):
        return
    if earlier is later or any(
        isinstance(it, ast.Name) and it.id == earlier.name for it in ast.walk(later.node)
    ):
        return
    never = Condition("off")
    reader.never_met[never] = Flaw("listing-replaced", name_span(later.file, later.node), later.name)
    with reader.interpreter.machine.under(never):
        _list(reader, server, listing, earlier)


def _list(reader: Reader, server: ServerState, listing: str, handler: Value = None) -> None:
    _, type_name, answering = _LISTINGS[listing]
    if (handler := handler or _handler(server, listing)) is None:
        return
    site = call_at(handler) if isinstance(handler, Function) else server.site
    result = reader.interpreter.attempt(handler, site.replaced([OPAQUE, OPAQUE]))

    def declare(item: Value) -> bool:
        for option in options_of(item):
            if isinstance(option, dict):
                option = _validate(type_name, reader, server.site.replaced([option]))
            if spec := spec_of(option):
                spec.handler = _handler(server, answering)
            component = reader.declare(server, option, spec.options if spec else site, _KINDS[type_name])
            if not spec:
                component.state.is_template = type_name == "ResourceTemplate"
                component.state.binding = None if component.state.is_template else Binding()
        return False

    reader.interpreter.each(
        either(_items(reader, option, listing.removeprefix("list_")) for option in options_of(result)),
        declare,
    )


def list_tools_with(reader: Reader, outer: ServerState, handler: Value) -> ServerState:
    """The low-level server inside a high-level one. What answers its calls is not known."""
    inner = ServerState(
        framework=LOW_LEVEL,
        instance=Instance(reader.interpreter.machine.clock, External(_SERVER)),
        name=outer.name,
        site=outer.site,
        given=outer.given,
        handlers={"list_tools": handler, "call_tool": OPAQUE},
        takes_snake_case=outer.takes_snake_case,
    )
    _list(reader, inner, "list_tools")
    return inner


def _items(reader: Reader, result: Value, key: str) -> Value:
    if isinstance(result, Instance) and result.is_a(f"{TYPES}.ServerResult") and result.site:
        result = result.site.get(0, "root")
    fields = result.values if isinstance(result, Instance) else result
    return _field(fields, key, OPAQUE) if isinstance(fields, dict) else result


def _field(fields: dict[str, Value], snake_case: str, missing: Value = None) -> Value:
    head, *rest = snake_case.split("_")
    return fields.get(head + "".join(map(str.title, rest)), fields.get(snake_case, missing))


def _initialise(type_name: str, reader: Reader, call: Arguments) -> None:
    item = call.positional[0]
    missing = OPAQUE if call.is_open else None
    if isinstance(item.cls, Class) and not call.is_open:  # a subclass may give its fields defaults
        declared = {
            name: owner.values[name] for name, owner in item.cls.fields().items() if name in owner.values
        }
        defaults = {name: reader.interpreter.default_of(it, OPAQUE) for name, it in declared.items()}
        call = call.replaced(call.positional, defaults | call.keywords)
    item.values.update(
        dict.fromkeys(("name", "title", "description", "output_schema", *DETAILS), missing) | call.keywords
    )
    if "_meta" in call.keywords or reader.version("mcp") < (2,):
        item.values["meta"] = call.get(None, "_meta")
    item.state = Spec(kind=_KINDS[type_name], options=call, is_template=type_name == "ResourceTemplate")
    if type_name == "Prompt":
        item.values["parameters"] = _prompt_schema(reader, call.get(None, "arguments"))
    elif type_name == "Tool":
        item.values["inputSchema"] = item.values["input_schema"] = _field(
            call.keywords, "input_schema", OPAQUE
        )
    else:
        uri = _field(call.keywords, "uri_template" if item.state.is_template else "uri", OPAQUE)
        item.values.update(uri=as_text(uri), mime_type=_field(call.keywords, "mime_type"))
        item.state.binding = bind(uri, RFC_6570, None) if isinstance(uri, str) else None


def _validate(type_name: str, reader: Reader, call: Arguments) -> Value:
    fields = reader.interpreter.entries(first(call))
    given = call.replaced([], {key: value for key, value in fields.items() if isinstance(key, str)})
    given.is_open = len(given.keywords) < len(fields)
    return reader.interpreter.call(External(f"{TYPES}.{type_name}"), given)


def _unvalidated(type_name: str, reader: Reader, call: Arguments) -> Value:
    return reader.interpreter.call(External(f"{TYPES}.{type_name}"), call)


def _dump(reader: Reader, call: Arguments) -> Value:
    item = first(call)
    spec = spec_of(item)
    if spec is None or spec.options.is_open or call.keywords.keys() - {"exclude_none", "by_alias", "mode"}:
        return OPAQUE
    changed = {name: it for name in ("name", "title", "description") if (it := item.values.get(name))}
    return {name: item.values.get(name, it) for name, it in spec.options.keywords.items()} | changed


def _prompt_schema(reader: Reader, arguments: Value) -> Value:
    properties, required = {}, []
    for argument in reader.interpreter.elements(arguments or ()):
        fields = argument.values if isinstance(argument, Instance) else argument
        if is_uncertain(argument) or not isinstance(fields, dict) or not isinstance(fields.get("name"), str):
            return OPAQUE
        properties[fields["name"]] = {"description": fields.get("description")}
        if (truth := reader.interpreter.truth(fields.get("required"))) is not False:
            required.append(fields["name"] if truth else maybe(fields["name"]))
    return {"properties": properties, "required": required}


@library.model("pydantic.BaseModel.model_json_schema", "pydantic.BaseModel.schema")
def _model_schema(reader: Reader, call: Arguments) -> Value:
    model = first(call).cls if isinstance(first(call), Instance) else first(call)
    if not isinstance(model, Class):
        return Opaque(call.node, call.file)
    writer = SchemaWriter(reader.interpreter, call, inline=False)
    writer.is_serializing = call.keywords.get("mode") == "serialization"
    schema = writer.of_model(model)
    if model.node.name in writer.definitions:  # it refers to itself
        return writer.root({"$ref": f"#/$defs/{model.node.name}"})
    return schema


def _decorator(name: str, reader: Reader, server: ServerState, call: Arguments) -> Value:
    if server.given.issuperset(reader.interpreter.conditions):
        server.decorators.setdefault(f"{_SERVER}.{name}", call)
    return Native(partial(_set_handler, name, reader, server))


def _high_level_decorator(kind: Kind, reader: Reader, server: ServerState, call: Arguments) -> Value:
    """This class has none, so what the author meant to declare must not pass for nothing declared."""
    reader.refuse(call, f"AttributeError: the low-level Server has no '{kind}'; use FastMCP or MCPServer")
    reader.declare(server, OPAQUE, call, kind)
    return call.positional[0] if call.decorated and call.positional else Native(first)


add_methods(
    library,
    _SERVER,
    {
        **{name: partial(_decorator, name) for name in _METHODS.values()},
        "run": _run,
        "streamable_http_app": started,
        **{kind: partial(_high_level_decorator, kind) for kind in _KINDS.values()},
        "add_request_handler": _add_request_handler,
    },
)
library.aliases |= {
    "mcp.server.Server": _SERVER,
    "mcp.server.lowlevel.server.Server": _SERVER,
    "mcp.server.InitializationOptions": _OPTIONS,
    "mcp_types": TYPES,
}
# The SDK's modules import it for their own use, and projects take it from there.
for _module in ("", ".lowlevel.server", ".stdio", ".sse", ".session"):
    library.aliases[f"mcp.server{_module}.types"] = TYPES
library.lacking |= {f"{_SERVER}.{kind}" for kind in _KINDS.values()}
library.aliases |= {"pydantic.fields.Field": FIELD, "pydantic.ConfigDict": "builtins.dict"}
for _name in _KINDS:
    library.models[f"{TYPES}.{_name}.__init__"] = partial(_initialise, _name)
    library.models[f"{TYPES}.{_name}.model_validate"] = partial(_validate, _name)
    library.models[f"{TYPES}.{_name}.model_copy"] = copy_component
    library.models[f"{TYPES}.{_name}.model_construct"] = partial(_unvalidated, _name)
library.models[f"{TYPES}.Tool.model_dump"] = _dump
_RESULTS = [f"{listing.title().replace('_', '')}Result" for listing in _LISTINGS]
for _name in ("PromptArgument", "ToolAnnotations", "Annotations", "Icon", "ServerResult", *_RESULTS):
    library.models[f"{TYPES}.{_name}.__init__"] = keep_keywords
library.models[f"{_OPTIONS}.__init__"] = keep_keywords
library.aliases |= {
    f"mcp.{name}": f"{TYPES}.{name}" for name in (*_KINDS, *_RESULTS, "PromptArgument", "Icon")
}
