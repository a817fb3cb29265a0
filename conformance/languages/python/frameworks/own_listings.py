"""High-level servers that write their list of tools by hand, as a low-level one does."""

from conformance.languages.python.frameworks.lowlevel import LOW_LEVEL, list_tools_with
from conformance.languages.python.frameworks.registry import Declaration, Mount, Reader, ServerState
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Bound,
    External,
    Function,
    Opaque,
    Value,
)

library = Library()

_LISTING_METHODS = ("list_tools", "get_tools", "_list_tools", "_list_tools_mcp", "_mcp_list_tools")
_INNER_LISTING = "<list_tools>"


def _on_inner_server(reader: Reader, callee: Value, call: Arguments) -> None:
    if isinstance(callee, External) and callee.name.endswith("._mcp_server.list_tools"):
        owners = [it for it in reader.servers if it.framework is not LOW_LEVEL]
        if owners and isinstance(handler := call.get(0, "func"), Function | Bound):
            reader.interpreter.set_attribute(owners[-1].instance, _INNER_LISTING, handler)


library.on_escape.append(_on_inner_server)


def add_own_listing(reader: Reader, server: ServerState) -> None:
    """Beside declared tools, what cannot be named in it is taken to be those tools."""
    methods = (reader.interpreter.special(server.instance, name) for name in _LISTING_METHODS)
    handler = server.instance.values.get(_INNER_LISTING) or next(filter(None, methods), None)
    if handler is None:
        return
    tools = [it for it in server.entries if isinstance(it, Mount) or it.component.state.kind == "tool"]
    declared = [it.component.values.get("name") for it in tools if isinstance(it, Declaration)]
    if server.framework is not LOW_LEVEL and not any(isinstance(it, Mount) for it in tools):
        inner = list_tools_with(reader, server, handler)
        listed = [
            it
            for it in inner.entries
            if isinstance(it, Declaration)
            for name in [it.component.values.get("name")]
            if not tools or (isinstance(name, str) and name not in declared)
        ]
        if any(not isinstance(it.component.values.get("name"), Opaque) for it in listed):
            inner.entries = [*listed]
            server.entries.append(Mount(inner, None, lambda name: name, ()))
            return
    if not tools:
        reader.declare(server, OPAQUE, server.site)
