"""Statements that bind names: assignments, functions and classes."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from conformance.languages.python.interpreter.operators import key_of, safely
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Namespace,
    Scope,
    Subscripted,
    Value,
    either,
    is_complete,
    options_of,
    traced,
)

if TYPE_CHECKING:
    from conformance.languages.python.interpreter.core import Interpreter

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_ENUM_BASES = ("enum.Enum", "enum.StrEnum", "enum.IntEnum", "enum.Flag", "enum.IntFlag")


def assign(interpreter: Interpreter, target: ast.expr, value: Value, scope: Scope) -> None:
    """ABSENT deletes."""
    if interpreter.frames[-1].steering:
        interpreter.machine.assuming = True
    if isinstance(target, ast.Name):
        interpreter.machine.store(scope.outer.get(target.id, scope), target.id, value)
    elif isinstance(target, ast.Attribute):
        interpreter.set_attribute(interpreter.evaluate(target.value, scope), target.attr, value)
    elif isinstance(target, ast.Subscript):
        _set_item(
            interpreter,
            interpreter.evaluate(target.value, scope),
            interpreter.evaluate(target.slice, scope),
            value,
        )
    elif isinstance(target, ast.Tuple | ast.List):
        for part, element in zip(target.elts, _unpacked(interpreter, target.elts, value), strict=True):
            interpreter.assign(part.value if isinstance(part, ast.Starred) else part, element, scope)


def set_attribute(interpreter: Interpreter, owner: Value, name: str, value: Value) -> None:
    for option in options_of(owner):
        if isinstance(option, Namespace):
            interpreter.machine.store(option, name, value)
        if isinstance(option, Function | Class):
            interpreter.marks.add(name)


def _set_item(interpreter: Interpreter, collection: Value, index: Value, value: Value) -> None:
    if isinstance(collection, dict):
        interpreter.machine.will_change(collection)
        if value is ABSENT:
            collection.pop(key_of(index), None)
        else:
            collection[key_of(index)] = value
    elif isinstance(collection, list) and isinstance(index, int) and is_complete(collection):
        interpreter.machine.will_change(collection)
        safely(collection.pop, index) if value is ABSENT else safely(collection.__setitem__, index, value)
    elif hook := interpreter.special(collection, "__setitem__"):
        interpreter.invoke(hook, index, value)
    else:
        interpreter.machine.forget(collection)


def _unpacked(interpreter: Interpreter, targets: list[ast.expr], value: Value) -> list[Value]:
    stars = [position for position, target in enumerate(targets) if isinstance(target, ast.Starred)]
    versions = []
    for option in options_of(value):
        items = interpreter.elements(option)
        if stars and len(items) >= len(targets) - 1 and is_complete(items):
            rest = slice(stars[0], len(items) - (len(targets) - stars[0] - 1))
            items[rest] = [items[rest]]
        known = len(items) == len(targets) and is_complete(items)
        versions.append(items if known else [OPAQUE] * len(targets))
    return [either(column) for column in zip(*versions, strict=True)]


def assignment(interpreter: Interpreter, node: ast.Assign, scope: Scope) -> None:
    value = interpreter.evaluate(node.value, scope)
    for target in node.targets:
        interpreter.assign(target, value, scope)


def annotated_assignment(interpreter: Interpreter, node: ast.AnnAssign, scope: Scope) -> None:
    if isinstance(scope, Class) and isinstance(node.target, ast.Name):
        origin = getattr(node.annotation, "value", node.annotation)
        if "ClassVar" not in (getattr(origin, "id", ""), getattr(origin, "attr", "")):
            scope.annotations[node.target.id] = node
    if node.value:
        interpreter.assign(node.target, interpreter.evaluate(node.value, scope), scope)


def augmented_assignment(interpreter: Interpreter, node: ast.AugAssign, scope: Scope) -> None:
    current, operand = interpreter.evaluate(node.target, scope), interpreter.evaluate(node.value, scope)
    if isinstance(current, list) and isinstance(node.op, ast.Add):
        extend = interpreter.attribute(current, "extend")
        interpreter.call(extend, Arguments([operand], {}, node.value, scope.module.file))
    else:
        interpreter.assign(
            node.target, interpreter.operate(node.op, current, operand, node.value, scope), scope
        )


def type_alias(interpreter: Interpreter, node: ast.stmt, scope: Scope) -> None:
    interpreter.assign(node.name, interpreter.annotation(node.value, scope), scope)  # type: ignore[attr-defined]


def delete(interpreter: Interpreter, node: ast.Delete, scope: Scope) -> None:
    for target in node.targets:
        interpreter.assign(target, ABSENT, scope)


def outer_names(interpreter: Interpreter, node: ast.Global | ast.Nonlocal, scope: Scope) -> None:
    for name in node.names:
        owner = scope.module if isinstance(node, ast.Global) else scope.parent
        while owner and owner.parent and name not in owner.values:
            owner = owner.parent
        scope.outer[name] = owner or scope


def define_function(
    interpreter: Interpreter, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope
) -> None:
    decorators = _decorators(interpreter, node, scope)
    _decorate_and_store(interpreter, node, decorators, interpreter.function(node, scope), scope)


def _decorators(interpreter: Interpreter, node: _Definition, scope: Scope) -> list[tuple[ast.expr, Value]]:
    """In the order in which they are applied."""
    found: list[tuple[ast.expr, Value]] = []
    for expression in node.decorator_list:
        found.insert(0, (expression, interpreter.evaluate(expression, scope)))
    return found


def _decorate_and_store(
    interpreter: Interpreter,
    node: _Definition,
    decorators: list[tuple[ast.expr, Value]],
    value: Value,
    scope: Scope,
) -> None:
    for expression, decorator in decorators:
        interpreter.visited.add(expression)
        if isinstance(decorator.callee if isinstance(decorator, Bound) else decorator, Function):
            interpreter.own_decorators.add(expression)
        value = interpreter.call(decorator, Arguments([value], {}, expression, scope.module.file, node))
    interpreter.machine.store(scope.outer.get(node.name, scope), node.name, value)


def define_class(interpreter: Interpreter, node: ast.ClassDef, scope: Scope) -> None:
    decorators = _decorators(interpreter, node, scope)
    bases = [interpreter.evaluate(base, scope) for base in node.bases]
    cls = Class(
        interpreter.machine.clock,
        node,
        scope,
        [it.origin if isinstance(it, Subscripted) else it for it in bases],
    )
    keywords = {it.arg: interpreter.evaluate(it.value, scope) for it in node.keywords if it.arg}
    if isinstance(metaclass := keywords.pop("metaclass", None), Class):
        cls.metaclass = metaclass
    interpreter.run_body(node.body, cls)
    if cls.inherits(*_ENUM_BASES):
        _make_members(interpreter, cls)
    parents = [base for base in cls.ancestry[1:] if isinstance(base, Class)]
    for parent in parents:
        if parent in bases:
            interpreter.machine.will_change(parent.subclasses)
            parent.subclasses.append(cls)
    if hook := next(filter(None, (it.method("__init_subclass__") for it in parents)), None):
        interpreter.call(hook, Arguments([cls], keywords, node.bases[0], scope.module.file))
    if cls.metaclass:
        header = node.bases[0] if node.bases else node.keywords[0].value
        site = Arguments([node.name, tuple(bases), cls.values], keywords, header, scope.module.file)
        outer, interpreter.new_class = interpreter.new_class, cls
        try:
            for name, receiver in (("__new__", cls.metaclass), ("__init__", cls)):
                if hook := cls.metaclass.method(name):
                    interpreter.call(hook, site.shifted((receiver,)))
        finally:
            interpreter.new_class = outer
    _decorate_and_store(interpreter, node, decorators, cls, scope)


def _make_members(interpreter: Interpreter, cls: Class) -> None:
    cls.members = []
    for name, value in cls.values.items():
        if not isinstance(name, str) or name.startswith("_") or isinstance(value, Function | Class):
            continue
        if isinstance(value, External) and value.name == "enum.auto":
            value = name.lower() if cls.inherits("enum.StrEnum") else len(cls.members) + 1
            if isinstance(value, str):
                value = traced(value, cls.node, cls.module.file, "identifier")
        member = cls.values[name] = Instance(interpreter.machine.clock, cls)
        member.values.update(name=name, value=value)
        cls.members.append(member)
