"""The interpreter's values as facts, and where they are written."""

from typing import Any

from conformance.languages.typescript.frameworks.registry import is_nothing
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    UNDEFINED,
    Array,
    External,
    Object,
    OneOf,
    Opaque,
    Place,
    Traced,
    Value,
)
from conformance.model.facts import Data, Name, Text, Unknown
from conformance.model.spans import Slot

_MAX_QUOTED = 80
_MAX_VALUES = 20_000  # an object may contain itself
_MAX_DEPTH = 60
_LITERALS = ("string", "template_string")


def unknown(value: Value) -> Unknown:
    if isinstance(value, OneOf):
        texts = [repr(str(it)) for it in value.options if isinstance(it, str)]
        if len(texts) > 1:
            return Unknown(" | ".join(texts)[:_MAX_QUOTED])
        return unknown(next((it for it in value.options if isinstance(it, Opaque)), None))
    if isinstance(value, External) and not value.place:
        return Unknown(value.name)
    return Opaque(getattr(value, "place", None)).as_unknown()


def name_fact(value: Value) -> Name:
    return str.__str__(value) if isinstance(value, str) else unknown(value)


def text_fact(value: Value) -> Text:
    return None if is_nothing(value) or value == "" else name_fact(value)


def assumed(**fields: Value) -> tuple[str, ...]:
    return tuple(name for name, value in fields.items() if isinstance(value, Traced) and value.assumed)


def slot_of(text: Value) -> Slot | None:
    if not isinstance(text, Traced):
        return None
    node = text.place.node
    is_key = node.parent is not None and node.parent.child_by_field_name("key") == node
    if is_key or node.type.endswith("identifier") or text.place.file.name.endswith(".json"):
        return None
    return Slot(text.place.span, "literal" if text.is_literal and node.type in _LITERALS else "computed")


def new_property(literal: Place, key: str) -> Slot:
    start = literal.file.offsets(literal.span)[0] + 1
    return Slot(literal.file.span(start, start), "absent", f" {key}: ", ",")


def data(value: Value) -> Any:
    """As JSON, with an Unknown for each part that is not known."""
    left = _MAX_VALUES

    def convert(value: Value, depth: int) -> Any:
        nonlocal left
        left -= 1
        if isinstance(value, str):
            return str.__str__(value)
        if value is None or isinstance(value, int | float):
            return value
        if left > 0 and depth < _MAX_DEPTH:
            if isinstance(value, Array) and not any(map(_may_be_absent, value.items)):
                return [convert(it, depth + 1) for it in value.items]
            if type(value) is Object and not value.is_open:
                given = ((key, it) for key, it in value.properties.items() if it not in (UNDEFINED, ABSENT))
                return {str.__str__(key): convert(it, depth + 1) for key, it in given}
        return unknown(value)

    return convert(value, 0)


def record(value: Value) -> Data | Unknown:
    found = {} if is_nothing(value) else data(value)
    return found if isinstance(found, dict | Unknown) else Unknown()


def _may_be_absent(value: Value) -> bool:
    return isinstance(value, OneOf) and ABSENT in value.options
