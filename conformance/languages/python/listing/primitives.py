"""Turns what the interpreter recorded into facts."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from conformance.languages.python.frameworks.registry import Spec
from conformance.languages.python.interpreter.library.reflection import running
from conformance.languages.python.interpreter.operators import contains
from conformance.languages.python.interpreter.values import (
    OPAQUE_TYPES,
    STRING_TYPES,
    Bound,
    Function,
    Opaque,
    Traced,
    Value,
    is_complete,
    is_plain,
    is_small,
    primitive,
)
from conformance.languages.python.listing.details import details, either_spelling, input_schema, output_schema
from conformance.languages.python.listing.merging import Listed
from conformance.languages.python.listing.slots import declaration_span, option_slot, slot_of
from conformance.languages.python.listing.texts import name_fact, place_of_text, shortened, text_fact, unknown
from conformance.languages.python.syntax.parsing import name_span
from conformance.model.facts import (
    Argument,
    Handler,
    Primitive,
    Prompt,
    Resource,
    Tool,
    Unknown,
)
from conformance.model.spans import Slot, Span


def _json(value: Value) -> Any:
    """Plain data, without the entries that are not known."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, dict):
        return {
            str.__str__(key): _json(it)
            for key, it in value.items()
            if isinstance(key, str) and not isinstance(it, Opaque)
        }
    if isinstance(value, list | tuple):
        return [_json(item) for item in value if not isinstance(item, Opaque)]
    return value if isinstance(value, int | float) else None


def _assumed(**fields: Value) -> tuple[str, ...]:
    return tuple(name for name, value in fields.items() if isinstance(value, Traced) and value.assumed)


def _arguments(schema: Value, fallback: Span) -> tuple[Argument, ...] | Unknown:
    if not isinstance(schema, dict) or not STRING_TYPES.issuperset(map(type, schema)):
        return unknown(schema)
    properties = schema.get("properties") or {}
    if not isinstance(properties, dict) or not is_complete(properties):
        return unknown(properties)
    if not {"properties", "type"} & schema.keys() and any(isinstance(it, dict) for it in schema.values()):
        return Unknown(
            shortened(repr(_bounded_json(schema)))
        )  # properties written at the top: no valid schema
    definitions_known = is_plain(schema.get("$defs"))
    return tuple(
        _argument(name, entry, contains(schema.get("required") or (), name), fallback, definitions_known)
        for name, entry in properties.items()
    )


def _argument(
    name: str, entry: Value, required: bool | None, fallback: Span, definitions_known: bool
) -> Argument:
    is_known = isinstance(entry, dict) and OPAQUE_TYPES.isdisjoint(map(type, entry))
    description = entry.get("description") if is_known else entry if isinstance(entry, Opaque) else Opaque()
    shape = {key: value for key, value in entry.items() if key != "description"} if is_known else entry
    shape_known = is_known and is_plain(shape) and (definitions_known or "$ref" not in repr(shape))
    return Argument(
        name=str(_json(name)),
        description=text_fact(description),
        required=Unknown() if required is None else required,
        location=place_of_text(name) or fallback,
        schema=_json(shape) if shape_known else Unknown(),
        assumed=_assumed(description=description),
        description_slot=slot_of(description),
    )


def primitives(listing: list[Listed], key_of: Callable[[Value], str]) -> list[Primitive]:
    """`key_of` gives a handler's key in the call graph."""
    uses = Counter(item.spec.options.node for item in listing)
    return [
        _primitive(item, uses[item.spec.options.node] == 1, handler)
        for item, handler in zip(listing, _handlers(listing, key_of), strict=True)
    ]


