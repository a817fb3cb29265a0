"""The JSON Schema that zod 4 writes for one of its schemas."""

import re
from typing import Any

from conformance.languages.typescript.interpreter.values import UNDEFINED, Pattern, Runtime, Value
from conformance.languages.typescript.schemas.documents import (
    MAX_DEPTH,
    Document,
    from_value,
    object_of,
    unknown_at,
    unread,
)
from conformance.languages.typescript.schemas.formats import FORMATS
from conformance.languages.typescript.schemas.keywords import narrow, type_name, values_of
from conformance.languages.typescript.schemas.nodes import Zod
from conformance.languages.typescript.schemas.validation import default_of
from conformance.model.facts import Unknown

DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
_NOT_JSON = frozenset(
    {"date", "bigint", "symbol", "undefined", "void", "nan", "custom", "instanceof", "function", "map", "set"}
)
_SEARCHES = {"startsWith": "starts_with", "endsWith": "ends_with", "includes": "includes"}
_SAMPLES = frozenset({"default", "examples"})  # of the output, so not shown for an input that is transformed
_LARGEST_INTEGER = 2**53 - 1


class Writer4:
    def __init__(self, rt: Runtime, *, is_input: bool, is_draft_7: bool) -> None:
        self._rt, self._is_input, self._is_draft_7 = rt, is_input, is_draft_7
        self._above: list[Zod] = []
        self._recursive: set[Zod] = set()
        self.refused: Zod | None = None  # the first part that JSON Schema cannot express
        self.has_definitions = False

    def write(self, schema: Zod) -> Document:
        if schema in self._above:
            if schema is self._above[0]:
                return Document({"$ref": "#"}) if not self._is_draft_7 else unread(schema.place)
            self._recursive.add(schema)
            return unread(schema.place)
        if len(self._above) > MAX_DEPTH or not self._rt.afford(1) or 4 not in schema.majors:
            return unread(schema.place)
        self._above.append(schema)
        result = self._bare(schema)
        self._above.pop()
        if schema in self._recursive or "id" in schema.meta[4]:
            self.has_definitions = True
            return unread(schema.place)
        meta = schema.meta[4]
        if self._is_input and not _SAMPLES.isdisjoint(meta) and _transforms(schema):
            meta = {key: it for key, it in meta.items() if key not in _SAMPLES}
        return result.annotate(self._rt, meta)

    def _bare(self, schema: Zod) -> Document:
        match schema.kind:
            case "string":
                return self._string(schema)
            case "number":
                return self._number(schema)
            case "boolean" | "null":
                return Document(type=schema.kind)
            case "any" | "unknown":
                return Document()
            case "never":
                return Document({"not": {}})
            case "literal" | "enum" | "nativeEnum":
                return self._choice(schema)
            case "object":
                return self._object(schema)
            case "array":
                return self._sized(schema, Document(type="array", items=self.write(schema.inner)), "Items")
            case "tuple":
                return self._tuple(schema)
            case "record" | "partialRecord" if schema.value != "no keys":
                return self._record(schema)
            case "discriminatedUnion":
                key = "anyOf" if schema.is_before(4, 2) else "oneOf"
                return Document({key: [self.write(it) for it in schema.parts]})
            case "union":
                return _any_of(schema, [self.write(it) for it in schema.parts])
            case "nullable":
                return _any_of(schema, [self.write(schema.inner), Document(type="null")])
            case "intersection":
                return self._intersection(schema)
            case "default" | "prefault" | "catch":
                return self._defaulted(schema)
            case "readonly":
                result = self.write(schema.inner)
                result["readOnly"] = True
                return result
            case "pipe":
                return self.write(schema.parts[not self._is_input])
            case "lazy":
                return self.write(schema.target(self._rt))
            case "optional" | "nonoptional" | "refine" | "brand" | "preprocess" | "promise":
                return self.write(schema.inner)
            case "transform" if self._is_input:
                return self.write(schema.inner)
        if schema.kind in _NOT_JSON or schema.kind == "transform":
            self.refused = self.refused or schema
            return Document()
        return unread(schema.place)

    def _defaulted(self, schema: Zod) -> Document:
        result = self.write(schema.inner)
        is_shown = self._is_input or schema.kind != "prefault"
        if self._is_input and schema.kind != "prefault" and _transforms(schema):
            if schema.is_before(4, 5):  # these releases overlook some transforms
                result["default"] = unknown_at(schema.place)
            return result
        if is_shown and (default := default_of(self._rt, schema)) is not UNDEFINED:
            result["default"] = from_value(self._rt, default, schema.place)
        return result

    def _sized(self, schema: Zod, result: Document, suffix: str) -> Document:
        for name, value in schema.checks:
            if name == "length" and schema.is_before(4, 6):
                result[f"min{suffix}"] = result[f"max{suffix}"] = from_value(self._rt, value)
            elif name in ("min", "max", "length"):
                narrow(result, name, suffix, from_value(self._rt, value))
        return result

    def _string(self, schema: Zod) -> Document:
        result, patterns = self._sized(schema, Document(type="string"), "Length"), list[Any]()
        for index, (name, value) in enumerate(schema.checks):
            if name in FORMATS:
                # Options may loosen it, and zod's own patterns change from release to release.
                is_loosened = name == "datetime" and _loosens(value)
                result["format"] = unknown_at(schema.place) if is_loosened else FORMATS[name].in_4
                if FORMATS[name].has_pattern_in_4:
                    patterns.append(unknown_at(schema.place))
                if name in dict(schema.checks[:index]):
                    result.unread = unknown_at(schema.place)
                if name.startswith("base64"):
                    result["contentEncoding"] = name
            elif name == "regex" or name in _SEARCHES:
                if name == "regex" or not schema.is_before(4, 6):
                    result["format"] = _SEARCHES.get(name, "")
                patterns.append(_pattern(name, value) or unknown_at(schema.place))
        if result.get("format") == "":
            del result["format"]
        if len(patterns) > 1:
            typed = {"type": "string"} if self._is_draft_7 else {}
            result["allOf"] = [{**typed, "pattern": it} for it in patterns]
        elif patterns:
            result["pattern"] = patterns[0]
        return result

    def _number(self, schema: Zod) -> Document:
        result, exclusive = Document(type="number"), Document()
        for name, value in schema.checks:
            limit = from_value(self._rt, value) if name not in ("int", "safe") else None
            if name in ("int", "safe"):
                if schema.is_before(4, 6):  # it overwrites the limits that came before it
                    result.update(minimum=-_LARGEST_INTEGER, maximum=_LARGEST_INTEGER)
                result["type"] = "integer"
                narrow(result, "min", "imum", -_LARGEST_INTEGER)
                narrow(result, "max", "imum", _LARGEST_INTEGER)
            elif name in ("min", "max"):
                narrow(result, name, "imum", limit)
            elif name in ("gt", "lt"):
                narrow(exclusive, "min" if name == "gt" else "max", "imum", limit)
            elif name == "multipleOf" and result.setdefault(name, limit) != limit:
                result.unread = unknown_at(schema.place)
        for key, limit in exclusive.items():
            inclusive, name = result.get(key, limit), f"exclusive{key.title()}"
            if isinstance(limit, Unknown) or isinstance(inclusive, Unknown):
                result[key] = result[name] = unknown_at(schema.place)
            elif limit >= inclusive if key == "minimum" else limit <= inclusive:
                result.pop(key, None)
                result[name] = limit
        return result

    def _choice(self, schema: Zod) -> Document:
        values = values_of(self._rt, schema)
        if isinstance(values, Unknown):
            return Document({"type": values, "const" if schema.kind == "literal" else "enum": values})
        if not values or any(it is UNDEFINED for it in schema.value):
            return unread(schema.place)
        types = {type_name(it) for it in values}
        result = Document(type=types.pop()) if len(types) == 1 else Document()
        if schema.kind == "literal" and len(values) == 1:
            result["const"] = values[0]
        else:
            result["enum"] = values if schema.kind == "literal" else list(dict.fromkeys(values))
        return result

    def _object(self, schema: Zod) -> Document:
        made = {name: self.write(it.value) for name, it in schema.fields.items()}
        result = object_of(
            schema, made, {name: self._is_optional(it.value) for name, it in schema.fields.items()}
        )
        if schema.rest and schema.other_keys == "catchall":
            result["additionalProperties"] = schema.rest.kind != "never" and self.write(schema.rest)
        elif schema.other_keys == "passthrough":
            result["additionalProperties"] = {}
        elif schema.other_keys == "strict" or not self._is_input:
            result["additionalProperties"] = False
        return result

    def _is_optional(self, schema: Zod) -> bool | None:
        """Since zod 4.5, `catch` and `preprocess` make a field optional only under another wrapper."""
        while not schema.is_before(4, 5) and schema.kind in ("catch", "preprocess", "refine", "brand"):
            schema = schema.inner
        return self._may_be_absent(schema, 0)

    def _may_be_absent(self, schema: Zod, depth: int) -> bool | None:
        if depth > MAX_DEPTH or schema.kind == "unread":
            return None
        match schema.kind:
            case "optional":
                return True
            case "default" | "prefault":
                return self._is_input
            case "preprocess" if self._is_input:
                return not schema.is_before(4, 4)
            case "catch" if self._is_input and not schema.is_before(4, 4):
                return True
            case "transform" if not self._is_input:
                return False
            case "nullable" | "readonly" | "refine" | "brand" | "catch" | "transform" | "preprocess":
                return self._may_be_absent(schema.inner, depth + 1)
            case "pipe":
                return self._may_be_absent(schema.parts[not self._is_input], depth + 1)
            case "lazy":
                return self._may_be_absent(schema.target(self._rt), depth + 1)
            case "union":
                answers = {self._may_be_absent(it, depth + 1) for it in schema.parts}
                return True in answers or (None if None in answers else False)
        return False

    def _tuple(self, schema: Zod) -> Document:
        listed, others = ("items", "additionalItems") if self._is_draft_7 else ("prefixItems", "items")
        result = Document({"type": "array", listed: [self.write(it) for it in schema.parts]})
        if schema.is_before(4, 5):
            return unread(schema.place) if schema.rest else result
        result[others] = self.write(schema.rest) if schema.rest else False
        least = len(schema.parts)
        while least and self._is_optional(schema.parts[least - 1]):
            least -= 1
        if least:
            result["minItems"] = least
        if not schema.rest:
            result["maxItems"] = len(schema.parts)
        return result

    def _record(self, schema: Zod) -> Document:
        keys, values = schema.parts
        may_omit = schema.kind == "partialRecord" or schema.is_before(4, 3)
        may_omit = may_omit or bool(
            self._is_input and not schema.is_before(4, 5) and self._is_optional(values)
        )
        result = Document(
            type="object", propertyNames=self.write(keys), additionalProperties=self.write(values)
        )
        if keys.kind not in ("string", "enum"):
            result["propertyNames"] = result["required"] = unknown_at(keys.place)
        elif keys.kind == "enum" and not may_omit:
            result["required"] = values_of(self._rt, keys)
        return result

    def _intersection(self, schema: Zod) -> Document:
        """Objects that share no property are served as one."""
        first, second = (self.write(it) for it in schema.parts)
        if not all(it.get("type") == "object" and "properties" in it for it in (first, second)):
            return unread(schema.place)
        properties = first["properties"].copied()
        is_simple = all(
            set(it) <= {"type", "properties", "required"} and isinstance(it.get("required", []), list)
            for it in (first, second)
        )
        if not is_simple or properties.keys() & second["properties"].keys() or schema.is_before(4, 5):
            return unread(schema.place)
        properties.update(second["properties"])
        properties.places.update(second["properties"].places)
        required = first.get("required", []) + second.get("required", [])
        return Document(type="object", properties=properties, **({"required": required} if required else {}))


