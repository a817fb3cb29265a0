"""The `_def` of a zod 3 schema, from which some projects write their JSON Schema themselves."""

from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Array,
    Native,
    Object,
    Runtime,
    Value,
)
from conformance.languages.typescript.schemas.nodes import Written, Zod
from conformance.languages.typescript.schemas.validation import default_of

_CLASSES = dict.fromkeys(("refine", "transform", "preprocess"), "Effects") | {
    "pipe": "Pipeline",
    "brand": "Branded",
    "bigint": "BigInt",
    "nan": "NaN",
}
_WRAPPED = dict.fromkeys(("optional", "nullable", "default", "catch", "readonly"), "innerType") | {
    **dict.fromkeys(("refine", "transform", "preprocess"), "schema"),
    **dict.fromkeys(("array", "brand"), "type"),
}
_OF_NO_CLASS = frozenset({"unread", "json schema", "check", "nonoptional", "custom", "instanceof"})


def shape_of(rt: Runtime, schema: Zod) -> Object:
    shape = Object(rt.clock, {key: it.value for key, it in schema.fields.items()})
    shape.places = {key: it.place for key, it in schema.fields.items() if it.place}
    shape.is_open = schema.has_unread_fields
    return shape


def definition_of(rt: Runtime, schema: Zod) -> Object:
    result = Object(rt.clock, {}, schema.place)
    result.is_open = True
    kind = schema.kind
    if schema.majors != (3,) or kind in _OF_NO_CLASS:
        return result
    known: dict[str, Value] = {
        "typeName": "Zod" + _CLASSES.get(kind, kind[0].upper() + kind[1:]),
        "description": schema.meta[3].get("description", Written(UNDEFINED)).value,
        "innerType": UNDEFINED,
        "schema": UNDEFINED,
    }
    if kind in _WRAPPED:
        known[_WRAPPED[kind]] = schema.inner
    if kind == "object":
        known["shape"] = Native(lambda rt, arguments: shape_of(rt, schema))
    elif kind == "enum":
        known["values"] = Array(rt.clock, schema.value)
    elif kind in ("union", "discriminatedUnion"):
        known["options"] = Array(rt.clock, schema.parts)
    elif kind == "default":
        known["defaultValue"] = Native(lambda rt, arguments: default_of(rt, schema))
    elif kind in ("string", "number") and not schema.checks:
        known["checks"] = Array(rt.clock)
    result.properties = known
    return result
