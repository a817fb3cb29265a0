"""A JSON Schema in one spelling: alternatives of one type each, without references or combinators."""

from typing import Any
from urllib.parse import unquote

from conformance.model.facts import Unknown
from conformance.model.protocol import Json, unknown_parts

OTHER_KEYWORDS = "mcp-conformance/other-keywords"  # holds an Unknown: the schema may say more
MAYBE_REQUIRED = "mcp-conformance/maybe-required"  # the properties that may or may not be required

_NUMERIC = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_COMPARED = {
    "string": ("minLength", "maxLength", "pattern", "format"),
    "integer": _NUMERIC,
    "number": _NUMERIC,
    "boolean": (),
    "null": (),
    "array": ("items", "minItems", "maxItems", "uniqueItems"),
    "object": (
        "properties",
        "required",
        "additionalProperties",
        "minProperties",
        "maxProperties",
        MAYBE_REQUIRED,
    ),
}
# These restrict values too, but are only tested for equality.
OPAQUE = frozenset(
    {"not", "if", "then", "else", "oneOf", "$dynamicRef", "$recursiveRef", "prefixItems", "additionalItems"}
    | {"contains", "minContains", "maxContains", "unevaluatedItems", "unevaluatedProperties"}
    | {"patternProperties", "propertyNames", "dependencies", "dependentRequired", "dependentSchemas"}
)
_RESTRICTING = OPAQUE.union({"type", "enum"}, *_COMPARED.values())
_FORMS: dict[str, Any] = {
    **dict.fromkeys(("required", "enum", "anyOf", "oneOf", "allOf"), list),
    **dict.fromkeys(
        ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"), int
    ),
    **dict.fromkeys(_NUMERIC, int | float),
    **dict.fromkeys(("$ref", "pattern", "format"), str),
    "properties": dict,
    "type": str | list,
    "uniqueItems": bool,
}
_MOST_ALTERNATIVES = 2_000


class Undecided(Exception):
    """The message says what stands in the way."""


def target(reference: str, root: Any) -> Any:
    if reference != "#" and not reference.startswith("#/"):
        raise Undecided(f"the reference {reference} is not followed")
    for step in unquote(reference).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        if isinstance(root, list):
            root = {str(rank): each for rank, each in enumerate(root)}
        if not isinstance(root, dict) or key not in root:
            raise Undecided(f"what {reference} refers to is not known")
        root = root[key]
    return root


def shapes(schema: Any, root: Any) -> list[Json]:
    """A value fits the schema if it fits one of these."""
    return [
        {"type": name}
        | {key: each[key] for key in each if key in (*_COMPARED[name], "enum") or key in OPAQUE}
        for each in _alternatives(schema, root, ())
        for name in _types(each)
        if "enum" not in each or any(name in _types_of(value) for value in each["enum"])
    ]


def annotation(schema: Any, root: Any, keyword: str) -> Any:
    """Written on the schema, or on the one that it stands for."""
    seen = set()
    while isinstance(schema, dict) and id(schema) not in seen:
        if keyword in schema:
            return schema[keyword]
        seen.add(id(schema))
        if isinstance(schema.get("$ref"), str):
            try:
                schema = target(schema["$ref"], root)
            except Undecided:
                return None
        else:
            lists = (schema[key] for key in ("allOf", "anyOf", "oneOf") if isinstance(schema.get(key), list))
            inner = [each for listed in lists for each in listed if each != {"type": "null"}]
            schema = inner[0] if len(inner) == 1 else None
    return None


def _types(schema: Json) -> list[str]:
    given = schema.get("type", list(_COMPARED))
    names = [given] if isinstance(given, str) else given
    if not all(isinstance(name, str) and name in _COMPARED for name in names):
        raise Undecided("its type is not valid")
    return [name for name in _COMPARED if name in names and not (name == "integer" and "number" in names)]


def _types_of(value: Any) -> tuple[str, ...]:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return ("integer", "number") if value % 1 == 0 else ("number",)
    return ({str: "string", bool: "boolean", list: "array", dict: "object"}.get(type(value), "null"),)


def _alternatives(schema: Any, root: Any, following: tuple[str, ...]) -> list[Json]:
    if isinstance(schema, bool):
        return [{}] if schema else []
    _refuse_unreadable(schema)
    own = {key: value for key, value in schema.items() if key in _RESTRICTING}
    if schema.get("nullable") is True and "type" in own:
        own["type"] = [*_types(own), "null"]
    groups = [_alternatives(each, root, following) for each in schema.get("allOf", ())]
    if "const" in schema:
        groups.append([{"enum": [schema["const"]]}])
    if (reference := schema.get("$ref")) is not None:
        if reference in following:
            raise Undecided(f"{reference} is defined by itself")
        groups.append(_alternatives(target(reference, root), root, (*following, reference)))
    for key in ("anyOf", "oneOf"):
        branches = [_alternatives(each, root, following) for each in schema.get(key, ())]
        if branches and (key == "anyOf" or "discriminator" in schema or _are_disjoint(branches)):
            own.pop(key, None)
            groups.append([each for branch in branches for each in branch])
    found = [own]
    for group in groups:
        if len(found) * len(group) > _MOST_ALTERNATIVES:
            raise Undecided("it has too many alternatives")
        found = [_both(one, other) for one in found for other in group]
    return found


def _refuse_unreadable(schema: Any) -> None:
    if not isinstance(schema, dict) or OTHER_KEYWORDS in schema:
        raise Undecided("its schema is not known")
    for key, value in schema.items():
        is_data = key in ("type", "enum", "const", "required")
        if (is_data and unknown_parts(value)) or (key in _FORMS and isinstance(value, Unknown)):
            raise Undecided(f"its '{key}' is not known")
        if (
            not isinstance(value, _FORMS.get(key, object))
            or (key in _NUMERIC and isinstance(value, bool))
            or (key == "required" and not all(isinstance(name, str) for name in value))
        ):
            raise Undecided(f"its '{key}' is not valid")


def _are_disjoint(branches: list[list[Json]]) -> bool:
    """If so, `oneOf` means the same as `anyOf`."""
    flat = [each for branch in branches for each in branch]
    if all("enum" in each for each in flat):
        marks = [value for each in flat for value in each["enum"]]
    else:
        marks = [name.replace("integer", "number") for each in flat for name in _types(each)]
    return all(marks.count(mark) == 1 for mark in marks)


def _both(one: Json, other: Json) -> Json:
    for closed, beside in ((one, other), (other, one)):
        added = beside.get("properties", {}).keys() - closed.get("properties", {}).keys()
        if added and closed.get("additionalProperties", True) is not True:
            raise Undecided("'additionalProperties' is combined with other properties")
    merged = one | other
    for key in sorted(one.keys() & other.keys()):
        first, second = one[key], other[key]
        if key == "type":
            mine, theirs = (
                {*it, "integer"} if "number" in it else {*it} for it in (_types(one), _types(other))
            )
            merged[key] = sorted(mine & theirs)
        elif key == "enum":
            merged[key] = [value for value in first if value in second]
        elif key == "required":
            merged[key] = [*first, *second]
        elif key == "properties":
            shared = first.keys() & second.keys()
            merged[key] = first | second | {name: {"allOf": [first[name], second[name]]} for name in shared}
        elif first != second:
            raise Undecided(f"'{key}' is given twice")
    return merged
