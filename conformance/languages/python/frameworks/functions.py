"""How a decorated function becomes a tool, a resource or a prompt. Shared by the high-level frameworks."""

import re
from collections.abc import Callable

from msgspec import Struct, structs

from conformance.languages.python.frameworks.pydantic_types import Schema
from conformance.languages.python.frameworks.registry import (
    DETAILS,
    Declaration,
    Kind,
    Reader,
    ServerState,
    Spec,
    Switch,
    server_of,
    spec_of,
)
from conformance.languages.python.frameworks.schemas import (
    SchemaWriter,
    origin_name,
    union_members,
    without_metadata,
)
from conformance.languages.python.frameworks.uris import bind
from conformance.languages.python.interpreter.library.builtin import model_copy
from conformance.languages.python.interpreter.library.reflection import EMPTY, parameters_of, result_of
from conformance.languages.python.interpreter.operators import equal, key_of
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    OneOf,
    Opaque,
    Subscripted,
    Value,
    either,
    maybe,
    primitive,
)
from conformance.model.regexes import regex

PLAIN_TEXT = "text/plain"
_INJECTORS = regex(
    r"(?:fastmcp|docket|uncalled_for)\..*\b(?:Depends|Current\w+|Progress|TokenClaim|Shared)|mcp\..*\.Resolve"
)
_CONTEXT = regex(r"(?:mcp\.server|fastmcp|arcade_\w+)\.(?:.*\.)?(?:Tool)?Context")


class Dialect(Struct, frozen=True, kw_only=True):
    """What differs between frameworks and their versions."""

    component_class: str
    describe: Callable[
        [Reader, Kind, Value, Arguments], tuple[Value, dict[str, Value]]
    ]  # text, and parameters'
    derive_output: Callable[[Reader, SchemaWriter, Value], Value] | None  # from a return annotation
    template_grammar: re.Pattern[str]
    empty_description_stays: bool = False
    bare_strings_describe: bool = False
    inlines_models: bool = False
    extra_template_parameters: bool = False
    context_makes_template: bool = False
    context_needs_template: bool = False
    unmatchable: Callable[[str], tuple[str, ...]] | None = None
    drops_invalid_null_defaults: bool = False
    may_lose_keyword_defaults: bool = False
    closes_objects: bool | None = None  # whether it adds `additionalProperties: false`, or takes it away
    unannotated_is_text: bool = False
    knows_apps: bool = False  # a `ui://` resource is an MCP App

    def default_mime_type(self, uri: Value) -> Value:
        if self.knows_apps and not isinstance(uri := primitive(uri), str):
            return OPAQUE
        return "text/html;profile=mcp-app" if self.knows_apps and uri.startswith("ui://") else PLAIN_TEXT

    def writer(self, reader: Reader, call: Arguments) -> SchemaWriter:
        writer = SchemaWriter(reader.interpreter, call, inline=self.inlines_models)
        writer.drops_closed_objects = self.closes_objects is False
        return writer


def is_function(value: Value) -> bool:
    return isinstance(value, Function | Bound) or (
        isinstance(value, Instance) and isinstance(value.cls, Class)
    )


def seen_through(value: Value) -> Value:
    """The function inside `retry(...)(fn)`: a library's wrapper keeps its name, docstring and signature."""
    while isinstance(value, External) and value.made_from and len(value.made_from) == 1:
        value = value.made_from[0]
    return value


def is_injected(parameter: dict[str, Value]) -> bool:
    annotation, metadata = without_metadata(parameter["annotation"])
    for member in union_members(annotation):
        cls = without_metadata(member)[0]
        cls = cls.origin if isinstance(cls, Subscripted) else cls
        if any(
            _CONTEXT.fullmatch(origin_name(base))
            for base in (cls.ancestry if isinstance(cls, Class) else [cls])
        ):
            return True
    return any(
        isinstance(it, External) and _INJECTORS.fullmatch(it.name) for it in (parameter["default"], *metadata)
    )


