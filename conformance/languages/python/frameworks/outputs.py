"""The output schemas that the SDKs derive from a return annotation."""

import ast
from collections.abc import Iterator

from conformance.languages.python.frameworks.pydantic_types import SIMPLE, Schema
from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.frameworks.schemas import (
    SchemaWriter,
    is_field,
    origin_name,
    union_members,
    without_metadata,
)
from conformance.languages.python.interpreter.instances import MODEL_BASES
from conformance.languages.python.interpreter.library.reflection import EMPTY, bare_hint
from conformance.languages.python.interpreter.values import ABSENT, OPAQUE, Class, Subscripted, Value
from conformance.model.regexes import regex

_SCALARS = ("builtins.str", "builtins.int", "builtins.float", "builtins.bool")
_MAPPINGS = ("builtins.dict", "typing.Dict")
_LISTS = ("builtins.list", "typing.List")
_SEQUENCES = (*_LISTS, "builtins.tuple", "typing.Tuple", "typing.Sequence", "collections.abc.Sequence")
_UNIONS = ("typing.Union", "typing.Optional")
_BLOCKS = r"mcp\.(types\.)?((Text|Image|Audio)Content|ResourceLink|EmbeddedResource|Content(Block)?)"
_OFFICIAL_MEDIA = regex(r"mcp\.server\.[\w.]+\.(Image|Audio)")
_OFFICIAL_CONTENT = regex(f"{_BLOCKS}|{_OFFICIAL_MEDIA.pattern}")
_FASTMCP_CONTENT = regex(rf"{_BLOCKS}|fastmcp\.[\w.]*(\bImage|\bAudio|\bFile|\bToolResult)")
_CALL_RESULT = "mcp.types.CallToolResult"
_LAST_OF_MCP_1 = (1, 30, 999)


def official_output(major: int, reader: Reader, writer: SchemaWriter, result: Value) -> Value:
    """`major` is the release that the import needs, whatever the manifest admits."""
    version = min(reader.version("mcp"), _LAST_OF_MCP_1) if major == 1 else reader.version("mcp")
    base, metadata = without_metadata(result)
    if origin_name(base) == _CALL_RESULT and version >= (1, 20):
        return official_output(major, reader, writer, metadata[0]) if metadata else None
    if base is EMPTY or _OFFICIAL_MEDIA.fullmatch(origin_name(base)):
        return None
    if version >= (2, 1) and any(
        _OFFICIAL_CONTENT.fullmatch(origin_name(it)) for it in _parts(base, (*_SEQUENCES, *_UNIONS))
    ):
        return None
    name = origin_name(base)
    if isinstance(base, Class):
        if base.members is not None:
            return None
        is_used_as_is = base.inherits(*MODEL_BASES, "pydantic.RootModel") or (
            base.inherits("typing.TypedDict") and version >= (2, 1)
        )
        return _known(writer, writer.of_model(base)) if is_used_as_is else _from_hints(writer, base)
    if not isinstance(base, Subscripted):
        if name in ("typing.Any", "builtins.object") or name.startswith(("datetime.", "pathlib.", "uuid.")):
            return None
        if name.startswith("builtins.") and name not in SIMPLE:
            return None
        if base is not None and not name.startswith(("builtins.", "typing.")):
            return OPAQUE
    elif isinstance(base.origin, Class):
        return OPAQUE
    elif name in (_MAPPINGS if version >= (2, 4) else _MAPPINGS[:1]) and [
        origin_name(it) for it in base.items[:1]
    ] == ["builtins.str"]:
        return _known(writer, writer.root(writer.of(base)))
    return _wrapped(writer, result, {})


