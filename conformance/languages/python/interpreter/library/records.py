"""Records in which projects describe their tools, and their conversion from and to dictionaries."""

from functools import partial

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.instances import MODEL_BASES
from conformance.languages.python.interpreter.library.builtin import copy_with, first
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    Arguments,
    Class,
    External,
    Instance,
    Native,
    Opaque,
    Subscripted,
    Value,
    is_complete,
    is_small,
    maybe,
)

library = Library()

_MAX_DEPTH = 8
_MAX_SIZE = 20_000
_LISTS = ("builtins.list", "typing.List")


@library.model("collections.namedtuple")
def _named_tuple(interpreter: Interpreter, call: Arguments) -> Value:
    given = call.get(1, "field_names")
    names = given.replace(",", " ").split() if isinstance(given, str) else interpreter.elements(given)
    if call.keywords.keys() - {"field_names"} or not all(isinstance(it, str) for it in names):
        return OPAQUE
    row = type("Row", (tuple,), {"field_names": tuple(names)})
    return Native(lambda values: row(values.get(*it, OPAQUE) for it in enumerate(names)))


def _fields(interpreter: Interpreter, record: Value) -> Value:
    if not (isinstance(record, Instance) and isinstance(record.cls, Class) and record.cls.fields()):
        return OPAQUE
    return {name: interpreter.attribute(record, name) for name in record.cls.fields()}


def _as_data(interpreter: Interpreter, value: Value, depth: int = 0) -> Value:
    interpreter.machine.steps += 1
    if isinstance(value, Instance) and (getattr(value.cls, "is_record", False) or value.is_a(*MODEL_BASES)):
        value = _fields(interpreter, value)
    if not isinstance(value, list | dict):
        return value
    if depth > _MAX_DEPTH or interpreter.machine.overran(0) or not is_small(value, _MAX_SIZE):
        return OPAQUE
    if isinstance(value, list):
        return [_as_data(interpreter, it, depth + 1) for it in value]
    return {key: _as_data(interpreter, it, depth + 1) for key, it in value.items()}


@library.model("dataclasses.asdict")
def _as_dict(interpreter: Interpreter, call: Arguments) -> Value:
    return OPAQUE if call.keywords else _as_data(interpreter, first(call))


@library.model("pydantic.BaseModel.model_dump", "pydantic.BaseModel.dict")
def _dump(interpreter: Interpreter, call: Arguments) -> Value:
    fields = _as_data(interpreter, first(call))
    if not isinstance(fields, dict) or call.is_open or call.keywords.keys() - {"exclude_none"}:
        return OPAQUE
    if not call.keywords.get("exclude_none"):
        return fields
    return {
        name: maybe(it) if isinstance(it, Opaque) else it for name, it in fields.items() if it is not None
    }


def _validated(interpreter: Interpreter, call: Arguments, kind: Value, value: Value, depth: int = 0) -> Value:
    """Pydantic makes models of the dictionaries that stand where models are declared."""
    if depth > _MAX_DEPTH or interpreter.machine.overran(0):
        return OPAQUE
    convert = partial(_validated, interpreter, call, depth=depth + 1)
    if (
        isinstance(kind, Subscripted)
        and isinstance(value, list)
        and getattr(kind.origin, "name", "") in _LISTS
    ):
        return [convert(kind.items[0], it) for it in value] if kind.items else value
    if not isinstance(value, dict):
        return value
    if isinstance(kind, External) and (
        model := interpreter.library.models.get(f"{kind.name}.model_validate")
    ):
        return model(interpreter, call.replaced([value]))
    if not (isinstance(kind, Class) and kind.inherits(*MODEL_BASES)):
        return value
    given = call.replaced([])
    for name, owner in kind.fields().items():
        if (field := value.get(name, ABSENT)) is not ABSENT:
            given.keywords[name] = convert(
                interpreter.annotation(owner.annotations[name].annotation, owner), field
            )
    # Any other key may be the alias of a field.
    given.is_open = not is_complete(value) or len(given.keywords) < len(value)
    return interpreter.call(kind, given)


@library.model("pydantic.BaseModel.model_validate", "pydantic.BaseModel.parse_obj")
def _validate(interpreter: Interpreter, call: Arguments) -> Value:
    value = call.get(1, "obj")
    if isinstance(value, dict) and isinstance(first(call), Class):
        return _validated(interpreter, call, first(call), value)
    return External("pydantic.BaseModel.model_validate", tuple(call.positional))


library.models |= {
    "typing.NamedTuple._asdict": lambda interpreter, call: _fields(interpreter, first(call)),
    "typing.NamedTuple._replace": copy_with,
}
