"""Runs a value through a schema: to apply the defaults of settings, and to learn what may be left out."""

import operator
from collections.abc import Callable

from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Array,
    Function,
    Native,
    Object,
    Opaque,
    Runtime,
    Thrown,
    Traced,
    Value,
    either,
    is_same,
)
from conformance.languages.typescript.schemas.nodes import Zod, entries, result_of

_MAX_DEPTH = 40
_TYPES = {"string": (str,), "number": (int, float), "boolean": (bool,)}
_BOUNDS = {
    "min": operator.ge,
    "max": operator.le,
    "gt": operator.gt,
    "lt": operator.lt,
    "length": operator.eq,
}
_CONTAINERS = {"array": Array, "tuple": Array, "object": Object, "record": Object}
_PLAIN = (Array, Object, str, Traced, int, float, bool, type(None))
_SIGNS = {"email": "@", "url": ":", "uuid": "-", "datetime": "T"}  # which every text of the format holds
_EDITS: dict[str, Callable[[str], str]] = {
    "trim": str.strip,
    "toLowerCase": str.lower,
    "toUpperCase": str.upper,
}


class _Validation:
    """What is refused becomes unknown: a setting that a schema demands is set where the server runs."""

    def __init__(self, rt: Runtime, major: int) -> None:
        self.rt, self.major = rt, major
        self.passes: bool | None = True
        self.throws = False

    def doubt(self, schema: Zod) -> Opaque:
        self.passes = self.passes and None
        return Opaque(schema.place)

    def refuse(self, schema: Zod) -> Opaque:
        self.passes = False
        return Opaque(schema.place)

    def run(self, schema: Zod, value: Value, depth: int = 0) -> Value:
        if depth > _MAX_DEPTH or not self.rt.afford(1):
            return self.doubt(schema)
        depth += 1
        match schema.kind:
            case "any" | "unknown":
                return value
            case "optional" if value is UNDEFINED:
                has_default = self.major == 4 and schema.inner.kind in ("default", "prefault")
                return self.run(schema.inner, value, depth) if has_default else value
            case "nullable" if value is None:
                return value
            case "default" | "prefault" if value is UNDEFINED:
                value = default_of(self.rt, schema)
                if self.major == 4 and schema.kind == "default":
                    return value
                return self._defaulted(schema, value, depth)
            case "nonoptional" if value is UNDEFINED:
                while schema.inner.kind == "optional":
                    schema = schema.inner
                return self.run(schema.inner, value, depth)
            case "optional" | "nullable" | "default" | "prefault" | "nonoptional" | "brand" | "readonly":
                return self.run(schema.inner, value, depth)
            case "lazy":
                return self.run(schema.target(self.rt), value, depth)
            case "preprocess":
                return self.run(schema.inner, self._call(schema, schema.value, value), depth)
            case "pipe":
                return self.run(schema.parts[1], self.run(schema.inner, value, depth), depth)
            case "transform":
                return self._call(schema, schema.value, self.run(schema.inner, value, depth))
            case "refine":
                return self._refined(schema, self.run(schema.inner, value, depth))
            case "catch" | "union" | "discriminatedUnion":
                return self._first(schema, value, depth)
            case "object" if isinstance(value, Object) and not isinstance(value, Array):
                return self._object(schema, value, depth)
            case "array" if isinstance(value, Array):
                items = [self.run(schema.inner, it, depth) for it in value.items]
                if any(isinstance(it, Opaque) for it in value.items):
                    return self.doubt(schema)
                self._check(schema, len(items))
                return Array(self.rt.clock, items)
            case "tuple" if isinstance(value, Array) and len(value.items) < len(schema.parts):
                return self.refuse(schema)
            case "record" if type(value) is Object:
                found, is_open = entries(self.rt, value)
                for key in found:
                    self.run(schema.inner, key, depth)
                kept = {key: self.run(schema.parts[1], it.value, depth) for key, it in found.items()}
                return self.doubt(schema) if is_open else Object(self.rt.clock, kept)
            case "intersection":
                return either([self.run(it, value, depth) for it in schema.parts])
        return self._scalar(schema, value)

    def _defaulted(self, schema: Zod, default: Value, depth: int) -> Value:
        """zod 3 checks a default too. It is taken to suit its own schema, unless it certainly does not."""
        attempt = _Validation(self.rt, self.major)
        result = attempt.run(schema.inner, default, depth)
        return self.refuse(schema) if attempt.passes is False and not attempt.throws else result

    def _call(self, schema: Zod, function: Value, value: Value) -> Value:
        if self.passes is False or not schema.place:
            return self.doubt(schema)
        context = Object(self.rt.clock, {"addIssue": Native(lambda rt, arguments: self.doubt(schema))})
        context.is_open = True
        try:
            return self.rt.call(function, Arguments((value, context), schema.place))
        except Thrown:
            self.throws = True
            return self.doubt(schema)

    def _refined(self, schema: Zod, value: Value) -> Value:
        function, answers = schema.value
        answer = self.rt.truth(self._call(schema, function, value))
        if answers and answer is False:
            return self.refuse(schema)
        if answers and answer is None:
            self.doubt(schema)
        return value

    def _first(self, schema: Zod, value: Value, depth: int) -> Value:
        is_open = False
        for option in schema.parts:
            attempt = _Validation(self.rt, self.major)
            result = attempt.run(option, value, depth)
            if attempt.passes:
                return Opaque(schema.place) if is_open else result
            is_open = is_open or attempt.passes is None
        if schema.kind == "catch":
            return Opaque(schema.place) if is_open else default_of(self.rt, schema)
        return self.doubt(schema) if is_open else self.refuse(schema)

    def _object(self, schema: Zod, value: Object, depth: int) -> Object:
        result = Object(self.rt.clock, {}, schema.place)
        if schema.other_keys != "strip" or schema.rest or schema.has_unread_fields:
            found, is_open = entries(self.rt, value)
            result.properties = {key: it.value for key, it in found.items()}
            result.is_open = is_open or schema.has_unread_fields
            if schema.other_keys != "passthrough" and (result.is_open or set(found) - set(schema.fields)):
                self.doubt(schema)
        for key, field in schema.fields.items():
            if (item := self.run(field.value, self.rt.get(value, key), depth)) is not UNDEFINED:
                result.properties[key] = item
        return result

    def _scalar(self, schema: Zod, value: Value) -> Value:
        if isinstance(value, Opaque) or schema.kind == "unread":
            return self.doubt(schema)
        if schema.is_coerced and type(value) not in _TYPES.get(schema.kind, ()):
            if schema.kind == "boolean" and (truth := self.rt.truth(value)) is not None:
                return truth
            if schema.kind == "string" and isinstance(text := self.rt.to_text(value), str):
                value = text
            elif schema.kind == "number" and isinstance(value, str) and value.isdecimal() and len(value) < 16:
                value = int(value)
            else:
                return self.refuse(schema) if value is UNDEFINED else self.doubt(schema)
        if schema.kind in _TYPES:
            is_right = isinstance(value, _TYPES[schema.kind])
            if not is_right or isinstance(value, bool) != (schema.kind == "boolean"):
                return self.refuse(schema)
            return self._check(schema, value)
        if schema.kind in ("enum", "nativeEnum", "literal"):
            if any(is_same(value, it) for it in schema.value):
                return value
            is_open = value is not UNDEFINED and any(isinstance(it, Opaque) for it in schema.value)
            if not is_open:
                return self.refuse(schema)
            self.doubt(schema)
            return value
        if schema.kind in ("undefined", "void", "null"):
            return value if value is (None if schema.kind == "null" else UNDEFINED) else self.refuse(schema)
        if schema.kind == "custom" and schema.value is UNDEFINED:
            return value
        is_wrong = schema.kind in _CONTAINERS and type(value) is not _CONTAINERS[schema.kind]
        if (is_wrong and type(value) in _PLAIN) or (
            value is UNDEFINED and schema.kind not in ("custom", "promise")
        ):
            return self.refuse(schema)
        return self.doubt(schema)

    def _check(self, schema: Zod, value: Value) -> Value:
        for name, limit in schema.checks:
            if name in _EDITS and isinstance(value, str):
                value = _EDITS[name](value)
            elif name in _BOUNDS and isinstance(limit, int | float):
                if not _BOUNDS[name](len(value) if isinstance(value, str) else value, limit):
                    return self.refuse(schema)
            elif (holds := self._holds(schema, name, limit, value)) is False:
                return self.refuse(schema)
            elif holds is None:
                self.doubt(schema)
        return value

    def _holds(self, schema: Zod, check: str, given: Value, value: Value) -> bool | None:
        if not isinstance(value, str):
            divisor = 1 if check in ("int", "safe") else given
            return value % divisor == 0 if isinstance(divisor, int) and divisor else None
        if check in _SIGNS:
            return None if _SIGNS[check] in value else False
        if check == "regex":
            receiver, method, argument = given, "test", value
        elif check in ("startsWith", "endsWith", "includes"):
            receiver, method, argument = value, check, given
        else:
            return None
        if schema.place is None:
            return None
        arguments = Arguments((argument,), schema.place, receiver)
        return self.rt.truth(self.rt.call(self.rt.get(receiver, method), arguments))


