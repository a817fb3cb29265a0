"""The `fastmcp` package, versions 2 to 4."""

import re
from functools import cache, partial

from msgspec import structs

from conformance.languages.python.frameworks.functions import (
    Dialect,
    as_keywords,
    copy_component,
    find_tool,
    from_function,
    is_function,
    manager,
    overridden,
    remove,
    seen_through,
)
from conformance.languages.python.frameworks.official import RESOURCE_CLASSES, RUN_METHODS, static_resource
from conformance.languages.python.frameworks.openapi import tool_names
from conformance.languages.python.frameworks.outputs import fastmcp_output
from conformance.languages.python.frameworks.registry import (
    Framework,
    Kind,
    Mount,
    Reader,
    ServerState,
    Switch,
    add_methods,
    server_of,
    spec_of,
    started,
)
from conformance.languages.python.frameworks.versions import Version
from conformance.languages.python.interpreter.library.reflection import get_doc
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.operators import contains, entry, safely
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Bound,
    External,
    Function,
    Instance,
    Native,
    Opaque,
    Traced,
    Value,
    options_of,
    primitive,
    traced,
)
from conformance.languages.python.syntax.docstrings import split_docstring

library = Library()

FASTMCP = Framework("fastmcp", ("fastmcp", "fastmcp-slim"))
SERVER = "fastmcp.FastMCP"
_NAMESPACE = "fastmcp.server.transforms.Namespace"
_COMPONENT = "fastmcp.Component"
PENDING = "<fastmcp>"  # what a standalone decorator leaves on a function
_KINDS: tuple[Kind, ...] = ("tool", "resource", "prompt")


@cache
def _dialect_of(version: Version) -> Dialect:
    operators = "?&" if version >= (4,) else "?"
    name = r"[\w-]+" if version >= (3,) else r"\w+"
    return Dialect(
        component_class=_COMPONENT,
        describe=partial(_describe, version),
        derive_output=fastmcp_output if version >= (2, 10) else None,
        template_grammar=re.compile(rf"\{{([{operators}])?((?(1){name}(?:,{name})*|{name}\*?))\}}"),
        empty_description_stays=version >= (3, 2, 4),
        bare_strings_describe=version >= (2, 11),
        inlines_models=version >= (2, 14, 6),
        extra_template_parameters=True,
        closes_objects=version >= (3,),
        knows_apps=version >= (3,),
        drops_invalid_null_defaults=version >= (4,),
        # It copies a function whose annotations it rewrites, and forgets these in the copy.
        may_lose_keyword_defaults=(2, 11) <= version < (3,),
    )


def dialect(reader: Reader) -> Dialect:
    return _dialect_of(reader.version("fastmcp"))


def _describe(
    version: Version, reader: Reader, kind: Kind, function: Value, call: Arguments
) -> tuple[Value, dict[str, Value]]:
    documented = function.callee if isinstance(function, Bound) else function
    doc = (
        function if isinstance(function, Opaque) else get_doc(reader.interpreter, call.replaced([documented]))
    )
    if kind == "resource" or version < (3, 2, 4) or doc is None:
        return doc, {}
    if not isinstance(doc, str):
        return doc, {"*": doc}
    prose, parameters = split_docstring(str(doc), any_section_ends_prose=version >= (4, 1))

    def part(text: str | None) -> str | None:
        if text == doc:
            return doc
        is_located = text and isinstance(doc, Traced) and doc.kind == "docstring"
        return (
            traced(text or "", doc.node, doc.file, "prose")
            if is_located and isinstance(doc, Traced)
            else text
        )

    return part(prose), {name: part(text) for name, text in parameters.items()}


def _new_server(reader: Reader, call: Arguments) -> ServerState:
    server, version = reader.new_server(FASTMCP, call, call.get(2, "instructions")), reader.version("fastmcp")
    server.takes_snake_case = version >= (4,)
    if version >= (3,):
        server.tags_key = "fastmcp"
    elif version >= (2, 11) and (wanted := call.get(None, "include_fastmcp_meta")) is not False:
        server.tags_key = "_fastmcp" if wanted in (None, True) else OPAQUE
    return server


@library.model(f"{SERVER}.__init__")
def _construct(reader: Reader, call: Arguments) -> None:
    server = _new_server(reader, call)
    reader.interpreter.each(
        call.keywords.get("tools") or (), lambda tool: _add("tool", reader, server, call.replaced([tool]))
    )
    if (tags := call.keywords.get("include_tags")) is not None:
        _switch(True, reader, server, call.replaced([], {"tags": tags, "only": True}))
    if tags := call.keywords.get("exclude_tags"):
        _switch(False, reader, server, call.replaced([], {"tags": tags}))
    for transform in reader.interpreter.elements(call.keywords.get("transforms") or ()):
        _add_transform(reader, server, call.replaced([transform]))
    if any(call.keywords.get(key) for key in ("providers", "tool_transformations")):
        _not_followed(reader, server, call)


