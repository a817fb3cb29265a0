"""Building objects, with the calls that Python, dataclasses and pydantic make on the way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    SCALARS,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Opaque,
    Value,
    is_complete,
    primitive,
)

if TYPE_CHECKING:
    from conformance.languages.python.interpreter.core import Interpreter

FIELD = "pydantic.Field"
SETTINGS_BASES = ("pydantic_settings.BaseSettings", "pydantic.BaseSettings")
MODEL_BASES = ("pydantic.BaseModel", *SETTINGS_BASES)
_DEFAULT_HOLDERS = (FIELD, "dataclasses.field", "typer.Option", "typer.Argument")
VALIDATES = "<validates>"  # what a validator's decorator leaves on its function


class Validation(Struct, frozen=True):
    fields: tuple[Value, ...]  # none for the whole model
    is_before: bool


def default_of(interpreter: Interpreter, declared: Value, missing: Value = ABSENT) -> Value:
    """The default that a `Field(...)`, `field(...)` or `typer.Option(...)` holds, or the value itself."""
    if not (isinstance(declared, Instance) and declared.is_a(*_DEFAULT_HOLDERS) and declared.site):
        return missing if declared is ABSENT or declared is Ellipsis else declared
    site = declared.site
    if (factory := site.keywords.get("default_factory")) is not None:
        return interpreter.call(factory, site.replaced([]))
    default = site.get(0, "default", ABSENT)
    return missing if default is ABSENT or default is Ellipsis else default


def instantiate(interpreter: Interpreter, cls: Class, arguments: Arguments) -> Value:
    if cls.metaclass and (hook := cls.metaclass.method("__call__")):
        before = interpreter.last_instance.get(cls)
        made = interpreter.call(hook, arguments.shifted((cls,)))
        if not isinstance(made, Opaque):
            return made
        if interpreter.last_instance.get(cls) is not before:  # it went through a cache that is not followed
            return interpreter.last_instance[cls]
    return construct(interpreter, cls, arguments)


def construct(interpreter: Interpreter, cls: Class, arguments: Arguments) -> Value:
    """What `type.__call__` does."""
    if cls.members is not None:
        return _member(cls.members, primitive(arguments.get(0, "value", OPAQUE)))
    if cls.inherits("typing.TypedDict"):
        return interpreter.call(External("builtins.dict"), arguments)
    hook = cls.method("__new__")
    instance = interpreter.call(hook, arguments.shifted((cls,))) if hook else OPAQUE
    if isinstance(instance, Opaque):
        instance = Instance(interpreter.machine.clock, cls)
    if not (
        isinstance(instance, Instance) and isinstance(instance.cls, Class) and cls in instance.cls.ancestry
    ):
        return instance
    instance.site = instance.site or arguments
    interpreter.last_instance[instance.cls] = instance
    has_fields = cls.is_record or cls.inherits("typing.NamedTuple", *MODEL_BASES)
    if has_fields and not instance.cls.method("__init__"):
        fill_fields(interpreter, instance, arguments)
    elif isinstance(found := interpreter.inherited(instance.cls.ancestry, "__init__", instance), Bound):
        interpreter.call(found, arguments)
    return instance


def _member(members: list[Instance], wanted: Value) -> Value:
    if isinstance(wanted, Opaque):
        return OPAQUE
    for member in members:
        if member is wanted or (isinstance(wanted, SCALARS) and member.values["value"] == wanted):
            return member
    return OPAQUE


def fill_fields(interpreter: Interpreter, instance: Instance, arguments: Arguments) -> None:
    """What the generated `__init__` of a dataclass or a pydantic model does."""
    machine, cls = interpreter.machine, instance.cls
    assert isinstance(cls, Class)
    from_environment, assuming = cls.inherits(*SETTINGS_BASES), machine.assuming
    validators = list(_validators(cls))
    for validator, validation in validators:
        if validation.is_before and not validation.fields:
            given = _validate(interpreter, validator, cls, dict(arguments.keywords))
            arguments = arguments.shifted()
            if isinstance(given, dict) and is_complete(given):
                arguments.keywords = given
            else:
                arguments.keywords, arguments.is_open = {}, True
    for position, name in enumerate(cls.fields()):
        machine.assuming = not arguments.settled_by_default.isdisjoint((position, name))
        value = arguments.get(position, name, ABSENT)
        is_validated = value is not ABSENT or from_environment  # a model's defaults are not
        if value is ABSENT:
            declared = interpreter.inherited([it for it in cls.ancestry if isinstance(it, Class)], name, cls)
            value = default_of(interpreter, declared, OPAQUE)
            machine.assuming |= from_environment
        for validator, validation in validators if is_validated else ():
            if name in validation.fields or "*" in validation.fields:
                value = _validate(interpreter, validator, cls, value)
        machine.store(instance, name, value)
    machine.assuming = assuming
    if hook := interpreter.special(instance, "__post_init__"):
        interpreter.invoke(hook)
    elif hook := interpreter.special(instance, "model_post_init"):
        interpreter.invoke(hook, None)
    for validator, validation in validators:
        if not validation.is_before and not validation.fields:
            _validate(interpreter, validator, cls, instance)


def _validators(cls: Class) -> Iterator[tuple[Function, Validation]]:
    classes = (it for it in reversed(cls.ancestry) if isinstance(it, Class))
    for member in {name: it for base in classes for name, it in base.values.items()}.values():
        if isinstance(member, Function) and isinstance(mark := member.values.get(VALIDATES), Validation):
            yield member, mark


def _validate(interpreter: Interpreter, validator: Function, cls: Class, value: Value) -> Value:
    takes_class = validator.binding == "class" or any(it.arg == "cls" for it in validator.node.args.args[:1])
    return interpreter.invoke(validator, *([cls] if takes_class else []), value)
