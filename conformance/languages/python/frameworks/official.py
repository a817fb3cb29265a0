"""The official SDK's high-level server: `FastMCP` in 1.x, `MCPServer` in 2.x."""

import ast
import re
from functools import partial

from conformance.languages.python.frameworks.functions import (
    PLAIN_TEXT,
    Dialect,
    as_keywords,
    find_tool,
    from_function,
    is_function,
    manager,
    overridden,
    remove,
    tool_table,
)
from conformance.languages.python.frameworks.outputs import official_output
from conformance.languages.python.frameworks.registry import (
    DETAILS,
    Framework,
    Kind,
    Reader,
    ServerState,
    Spec,
    add_methods,
    started,
)
from conformance.languages.python.frameworks.uris import RFC_6570, bind, unmatchable_expressions
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import OPAQUE, Arguments, External, Native, Opaque, Value

library = Library()

OFFICIAL = Framework("mcp", ("mcp", "fastmcp"), first_name_wins=True)
_ORDER: dict[Kind, tuple[str, ...]] = {
    "tool": ("name", "title", "description", "annotations", "icons", "meta", "structured_output"),
    "prompt": ("name", "title", "description", "icons", "meta"),
    "resource": ("uri",),
}


def _describe(reader: Reader, kind: Kind, function: Value, call: Arguments) -> tuple[Value, dict[str, Value]]:
    return function if isinstance(function, Opaque) else reader.interpreter.attribute(function, "__doc__"), {}


def _construct(is_mcp_2: bool, reader: Reader, call: Arguments) -> None:
    server = reader.new_server(OFFICIAL, call, call.get(4 if is_mcp_2 else 2, "instructions"))
    server.takes_snake_case = is_mcp_2
    kinds: tuple[Kind, ...] = ("tool", "resource")
    for kind in kinds:
        reader.interpreter.each(
            call.keywords.get(f"{kind}s") or (), partial(reader.declare, server, site=call, kind=kind)
        )


def _decorator(dialect: Dialect, kind: Kind, reader: Reader, server: ServerState, call: Arguments) -> Value:
    if is_function(function := call.get(0, "")):
        # The SDK refuses a decorator without its parentheses, so the server never gets to serve it.
        component = from_function(reader, dialect, kind, function, call.replaced([]))
        is_bare = isinstance(call.node, ast.Attribute)  # quoted with its @, so that findings can say so
        obstacle = External(f"@{ast.unparse(call.node)}") if is_bare else Opaque(call.node, call.file)
        component.values["name"] = component.values["uri"] = obstacle
        reader.declare(server, component, call, kind)
        if is_bare:
            written = ast.unparse(call.node)
            reader.refuse(call, f"TypeError: the official SDK needs @{written}(), with its parentheses")
        return function
    options = as_keywords(call, *_ORDER[kind])

    def apply(applied: Arguments) -> Value:
        function = applied.get(0, "fn", OPAQUE)
        if kind == "tool" and (own := overridden(reader, server, "add_tool")):
            reader.interpreter.call(own, applied.replaced([function], options.keywords))
        else:
            reader.declare(server, from_function(reader, dialect, kind, function, options), applied, kind)
        return function

    return Native(apply)


def _from_function(dialect: Dialect, kind: Kind, reader: Reader, call: Arguments) -> Value:
    options = as_keywords(call, "fn", *_ORDER[kind])
    options.keywords.setdefault("uri", options.keywords.get("uri_template"))
    return from_function(reader, dialect, kind, options.get(None, "fn"), options)


def _add_tool(dialect: Dialect, reader: Reader, server: ServerState, call: Arguments) -> None:
    reader.declare(server, _from_function(dialect, "tool", reader, call), call)


def add_component(kind: Kind, reader: Reader, server: ServerState, call: Arguments) -> Value:
    component = call.get(0, kind)
    reader.declare(server, component, call, kind)
    return component


def static_resource(class_name: str, reader: Reader, call: Arguments) -> Value:
    """`TextResource(uri=...)` and its kin."""
    uri = call.get(None, "uri")
    spec = Spec(kind="resource", options=call, handler=call.keywords.get("fn"))
    spec.binding = bind(uri, RFC_6570, None) if isinstance(uri, str) else None
    fields = {
        key: call.get(None, key) for key in ("name", "title", "description", "mime_type", "tags", *DETAILS)
    }
    if fields["mime_type"] is None:
        is_json = class_name in ("HttpResource", "DirectoryResource")
        fields["mime_type"] = "application/json" if is_json else PLAIN_TEXT
    return reader.component("Resource", spec, uri=uri, **fields)


RESOURCE_CLASSES = [f"{kind}Resource" for kind in ("Text", "Binary", "Function", "File", "Http", "Directory")]
RUN_METHODS = (
    "run",
    "run_stdio_async",
    "run_sse_async",
    "run_streamable_http_async",
    "sse_app",
    "streamable_http_app",
)


def _install(package: str, class_name: str, dialect: Dialect) -> None:
    server = f"{package}.{class_name}"
    library.aliases |= {f"mcp.server.{class_name}": server, f"{package}.server.{class_name}": server}
    library.models[f"{server}.__init__"] = partial(_construct, class_name == "MCPServer")
    add_methods(
        library,
        server,
        {
            **{kind: partial(_decorator, dialect, kind) for kind in _ORDER},
            **dict.fromkeys(RUN_METHODS, started),
            "add_tool": partial(_add_tool, dialect),
            "add_prompt": partial(add_component, "prompt"),
            "add_resource": partial(add_component, "resource"),
            "remove_tool": partial(remove, "tool"),
            "remove_prompt": partial(remove, "prompt"),
            "get_tool": find_tool,
        },
    )
    library.properties[f"{server}._tools"] = tool_table
    for kind in _ORDER:
        library.properties[f"{server}._{kind}_manager"] = manager
        for module in (f"{kind}s", f"{kind}s.base"):
            library.models[f"{package}.{module}.{kind.title()}.from_function"] = partial(
                _from_function, dialect, kind
            )
    for module in ("resources", "resources.types"):
        library.models |= {
            f"{package}.{module}.{name}": partial(static_resource, name) for name in RESOURCE_CLASSES
        }
        library.models[f"{package}.{module}.FunctionResource.from_function"] = partial(
            _from_function, dialect, "resource"
        )


_install(
    "mcp.server.fastmcp",
    "FastMCP",
    Dialect(
        component_class="Tool",
        describe=_describe,
        derive_output=partial(official_output, 1),
        unannotated_is_text=True,
        template_grammar=re.compile(r"\{()(\w+)\}"),
        context_makes_template=True,
    ),
)
_install(
    "mcp.server.mcpserver",
    "MCPServer",
    Dialect(
        component_class="Tool",
        describe=_describe,
        derive_output=partial(official_output, 2),
        unannotated_is_text=True,
        template_grammar=RFC_6570,
        unmatchable=unmatchable_expressions,
        context_needs_template=True,
    ),
)
