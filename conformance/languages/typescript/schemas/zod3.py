"""The JSON Schema that zod-to-json-schema writes for a schema of zod 3."""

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
from conformance.languages.typescript.schemas.validation import default_of, is_optional_in_3
from conformance.model.facts import Unknown

Path = tuple[str, ...]
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
_PRIMITIVES = {
    "string": "string",
    "number": "number",
    "bigint": "integer",
    "boolean": "boolean",
    "null": "null",
}
_BOUNDS = {
    "min": "minimum",
    "max": "maximum",
    "gt": "exclusiveMinimum",
    "lt": "exclusiveMaximum",
    "multipleOf": "multipleOf",
}


class Writer3:
    def __init__(self, rt: Runtime, *, strict_unions: bool = False, pipes: str = "all", refs: str = "root"):
        self._rt, self._strict_unions, self._pipes, self._refs = rt, strict_unions, pipes, refs
        self._seen: dict[Zod, Path] = {}

    def write(self, schema: Zod, path: Path = ("#",), is_property: bool = False) -> Document:
        if len(path) > MAX_DEPTH or not self._rt.afford(1) or 3 not in schema.majors:
            return unread(schema.place)
        if (first := self._seen.get(schema)) is not None:
            if self._refs == "root":
                return Document({"$ref": "/".join(first)})
            if self._refs != "none" or first == path:
                return unread(schema.place)
            if path[: len(first)] == first:
                return Document()
        self._seen[schema] = path
        said = {key: it for key, it in schema.meta[3].items() if key == "description" and it.value}
        return self._bare(schema, path, is_property).annotate(self._rt, said)

    def _bare(self, schema: Zod, path: Path, is_property: bool) -> Document:
        match schema.kind:
            case "string":
                return self._string(schema)
            case "number":
                return self._number(schema)
            case "boolean" | "null":
                return Document(type=schema.kind)
            case "bigint" if not schema.checks:
                return Document(type="integer", format="int64")
            case "date":
                return Document(type="string", format="date-time")
            case "any" | "unknown" | "custom" | "instanceof":
                return Document()
            case "never" | "undefined":
                return Document({"not": {}})
            case "literal" | "enum" | "nativeEnum":
                return self._choice(schema)
            case "object":
                return self._object(schema, path)
            case "array" | "set" | "tuple":
                return self._array(schema, path)
            case "record":
                return self._record(schema, path)
            case "union" | "discriminatedUnion":
                return self._union(schema, path)
            case "intersection":
                return self._intersection(schema, path)
            case "optional" if not is_property:
                return Document(anyOf=[{"not": {}}, self.write(schema.inner, (*path, "anyOf", "1"))])
            case "nullable" if _is_primitive(schema.inner):
                return Document(type=[_PRIMITIVES[schema.inner.kind], "null"])
            case "nullable":
                return Document(anyOf=[self.write(schema.inner, (*path, "anyOf", "0")), {"type": "null"}])
            case "default":
                result = self.write(schema.inner, path, is_property)
                if (default := default_of(self._rt, schema)) is not UNDEFINED:
                    result["default"] = from_value(self._rt, default, schema.place)
                return result
            case "pipe" if self._pipes == "all":
                return Document(allOf=self._each(schema, (*path, "allOf")))
            case "pipe":
                return self.write(schema.parts[self._pipes == "output"], path, is_property)
            case "lazy":
                return self.write(schema.target(self._rt), path, is_property)
            case (
                "optional"
                | "refine"
                | "transform"
                | "preprocess"
                | "catch"
                | "brand"
                | "readonly"
                | "promise"
            ):
                return self.write(schema.inner, path, is_property)
        return unread(schema.place)

    def _each(self, schema: Zod, path: Path) -> list[Document]:
        return [self.write(it, (*path, str(index))) for index, it in enumerate(schema.parts)]

    def _string(self, schema: Zod) -> Document:
        result, formats, patterns = Document(type="string"), list[str](), list[Any]()
        for name, value in schema.checks:
            if name in ("min", "max", "length"):
                narrow(result, name, "Length", from_value(self._rt, value))
            elif name == "base64":
                result["contentEncoding"] = name
            elif name in FORMATS and FORMATS[name].in_3:
                formats.append(FORMATS[name].in_3)
            elif name in FORMATS or name in ("regex", "startsWith", "endsWith", "includes"):
                patterns.append(_pattern(name, value) or unknown_at(schema.place))
        for key, several, found in (("format", "anyOf", formats), ("pattern", "allOf", patterns)):
            if len(found) > 1:
                result[several] = [{key: it} for it in found]
            elif found:
                result[key] = found[0]
        return result

    def _number(self, schema: Zod) -> Document:
        result = Document(type="number")
        for name, value in schema.checks:
            if name == "int":
                result["type"] = "integer"
            elif name == "safe":
                result.update(minimum=1 - 2**53, maximum=2**53 - 1)
            elif name in _BOUNDS:
                result[_BOUNDS[name]] = from_value(self._rt, value)
        return result

    def _choice(self, schema: Zod) -> Document:
        values = values_of(self._rt, schema)
        if schema.kind == "enum":
            return Document(type="string", enum=values)
        if isinstance(values, Unknown):
            return Document({"type": values, "const" if schema.kind == "literal" else "enum": values})
        if schema.kind == "nativeEnum":
            types = {type_name(it) for it in values}
            return Document(type=types.pop() if len(types) == 1 else ["string", "number"], enum=values)
        if len(values) != 1 or values[0] is None:
            return Document(type="object" if len(values) == 1 else "array")
        return Document(type=type_name(values[0]), const=values[0])

    def _object(self, schema: Zod, path: Path) -> Document:
        fields = {name: _without_optional(it.value) for name, it in schema.fields.items()}
        made = {name: self.write(it, (*path, "properties", name), True) for name, it in fields.items()}
        result = object_of(
            schema, made, {name: is_optional_in_3(self._rt, it) for name, it in fields.items()}
        )
        if schema.rest and schema.rest.kind != "never":
            result["additionalProperties"] = self.write(schema.rest, (*path, "additionalProperties"))
        else:
            result["additionalProperties"] = schema.other_keys == "passthrough"
        return result

    def _array(self, schema: Zod, path: Path) -> Document:
        result = Document(type="array")
        if schema.kind == "tuple":
            result.update(minItems=len(schema.parts), items=self._each(schema, (*path, "items")))
            if schema.rest:
                result["additionalItems"] = self.write(schema.rest, (*path, "additionalItems"))
            else:
                result["maxItems"] = len(schema.parts)
        elif schema.kind == "set":
            result.update(uniqueItems=True, items=self.write(schema.inner, (*path, "items")))
        elif schema.inner.kind != "any":
            result["items"] = self.write(schema.inner, (*path, "items"))
        limits = {name: from_value(self._rt, value) for name, value in schema.checks}
        for end in ("min", "max"):
            if end in limits or "length" in limits:
                result[f"{end}Items"] = limits.get("length", limits.get(end))
        return result

    def _record(self, schema: Zod, path: Path) -> Document:
        keys, values = schema.parts
        result = Document(
            type="object", additionalProperties=self.write(values, (*path, "additionalProperties"))
        )
        if keys.kind == "enum":
            result["propertyNames"] = {"enum": values_of(self._rt, keys)}
        elif keys.kind == "string" and keys.checks:
            result["propertyNames"] = {key: it for key, it in self._string(keys).items() if key != "type"}
        elif keys.kind in ("unread", "brand"):
            result["propertyNames"] = unknown_at(keys.place)
        return result

    def _union(self, schema: Zod, path: Path) -> Document:
        options = schema.parts
        if all(map(_is_primitive, options)):
            return Document(type=_one_or_list([_PRIMITIVES[it.kind] for it in options]))
        are_literals = all(it.kind == "literal" and not it.meta[3] for it in options)
        if are_literals or all(it.kind == "enum" for it in options):
            values = [value for it in options for value in it.value]
            if any(not isinstance(it, str | int | float | None) for it in values):
                return unread(schema.place)
            distinct = list({(type_name(it), it): it for it in values}.values())
            return Document(type=_one_or_list([type_name(it) for it in distinct]), enum=distinct)
        made = self._each(schema, (*path, "anyOf"))
        kept = [it for it in made if it or it.unread or not self._strict_unions]
        return Document(anyOf=kept) if kept else unread(schema.place)

    def _intersection(self, schema: Zod, path: Path) -> Document:
        members: list[Any] = []
        for side in self._each(schema, (*path, "allOf")):
            if side.get("additionalProperties") is False:
                del side["additionalProperties"]
            members += side["allOf"] if "allOf" in side and side.get("type") != "string" else [side]
        return Document(allOf=members)


def _without_optional(field: Zod) -> Zod:
    """What `required()` makes of a field."""
    if field.kind != "nonoptional":
        return field
    while field.kind in ("nonoptional", "optional"):
        field = field.inner
    return field


def _is_primitive(schema: Zod) -> bool:
    return schema.kind in _PRIMITIVES and not schema.checks


def _one_or_list(types: list[str]) -> str | list[str]:
    distinct = list(dict.fromkeys(types))
    return distinct[0] if len(distinct) == 1 else distinct


def _pattern(check: str, value: Value) -> str | None:
    if check == "regex":
        return value.source if isinstance(value, Pattern) else None
    if check in FORMATS or not isinstance(value, str):
        return None
    text = "".join(it if it.isascii() and it.isalnum() and it not in "Ww" else f"\\{it}" for it in value)
    return {"startsWith": f"^{text}", "endsWith": f"{text}$"}.get(check, text)
