"""Turns the fields of one of the official SDK's records into a primitive."""

from typing import Any

from conformance.languages.java.frameworks.sdk.records import Fields, fields_of
from conformance.languages.java.frameworks.templates import bind_all, variables_in
from conformance.languages.java.interpreter.annotations import slot_of
from conformance.languages.java.interpreter.state import State
from conformance.languages.java.interpreter.trees import Excerpt, is_known, parsed, plain
from conformance.languages.java.interpreter.values import Items, Site, Table, Value
from conformance.model.facts import Argument, Binding, Primitive, Prompt, Resource, Text, Tool, Unknown
from conformance.model.spans import Slot

# By the record's field: the fact, its path in the protocol, and the shape of its value.
_DETAILS = {
    "annotations": ("annotations", "annotations", dict),
    "outputSchema": ("output_schema", "outputSchema", dict),
    "icons": ("icons", "icons", list),
    "meta": ("meta", "_meta", dict),
}


def text_of(state: State, value: Value | None) -> Text:
    text = plain(state, value) if value else None
    return value.site.unknown if value and not isinstance(text, str | None) else text


def _slot(value: Value | None) -> Slot | None:
    return slot_of(value.site.scope.owner.file, value.site.node) if value else None


def _schema(state: State, value: Value) -> Any:
    return plain(state, parsed(state, value))


def _description(schema: Value, argument: str) -> Value | None:
    """Where a schema made of maps describes an argument."""
    found: Value | None = schema
    for key in ("properties", argument, "description"):
        if found and isinstance(found.data, Table):
            found = found.data.entries[key][1] if key in found.data.entries else None
        else:
            found = (fields_of(found, "JsonSchema") or {}).get(key)
    return None if found and isinstance(found.data, Excerpt) else found


def primitive(state: State, kind: str, fields: Fields | None, declaration: Site) -> Primitive:
    """With no fields, everything about it is unknown."""
    doubt, given = declaration.unknown, fields or {}

    def text(key: str) -> Text:
        return doubt if fields is None else text_of(state, fields.get(key))

    name = text("name")
    name_slot = _slot(given.get("name"))
    common: dict[str, Any] = {
        "name": doubt if name is None else name,
        "title": text("title"),
        "description": text("description"),
        "location": name_slot.span if name_slot else declaration.span,
        "declaration": declaration.span,
        "name_slot": name_slot,
        "description_slot": _slot(given.get("description")),
    }
    if kind == "Tool":
        schema = given.get("inputSchema")
        inputs = _inputs(state, schema) if schema else {"arguments": doubt}
        return Tool(**common, **inputs, **_details(state, kind, fields, doubt))
    if kind == "Prompt":
        listed = doubt if fields is None else _prompt_arguments(state, fields.get("arguments"))
        return Prompt(**common, arguments=listed, **_details(state, kind, fields, doubt))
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
        uri_slot=_slot(given.get(key)),
        **_details(state, kind, fields, doubt),
    )


def _details(state: State, kind: str, fields: Fields | None, doubt: Unknown) -> dict[str, Any]:
    """Annotations, icons, `_meta` and the output schema, with their places."""
    if fields is None:
        lacks = {"Tool": (), "Prompt": ("annotations", "outputSchema")}.get(kind, ("outputSchema",))
        return {fact: doubt for key, (fact, _, _) in _DETAILS.items() if key not in lacks}
    found, places = {}, {}
    for key, (fact, path, shape) in _DETAILS.items():
        read = _schema if key == "outputSchema" else plain
        if key in fields and (value := read(state, fields[key])) is not None:
            found[fact] = value if isinstance(value, shape) else fields[key].site.unknown
            places[path] = fields[key].site.span
    if isinstance(found.get("annotations"), dict):
        written = fields_of(fields["annotations"], "ToolAnnotations" if kind == "Tool" else "Annotations")
        places |= {f"annotations.{key}": each.site.span for key, each in (written or {}).items()}
    return found | {"places": places}


def _inputs(state: State, value: Value) -> dict[str, Any]:
    tree = parsed(state, value)
    schema = plain(state, tree)
    properties = schema.get("properties", {}) if isinstance(schema, dict) else None
    if not isinstance(properties, dict):
        return {"arguments": value.site.unknown, "input_schema": schema if isinstance(schema, dict) else None}
    required, doubt = schema.get("required", []), value.site.unknown
    arguments = []
    for name, field in properties.items():
        readable = isinstance(field, dict)
        description = field.get("description") if readable else doubt
        rest = {key: each for key, each in field.items() if key != "description"} if readable else doubt
        slot = _slot(_description(tree, name))
        arguments.append(
            Argument(
                name=name,
                description=description if isinstance(description, str | None) else doubt,
                required=name in required if isinstance(required, list) and is_known(required) else doubt,
                location=slot.span if slot else (value.origin or value.site).span,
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


def _prompt_arguments(state: State, value: Value | None) -> tuple[Argument, ...] | Unknown:
    if value is None or value.data is None:
        return ()
    items = value.data.values if isinstance(value.data, Items) and value.data.is_certain else None
    found = []
    for item in items or ():
        fields = fields_of(item, "PromptArgument") or {}
        if not isinstance(name := text_of(state, fields.get("name")), str):
            return item.site.unknown
        required = plain(state, fields["required"]) if "required" in fields else False
        found.append(
            Argument(
                name=name,
                description=text_of(state, fields.get("description")),
                required=required if isinstance(required, Unknown) else bool(required),
                location=fields["name"].site.span,
                description_slot=_slot(fields.get("description")),
            )
        )
    return value.site.unknown if items is None else tuple(found)
