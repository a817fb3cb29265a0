"""A primitive's arguments as values, with the parts that its schema gives them.

An argument, or a part of one, is a `Parameter` named by its path: `filter.column`, `files[]`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from conformance.model.facts import Primitive, Prompt, Resource, Tool, Unknown
from conformance.model.origins import EACH, UNTRACED, Constant, Excerpt, Origin, Parameter, inside

_DERIVED = "~"  # in front of a path: a value that was worked out from it, and does not hold its text
_REQUEST, _ALL = Parameter("<request>"), Parameter("<arguments>")
_URI = Parameter("uri")
_URI_PARTS = ("path", "host", "hostname", "netloc", "query", "fragment")
_CLOSED_FORMATS = (
    "date",
    "date-time",
    "time",
    "duration",
    "uuid",
    "uuid4",
    "ipv4",
    "ipv6",
    "hostname",
    "email",
)
_MAX_NESTING = 6


@lru_cache(maxsize=16384)
def drawn_on(value: Origin) -> tuple[str, ...]:
    """The paths of the arguments in it, derived ones included."""
    if isinstance(value, Parameter):
        return (value.name,)
    parts = (value.of,) if isinstance(value, Excerpt) else inside(value)
    return tuple(dict.fromkeys(path for it in parts for path in drawn_on(it)))


def derived(path: str) -> Parameter:
    return Parameter(_DERIVED + path.lstrip(_DERIVED))


def is_derived(path: str) -> bool:
    return path.startswith(_DERIVED)


def subject_of(path: str) -> str:
    """What a check of it says something about: a list is checked through its elements."""
    return path.lstrip(_DERIVED).replace("[]", "")


class Arguments:
    def __init__(self, primitive: Primitive, parameters: tuple[str, ...]) -> None:
        self._name: Origin = Constant(primitive.name) if isinstance(primitive.name, str) else UNTRACED
        self._extras = primitive.schema_extras if isinstance(primitive, Tool) else {}
        self._schemas: dict[str, Any] = {}
        self.given: dict[str, Origin] = {}  # to the handler's parameters
        self.is_uri = isinstance(primitive, Resource) and primitive.is_given_any_uri
        if self.is_uri and parameters:
            self._schemas |= {_ALL.name: {"properties": {_URI.name: {}}}, _URI.name: {"type": "string"}}
            self.given = {parameters[-1]: _REQUEST if re.search("(?i)req|params", parameters[-1]) else _URI}
        elif isinstance(primitive, Resource) and not isinstance(primitive.binding, Unknown):
            names = [it for it in primitive.binding.variables if it in parameters]
            self.given = {name: self._value(name, {}) for name in names}
        elif isinstance(primitive, Tool | Prompt) and not isinstance(primitive.arguments, Unknown):
            declared = primitive.arguments
            # The handler's own types speak where a schema is not known.
            self.given = {it.parameter: self._value(it.name, it.schema) for it in declared if it.parameter}
            if declared and parameters and not self.given:
                known = (
                    it for it in declared if isinstance(primitive, Prompt) or isinstance(it.schema, dict)
                )
                self._schemas[_ALL.name] = {"properties": {it.name: it.schema for it in known}}
                is_map = "name" in parameters[0] or not re.search("(?i)req|params", parameters[-1])
                self.given = {parameters[0]: self._name, parameters[-1]: _ALL if is_map else _REQUEST}

    def part(self, whole: Parameter, name: str) -> Origin | None:
        """A field, an element or a key of an argument. None when the argument is a text."""
        if self.is_uri and whole == _URI and name in ("scheme", *_URI_PARTS):
            return UNTRACED if name == "scheme" else Excerpt(whole)
        if whole in (_REQUEST, _ALL):
            fields = self._schemas[_ALL.name]["properties"]
            if name == "name" and (whole == _REQUEST or name not in fields):
                return self._name
            if key := _key(fields, name):
                return self._value(key, fields[key])
            return _ALL if name in ("arguments", "args", "params") else UNTRACED
        if len(re.findall(r"[.\[]", whole.name)) > _MAX_NESTING:
            return UNTRACED
        shapes = list(self._shapes(self._schemas.get(whole.name)))
        if not (holders := [it for it in shapes if it.get("type") != "string"]):
            return None
        shape, is_any = holders[0], name in ("", EACH)
        path = f"{whole.name}[]" if is_any else f"{whole.name}.{name}"
        if shape.get("type") == "array":
            return self._value(path, shape.get("items")) if is_any else UNTRACED
        if isinstance(fields := shape.get("properties"), dict) and fields:
            key = _key(fields, name)
            return self._value(path, fields[key]) if key else UNTRACED
        return self._value(path, shape.get("propertyNames" if name == EACH else "additionalProperties"))

    def is_text(self, path: str) -> bool:
        """Whether writing it out gives a client's free text."""
        shapes = self._shapes(self._schemas[path]) if path in self._schemas else ()
        return any(
            not it.get("properties") and (it.get("type") != "array" or any(self._shapes(it.get("items"))))
            for it in shapes
        )

    def _value(self, path: str, schema: object) -> Origin:
        if not any(self._shapes(schema)):
            return UNTRACED
        self._schemas.setdefault(path, schema)
        return Parameter(path)

    def _shapes(self, schema: object, depth: int = 0) -> Iterator[dict[str, Any]]:
        """Its alternatives that may hold free text, each with one type."""
        if not isinstance(schema, dict):
            yield {"type": "any"}
        elif depth > _MAX_NESTING or {"enum", "const", "pattern"} & schema.keys():
            return
        elif "$ref" in schema:
            section, _, name = str(schema["$ref"]).removeprefix("#/").partition("/")
            if isinstance(named := self._extras.get(section), dict) and name in named:
                yield from self._shapes(named[name], depth + 1)
        elif options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            for option in options if isinstance(options, list) else ():
                yield from self._shapes(option, depth + 1)
        elif schema.get("format") not in _CLOSED_FORMATS:
            types = schema.get("type", "any")
            for each in types if isinstance(types, list) else [types]:
                if each in ("string", "array", "object", "any"):
                    yield schema | {"type": each}


def _key(fields: dict[str, Any], name: str) -> str | None:
    """A field may be served in another case than it is written in."""
    plain = name.replace("_", "").lower()
    return (
        name if name in fields else next((it for it in fields if it.replace("_", "").lower() == plain), None)
    )
