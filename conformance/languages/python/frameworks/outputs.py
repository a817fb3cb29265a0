"""The output schemas that the SDKs derive from a return annotation: the plain ones, and else unknown."""

import ast

from conformance.languages.python.frameworks.schemas import (
    Schema,
    SchemaWriter,
    is_field,
    origin_name,
    without_metadata,
)
from conformance.languages.python.frameworks.versions import Version
from conformance.languages.python.interpreter.library.reflection import EMPTY
from conformance.languages.python.interpreter.values import OPAQUE, Class, Subscripted, Value

_SCALARS = ("builtins.str", "builtins.int", "builtins.float", "builtins.bool")
_MAPPINGS = ("builtins.dict", "typing.Dict")
_COMPOUNDS = (*_MAPPINGS, "builtins.list", "typing.List", "typing.Union", "typing.Optional")
_MAX_DEPTH = 6


def official_output(writer: SchemaWriter, result: Value) -> Value:
    if result is EMPTY or (
        not isinstance(result, Subscripted) and origin_name(result) in ("builtins.dict", "builtins.list")
    ):
        return None
    return _schema(writer, result, {})


def fastmcp_output(version: Version, writer: SchemaWriter, result: Value) -> Value:
    if result is EMPTY or result is None or origin_name(result) == "typing.Any":
        return None
    if origin_name(result) == "builtins.dict" and not isinstance(result, Subscripted):
        return writer.of(result)
    if origin_name(result).endswith(("list", "List")) and "typing.Any" in map(
        origin_name, getattr(result, "items", ())
    ):
        return OPAQUE  # newer versions give it none
    mark: Schema = {"x-fastmcp-wrap-result": True}
    if version < (3,):
        mark["description"] = (
            "Generic wrapper for non-object return types." if version >= (2, 14, 7) else OPAQUE
        )
    return _schema(writer, result, mark)


def _schema(writer: SchemaWriter, result: Value, mark: Schema) -> Value:
    """A result that is not an object is wrapped in one, which gets the `mark`."""
    if origin_name(result) in ("typing.Any", "typing.Annotated") or not _is_plain(writer, result, _MAX_DEPTH):
        return OPAQUE
    if isinstance(result, Class) and result.members is None:
        return writer.root(writer.of_class(result))
    if isinstance(result, Class):
        return OPAQUE  # each SDK treats a bare enum in a way of its own
    schema = writer.of(result)
    if origin_name(result) not in _MAPPINGS:
        schema = {"type": "object", "properties": {"result": schema}, "required": ["result"], **mark}
    return writer.root(schema)


def _is_plain(writer: SchemaWriter, annotation: Value, depth: int) -> bool:
    """Whether pydantic describes what it writes of this type just as what it reads."""
    machine, (annotation, metadata) = writer.interpreter.machine, without_metadata(annotation)
    machine.steps += 1
    if not depth or machine.overran(0) or not all(map(_is_plain_field, metadata)):
        return False
    name = origin_name(annotation)
    if isinstance(annotation, Class):
        return annotation.members is not None or _is_plain_model(writer, annotation, depth)
    if not isinstance(annotation, Subscripted):
        return (
            annotation is None
            or name in (*_SCALARS, "typing.Any")
            or (depth < _MAX_DEPTH and name in _MAPPINGS)
        )
    if name in _MAPPINGS and [origin_name(it) for it in annotation.items[:1]] != ["builtins.str"]:
        return False
    return name == "typing.Literal" or (
        name in _COMPOUNDS and all(_is_plain(writer, it, depth - 1) for it in annotation.items)
    )


def _is_plain_model(writer: SchemaWriter, cls: Class, depth: int) -> bool:
    """A model with fields alone: a method or a configuration may change what is written."""
    *own, base = cls.ancestry
    return (
        origin_name(base) == "pydantic.BaseModel"
        and all(isinstance(it, Class) and not it.node.keywords for it in own)
        and all(isinstance(line, ast.AnnAssign | ast.Expr | ast.Pass) for it in own for line in it.node.body)
        and all(_is_plain_field(value) for it in own for value in it.values.values() if is_field(value))
        and all(
            name != "model_config"
            and _is_plain(
                writer, writer.interpreter.annotation(owner.annotations[name].annotation, owner), depth - 1
            )
            for name, owner in cls.fields().items()
        )
    )


def _is_plain_field(field: Value) -> bool:
    return is_field(field) and not any("alias" in key or key.startswith("exclude") for key in field.values)
