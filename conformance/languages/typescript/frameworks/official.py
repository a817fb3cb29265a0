"""The official SDK's `McpServer`, in versions 1 and 2."""

from functools import partial

from conformance.languages.typescript import schemas
from conformance.languages.typescript.frameworks import fastmcp, lowlevel
from conformance.languages.typescript.frameworks.registry import (
    Declaration,
    Framework,
    Kind,
    Method,
    Registry,
    ServerObject,
    ServerState,
    fields_from,
    literal_of,
    member,
    same_names,
    servers_in,
    take_argument,
)
from conformance.languages.typescript.interpreter.values import (
    OPAQUE,
    UNDEFINED,
    Arguments,
    Bound,
    Condition,
    External,
    Function,
    Model,
    Native,
    Object,
    Opaque,
    Runtime,
    Value,
    either,
)

SDK_1 = "@modelcontextprotocol/sdk"
SDK_2 = "@modelcontextprotocol/server"
_COMMON = same_names("title", "description", "_meta")
_CONFIGS: dict[Kind, dict[str, str]] = {
    "tool": _COMMON | same_names("inputSchema", "outputSchema", "annotations"),
    "prompt": _COMMON | {"inputSchema": "argsSchema"},
    "resource": _COMMON | same_names("mimeType", "annotations", "icons"),
}
_UPDATES = same_names(
    "name", "uri", "title", "description", "outputSchema", "annotations", "_meta", "enabled"
)
_UPDATES |= {"paramsSchema": "inputSchema", "argsSchema": "inputSchema", "callback": "handler"}
_MAX_NAMESAKES = 16


class _Template(Object):
    __slots__ = ()


def _template(rt: Runtime, call: Arguments) -> Value:
    template = _Template(rt.clock, {"listCallback": member(rt, call.get(1), "list")}, call.place)
    take_argument(template, "uriTemplate", call, 0)
    return template