def input_schema(
    reader: Reader, dialect: Dialect, function: Value, call: Arguments, documented: dict[str, Value]
) -> Schema | Opaque:
    parameters, excluded = (
        parameters_of(reader.interpreter, function),
        reader.interpreter.elements(call.keywords.get("exclude_args") or ()),
    )
    if parameters is None or not all(isinstance(name, str) for name in excluded):
        return function if isinstance(function, Opaque) else OPAQUE
    writer = dialect.writer(reader, call)
    writer.drops_invalid_null_defaults = dialect.drops_invalid_null_defaults
    schema: Schema = {"type": "object", "properties": {}}
    if dialect.closes_objects:
        schema["additionalProperties"] = False
    for parameter in parameters:
        name, annotation, default = parameter["name"], parameter["annotation"], parameter["default"]
        if is_injected(parameter) or name in excluded:
            continue
        entry = writer.add_property(schema, name, annotation, default)
        if annotation is EMPTY and dialect.unannotated_is_text:
            entry["type"] = "string"
        base, metadata = without_metadata(annotation)
        is_bare = (
            len(metadata) == 1
            and isinstance(metadata[0], str | Opaque)
            and not isinstance(metadata[0], External)
        )
        if is_bare and dialect.bare_strings_describe and not _has_text(default):
            entry["description"] = metadata[0]
        if name in documented or "*" in documented:
            if isinstance(base, Class) and not is_bare and not any(map(_has_text, (*metadata, default))):
                entry.pop("description", None)  # the class's docstring comes last
            entry.setdefault("description", documented.get(name, documented.get("*")))
        if dialect.may_lose_keyword_defaults and parameter["kind"] == "KEYWORD_ONLY" and default is not EMPTY:
            entry["default"] = OPAQUE
            schema.setdefault("required", []).append(maybe(name))
            if _has_text(default):
                entry["description"] = OPAQUE
    if writer.inline and writer.definitions:  # with a model that contains itself, none stands in place
        return input_schema(
            reader, structs.replace(dialect, inlines_models=False), function, call, documented
        )
    return writer.root(schema)


def _has_text(field: Value) -> bool:
    return isinstance(field, Instance) and field.values.get("description") is not None


def or_else(reader: Reader, given: Value, fallback: Value, *, keeps_empty: bool = False) -> Value:
    if isinstance(given, OneOf):
        return either(or_else(reader, option, fallback, keeps_empty=keeps_empty) for option in given.options)
    return fallback if given is None or (primitive(given) == "" and not keeps_empty) else given


def from_function(
    reader: Reader, dialect: Dialect, kind: Kind, function: Value, options: Arguments
) -> Instance:
    """`options` has them all as keywords."""
    function = seen_through(function)
    documentation, documented = dialect.describe(reader, kind, function, options)
    named = function.callee if isinstance(function, Bound) else function
    default_name = (
        function if isinstance(function, Opaque) else reader.interpreter.attribute(named, "__name__")
    )
    spec = Spec(kind=kind, handler=function, options=options, takes_options=not options.is_open)
    component = reader.component(
        dialect.component_class,
        spec,
        fn=function,
        name=or_else(reader, options.get(None, "name"), default_name),
        description=or_else(
            reader,
            options.get(None, "description"),
            documentation,
            keeps_empty=dialect.empty_description_stays,
        ),
        **{key: options.get(None, key) for key in ("title", "uri", "mime_type", "tags", "version", *DETAILS)},
        enabled=options.keywords.get("enabled", True),
    )
    if kind == "resource":
        component.values["mime_type"] = or_else(
            reader, component.values["mime_type"], dialect.default_mime_type(component.values["uri"])
        )
        _bind(reader, dialect, spec, primitive(component.values["uri"]))
    else:
        if kind == "prompt":  # its arguments do not take a model's or an enum's docstring
            dialect = structs.replace(dialect, inlines_models=False)
        component.values["parameters"] = input_schema(reader, dialect, function, options, documented)
    if kind == "tool":
        component.values["output_schema"] = _output_schema(reader, dialect, function, options)
    return component


