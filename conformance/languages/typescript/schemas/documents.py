"""JSON Schema that remembers where it was written, and its way into and out of the interpreter."""

import math
from typing import Any

from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    UNDEFINED,
    Array,
    Bound,
    Function,
    Native,
    Object,
    OneOf,
    Opaque,
    Place,
    Runtime,
    Traced,
    Value,
)
from conformance.languages.typescript.schemas.nodes import Written, Zod, entries
from conformance.model.facts import Unknown

MAX_DEPTH = 40


class Document(dict[str, Any]):
    """A JSON object, whose values may be Unknown."""

    def __init__(self, *content: Any, **keywords: Any) -> None:
        super().__init__(*content, **keywords)
        self.places: dict[str, Place] = {}  # the expression that gave each value
        self.literal: Place | None = None  # the object literal that it was written as
        self.field: Written | None = None  # the entry of a zod shape that it was made of
        self.unread: Unknown | None = None  # why it may have other keys
        self.optional: dict[str, bool | None] = {}  # what is known of each property, if `required` is not

    def copied(self) -> "Document":
        result = Document(self)
        vars(result).update(vars(self), places=dict(self.places))
        return result

    def annotate(self, rt: Runtime, meta: dict[str, Written]) -> "Document":
        for key, entry in meta.items():
            self.places.pop(key, None)
            if entry.value is UNDEFINED:
                self.pop(key, None)
                continue
            self[key] = from_value(rt, entry.value, entry.place)
            if entry.place:
                self.places[key] = entry.place
        return self


class Converted(Object):
    """What a converter gives to the project's code, which may go on to change it."""

    __slots__ = ("field",)
    field: Written | None


def unknown_at(place: Place | None) -> Unknown:
    return Opaque(place).as_unknown()


def unread(place: Place | None) -> Document:
    result = Document()
    result.unread = unknown_at(place)
    return result


def from_value(rt: Runtime, value: Value, place: Place | None = None, above: tuple[Value, ...] = ()) -> Any:
    """As JSON.stringify would write it."""
    if isinstance(value, float):
        return None if not math.isfinite(value) else int(value) if value.is_integer() else value
    if value is None or isinstance(value, str | int):
        return value
    if value is UNDEFINED:
        return None
    if isinstance(value, Opaque):
        return unknown_at(value.place or place)
    if len(above) > MAX_DEPTH or any(value is it for it in above) or not rt.afford(1):
        return unknown_at(place)
    if isinstance(value, Array):
        if any(isinstance(it, OneOf) and any(one is ABSENT for one in it.options) for it in value.items):
            return unknown_at(place or value.place)
        return [from_value(rt, it, place, (*above, value)) for it in value.items]
    if type(value) not in (Object, Converted):
        return unknown_at(place or getattr(value, "place", None))
    found, is_open = entries(rt, value)
    result = unread(place or value.place) if is_open else Document()
    result.literal, result.field = value.place, getattr(value, "field", None)
    for key, entry in found.items():
        if entry.value is not UNDEFINED and not isinstance(entry.value, Function | Native | Bound):
            result[key] = from_value(rt, entry.value, entry.place, (*above, value))
            if entry.place:
                result.places[key] = entry.place
    return result


def to_value(rt: Runtime, data: Any, place: Place) -> Value:
    if isinstance(data, Unknown):
        return Opaque(place)
    if isinstance(data, list):
        return Array(rt.clock, [to_value(rt, it, place) for it in data])
    if not isinstance(data, dict):
        return data
    result = Converted(rt.clock, {key: to_value(rt, it, place) for key, it in data.items()})
    result.field = getattr(data, "field", None)
    if isinstance(data, Document):
        result.places, result.is_open = dict(data.places), data.unread is not None
    return result


def plain(data: Any) -> Any:
    if isinstance(data, Document) and data.unread:
        return data.unread
    if isinstance(data, dict):
        return {str(key): plain(it) for key, it in data.items()}
    if isinstance(data, list):
        return [plain(it) for it in data]
    return str(data) if isinstance(data, Traced) else data


def common(first: Any, second: Any, why: Unknown) -> Any:
    """What is true of both."""
    if not (isinstance(first, Document) and isinstance(second, Document)):
        return first if plain(first) == plain(second) else why
    result = first.copied()
    result.unread = first.unread or second.unread
    for key in {**first, **second}:
        result[key] = common(first[key], second[key], why) if key in first and key in second else why
    return result


def object_of(schema: Zod, made: dict[str, Document], optional: dict[str, bool | None]) -> Document:
    """The schema of an object, from those of its fields."""
    properties = unread(schema.place) if schema.has_unread_fields else Document()
    for name, document in made.items():
        properties[name] = document
        document.field = field = schema.fields[name]
        if field.place:
            properties.places[name] = field.place
    result = Document(type="object", properties=properties)
    required = [name for name in made if optional[name] is False]
    if schema.has_unread_fields or None in optional.values():
        result["required"] = unknown_at(schema.place)
        result.optional = optional
    elif required:
        result["required"] = required
    return result
