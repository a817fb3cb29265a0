"""The functions that turn a zod schema into JSON Schema."""

from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Opaque,
    Place,
    Runtime,
    Value,
)
from conformance.languages.typescript.schemas.documents import Document, common, to_value, unknown_at
from conformance.languages.typescript.schemas.nodes import Zod, entries
from conformance.languages.typescript.schemas.zod3 import DRAFT_7, Writer3
from conformance.languages.typescript.schemas.zod4 import DRAFT_2020, Writer4

_OPTIONS_3 = frozenset({"name", "target", "$refStrategy", "strictUnions", "pipeStrategy"})
_OPTIONS_4 = frozenset({"io", "target", "unrepresentable", "reused", "cycles"})


def document_3(rt: Runtime, schema: Zod, *, strict_unions: bool = False, pipes: str = "all") -> Document:
    result = Writer3(rt, strict_unions=strict_unions, pipes=pipes).write(schema)
    result["$schema"] = DRAFT_7
    return result


def document_4(rt: Runtime, schema: Zod, *, is_input: bool, is_draft_7: bool) -> tuple[Document, Zod | None]:
    """With the part for which zod throws, if there is one."""
    writer = Writer4(rt, is_input=is_input, is_draft_7=is_draft_7)
    result = writer.write(schema)
    result["$schema"] = DRAFT_7 if is_draft_7 else DRAFT_2020
    if writer.has_definitions:
        result["definitions" if is_draft_7 else "$defs"] = unknown_at(schema.place)
    return result, writer.refused


def _options(rt: Runtime, given: Value, understood: frozenset[str]) -> dict[str, Value] | None:
    if given is UNDEFINED:
        return {}
    found, is_open = entries(rt, given)
    options = {key: it.value for key, it in found.items() if it.value is not UNDEFINED}
    is_plain = all(key in understood and isinstance(it, str | bool) for key, it in options.items())
    return options if is_plain and not is_open else None


def _outline(document: Document, place: Place) -> Document:
    """Keeps the names and descriptions of the arguments, for a target that spells the rest differently."""
    for inner in document.get("properties", {}).values():
        inner.unread = unknown_at(place)
    return document


def zod_to_json_schema(rt: Runtime, arguments: Arguments) -> Value:
    schema, given, place = arguments.get(0), arguments.get(1), arguments.place
    options = {"name": given} if isinstance(given, str) else _options(rt, given, _OPTIONS_3)
    if not isinstance(schema, Zod) or options is None or options.get("target") == "openAi":
        return Opaque(place)
    if not schema.release and rt.version_of("zod", place.file):
        return Opaque(place)  # the range admits zod 4, of which it writes nothing
    path = ("#", "definitions", options["name"]) if "name" in options else ("#",)
    writer = Writer3(
        rt,
        strict_unions=bool(options.get("strictUnions")),
        pipes=options.get("pipeStrategy", "all"),
        refs=options.get("$refStrategy", "root"),
    )
    result = writer.write(schema, path) if 3 in schema.majors else Document()
    if (target := options.get("target", "jsonSchema7")) != "jsonSchema7":
        _outline(result, place)
    if "name" in options:
        result = Document({"$ref": "/".join(path), "definitions": {options["name"]: result}})
    if target != "openApi3":
        result["$schema"] = DRAFT_7 if target == "jsonSchema7" else unknown_at(place)
    return to_value(rt, result, place)


def to_json_schema(rt: Runtime, schema: Zod, given: Value, place: Place) -> Value:
    options = _options(rt, given, _OPTIONS_4)
    if options is None or options.get("reused") == "ref":
        return Opaque(place)
    target = options.get("target", "draft-2020-12")
    is_draft_7 = target in ("draft-7", "draft-07")
    result, refused = document_4(rt, schema, is_input=options.get("io") == "input", is_draft_7=is_draft_7)
    if refused and options.get("unrepresentable") != "any":
        return Opaque(refused.place)
    if not is_draft_7 and target != "draft-2020-12":
        _outline(result, place)["$schema"] = unknown_at(place)
    return to_value(rt, result, place)


def in_sdk_1(rt: Runtime, schema: Zod, major: int, side: str) -> tuple[Document, Zod | None]:
    if major == 3:
        return document_3(rt, schema, strict_unions=True, pipes=side), None
    return document_4(rt, schema, is_input=side == "input", is_draft_7=True)


def compatible_json_schema(rt: Runtime, arguments: Arguments) -> Value:
    schema, place = arguments.get(0), arguments.place
    options = _options(rt, arguments.get(1), frozenset({"strictUnions", "pipeStrategy"}))
    if not isinstance(schema, Zod) or options is None:
        return Opaque(place)
    made = [in_sdk_1(rt, schema, major, options.get("pipeStrategy", "input")) for major in schema.majors]
    if any(refused for _, refused in made):
        return Opaque(place)
    return to_value(rt, common(made[0][0], made[-1][0], unknown_at(place)), place)