def _handlers(listing: list[Listed], key_of: Callable[[Value], str]) -> Iterator[Handler | None]:
    """One key may stand for several closures, or for a method of several objects: those are no aliases."""
    functions = [running(item.spec.handler) for item in listing]
    keys = [key_of(item.spec.handler) if it else "" for item, it in zip(listing, functions, strict=True)]
    objects = Counter(
        key for key, _ in set(zip(keys, (_identity(it.spec.handler) for it in listing), strict=True))
    )
    for item, function, key in zip(listing, functions, keys, strict=True):
        may_dispatch = item.owner.framework.name == "mcp-lowlevel" or objects[key] > 1
        if function is None:
            yield None
        else:
            yield Handler(key, function.name, name_span(function.file, function.node), may_dispatch)


def _identity(handler: Value) -> tuple[int, ...]:
    """A method is bound anew each time that it is named."""
    if isinstance(handler, Bound) and not handler.keywords:
        return tuple(map(id, (handler.callee, *handler.leading)))
    return (id(handler),)


def _primitive(item: Listed, has_own_call: bool, handler: Handler | None) -> Primitive:
    spec, fields = item.spec, item.component.values
    function: Function | None = running(spec.handler)
    declaration = declaration_span(item.site)
    written = primitive(fields.get("uri") if spec.kind == "resource" else fields.get("name"))
    own_name, description = primitive(fields.get("name")), fields.get("description")

    def slot(text: Value, keyword: str) -> Slot | None:
        found = slot_of(text)
        can_add = has_own_call and spec.takes_options and spec.options.keywords.get(keyword) is None
        # An option replaces the prose alone, where editing it could change how the sections are read.
        prefers_option = can_add and (found is None or found.form == "prose")
        return (option_slot(spec.options, keyword) if prefers_option else None) or found

    place = place_of_text(written)
    lost = Opaque(item.site.node, item.site.file)
    is_unreached = item.standing == "unreached"
    common: dict[str, Any] = {
        "name": name_fact(lost if is_unreached else item.name),
        "description": text_fact(description),
        "title": text_fact(fields.get("title")),
        "location": place
        if place and (declaration.contains(place) or not handler)
        else handler.location
        if handler and item.owner.framework.name != "mcp-lowlevel"
        else declaration,
        "declaration": declaration,
        "options": declaration_span(spec.options) if has_own_call and _takes_keywords(spec) else None,
        **details(item),
        "handler": handler,
        "presence": "conditional" if is_unreached else item.standing,
        "assumed": _assumed(name=own_name, description=description, uri=fields.get("uri")),
        "name_slot": slot(own_name, "name"),
        "description_slot": slot(description, "description"),
        "named_after_handler": bool(function and getattr(own_name, "node", None) is function.node),
    }
    if spec.kind == "resource":
        return Resource(
            **common,
            uri=name_fact(lost if is_unreached else item.uri),
            is_template=spec.is_template,
            binding=spec.binding or unknown(spec.handler if isinstance(written, str) else written),
            mime_type=text_fact(fields.get("mime_type")),
            uri_slot=slot_of(written),
            is_given_any_uri=item.owner.framework.name == "mcp-lowlevel",
        )
    schema = (
        either_spelling(item.component, "inputSchema", "input_schema")
        if "inputSchema" in fields
        else fields.get("parameters")
    )
    arguments = _arguments(schema, common["location"])
    if item.owner.framework.name != "mcp-lowlevel" and not isinstance(arguments, Unknown):
        arguments = tuple(replace(it, parameter=it.name) for it in arguments)
    if spec.kind == "prompt":
        return Prompt(**common, arguments=arguments)
    extras = (
        {key: it for key, it in schema.items() if key not in ("properties", "required")}
        if isinstance(schema, dict)
        else {}
    )
    return Tool(
        **common,
        arguments=arguments,
        input_schema=input_schema(schema),
        schema_extras=_bounded_json(extras),
        output_schema=output_schema(item.component),
    )


def _takes_keywords(spec: Spec) -> bool:
    """A call that only stands for a type of the protocol, as ADK's `FunctionTool`, is given no name."""
    return spec.takes_options or any(it.arg == "name" for it in getattr(spec.options.node, "keywords", ()))


def _bounded_json(value: Value) -> Any:
    return _json(value) if is_small(value, 200_000) else {}  # a schema may contain itself