def _from_hints(writer: SchemaWriter, cls: Class) -> Value:
    """The official SDK makes a model of any other class, from its bare hints and its attributes."""
    if not all(
        isinstance(it, Class) or origin_name(it) in ("typing.TypedDict", "abc.ABC") for it in cls.ancestry
    ):
        return OPAQUE
    schema: Schema = {"type": "object", "properties": {}}
    for name, owner in cls.fields().items():
        hint = writer.interpreter.annotation(owner.annotations[name].annotation, owner)
        default = owner.values.get(name, ABSENT)
        if cls.inherits("typing.TypedDict"):
            default = ABSENT if writer.key_is_required(owner, hint) else None
        elif getattr(getattr(default, "cls", None), "name", "") == "dataclasses.field":
            default = default.values.get("default", ABSENT)
        if not name.startswith("_"):
            writer.add_property(schema, name, bare_hint(hint), default)
    return _known(writer, writer.root(schema)) if cls.fields() else None


def fastmcp_output(reader: Reader, writer: SchemaWriter, result: Value) -> Value:
    version, base = reader.version("fastmcp"), without_metadata(result)[0]
    name, items = origin_name(base), getattr(base, "items", ())
    if result is EMPTY or result is None or origin_name(result) == "typing.Any":
        return None
    if any(_FASTMCP_CONTENT.fullmatch(origin_name(it)) for it in _parts(base)):
        return None
    if version >= (4,) and name == _CALL_RESULT:
        return None if base is result else OPAQUE
    if version >= (3, 2) and "builtins.bytes" in map(origin_name, _parts(base, _UNIONS)):
        return None if version >= (3, 3) else OPAQUE
    if version >= (4, 1) and name in _SEQUENCES:
        is_open = not name.lower().endswith("tuple") or not items or items[-1] is Ellipsis
        if is_open and all(it is Ellipsis or origin_name(it) == "typing.Any" for it in items):
            return None
    writer.is_serializing, writer.serializes_by_alias = True, version < (4,)
    if isinstance(base, Class) and base.members is None and not base.inherits("pydantic.RootModel"):
        return _known(writer, writer.of_model(base)) if base is result else OPAQUE
    if (schema := writer.of(result)).get("type") == "object":
        return _known(writer, writer.root(schema))
    mark: Schema = {"x-fastmcp-wrap-result": True}
    if version < (3, 3):  # the wrapper has a docstring, which only a recent pydantic serves
        is_sure = (2, 14, 7) <= version < (3, 2)
        mark["description"] = "Generic wrapper for non-object return types." if is_sure else OPAQUE
    return _wrapped(writer, result, mark)


def _parts(annotation: Value, through: tuple[str, ...] | None = None) -> Iterator[Value]:
    """The type and those that it is made of, not counting a model's fields."""
    annotation = without_metadata(annotation)[0]
    yield annotation
    if isinstance(annotation, Subscripted) and (through is None or origin_name(annotation) in through):
        for item in annotation.items:
            yield from _parts(item, through)


def _wrapped(writer: SchemaWriter, result: Value, mark: Schema) -> Value:
    schema: Schema = {"type": "object", "properties": {}, **mark}
    writer.add_property(schema, "result", result, ABSENT)
    return _known(writer, writer.root(schema))


def _known(writer: SchemaWriter, schema: Schema) -> Value:
    """A type that pydantic cannot describe leaves the tool with no output schema at all."""
    return OPAQUE if writer.met_unknown_type else schema


def takes_only_its_schema(result: Value) -> bool:
    """Whether no alias, validator or conversion lets through a value that the output schema refuses."""
    return all(
        _has_fields_alone(it)
        if isinstance(it, Class)
        else it is None or origin_name(it) in (*_SCALARS, *_MAPPINGS, *_LISTS, "typing.Literal")
        for it in union_members(result)
    )


def _has_fields_alone(cls: Class) -> bool:
    own = [it for it in cls.ancestry if isinstance(it, Class)]
    fields = [field for it in own for field in it.values.values() if is_field(field)]
    return (
        not cls.inherits("pydantic.RootModel")
        and not any("alias" in key for field in fields for key in field.values)
        and not any(it.node.keywords or "model_config" in it.values for it in own)
        and all(isinstance(line, ast.AnnAssign | ast.Expr | ast.Pass) for it in own for line in it.node.body)
        and not any(getattr(node, "arg", None) == "alias" for it in own for node in ast.walk(it.node))
    )
