"""Names, attributes, truth and iteration."""

from __future__ import annotations

import ast
import builtins
import typing
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from conformance.languages.budget import MAX_ITEMS
from conformance.languages.meter import afford
from conformance.languages.python.interpreter.machine import Raised, merged_elements
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    CONTAINERS,
    DATA,
    OPAQUE,
    SCALARS,
    Arguments,
    Bound,
    Class,
    Deferred,
    External,
    Function,
    Instance,
    Module,
    Namespace,
    Native,
    OneOf,
    Opaque,
    Scope,
    Subscripted,
    Value,
    either,
    is_uncertain,
    maybe,
    primitive,
    traced,
    when_present,
)
from conformance.languages.python.syntax.parsing import docstring_of
from conformance.model.regexes import regex

if TYPE_CHECKING:
    from conformance.languages.python.interpreter.core import Interpreter

Model = Callable[[Any, Arguments], Value]  # (interpreter, arguments); a method's receiver comes first
M = TypeVar("M", bound=Model)

_BUILTINS = {name: External(f"builtins.{name}") for name in dir(builtins)}
_NOWHERE = ast.Constant(None, lineno=1, col_offset=0, end_lineno=1, end_col_offset=0)
_MAX_DOTS = 12
_ITERABLE = (*CONTAINERS, str)
# What Python, or a library's decorator that is not followed, may have put on a function.
_GIVEN_TO_FUNCTIONS = {
    *dir(lambda: None),
    *("__signature__", "__wrapped__", "__type_params__", "__annotate__", "__isabstractmethod__"),
    *("__deprecated__", "__override__", "__final__", "__fastmcp__", "__click_params__"),
}
_SOUNDS_PRIVATE = regex(r"(?i)^_|tool|mcp")


class Library:
    """What is known of the standard library and of the frameworks, by dotted name."""

    def __init__(self) -> None:
        self.models: dict[str, Model] = {}
        self.properties: dict[str, Callable[[Any, Instance], Value]] = {}
        self.constants: dict[str, Value] = {}
        self.aliases: dict[str, str] = {}  # another way to import it -> its one name
        self.lacking: set[str] = set()  # methods that do not exist: their models report the mistake
        self.opaque_methods: dict[str, Model] = {}  # called on a receiver that is not known
        self.on_escape: list[Callable[[Any, Value, Arguments], None]] = []  # a call that is not followed
        self.on_unraised: list[Callable[..., object]] = []  # a `try`, and its scope, when no handler ran

    def model(self, *names: str) -> Callable[[M], M]:
        def register(function: M) -> M:
            self.models.update(dict.fromkeys(names, function))
            return function

        return register

    def include(self, other: Library) -> None:
        self.models |= other.models
        self.properties |= other.properties
        self.constants |= other.constants
        self.aliases |= other.aliases
        self.lacking |= other.lacking
        self.opaque_methods |= other.opaque_methods
        self.on_escape += other.on_escape
        self.on_unraised += other.on_unraised

    def for_observer(self) -> Library:
        """The same, for models that take the interpreter's observer in place of the interpreter."""

        def adapted(model: Callable[..., Value]) -> Callable[..., Value]:
            return lambda interpreter, *rest: model(interpreter.observer, *rest)

        library = Library()
        library.constants, library.aliases, library.lacking = self.constants, self.aliases, self.lacking
        library.models = {name: adapted(it) for name, it in self.models.items()}
        library.properties = {name: adapted(it) for name, it in self.properties.items()}
        library.opaque_methods = {name: adapted(it) for name, it in self.opaque_methods.items()}
        library.on_escape = [adapted(it) for it in self.on_escape]
        library.on_unraised = [adapted(it) for it in self.on_unraised]
        return library

    def knows(self, name: str) -> bool:
        return name.startswith("typing.") or name in self.models or f"{name}.__init__" in self.models

    def named(self, name: str) -> Value:
        name = self.aliases.get(name, name)
        if name.startswith("typing_extensions."):
            name = "typing" + name.removeprefix("typing_extensions")
        return self.constants[name] if name in self.constants else External(name)


def load(interpreter: Interpreter, target: Namespace, name: str) -> Value:
    value = target.values.get(name, ABSENT)
    if type(value) is Deferred:
        target.values[name] = OPAQUE  # two imports may wait on each other
        try:
            return value.resolve()
        finally:
            target.values[name] = value
    if name in target.assumed:
        interpreter.machine.assuming = True
    return value


