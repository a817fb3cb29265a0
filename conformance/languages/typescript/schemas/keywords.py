"""What the writers of JSON Schema for zod 3 and zod 4 have in common."""

from typing import Any

from conformance.languages.typescript.interpreter.values import Runtime
from conformance.languages.typescript.schemas.documents import Document, from_value, unknown_at
from conformance.languages.typescript.schemas.nodes import Zod
from conformance.model.facts import Unknown


def type_name(value: Any) -> str:
    if isinstance(value, bool):
        return "boolean"
    return "null" if value is None else "string" if isinstance(value, str) else "number"


def values_of(rt: Runtime, schema: Zod) -> list[Any] | Unknown:
    values = [from_value(rt, it) for it in schema.value]
    return (
        values if all(isinstance(it, str | int | float | None) for it in values) else unknown_at(schema.place)
    )


def narrow(document: Document, check: str, suffix: str, limit: Any) -> None:
    """Of two limits, the stricter one is kept."""
    for end, stricter in (("min", max), ("max", min)):
        if check in (end, "length"):
            known = document.get(end + suffix, limit)
            are_numbers = isinstance(known, int | float) and isinstance(limit, int | float)
            document[end + suffix] = stricter(known, limit) if are_numbers else Unknown()
