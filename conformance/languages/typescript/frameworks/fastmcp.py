"""The `fastmcp` package, where the last declaration of a name wins."""

from functools import partial

from conformance.languages.typescript.frameworks import lowlevel
from conformance.languages.typescript.frameworks.registry import (
    Declaration,
    Framework,
    Kind,
    Method,
    Registry,
    ServerObject,
    ServerState,
    fields_from,
    is_nothing,
    literal_of,
    member,
    options_of,
    same_names,
)
from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Condition,
    Model,
    Promise,
    Runtime,
    Value,
)

FASTMCP = Framework("fastmcp", "fastmcp", "fastmcp")
_CLASS = "fastmcp.FastMCP"
_COMMON = same_names("name", "description")
_FIELDS: dict[Kind, dict[str, str]] = {
    "tool": same_names("annotations", "outputSchema", "_meta")
    | {"inputSchema": "parameters", "handler": "execute"},
    "prompt": {"arguments": "arguments", "handler": "load"},
    "resource": {"uri": "uri", "mimeType": "mimeType", "handler": "load"},
    "template": {"uri": "uriTemplate", "mimeType": "mimeType", "handler": "load"},
}
_NOUNS: dict[Kind, str] = {
    "tool": "Tool",
    "prompt": "Prompt",
    "resource": "Resource",
    "template": "ResourceTemplate",
}


def _construct(registry: Registry, rt: Runtime, call: Arguments) -> Value:
    return registry.build(
        FASTMCP, ServerObject(registry, _CLASS, METHODS, call.place), call, call.get(0)
    ).instance


def _add(kind: Kind, registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    options = options_of(call.get(0))
    for definition in (it for it in options if not is_nothing(it)):
        literal = literal_of(definition)
        is_inline = literal is not None and literal.node.parent == call.place.node.child_by_field_name(
            "arguments"
        )
        declaration = Declaration(
            kind=kind,
            fields=fields_from(rt, definition, _COMMON | _FIELDS[kind]),
            site=call.place if is_inline or not literal else literal,
            options=literal,
            conditions=(Condition("conditional"),) if len(options) > 1 else (),
            is_selected=registry.is_selected(definition, call, 0),
            may_fail=len(options) == 1 and registry.is_certain(server),
        )
        registry.declare(server, declaration)
    return UNDEFINED


def _remove(kind: Kind, registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    name = call.get(0)
    for declaration in server.declarations:
        if declaration.kind == kind and (not isinstance(name, str) or declaration.get("name") == name):
            rt.put(declaration.fields, "removed", isinstance(name, str) or name)
    return UNDEFINED


def _each(method: Method, registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    rt.each(rt.elements(call.get(0)), lambda it: method(registry, rt, server, Arguments([it], call.place)))
    return UNDEFINED


def _start(registry: Registry, rt: Runtime, server: ServerState, call: Arguments) -> Value:
    server.is_started = True
    if all(it.kind == "conditional" for it in rt.conditions):
        for options in options_of(call.get(0)):
            for kind in options_of(member(rt, options, "transportType")):
                is_stdio = is_nothing(kind) or kind == "stdio"
                server.transports.append("stdio" if is_stdio else "http" if isinstance(kind, str) else "")
    return Promise(UNDEFINED)


METHODS: dict[str, Method] = {"start": _start, "connect": lowlevel.connect}
for _kind, _noun in _NOUNS.items():
    for _verb, _method in (("add", partial(_add, _kind)), ("remove", partial(_remove, _kind))):
        METHODS |= {f"{_verb}{_noun}": _method, f"{_verb}{_noun}s": partial(_each, _method)}


def models(registry: Registry) -> dict[str, Model]:
    return {_CLASS: partial(_construct, registry)}
