"""The official SDK's low-level `Server`, whose own handlers return the listings."""

from functools import partial

from conformance.languages.typescript.frameworks.registry import (
    Declaration,
    Kind,
    Method,
    Registry,
    RequestHandler,
    ServerState,
    fields_from,
    is_nothing,
    literal_of,
    member,
    options_of,
    same_names,
)
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Condition,
    External,
    Object,
    Opaque,
    Place,
    Promise,
    Runtime,
    Thrown,
    Value,
)

# Each listing's method, the key of its items, and the method that answers for them.
LISTINGS: dict[Kind, tuple[str, str, str]] = {
    "tool": ("tools/list", "tools", "tools/call"),
    "resource": ("resources/list", "resources", "resources/read"),
    "template": ("resources/templates/list", "resourceTemplates", "resources/read"),
    "prompt": ("prompts/list", "prompts", "prompts/get"),
}
UNKNOWN_METHOD = "?"
_METHODS = {
    "ListToolsRequestSchema": "tools/list",
    "CallToolRequestSchema": "tools/call",
    "ListResourcesRequestSchema": "resources/list",
    "ListResourceTemplatesRequestSchema": "resources/templates/list",
    "ReadResourceRequestSchema": "resources/read",
    "ListPromptsRequestSchema": "prompts/list",
    "GetPromptRequestSchema": "prompts/get",
}
_FIELDS = same_names("name", "title", "description", "annotations", "icons", "_meta")
_OWN_FIELDS: dict[Kind, dict[str, str]] = {
    "tool": same_names("inputSchema", "outputSchema"),
    "resource": same_names("uri", "mimeType"),
    "template": {"uri": "uriTemplate", "mimeType": "mimeType"},
    "prompt": same_names("arguments"),
}


def _method_of(request: Value) -> str:
    if isinstance(request, External) and request.made_from is None:
        name = request.name.rpartition(".")[2]
        return _METHODS.get(name, name)
    return request if isinstance(request, str) else UNKNOWN_METHOD


def _set_request_handler(registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    method = _method_of(call.get(0))
    handler = RequestHandler(call.values[-1] if call.values else OPAQUE, call.place, rt.conditions)
    earlier = server.handlers.setdefault(method, [])
    if server.given.issuperset(rt.conditions):
        earlier.clear()
    earlier.append(handler)
    for kind, (listing, _, answering) in LISTINGS.items():
        if method == listing:
            server.pending.append(partial(_list, registry, rt, server, kind, handler))
        if method in (listing, answering):
            _require_capability(registry, rt, server, call, method)
    rt.progress()
    return UNDEFINED


def _require_capability(
    registry: Registry, rt: Runtime, server: ServerState, call: Arguments, method: str
) -> None:
    capability = method.partition("/")[0]
    is_old = (registry.version_of(server.framework.package) or "").startswith("0.")
    if is_old or server.adds_capabilities or not server.framework.is_low_level:
        return
    if is_nothing(member(rt, member(rt, server.options, "capabilities"), capability)):
        registry.refuse(server, "capability", call.place, capability, method)


def _register_capabilities(registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    server.adds_capabilities = True
    return UNDEFINED


def _list(registry: Registry, rt: Runtime, server: ServerState, kind: Kind, handler: RequestHandler) -> None:
    listing = LISTINGS[kind][0]
    if not any(it is handler for it in server.handlers[listing]):
        return
    first_page = Object(rt.clock, {"method": listing, "params": Object(rt.clock)})
    before, rt.conditions = rt.conditions, handler.conditions
    try:
        arguments = Arguments([first_page, OPAQUE], handler.site)
        declare_listed(registry, rt, server, kind, answer_of(rt, handler.function, arguments), handler.site)
    finally:
        rt.conditions = before


def answer_of(rt: Runtime, function: Value, arguments: Arguments) -> Value:
    try:
        return rt.call(function, arguments)
    except Thrown:
        return Opaque(arguments.place)


def declare_listed(
    registry: Registry, rt: Runtime, server: ServerState, kind: Kind, result: Value, site: Place
) -> None:
    """Each item of a handler's result. One that only some of its possible results have is conditional."""
    results = [
        it for one in options_of(result) for it in options_of(one.value if isinstance(one, Promise) else one)
    ]
    lists = [
        [it for element in rt.elements(items) for it in _alternatives(element)]
        for one in results
        for items in options_of(member(rt, one, LISTINGS[kind][1]))
        if not is_nothing(items)
    ] or [[(Opaque(site), False)]]
    sure = set.intersection(*({id(item) for item, is_sure in items if is_sure} for items in lists))
    seen: set[int] = set()
    for items in lists:
        for item, _ in items:
            if id(item) not in seen:
                declaration = _declaration(rt, kind, item, site)
                declaration.conditions = () if id(item) in sure else (Condition("conditional"),)
                registry.declare(server, declaration)
        seen.update(id(item) for item, _ in items)


def _alternatives(element: Value) -> list[tuple[Value, bool]]:
    options = options_of(element)
    return [(it, len(options) == 1) for it in options if it is not ABSENT and not is_nothing(it)]


def _declaration(rt: Runtime, kind: Kind, item: Value, site: Place) -> Declaration:
    if not isinstance(item, Object):
        item = Opaque(getattr(item, "place", None) or site)
    literal = literal_of(item)
    fields = fields_from(rt, item, _FIELDS | _OWN_FIELDS[kind])
    return Declaration(kind=kind, fields=fields, site=literal or site, options=literal, is_listed=True)


def connect(registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    server.is_started = True
    if all(it.kind == "conditional" for it in rt.conditions):
        server.transports += map(_transport, options_of(call.get(0)))
    return Promise(UNDEFINED)


def _transport(value: Value) -> str:
    while isinstance(value, Object):
        value = value.prototype
    name = value.name.rpartition(".")[2] if isinstance(value, External) else ""
    return "stdio" if "Stdio" in name else "http" if "HTTP" in name or "SSE" in name else ""


METHODS: dict[str, Method] = {
    "setRequestHandler": _set_request_handler,
    "registerCapabilities": _register_capabilities,
    "connect": connect,
}