def _not_followed(reader: Reader, server: ServerState, call: Arguments) -> None:
    reader.declare(server, OPAQUE, call)


def _add_transform(reader: Reader, server: ServerState, call: Arguments) -> None:
    transform, conditions = call.get(0, "transform"), reader.interpreter.conditions
    if not (isinstance(transform, Instance) and transform.is_a(_NAMESPACE) and transform.site):
        _not_followed(reader, server, call)
        return
    prefix = primitive(transform.site.get(0, "prefix"))

    def wrap() -> None:
        """It also renames what is registered later, so it waits for the start."""
        kinds = {it.kind for it in conditions if it not in server.given}
        if "off" in kinds:
            return
        shown = OPAQUE if kinds else prefix
        inner = structs.replace(server)
        server.entries = [Mount(inner, shown, lambda name: safely("_".join, (shown, name)), ())]
        server.switches = []

    server.pending.append(wrap)


def _generated(reader: Reader, call: Arguments) -> Value:
    """A server whose tools come from an API description, a web application or another process."""
    instance = Instance(reader.interpreter.machine.clock, External(SERVER), call)
    server = _new_server(
        reader, call.replaced([instance], {key: call.keywords.get(key) for key in ("name", "instructions")})
    )
    # Older versions make resources of some routes.
    if reader.version("fastmcp") >= (2, 8) and (names := tool_names(call)):
        for name in names:
            reader.declare(server, OPAQUE, call).values["name"] = name
        return instance
    backend = call.get(0, "backend")
    _mount(reader, server, call.replaced([backend if server_of(backend) else OPAQUE]))
    return instance


for _name in ("FastMCP.from_openapi", "FastMCP.from_fastapi", "FastMCP.as_proxy", "server.create_proxy"):
    library.models[f"fastmcp.{_name}"] = _generated


def _decorator(kind: Kind, reader: Reader, server: ServerState | None, call: Arguments) -> Value:
    """With no server it is the standalone decorator, and `add_tool` does the rest later."""
    leading = seen_through(call.get(0, "name_or_fn")) if not call.is_open or call.positional else None
    direct = kind != "resource" and (
        is_function(leading) or (isinstance(leading, Opaque) and _is_applied(reader, call))
    )
    options = as_keywords(call, "fn" if direct else "uri" if kind == "resource" else "name")

    def apply(applied: Arguments) -> Value:
        function = applied.get(0, "name_or_fn", OPAQUE)
        if server is None:
            reader.interpreter.set_attribute(
                function, PENDING, Native(lambda given: _build(kind, reader, given, options))
            )
            return function
        component = _build(kind, reader, applied.replaced([function]), options)
        if kind == "tool" and (own := overridden(reader, server, "add_tool")):
            reader.interpreter.call(own, applied.replaced([component]))
        else:
            reader.declare(server, component, applied, kind)
        return function if reader.version("fastmcp") >= (3,) else component

    return apply(call) if direct else Native(apply)


def _is_applied(reader: Reader, call: Arguments) -> bool:
    """Whether an unknown first argument is the function rather than the name."""
    return (
        call.decorated is not None
        or "name" in call.keywords
        or call.node is reader.interpreter.statement_call
    )


def _build(kind: Kind, reader: Reader, call: Arguments, options: Arguments) -> Instance:
    function = call.get(0, "fn", OPAQUE)
    if spec := spec_of(function):  # fastmcp 2's decorator returns the component
        function = spec.handler
    return from_function(reader, dialect(reader), kind, function, options)


def _add(kind: Kind, reader: Reader, server: ServerState, call: Arguments) -> Value:
    component = seen_through(call.get(0, kind, call.keywords.get("fn")))
    if isinstance(component, Function | Bound):
        pending = reader.interpreter.attribute(component, PENDING, None)
        given = call.replaced([component])
        component = (
            reader.interpreter.call(pending, given)
            if pending
            else _build(kind, reader, given, as_keywords(call, "fn"))
        )
        if not pending and not call.keywords:  # `add_tool` takes no options
            component.state.takes_options = False
    reader.declare(server, component, call, kind)
    return component


def _from_function(kind: Kind, reader: Reader, call: Arguments) -> Value:
    options = as_keywords(call, "fn", "uri" if kind == "resource" else "name")
    options.keywords.setdefault("uri", options.keywords.get("uri_template"))
    return _build(kind, reader, call.replaced([options.get(None, "fn")]), options)