def lookup(interpreter: Interpreter, name: str, scope: Scope) -> Value:
    current: Scope | None = scope.outer.get(name, scope)
    while current is not None:
        if name in current.values and (current is scope or not current.in_class):
            return interpreter.load(current, name)
        current = current.parent
    if name in _BUILTINS:
        return _BUILTINS[name]
    return _starred(interpreter, scope.module, name)


def _starred(interpreter: Interpreter, module: Module, name: str) -> Value:
    """A name that can only have come from a library's `import *`."""
    sources = [it for it in module.star_sources if it.name != "typing" or name in typing.__all__]
    found = [interpreter.attribute(source, name) for source in sources]
    sure = [it for it in found if isinstance(it, External) and interpreter.library.knows(it.name)]
    return sure[-1] if sure else either(found)


def attribute(interpreter: Interpreter, value: Value, name: str, missing: Value = OPAQUE) -> Value:
    """`missing` is returned when the attribute surely does not exist."""
    found = _ATTRIBUTES.get(type(value), _plain_attribute)(interpreter, value, name, missing)
    return missing if missing is not OPAQUE and _is_lacking(interpreter, value, name, found) else found


def _is_lacking(interpreter: Interpreter, value: Value, name: str, found: Value) -> bool:
    """A library's objects have neither the project's own marks nor the methods known to be lacking."""
    if isinstance(found, Bound) and isinstance(found.callee, External):
        return found.callee.name in interpreter.library.lacking
    if name not in interpreter.marks or name in _GIVEN_TO_FUNCTIONS or not _SOUNDS_PRIVATE.search(name):
        return False
    if isinstance(value, External):  # a wrapper may have copied the mark from what it was given
        return not any(isinstance(it, Function | Bound | Class) for it in value.made_from or ())
    return isinstance(value, Subscripted) or (isinstance(found, External) and found.name.endswith(f".{name}"))


def _plain_attribute(interpreter: Interpreter, value: Value, name: str, missing: Value) -> Value:
    if name in getattr(value, "field_names", ()):
        return value[value.field_names.index(name)]
    if method := _method_of(value.__class__, name):
        return Bound(method, (value,))
    if isinstance(value, DATA):
        return missing
    if model := interpreter.library.opaque_methods.get(name):
        return Native(lambda arguments: model(interpreter, arguments.shifted((value,))))
    return OPAQUE


def _library_attribute(interpreter: Interpreter, value: External, name: str, missing: Value) -> Value:
    if value.name.count(".") >= _MAX_DOTS:
        return OPAQUE
    dotted = f"{value.name}.{name}"
    return interpreter.library.named(dotted) if value.made_from is None else External(dotted, value.made_from)


def _bound_attribute(interpreter: Interpreter, bound: Bound, name: str, missing: Value) -> Value:
    return interpreter.attribute(bound.callee, name, missing) if bound.keywords is None else missing


def _attribute_of_any(interpreter: Interpreter, value: OneOf, name: str, missing: Value) -> Value:
    return either(
        interpreter.attribute(it, name, missing) for it in value.options if it not in (None, ABSENT)
    )


def _module_attribute(interpreter: Interpreter, module: Module, name: str, missing: Value) -> Value:
    if name in module.values:
        return interpreter.load(module, name)
    if name == "__dict__":
        return dict(module.values)
    if submodule := interpreter.submodule(module, name):
        return submodule
    if isinstance(hook := module.values.get("__getattr__"), Function):
        return interpreter.invoke(hook, name)
    if module.star_sources:
        return _starred(interpreter, module, name)
    return OPAQUE if module.broken else missing


def inherited(
    interpreter: Interpreter, ancestry: list[Value], name: str, receiver: Instance | Class
) -> Value:
    """A member bound to its receiver: ABSENT if no class has it, opaque if a library's class may."""
    library_base = None
    for base in ancestry:
        if isinstance(base, Class):
            if name in base.values:
                return _bound(interpreter, interpreter.load(base, name), receiver)
        elif isinstance(base, External):
            dotted = f"{base.name}.{name}"
            if dotted in interpreter.library.models:
                is_factory = name.startswith(("from_", "as_proxy"))  # its model takes no receiver
                return External(dotted) if is_factory else Bound(External(dotted), (receiver,))
            if dotted in interpreter.library.properties and isinstance(receiver, Instance):
                return interpreter.library.properties[dotted](interpreter, receiver)
            if base.name not in ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"):
                library_base = library_base or External(dotted, (receiver,))
        else:
            return OPAQUE
    return library_base or ABSENT