def _register(kind: Kind, registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    icons = same_names("icons") if server.framework.dialect == "v2" else {}
    fields = fields_from(rt, call.get(1), _CONFIGS[kind] | icons)
    take_argument(fields, "name", call, 0)
    take_argument(fields, "handler", call, 2)
    declaration = Declaration(kind=kind, fields=fields, site=call.place, options=literal_of(call.get(1)))
    declaration.is_selected = registry.is_selected(call.get(1), call, 1)
    return _add(registry, rt, server, declaration)


def _register_task(registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    handle = _register("tool", registry, rt, server, call)
    handle.properties["handler"] = member(rt, call.get(2), "createTask")
    return handle


def _positional(kind: Kind, registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    """`tool(name, [description], [shape], [annotations], handler)`, whose values say what they are."""
    fields = Object(rt.clock)
    take_argument(fields, "name", call, 0)
    take_argument(fields, "handler", call, max(len(call.values) - 1, 1))
    middle = list(range(1, len(call.values) - 1))
    first = call.get(1)
    is_unsure = isinstance(first, Opaque) and len(middle) == 1
    if call.is_open or is_unsure:
        fields.properties |= dict.fromkeys(("description", "inputSchema"), Opaque(call.place))
        middle = []
    elif middle and isinstance(first, str | Opaque):
        take_argument(fields, "description", call, middle.pop(0))
    if kind == "tool" and len(middle) == 1 and _is_annotations(call.get(middle[0])):
        take_argument(fields, "annotations", call, middle.pop())
    for name, position in zip(("inputSchema", "annotations"), middle, strict=False):
        take_argument(fields, name, call, position)
    return _add(
        registry, rt, server, Declaration(kind=kind, fields=fields, site=call.place, is_positional=True)
    )


def _is_annotations(value: Value) -> bool:
    if type(value) is not Object or schemas.is_raw_shape(value) or "type" in value.properties:
        return False
    return any(key.endswith("Hint") or isinstance(it, str | bool) for key, it in value.properties.items())


def _resource(registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    has_config = len(call.values) > 3 or call.is_open
    config, address = call.get(2) if has_config else UNDEFINED, call.get(1)
    fields = fields_from(rt, config, _CONFIGS["resource"])
    take_argument(fields, "name", call, 0)
    take_argument(fields, "uri", call, 1)
    take_argument(fields, "handler", call, 3 if has_config else 2)
    kind: Kind = "resource"
    if isinstance(address, _Template):
        kind, fields.properties["uri"] = "template", address.properties["uriTemplate"]
        fields.places["uri"] = address.places.get("uriTemplate", call.place)
    return _add(
        registry,
        rt,
        server,
        Declaration(kind=kind, fields=fields, site=call.place, options=literal_of(config)),
    )


def _add(registry: Registry, rt: Runtime, server: ServerState, declaration: Declaration) -> Object:
    key = "uri" if declaration.kind == "resource" else "name"
    public = declaration.get(key)
    namesakes = server.by_name.setdefault((declaration.kind, public), []) if isinstance(public, str) else []
    if any(
        it.get(key) == public
        and it.reading == registry.reading
        and it.get("removed") is UNDEFINED
        and server.given.issuperset(it.conditions)
        for it in namesakes[:_MAX_NAMESAKES]
    ):
        registry.refuse(server, "duplicate", declaration.fields.places.get(key, declaration.site), public)
    namesakes.append(declaration)
    declaration.may_fail = registry.is_certain(server)
    registry.declare(server, declaration)
    handle = declaration.fields
    handle.properties |= {
        "enable": Native(partial(_set, handle, {"enabled": True})),
        "disable": Native(partial(_set, handle, {"enabled": False})),
        "remove": Native(partial(_set, handle, {"removed": True})),
        "update": Native(partial(_update, handle)),
    }
    return handle


def _set(handle: Object, changes: dict[str, Value], rt: Runtime, call: Arguments) -> Value:
    for key, value in changes.items():
        rt.put(handle, key, value)
    return UNDEFINED


def _update(handle: Object, rt: Runtime, call: Arguments) -> Value:
    for key, name in _UPDATES.items():
        value = member(rt, call.get(0), key)
        if value is None and name in ("name", "uri"):
            rt.put(handle, "removed", True)
        elif value is not UNDEFINED and (name in handle.properties or name != "uri"):
            rt.put(handle, name, value)
    return UNDEFINED


def _construct(registry: Registry, framework: Framework, cls: str, rt: Runtime, call: Arguments) -> Value:
    inner = ServerObject(registry, _LOW_LEVEL[framework.package][0], _LOW_METHODS, call.place)
    outer = (
        inner
        if framework.is_low_level
        else ServerObject(registry, cls, _HIGH_METHODS[framework.package], call.place)
    )
    inner.state = server = registry.build(framework, outer, call, call.get(1))
    if not framework.is_low_level:
        tasks = Object(rt.clock, {"registerToolTask": registry.bound(server, _register_task)})
        tasks.prototype = External(f"{cls}.experimental.tasks")
        server.instance.properties |= {"server": inner, "experimental": Object(rt.clock, {"tasks": tasks})}
    server.pending.append(partial(_initialise, rt, inner, call, rt.conditions))
    return server.instance


def _initialise(rt: Runtime, inner: Object, call: Arguments, conditions: tuple[Condition, ...]) -> None:
    callback = inner.properties.get("oninitialized")
    if isinstance(callback, Function | Bound):
        before, rt.conditions = rt.conditions, (*conditions, Condition("conditional"))
        lowlevel.answer_of(rt, callback, Arguments([], call.place, inner))
        rt.conditions = before


def _serve(transport: str, registry: Registry, rt: Runtime, call: Arguments) -> Value:
    """Version 2 takes a factory, and connects what that makes."""
    known = len(registry.servers)
    made = lowlevel.answer_of(rt, call.get(0), Arguments([OPAQUE], call.place))
    for server in [*registry.servers[known:], *servers_in(made)]:
        server.is_started = True
        if all(it.kind == "conditional" for it in rt.conditions):
            server.transports.append(transport)
    return External(SDK_2, (), call.place)


_METHODS: dict[str, Method] = {
    "registerTool": partial(_register, "tool"),
    "registerPrompt": partial(_register, "prompt"),
    "registerResource": _resource,
    "tool": partial(_positional, "tool"),
    "prompt": partial(_positional, "prompt"),
    "resource": _resource,
    "connect": lowlevel.connect,
}
_ROOTS = (SDK_1, f"{SDK_1}/dist/esm", f"{SDK_1}/dist/cjs")
_HIGH_LEVEL = {SDK_1: [f"{root}/server/mcp.McpServer" for root in _ROOTS], SDK_2: [f"{SDK_2}.McpServer"]}
_LOW_LEVEL = {
    SDK_1: [f"{root}/server{index}.Server" for root in _ROOTS for index in ("/index", "")],
    SDK_2: [f"{SDK_2}.Server"],
}


def _register_app(method: Method, registry: Registry, rt: Runtime, call: Arguments) -> Value:
    """The helpers of MCP Apps take the server first."""
    rest = Arguments(call.values[1:], call.place)
    rest.places, rest.is_open = call.places[1:], call.is_open
    return either(registry.bound(it, method).run(rt, rest) for it in servers_in(call.get(0)))


def _lacking(
    name: str, meant: Method, registry: Registry, rt: Runtime, server: ServerState, call: Arguments
) -> Value:
    """A method of another class or version. What the author meant must not pass for nothing declared."""
    if isinstance(call.this, ServerObject) and not (call.this.is_open or server.is_handed_out):
        is_high = call.this is server.instance and not server.framework.is_low_level
        registry.refuse(server, "sdk-name", call.place, name, "McpServer" if is_high else "Server")
    return meant(registry, rt, server, call)


def _with_lacking(methods: dict[str, Method], *names: str) -> dict[str, Method]:
    known = _METHODS | lowlevel.METHODS | {"addTool": fastmcp.METHODS["addTool"]}
    return methods | {name: partial(_lacking, name, known[name]) for name in names}


_LOW_METHODS = _with_lacking(lowlevel.METHODS, "addTool", *_METHODS.keys() - {"connect"})
_HIGH_METHODS = {
    SDK_1: _with_lacking(_METHODS, "addTool", "setRequestHandler"),
    SDK_2: _with_lacking(_METHODS, "addTool", "setRequestHandler", "tool", "prompt", "resource"),
}


def models(registry: Registry) -> dict[str, Model]:
    apps = "@modelcontextprotocol/ext-apps/server"
    found: dict[str, Model] = {
        f"{SDK_2}/stdio.serveStdio": partial(_serve, "stdio", registry),
        f"{SDK_2}.createMcpHandler": partial(_serve, "http", registry),
        f"{apps}.registerAppTool": partial(_register_app, _METHODS["registerTool"], registry),
        f"{apps}.registerAppResource": partial(_register_app, _resource, registry),
    }
    for high in (Framework("mcp-sdk", SDK_1, "v1"), Framework("mcp-sdk", SDK_2, "v2")):
        low = Framework("mcp-lowlevel", high.package, high.dialect, is_low_level=True)
        for cls in _HIGH_LEVEL[high.package]:
            found[cls] = partial(_construct, registry, high, cls)
            found[cls.replace("McpServer", "ResourceTemplate")] = _template
        for cls in _LOW_LEVEL[high.package]:
            found[cls] = partial(_construct, registry, low, cls)
    return found
