"""Whether a JSONPath or a JSON Schema looks at a part of the data that is not known."""

from collections.abc import Iterator
from typing import Any

from conformance.checking.kinds.served import SCHEMAS_IN_PLACE
from conformance.model.facts import Unknown
from conformance.model.protocol import Pointer

# Keywords that may look at any depth.
_DEEP = (
    "const",
    "enum",
    "uniqueItems",
    "$ref",
    "$dynamicRef",
    "unevaluatedProperties",
    "unevaluatedItems",
    "dependentSchemas",
    "dependencies",
)
_ABOUT_KEYS = ("minProperties", "maxProperties", "propertyNames", "dependentRequired")
_ABOUT_ITEMS = ("items", "prefixItems", "additionalItems", "contains")


class Watch:
    """Notes each Unknown that is taken out of a copy of the data."""

    def __init__(self) -> None:
        self.met: dict[Pointer, Unknown] = {}
        self._originals: dict[int, Any] = {}

    def over(self, value: Any, pointer: Pointer = ()) -> Any:
        copy: _Object | _Array
        if isinstance(value, dict):
            copy = _Object({key: self.over(part, (*pointer, key)) for key, part in value.items()})
        elif isinstance(value, list):
            copy = _Array(self.over(part, (*pointer, rank)) for rank, part in enumerate(value))
        else:
            return value
        copy.watch, copy.pointer = self, pointer
        self._originals[id(copy)] = value
        return copy

    def original(self, copy: Any) -> Any:
        return self._originals.get(id(copy), copy)

    def note(self, pointer: Pointer, part: Any) -> Any:
        if isinstance(part, Unknown):
            self.met[pointer] = part
        return part


class _Object(dict[str, Any]):
    watch: Watch
    pointer: Pointer

    def __getitem__(self, key: str) -> Any:
        return self.watch.note((*self.pointer, key), super().__getitem__(key))

    def items(self) -> Any:
        return [(key, self[key]) for key in self]


class _Array(list[Any]):
    watch: Watch
    pointer: Pointer

    def __getitem__(self, index: Any) -> Any:
        ranks = range(len(self))[index]
        if isinstance(ranks, range):
            return [self[rank] for rank in ranks]
        return self.watch.note((*self.pointer, ranks), super().__getitem__(ranks))

    def __iter__(self) -> Iterator[Any]:
        return (self[rank] for rank in range(len(self)))


def depends_on(schema: Any, pointer: Pointer) -> bool:
    """Whether that part of a value, which may also be absent, could change what the schema says of it."""
    if isinstance(schema, list):
        return any(depends_on(each, pointer) for each in schema)
    if not isinstance(schema, dict):
        return schema is False and not pointer
    if not pointer:
        return bool(schema)
    if not schema.keys().isdisjoint(_DEEP) or depends_on(
        [schema.get(it) for it in SCHEMAS_IN_PLACE], pointer
    ):
        return True
    key, rest = pointer[0], pointer[1:]
    if isinstance(key, int):
        return depends_on([schema.get(keyword) for keyword in _ABOUT_ITEMS], rest)
    if not rest and (key in schema.get("required", ()) or not schema.keys().isdisjoint(_ABOUT_KEYS)):
        return True
    named = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
    return depends_on([named, *schema.get("patternProperties", {}).values()], rest)