def _bound(interpreter: Interpreter, member: Value, receiver: Instance | Class) -> Value:
    if not isinstance(member, Function) or member.binding == "static":
        return member
    if member.binding == "class":
        return Bound(member, (receiver.cls if isinstance(receiver, Instance) else receiver,))
    if isinstance(receiver, Class) and not receiver.is_made_by(member.owner):
        return member
    return (
        interpreter.invoke(member, receiver) if member.binding == "property" else Bound(member, (receiver,))
    )


def _instance_attribute(interpreter: Interpreter, instance: Instance, name: str, missing: Value) -> Value:
    if name in instance.values:
        return interpreter.load(instance, name)
    if name == "__class__":
        return instance.cls
    if name == "__dict__":
        return dict(instance.values)
    if not isinstance(instance.cls, Class):
        return interpreter.inherited([instance.cls], name, instance)
    if name == "__doc__":
        return interpreter.attribute(instance.cls, name)
    found = interpreter.inherited(instance.cls.ancestry, name, instance)
    if found is ABSENT and (hook := interpreter.special(instance, "__getattr__")):
        return interpreter.invoke(hook, name)
    return missing if found is ABSENT else found


def _class_attribute(interpreter: Interpreter, cls: Class, name: str, missing: Value) -> Value:
    if name in ("__name__", "__qualname__"):
        return cls.node.name
    if name == "__doc__" and name not in cls.values:
        return _docstring(cls.node, cls)
    if name == "__module__":
        return cls.module.name
    if name == "__dict__":
        return dict(cls.values)
    if name == "__members__" and cls.members is not None:
        return {it.values["name"]: it for it in cls.members}
    if name == "__subclasses__":
        return Native(lambda _: list(cls.subclasses))
    found = interpreter.inherited(cls.ancestry, name, cls)
    if found is ABSENT and cls.metaclass:
        found = interpreter.inherited(
            [it for it in cls.metaclass.ancestry if isinstance(it, Class)], name, cls
        )
    return missing if found is ABSENT else found


def _function_attribute(interpreter: Interpreter, function: Function, name: str, missing: Value) -> Value:
    if name in function.values:
        return interpreter.load(function, name)
    match name:
        case "__name__":
            return traced(function.name, function.node, function.file, "identifier")
        case "__qualname__" if function.closure is function.closure.module:
            return function.name
        case "__doc__":
            return _docstring(function.node, function.closure)
        case "__module__":
            return function.closure.module.name
        case "__annotations__":
            return function.values.setdefault(name, _annotations(interpreter, function))
        case "setter" | "deleter" if function.binding == "property":
            return Native(lambda _: function)
        case "__signature__" | "__wrapped__":
            return missing
    return OPAQUE if function.is_entry or name in _GIVEN_TO_FUNCTIONS else missing


_ATTRIBUTES: dict[type, Callable[[Interpreter, Any, str, Value], Value]] = {
    External: _library_attribute,
    Module: _module_attribute,
    Instance: _instance_attribute,
    Class: _class_attribute,
    Function: _function_attribute,
    Bound: _bound_attribute,
    OneOf: _attribute_of_any,
}


def _docstring(node: Any, scope: Scope) -> str | None:
    found = docstring_of(node)
    return traced(str(found.value), found, scope.module.file, "docstring") if found else None


def _annotations(interpreter: Interpreter, function: Function) -> dict[str, Value]:
    given = function.node.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    written = {it.arg: it.annotation for it in every if it and it.annotation}
    if returns := getattr(function.node, "returns", None):
        written["return"] = returns
    return {name: interpreter.annotation(node, function.closure) for name, node in written.items()}


def annotation(interpreter: Interpreter, node: ast.expr, scope: Scope) -> Value:
    """An annotation's value. They are read on demand, as most are never needed."""
    if interpreter.running.get(node):  # it asks for the signature that it is part of
        return OPAQUE
    interpreter.running[node] = 1
    try:
        return interpreter.unquoted(interpreter.evaluate(node, scope), scope)
    except Raised:
        return OPAQUE
    finally:
        interpreter.running[node] = 0


