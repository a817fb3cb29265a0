"""Primitives in the protocol's own shape. A field that is not known is left out, and named under `_meta`."""

from typing import Any

from conformance.model.facts import Argument, Primitive, Prompt, Resource, Schema, Tool, Unknown

Json = dict[str, Any]

UNKNOWN = "mcp-conformance/unknown"
ASSUMED = "mcp-conformance/assumed"
CONDITIONAL = "mcp-conformance/conditional"


def tool_shape(tool: Tool) -> Json:
    """An entry of `tools/list`. It is a valid one if the tool's name is known."""
    doubts: list[str] = []
    fields = {"inputSchema": _input_schema(tool, doubts), "outputSchema": tool.output_schema}
    return _shape(tool, fields, doubts)


def prompt_shape(prompt: Prompt) -> Json:
    doubts: list[str] = []
    if isinstance(prompt.arguments, Unknown):
        return _shape(prompt, {"arguments": prompt.arguments}, doubts)
    arguments = [
        known(
            {"name": each.name, "description": each.description, "required": each.required},
            doubts,
            f"arguments.{each.name}.",
        )
        for each in prompt.arguments
    ]
    return _shape(prompt, {"arguments": arguments}, doubts)


def resource_shape(resource: Resource) -> Json:
    uri_key = "uriTemplate" if resource.is_template else "uri"
    return _shape(resource, {uri_key: resource.uri, "mimeType": resource.mime_type}, [])


def _input_schema(tool: Tool, doubts: list[str]) -> Schema:
    if isinstance(tool.arguments, Unknown):
        doubts.append("inputSchema")
        return {"type": "object"}
    properties = {each.name: _property(each, doubts) for each in tool.arguments}
    required = [each.name for each in tool.arguments if each.required is True]
    extras = _without_unknowns(tool.schema_extras, doubts, "inputSchema.")
    schema = {"type": "object", **extras, "properties": properties}
    return schema | {"required": required} if required else schema


def _property(argument: Argument, doubts: list[str]) -> Schema:
    fields = {"schema": argument.schema, "description": argument.description, "required": argument.required}
    given = known(fields, doubts, f"arguments.{argument.name}.")
    schema: Schema = given.get("schema", {})
    return schema | ({"description": given["description"]} if "description" in given else {})


def known(fields: Json, doubts: list[str], prefix: str = "") -> Json:
    """The fields that have a value. The path of each unknown part, at any depth, is added to `doubts`."""
    given = {key: value for key, value in fields.items() if value is not None}
    return dict(_without_unknowns(given, doubts, prefix))


def _without_unknowns(value: Any, doubts: list[str], prefix: str) -> Any:
    if not isinstance(value, dict | list):
        return value
    kept = {}
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(part, Unknown):
            doubts.append(f"{prefix}{key}")
        else:
            kept[key] = _without_unknowns(part, doubts, f"{prefix}{key}.")
    return kept if isinstance(value, dict) else list(kept.values())


def _shape(primitive: Primitive, fields: Json, doubts: list[str]) -> Json:
    common = {"name": primitive.name, "title": primitive.title, "description": primitive.description}
    optional = {"annotations": primitive.annotations, "icons": primitive.icons, "_meta": primitive.meta}
    shape = known(common | fields | {key: value for key, value in optional.items() if value}, doubts)
    assumed = list(primitive.assumed)
    if isinstance(primitive, Tool | Prompt) and not isinstance(primitive.arguments, Unknown):
        assumed += [
            f"arguments.{each.name}.{field}" for each in primitive.arguments for field in each.assumed
        ]
    notes = {UNKNOWN: doubts, ASSUMED: assumed, CONDITIONAL: primitive.presence == "conditional"}
    meta = {key: value for key, value in shape.pop("_meta", {}).items() if key not in notes}
    meta |= {key: note for key, note in notes.items() if note}
    return shape | {"_meta": meta} if meta else shape
