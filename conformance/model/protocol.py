"""Primitives in the protocol's own shape. A field that is not known is left out, and named under `_meta`."""

from collections.abc import Iterator
from typing import Any

from conformance.model.facts import Argument, Primitive, Prompt, Resource, Schema, Tool, Unknown

Json = dict[str, Any]
Pointer = tuple[str | int, ...]  # the keys and ranks that lead to a part of a JSON value

UNKNOWN = "mcp-conformance/unknown"
ASSUMED = "mcp-conformance/assumed"
CONDITIONAL = "mcp-conformance/conditional"


def tool_shape(tool: Tool) -> Json:
    """An entry of `tools/list`, with the faults that the server's own has."""
    doubts: list[str] = []
    fields = {"inputSchema": _input_schema(tool, doubts), "outputSchema": tool.output_schema}
    return _shape(tool, fields, doubts)


def usable_tool_shape(tool: Tool) -> Json:
    """The same, with an input schema that a model's API takes: an object that declares what it requires."""
    doubts: list[str] = []
    schema = _of_arguments(tool, doubts)
    required = tool.input_schema.get("required") if isinstance(tool.input_schema, dict) else None
    for name in required if isinstance(required, list) and "properties" in schema else ():
        if isinstance(name, str) and name not in schema["properties"]:
            schema["properties"][name] = {}
            schema.setdefault("required", []).append(name)
    return _shape(tool, {"inputSchema": schema, "outputSchema": tool.output_schema}, doubts)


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


def parts(value: Any) -> Iterator[tuple[Pointer, Any]]:
    """The value and everything in it, in the order of writing."""
    pending: list[tuple[Pointer, Any]] = [((), value)]
    while pending:
        pointer, part = pending.pop()
        yield pointer, part
        if isinstance(part, dict | list):
            inner = part.items() if isinstance(part, dict) else enumerate(part)
            pending += reversed([((*pointer, key), each) for key, each in inner])


def unknown_parts(value: Any) -> dict[Pointer, Unknown]:
    return {pointer: part for pointer, part in parts(value) if isinstance(part, Unknown)}


def _input_schema(tool: Tool, doubts: list[str]) -> Schema:
    served = tool.input_schema
    if not isinstance(served, dict):
        if isinstance(served, Unknown) and not isinstance(tool.arguments, Unknown):
            doubts.append("inputSchema.*")  # it may have keywords beside its arguments
        return _of_arguments(tool, doubts)
    if not unknown_parts(served):
        usual = _of_arguments(tool, [])
        return usual if usual == served else served  # keys stay in the order that stored listings have
    schema = _of_arguments(tool, doubts)  # which names the doubts by argument
    extras = {key: part for key, part in served.items() if key not in ("properties", "required")}
    schema |= _without_unknowns(extras, doubts, "inputSchema.")
    if isinstance(served.get("type"), Unknown):
        del schema["type"]
    if "required" in served and not unknown_parts(served["required"]):
        schema["required"] = served["required"]
    return {key: part for key, part in schema.items() if key in served}


def _of_arguments(tool: Tool, doubts: list[str]) -> Schema:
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