def _any_of(schema: Zod, options: list[Document]) -> Document:
    if any(it.unread for it in options):
        return unread(schema.place)
    if schema.is_before(4, 5) or any(list(it) != ["type"] for it in options):
        return Document(anyOf=options)
    named = [it["type"] if isinstance(it["type"], list) else [it["type"]] for it in options]
    types = list(dict.fromkeys(name for names in named for name in names))
    return Document(type=types[0] if len(types) == 1 else types)


def _transforms(schema: Zod) -> bool:
    waiting, seen = [schema], set()
    while waiting:
        if (it := waiting.pop()).kind in ("transform", "preprocess"):
            return True
        if it not in seen:
            seen.add(it)
            waiting += [
                *it.parts,
                *(field.value for field in it.fields.values()),
                *filter(None, [it.resolved]),
            ]
    return False


def _loosens(options: Value) -> bool:
    return not {"local", "precision"}.isdisjoint(getattr(options, "properties", ()))


def _pattern(check: str, value: Value) -> str | None:
    if check == "regex":
        return value.source if isinstance(value, Pattern) else None
    if not isinstance(value, str):
        return None
    text = re.sub(r"[.*+?^${}()|[\]\\/]", r"\\\g<0>", value)
    return {"startsWith": f"^{text}.*", "endsWith": f".*{text}$"}.get(check, text)