def _output_schema(reader: Reader, dialect: Dialect, function: Value, options: Arguments) -> Value:
    given, structured = options.get(None, "output_schema", ABSENT), options.get(None, "structured_output")
    if given is not ABSENT:
        return None if given is False else given
    if structured is False or dialect.derive_output is None or reader.version("mcp") < (1, 10):
        return None
    writer = dialect.writer(reader, options)
    schema = dialect.derive_output(reader, writer, result_of(reader.interpreter, function))
    if writer.inline and writer.definitions:
        return _output_schema(reader, structs.replace(dialect, inlines_models=False), function, options)
    is_sure = structured is None or (structured is True and schema is not None)
    return schema if is_sure else OPAQUE


def _bind(reader: Reader, dialect: Dialect, spec: Spec, uri: Value) -> None:
    parameters = parameters_of(reader.interpreter, spec.handler)
    stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"} if dialect.extra_template_parameters else {}
    shows_context = dialect.context_needs_template and isinstance(uri, str) and "{" not in uri
    visible = {
        stars.get(str(it["kind"]), "") + it["name"]: it["default"] is not EMPTY
        for it in parameters or ()
        if shows_context or not is_injected(it)
    }
    if not isinstance(uri, str):
        spec.is_template = bool(visible)
        return
    spec.is_template = "{" in uri or (dialect.context_makes_template and bool(parameters) and not visible)
    if parameters is not None:
        binding = bind(uri, dialect.template_grammar, visible, extras=dialect.extra_template_parameters)
        refused = (*binding.invalid_expressions, *(dialect.unmatchable(uri) if dialect.unmatchable else ()))
        spec.binding = structs.replace(binding, invalid_expressions=tuple(dict.fromkeys(refused)))
        if isinstance(spec.handler, Function):
            reader.bindings.setdefault(spec.handler.node, []).append((uri, spec.binding))


def as_keywords(call: Arguments, *order: str) -> Arguments:
    """The same call with its positional arguments named."""
    named = call.replaced([], dict(zip(order, call.positional, strict=False)) | call.keywords)
    named.is_open = call.is_open
    return named


def remove(kind: Kind, reader: Reader, server: ServerState, call: Arguments) -> None:
    def applies(component: Instance) -> bool | None:
        spec = spec_of(component)
        return bool(spec and spec.kind == kind) and equal(component.values.get("name"), call.get(0, "name"))

    server.switches.append(Switch(applies, False, reader.interpreter.conditions, len(server.entries)))


def find_tool(reader: Reader, server: ServerState, call: Arguments) -> Value:
    components = (getattr(entry, "component", None) for entry in reversed(server.entries))
    return next((it for it in components if it and equal(it.values.get("name"), call.get(0, "name"))), OPAQUE)


def copy_component(reader: Reader, call: Arguments) -> Value:
    return model_copy(reader.interpreter, call)


def manager(reader: Reader, instance: Instance) -> Value:
    """The server's inner registries answer to the same methods as the server."""
    return instance


def tool_table(reader: Reader, instance: Instance) -> Value:
    """The registry's private dictionary, which some projects edit by hand."""
    server = server_of(instance)
    if server is None:
        return OPAQUE
    components = [it.component for it in server.entries if isinstance(it, Declaration)]
    table = {key_of(it.values.get("name")): it for it in components if it.state.kind == "tool"}
    server.tool_tables.append((table, list(table.values())))
    return table


def overridden(reader: Reader, server: ServerState, method: str) -> Bound | None:
    """A subclass's own `add_tool`, which the library's decorator goes through."""
    return reader.interpreter.special(server.instance, method)