def _mount(reader: Reader, server: ServerState, call: Arguments) -> None:
    child, prefix = call.get(0, "server"), call.get(1, "namespace", call.keywords.get("prefix"))
    if isinstance(child, str):  # before 2.9 the prefix came first
        child, prefix = prefix, child
    prefix, new_names = primitive(prefix), call.keywords.get("tool_names") or {}

    def renamed(name: str) -> Value:
        new = entry(new_names, name, None) if isinstance(new_names, dict) else OPAQUE
        if not prefix or (new is not None and reader.version("fastmcp") < (3,)):
            return new or name
        return safely("_".join, (prefix, new or name))

    for option in options_of(child):
        if mounted := server_of(option):
            mounted.is_mounted |= not _reaches(mounted, server)  # a cycle must leave one at the top
            server.entries.append(
                Mount(
                    mounted, prefix, renamed, reader.interpreter.conditions, reader.version("fastmcp") < (3,)
                )
            )
        elif option is not None:
            _not_followed(reader, server, call)


def _reaches(start: ServerState, wanted: ServerState) -> bool:
    pending, seen = [start], {start}
    while pending:
        children = {it.server for it in pending.pop().entries if isinstance(it, Mount)} - seen
        seen |= children
        pending += children
    return wanted in seen


def _switch(on: bool, reader: Reader, server: ServerState, call: Arguments) -> Value:
    given = {
        key: call.keywords[key]
        for key in ("names", "keys", "tags", "components")
        if call.keywords.get(key) is not None
    }

    def applies(component: Instance) -> bool | None:
        spec, name = spec_of(component), component.values.get("name")
        kind = spec.kind if spec else "tool"
        kind_word = "template" if spec and spec.is_template else kind
        keys = [
            key.partition("@")[0] if isinstance(key, str) else key
            for key in reader.interpreter.elements(given.get("keys", ()))
        ]
        tagged = {
            contains(given.get("tags"), tag)
            for tag in reader.interpreter.elements(component.values.get("tags") or ())
        }
        tests = {
            "names": contains(given.get("names"), name),
            "keys": contains(keys, safely(":".join, (kind_word, component.values.get("uri") or name))),
            "tags": True in tagged or (None if None in tagged else False),
            "components": contains(given.get("components"), kind_word),
        }
        answers = {tests[key] for key in given}
        return False if False in answers or not given else None if None in answers else True

    if call.keywords.get("only"):
        server.switches.append(Switch(lambda _: True, False, reader.interpreter.conditions))
    server.switches.append(Switch(applies, on, reader.interpreter.conditions))
    return server.instance


def _set_enabled(enabled: bool, reader: Reader, call: Arguments) -> None:
    reader.interpreter.set_attribute(call.get(0, "self"), "enabled", enabled)


add_methods(
    library,
    SERVER,
    {
        **{kind: partial(_decorator, kind) for kind in _KINDS},
        **{f"add_{kind}": partial(_add, kind) for kind in _KINDS},
        **dict.fromkeys((*RUN_METHODS, "run_async", "run_http_async", "http_app"), started),
        **dict.fromkeys(("add_provider", "add_tool_transformation"), _not_followed),
        "add_transform": _add_transform,
        **dict.fromkeys(("mount", "import_server"), _mount),
        "add_template": partial(_add, "resource"),
        "add_resource_fn": lambda reader, server, call: reader.declare(
            server, _from_function("resource", reader, call), call
        ),
        "remove_tool": partial(remove, "tool"),
        "get_tool": find_tool,
        "enable": partial(_switch, True),
        "disable": partial(_switch, False),
    },
)
library.aliases |= {"fastmcp.server.FastMCP": SERVER, "fastmcp.server.server.FastMCP": SERVER}
library.aliases["fastmcp.server.transforms.namespace.Namespace"] = _NAMESPACE
library.models[f"{_NAMESPACE}.__init__"] = lambda reader, call: None
library.properties |= {
    f"{SERVER}.{name}": manager for name in ("_tool_manager", "local_provider", "_local_provider")
}
library.models |= {
    f"{_COMPONENT}.model_copy": copy_component,
    f"{_COMPONENT}.enable": partial(_set_enabled, True),
    f"{_COMPONENT}.disable": partial(_set_enabled, False),
}
for _kind in _KINDS:
    _classes = [_kind.title(), f"Function{_kind.title()}"]
    _classes += ["ResourceTemplate", "FunctionResourceTemplate"] if _kind == "resource" else []
    for _module in ("", ".base", f".{_kind}", f".function_{_kind}", ".template", ".types"):
        for _class in _classes:
            library.models[f"fastmcp.{_kind}s{_module}.{_class}.from_function"] = partial(
                _from_function, _kind
            )
        if _kind == "resource":
            library.models |= {
                f"fastmcp.resources{_module}.{name}": partial(static_resource, name)
                for name in RESOURCE_CLASSES
            }
    for _module in ("", f".function_{_kind}"):
        library.models[f"fastmcp.{_kind}s{_module}.{_kind}"] = lambda reader, call, kind=_kind: _decorator(
            kind, reader, None, call
        )  # type: ignore[misc]
