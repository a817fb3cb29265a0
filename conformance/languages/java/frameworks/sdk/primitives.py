"""Turns the fields of one of the official SDK's records into a primitive."""

from typing import Any

from conformance.languages.java.frameworks.sdk.expressions import Expr, Flow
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
from conformance.model.facts import Argument, Binding, Primitive, Prompt, Resource, Text, Tool, Unknown
from conformance.model.spans import Slot, Span


def span_of(expr: Expr) -> Span:
    return expr.frame.owner.file.span(expr.node)


def _written(flow: Flow, expr: Expr) -> Expr:
    """Where this use gives the value: a helper's parameter leads to the caller, a shared constant stays."""
    while flow.spend() and (earlier := flow.given(expr)):
        expr = earlier
    return expr


def _slot(flow: Flow, expr: Expr | None) -> Slot | None:
    if expr is None:
        return None
    expr = _written(flow, expr)
    return Slot(span_of(expr), "literal" if expr.node.kind == "string_literal" else "computed")


def primitive(flow: Flow, kind: str, fields: Fields | None, site: Expr) -> Primitive:
    """With no fields, everything about it is unknown."""
    doubt, given = unknown(site), fields or {}

    def text(key: str) -> Text:
        return doubt if fields is None else text_of(flow, fields.get(key))

    name = text("name")
    name_slot = _slot(flow, given.get("name"))
    common: dict[str, Any] = {
        "name": doubt if name is None else name,
        "title": text("title"),
        "description": text("description"),
        "location": name_slot.span if name_slot else span_of(site),
        "declaration": span_of(site),
        "name_slot": name_slot,
        "description_slot": _slot(flow, given.get("description")),
    }
    if kind == "Tool":
        schema = given.get("inputSchema")
        inputs = _inputs(flow, schema) if schema else {"arguments": doubt}
        return Tool(**common, **inputs, annotations=_hints(flow, given.get("annotations")))
    if kind == "Prompt":
        listed = doubt if fields is None else _prompt_arguments(flow, fields.get("arguments"))
        return Prompt(**common, arguments=listed)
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
        uri_slot=_slot(flow, given.get(key)),
    )


def _hints(flow: Flow, expr: Expr | None) -> dict[str, Any]:
    fields = fields_of(flow, expr, "ToolAnnotations") if expr else None
    values = {key: value_of(flow, each) for key, each in (fields or {}).items()}
    return {key: value for key, value in values.items() if isinstance(value, str | bool)}


def _inputs(flow: Flow, expr: Expr) -> dict[str, Any]:
    schema = schema_of(flow, expr)
    properties = schema.get("properties", {}) if isinstance(schema, dict) else None
    if not isinstance(properties, dict):
        return {"arguments": unknown(expr)}
    required, doubt = schema.get("required", []), unknown(expr)
    arguments = []
    for name, field in properties.items():
        readable = isinstance(field, dict)
        description = field.get("description") if readable else doubt
        rest = {key: each for key, each in field.items() if key != "description"} if readable else doubt
        slot = _slot(flow, described_at(flow, expr, name))
        arguments.append(
            Argument(
                name=name,
                description=description if isinstance(description, str | None) else doubt,
                required=name in required if isinstance(required, list) and is_known(required) else doubt,
                location=slot.span if slot else span_of(flow.follow(expr)),
                schema=rest if is_known(rest) else doubt,
                description_slot=slot,
            )
        )
    extras = {key: each for key, each in schema.items() if key not in ("type", "properties", "required")}
    return {"arguments": tuple(arguments), "schema_extras": {k: v for k, v in extras.items() if is_known(v)}}


def _prompt_arguments(flow: Flow, expr: Expr | None) -> tuple[Argument, ...] | Unknown:
    if expr is None or flow.follow(expr).node.kind == "null_literal":
        return ()
    items = flow.elements(expr)
    found = []
    for item in items or ():
        fields = fields_of(flow, item, "PromptArgument") or {}
        if not isinstance(name := text_of(flow, fields.get("name")), str):
            return unknown(item)
        required = value_of(flow, fields["required"]) if "required" in fields else False
        found.append(
            Argument(
                name=name,
                description=text_of(flow, fields.get("description")),
                required=required if isinstance(required, Unknown) else bool(required),
                location=span_of(_written(flow, fields["name"])),
                description_slot=_slot(flow, fields.get("description")),
            )
        )
    return unknown(expr) if items is None else tuple(found)
