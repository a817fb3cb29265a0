"""Turns the fields of one of the official SDK's records into a primitive."""

from typing import Any

from conformance.languages.java.frameworks.sdk.expressions import Expr, Resolver
from conformance.languages.java.frameworks.sdk.values import (
    Fields,
    described_at,
    fields_of,
    is_known,
    schema_of,
    text_of,
    unknown,
    value_of,
)
from conformance.languages.java.frameworks.templates import bind_all, variables_in
from conformance.languages.java.interpreter.annotations import slot_of
from conformance.model.facts import Argument, Binding, Primitive, Prompt, Resource, Text, Tool, Unknown
from conformance.model.spans import Slot, Span

# By the record's field: the fact, its path in the protocol, and the shape of its value.
_DETAILS = {
    "annotations": ("annotations", "annotations", dict),
    "outputSchema": ("output_schema", "outputSchema", dict),
    "icons": ("icons", "icons", list),
    "meta": ("meta", "_meta", dict),
}


def span_of(expr: Expr) -> Span:
    return expr.frame.owner.file.span(expr.node)


def _written(resolver: Resolver, expr: Expr) -> Expr:
    """Where this use gives the value: a helper's parameter leads to the caller, a shared constant stays."""
    while resolver.spend() and (earlier := resolver.given(expr)):
        expr = earlier
    return expr


def _slot(resolver: Resolver, expr: Expr | None) -> Slot | None:
    written = expr and _written(resolver, expr)
    return slot_of(written.frame.owner.file, written.node) if written else None


def primitive(resolver: Resolver, kind: str, fields: Fields | None, declaration: Expr) -> Primitive:
    """With no fields, everything about it is unknown."""
    doubt, given = unknown(declaration), fields or {}

    def text(key: str) -> Text:
        return doubt if fields is None else text_of(resolver, fields.get(key))

    name = text("name")
    name_slot = _slot(resolver, given.get("name"))
    common: dict[str, Any] = {
        "name": doubt if name is None else name,
        "title": text("title"),
        "description": text("description"),
        "location": name_slot.span if name_slot else span_of(declaration),
        "declaration": span_of(declaration),
        "name_slot": name_slot,
        "description_slot": _slot(resolver, given.get("description")),
    }
    if kind == "Tool":
        schema = given.get("inputSchema")
        inputs = _inputs(resolver, schema) if schema else {"arguments": doubt}
        return Tool(**common, **inputs, **_details(resolver, kind, fields, doubt))
    if kind == "Prompt":
        listed = doubt if fields is None else _prompt_arguments(resolver, fields.get("arguments"))
        return Prompt(**common, arguments=listed, **_details(resolver, kind, fields, doubt))
    key = "uri" if kind == "Resource" else "uriTemplate"
    uri = text(key) or doubt
    binding: Binding | Unknown = uri if isinstance(uri, Unknown) else bind_all(uri)
    has_variables = isinstance(uri, str) and bool(variables_in(uri))
    return Resource(
        **common,
        uri=uri,
        is_template=kind == "ResourceTemplate" or has_variables,
        binding=Binding() if kind == "Resource" and not has_variables else binding,
        mime_type=text("mimeType"),
        uri_slot=_slot(resolver, given.get(key)),
        **_details(resolver, kind, fields, doubt),
    )


def _details(resolver: Resolver, kind: str, fields: Fields | None, doubt: Unknown) -> dict[str, Any]:
    """Annotations, icons, `_meta` and the output schema, with their places."""
    if fields is None:
        lacks = {"Tool": (), "Prompt": ("annotations", "outputSchema")}.get(kind, ("outputSchema",))
        return {fact: doubt for key, (fact, _, _) in _DETAILS.items() if key not in lacks}
    found, places = {}, {}
    for key, (fact, path, shape) in _DETAILS.items():
        read = schema_of if key == "outputSchema" else value_of
        if key in fields and (value := read(resolver, fields[key])) is not None:
            found[fact] = value if isinstance(value, shape) else unknown(fields[key])
            places[path] = span_of(_written(resolver, fields[key]))
    if isinstance(found.get("annotations"), dict):
        written = fields_of(
            resolver, fields["annotations"], "ToolAnnotations" if kind == "Tool" else "Annotations"
        )
        places |= {
            f"annotations.{key}": span_of(_written(resolver, each)) for key, each in (written or {}).items()
        }
    return found | {"places": places}


def _inputs(resolver: Resolver, expr: Expr) -> dict[str, Any]:
    schema = schema_of(resolver, expr)
    properties = schema.get("properties", {}) if isinstance(schema, dict) else None
    if not isinstance(properties, dict):
        return {"arguments": unknown(expr), "input_schema": schema if isinstance(schema, dict) else None}
    required, doubt = schema.get("required", []), unknown(expr)
    arguments = []
    for name, field in properties.items():
        readable = isinstance(field, dict)
        description = field.get("description") if readable else doubt
        rest = {key: each for key, each in field.items() if key != "description"} if readable else doubt
        slot = _slot(resolver, described_at(resolver, expr, name))
        arguments.append(
            Argument(
                name=name,
                description=description if isinstance(description, str | None) else doubt,
                required=name in required if isinstance(required, list) and is_known(required) else doubt,
                location=slot.span if slot else span_of(resolver.follow(expr)),
                schema=rest if is_known(rest) else doubt,
                description_slot=slot,
            )
        )
    extras = {key: each for key, each in schema.items() if key not in ("type", "properties", "required")}
    return {
        "arguments": tuple(arguments),
        "input_schema": schema,
        "schema_extras": {k: v if is_known(v) else doubt for k, v in extras.items()},
    }


def _prompt_arguments(resolver: Resolver, expr: Expr | None) -> tuple[Argument, ...] | Unknown:
    if expr is None or resolver.follow(expr).node.kind == "null_literal":
        return ()
    items = resolver.elements(expr)
    found = []
    for item in items or ():
        fields = fields_of(resolver, item, "PromptArgument") or {}
        if not isinstance(name := text_of(resolver, fields.get("name")), str):
            return unknown(item)
        required = value_of(resolver, fields["required"]) if "required" in fields else False
        found.append(
            Argument(
                name=name,
                description=text_of(resolver, fields.get("description")),
                required=required if isinstance(required, Unknown) else bool(required),
                location=span_of(_written(resolver, fields["name"])),
                description_slot=_slot(resolver, fields.get("description")),
            )
        )
    return unknown(expr) if items is None else tuple(found)
