"""fastmcp's less common ways to register: mixins, copied tools and tool classes."""

from functools import partial

from conformance.languages.python.frameworks.fastmcp import PENDING, dialect
from conformance.languages.python.frameworks.functions import (
    as_keywords,
    from_function,
    or_else,
    seen_through,
)
from conformance.languages.python.frameworks.registry import DETAILS, Kind, Reader, Spec, server_of, spec_of
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.operators import safely
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Bound,
    Class,
    Function,
    Instance,
    Native,
    Opaque,
    Value,
    primitive,
)

library = Library()

_MIXINS = ("fastmcp.contrib.mcp_mixin", "fastmcp.contrib.mcp_mixin.mcp_mixin")
_SEPARATORS: dict[Kind, str] = {"tool": "_", "resource": "+", "prompt": "_"}


def _mark(kind: Kind, reader: Reader, call: Arguments) -> Value:
    options = as_keywords(call, "uri") if kind == "resource" else as_keywords(call, "name", "description")

    def apply(applied: Arguments) -> Value:
        function = seen_through(applied.get(0, "func", OPAQUE))
        reader.interpreter.set_attribute(function, f"<mixin {kind}>", Native(lambda _: (options, applied)))
        return function

    return Native(apply)


def _register(kinds: tuple[Kind, ...], reader: Reader, call: Arguments) -> None:
    owner, server, prefix = call.get(0, "self"), server_of(call.get(1, "mcp_server")), call.get(2, "prefix")
    if server is None or not isinstance(owner, Instance) or not isinstance(owner.cls, Class):
        return
    classes = [it for it in reversed(owner.cls.ancestry) if isinstance(it, Class)]
    members = {name: member for cls in classes for name, member in cls.values.items()}
    for position, kind in enumerate(kinds, 3):
        keyword = f"{kind}_separator" if len(kinds) > 1 else "separator"
        separator = call.get(position, keyword, _SEPARATORS[kind])
        for name, member in sorted(members.items()):
            if not isinstance(member, Function) or not (mark := member.values.get(f"<mixin {kind}>")):
                continue
            if not isinstance(mark, Native):
                reader.declare(server, OPAQUE, call, kind)
                continue
            options, site = mark.run(call)
            component = from_function(
                reader, dialect(reader), kind, reader.interpreter.attribute(owner, name), options
            )
            for key in ("name", "uri") if kind == "resource" else ("name",):
                if prefix:
                    parts = (primitive(prefix), separator, primitive(component.values[key]))
                    component.values[key] = safely("".join, parts)
            reader.declare(server, component, site, kind)


def _from_tool(reader: Reader, call: Arguments) -> Value:
    """A copy of a tool under another name or description. Changed arguments are not followed."""
    original = call.get(0, "tool")
    if isinstance(original, Function | Bound):
        pending = reader.interpreter.attribute(original, PENDING, None)
        given = call.replaced([original])
        original = (
            reader.interpreter.call(pending, given)
            if pending
            else from_function(reader, dialect(reader), "tool", original, call.replaced([]))
        )
    spec, lost = spec_of(original), Opaque(call.node, call.file)
    fields = dict(original.values) if spec else dict(reader.unknown_component(call).values)
    for key in ("name", "title", "description", "tags", "output_schema", *DETAILS):
        fields[key] = or_else(reader, call.get(None, key), fields.get(key), keeps_empty=key != "name")
    if call.get(None, "transform_args") or call.get(None, "transform_fn"):
        fields["parameters"] = fields["output_schema"] = lost
    handler = call.keywords.get("transform_fn") or (spec and spec.handler)
    fields["enabled"] = call.keywords.get("enabled", True)
    return reader.component("fastmcp.Component", Spec(kind="tool", handler=handler, options=call), **fields)


def _construct_tool(reader: Reader, call: Arguments) -> None:
    """`Tool(name=..., parameters=...)`, or a subclass of it, whose `run` answers."""
    tool = call.positional[0]
    for key in ("name", "title", "description", "parameters", "tags", "output_schema", *DETAILS):
        declared = reader.interpreter.attribute(tool.cls, key) if _declares(tool.cls, key) else None
        tool.values[key] = call.get(None, key, reader.interpreter.default_of(declared))
    handler = reader.interpreter.special(tool, "run") or call.keywords.get("fn")
    tool.state = Spec(kind="tool", handler=handler, options=tool.site or call)


def _declares(cls: Value, name: str) -> bool:
    return isinstance(cls, Class) and any(isinstance(it, Class) and name in it.values for it in cls.ancestry)


for _module in _MIXINS:
    library.models[f"{_module}.MCPMixin.register_all"] = partial(_register, tuple(_SEPARATORS))
    for _kind in _SEPARATORS:
        library.models[f"{_module}.mcp_{_kind}"] = partial(_mark, _kind)
        library.models[f"{_module}.MCPMixin.register_{_kind}s"] = partial(_register, (_kind,))
for _module in ("fastmcp.tools", "fastmcp.tools.tool", "fastmcp.tools.base"):
    library.models[f"{_module}.Tool.from_tool"] = _from_tool
    library.models[f"{_module}.Tool.__init__"] = _construct_tool
for _module in ("fastmcp.tools", "fastmcp.tools.tool", "fastmcp.tools.function_tool"):
    library.models[f"{_module}.FunctionTool.__init__"] = _construct_tool
for _module in ("fastmcp.tools", "fastmcp.tools.base", "mcpserver.tools", "mcpserver.tools.base"):
    library.models[f"mcp.server.{_module}.Tool.__init__"] = _construct_tool
library.models["fastmcp.tools.tool_transform.TransformedTool.from_tool"] = _from_tool