def default_of(rt: Runtime, schema: Zod) -> Value:
    given = schema.value
    return result_of(rt, given, schema.place) if isinstance(given, Function | Native) else given


def accepts(rt: Runtime, schema: Zod, value: Value, major: int) -> bool | None:
    validation = _Validation(rt, major)
    validation.run(schema, value)
    return validation.passes


def is_optional_in_3(rt: Runtime, schema: Zod) -> bool | None:
    """As zod-to-json-schema decides: by trying to leave it out."""
    validation = _Validation(rt, 3)
    validation.run(schema, UNDEFINED)
    return validation.throws or validation.passes


def parse(rt: Runtime, schema: Zod, arguments: Arguments) -> Value:
    return _outcome(rt, schema, arguments)[0]


def safe_parse(rt: Runtime, schema: Zod, arguments: Arguments) -> Value:
    data, passes = _outcome(rt, schema, arguments)
    unknown = Opaque(arguments.place)
    return Object(
        rt.clock, {"success": passes or unknown, "data": data, "error": UNDEFINED if passes else unknown}
    )


def _outcome(rt: Runtime, schema: Zod, arguments: Arguments) -> tuple[Value, bool]:
    validations = [_Validation(rt, major) for major in schema.majors]
    results = [it.run(schema, arguments.get(0)) for it in validations]
    return _common(results[0], results[-1]), all(it.passes for it in validations)


def _common(first: Value, second: Value) -> Value:
    if first is second or type(first) is not Object or type(second) is not Object:
        return either((first, second))
    keys = {**first.properties, **second.properties}
    both = {
        key: _common(first.properties.get(key, UNDEFINED), second.properties.get(key, UNDEFINED))
        for key in keys
    }
    result = Object(first.born, both, first.place)
    result.is_open = first.is_open
    return result
