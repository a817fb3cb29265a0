"""Recognises the schemas that need no validator, which takes longer to load than a small server to read."""

from collections.abc import Callable
from typing import Any

_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")


def is_plainly_valid(schema: object) -> bool:
    """True only of a valid schema of the default dialect. False says nothing."""
    if isinstance(schema, dict):
        return all(key in _KEYWORDS and _KEYWORDS[key](value) for key, value in schema.items())
    return isinstance(schema, bool)


def _are_names(value: object) -> bool:
    return (
        isinstance(value, list) and all(isinstance(it, str) for it in value) and len({*value}) == len(value)
    )


def _are_schemas(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(is_plainly_valid, value))


def _are_named_schemas(value: object) -> bool:
    return isinstance(value, dict) and all(map(is_plainly_valid, value.values()))


_FORMS: dict[str, Callable[[Any], bool]] = {
    "type": lambda it: it in _TYPES,
    "title description format pattern $ref": lambda it: isinstance(it, str),
    "default const x-fastmcp-wrap-result": lambda it: True,
    "enum examples": lambda it: isinstance(it, list),
    "minimum maximum exclusiveMinimum exclusiveMaximum": lambda it: type(it) is int,
    "minLength maxLength minItems maxItems": lambda it: type(it) is int and it >= 0,
    "required": _are_names,
    "items additionalProperties": is_plainly_valid,
    "anyOf oneOf allOf": _are_schemas,
    "properties $defs": _are_named_schemas,
}
_KEYWORDS = {keyword: form for keywords, form in _FORMS.items() for keyword in keywords.split()}