def unquoted(interpreter: Interpreter, annotation: Value, scope: Scope) -> Value:
    """Resolves a forward reference."""
    if not isinstance(annotation, str):
        return annotation
    origin = getattr(annotation, "node", _NOWHERE)
    try:
        quoted = ast.parse(annotation.strip()[:2000], mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return OPAQUE
    for part in ast.walk(quoted):
        ast.copy_location(part, origin)
        part.quoted = True  # type: ignore[attr-defined]  # it has no place of its own in the file
    if annotation in interpreter.unquoting:  # an alias that names itself
        return OPAQUE
    outer, interpreter.unquoting = interpreter.unquoting, (*interpreter.unquoting, annotation)
    try:
        value = interpreter.evaluate(quoted, scope)
    finally:
        interpreter.unquoting = outer
    return OPAQUE if isinstance(value, str) else value


def special(interpreter: Interpreter, value: Value, name: str) -> Bound | None:
    """A special method, where the project defines it."""
    if isinstance(value, Instance) and isinstance(value.cls, Class):
        method = value.cls.method(name)
        return Bound(method, (value,)) if method else None
    return None


def invoke(interpreter: Interpreter, callee: Bound | Function, *positional: Value) -> Value:
    """A call that the source does not spell out, such as a property; opaque if it raises."""
    function = callee.callee if isinstance(callee, Bound) else callee
    try:
        return interpreter.call(callee, Arguments(list(positional), {}, _NOWHERE, function.file))
    except Raised:
        return OPAQUE


def truth(interpreter: Interpreter, value: Value) -> bool | None:
    """None when it cannot be decided."""
    if value is True or value is False or value is None:
        return value is True
    value = primitive(value)
    if isinstance(value, SCALARS):
        return bool(value)
    if isinstance(value, CONTAINERS):
        if not value:
            return False
        return None if all(map(is_uncertain, value.values() if isinstance(value, dict) else value)) else True
    if isinstance(value, OneOf):
        truths = {interpreter.truth(option) for option in value.options if option is not ABSENT}
        return truths.pop() if len(truths) == 1 else None
    if isinstance(value, Opaque):
        return True if isinstance(value, Subscripted) else None
    if hook := interpreter.special(value, "__bool__") or interpreter.special(value, "__len__"):
        result = interpreter.invoke(hook)
        return bool(result) if isinstance(result, int) else None
    return None if isinstance(value, Instance) and value.is_a("builtins.dict", "builtins.list") else True


def elements(interpreter: Interpreter, value: Value) -> list[Value]:
    """What iterating gives. Some may be uncertain; ANY_NUMBER stands for all that is not known."""
    if isinstance(value, _ITERABLE):
        is_set = type(value) in (set, frozenset)  # Python's own order changes from run to run
        if len(value) > MAX_ITEMS or not afford(len(value) * (4 if is_set else 1)):
            return [ANY_NUMBER]
        if isinstance(value, dict):
            return [maybe(key) if is_uncertain(item) else key for key, item in value.items()]
        return sorted(value, key=_rank) if is_set else list(value)
    if isinstance(value, Instance) and isinstance(value.cls, Class) and value.is_a("typing.NamedTuple"):
        return [interpreter.attribute(value, name) for name in value.cls.fields()]
    if isinstance(value, Class) and value.members is not None:
        return list(value.members)
    if isinstance(value, OneOf):
        return merged_elements([interpreter.elements(it) for it in value.options if it not in (None, ABSENT)])
    if hook := interpreter.special(value, "__iter__"):
        result = interpreter.invoke(hook)
        return [ANY_NUMBER] if isinstance(result, Instance) else interpreter.elements(result)
    return [ANY_NUMBER]


@cache
def _method_of(cls: type, name: str) -> External | None:
    kind = next((kind for kind in DATA if issubclass(cls, kind)), None)
    return External(f"builtins.{kind.__name__}.{name}") if kind and hasattr(kind, name) else None


def _rank(element: Value) -> tuple[str, int]:
    element = when_present(element)
    if isinstance(element, Function):
        return element.file.name, element.node.lineno
    if isinstance(element, Instance):
        return str(element.values.get("name")) if isinstance(element.values.get("name"), str) else "", 0
    return (str(element) if isinstance(element, SCALARS) else ""), 0
