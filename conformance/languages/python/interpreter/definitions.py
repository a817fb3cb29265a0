"""Statements that bind names: assignments, functions and classes."""

import ast

from conformance.languages.python.interpreter.expressions import Expressions
from conformance.languages.python.interpreter.operators import key_of, safely
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    Arguments,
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

_ENUM_BASES = ("enum.Enum", "enum.StrEnum", "enum.IntEnum", "enum.Flag", "enum.IntFlag")


class Definitions(Expressions):
    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        """ABSENT deletes."""
        self.assuming |= self.frames[-1].steering > 0
        if isinstance(target, ast.Name):
            self.store(scope.outer.get(target.id, scope), target.id, value)
        elif isinstance(target, ast.Attribute):
            self.set_attribute(self.evaluate(target.value, scope), target.attr, value)
        elif isinstance(target, ast.Subscript):
            self._set_item(self.evaluate(target.value, scope), self.evaluate(target.slice, scope), value)
        elif isinstance(target, ast.Tuple | ast.List):
            for part, element in zip(target.elts, self._unpacked(target.elts, value), strict=True):
                self.assign(part.value if isinstance(part, ast.Starred) else part, element, scope)

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        for option in options_of(owner):
            if isinstance(option, Namespace):
                self.store(option, name, value)

    def _set_item(self, collection: Value, index: Value, value: Value) -> None:
        if isinstance(collection, dict):
            self.will_change(collection)
            if value is ABSENT:
                collection.pop(key_of(index), None)
            else:
                collection[key_of(index)] = value
        elif isinstance(collection, list) and isinstance(index, int) and is_complete(collection):
            self.will_change(collection)
            safely(collection.pop, index) if value is ABSENT else safely(collection.__setitem__, index, value)
        elif hook := self.special(collection, "__setitem__"):
            self.invoke(hook, index, value)
        else:
            self.forget(collection)

    def _unpacked(self, targets: list[ast.expr], value: Value) -> list[Value]:
        stars = [position for position, target in enumerate(targets) if isinstance(target, ast.Starred)]
        versions = []
        for option in options_of(value):
            items = self.elements(option)
            if stars and len(items) >= len(targets) - 1 and is_complete(items):
                rest = slice(stars[0], len(items) - (len(targets) - stars[0] - 1))
                items[rest] = [items[rest]]
            known = len(items) == len(targets) and is_complete(items)
            versions.append(items if known else [OPAQUE] * len(targets))
        return [either(column) for column in zip(*versions, strict=True)]

    def _assignment(self, node: ast.Assign, scope: Scope) -> None:
        value = self.evaluate(node.value, scope)
        for target in node.targets:
            self.assign(target, value, scope)

    def _annotated_assignment(self, node: ast.AnnAssign, scope: Scope) -> None:
        if isinstance(scope, Class) and isinstance(node.target, ast.Name):
            origin = getattr(node.annotation, "value", node.annotation)
            if "ClassVar" not in (getattr(origin, "id", ""), getattr(origin, "attr", "")):
                scope.annotations[node.target.id] = node
        if node.value:
            self.assign(node.target, self.evaluate(node.value, scope), scope)

    def _augmented_assignment(self, node: ast.AugAssign, scope: Scope) -> None:
        current, operand = self.evaluate(node.target, scope), self.evaluate(node.value, scope)
        if isinstance(current, list) and isinstance(node.op, ast.Add):
            extend = self.attribute(current, "extend")
            self.call(extend, Arguments([operand], {}, node.value, scope.module.file))
        else:
            self.assign(node.target, self.operate(node.op, current, operand, node.value, scope), scope)

    def _type_alias(self, node: ast.stmt, scope: Scope) -> None:
        self.assign(node.name, self.annotation(node.value, scope), scope)  # type: ignore[attr-defined]

    def _delete(self, node: ast.Delete, scope: Scope) -> None:
        for target in node.targets:
            self.assign(target, ABSENT, scope)

    def _outer_names(self, node: ast.Global | ast.Nonlocal, scope: Scope) -> None:
        for name in node.names:
            owner = scope.module if isinstance(node, ast.Global) else scope.parent
            while owner and owner.parent and name not in owner.values:
                owner = owner.parent
            scope.outer[name] = owner or scope

    def _define_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> None:
        decorators = [self.evaluate(decorator, scope) for decorator in node.decorator_list]
        self._decorate_and_store(node, decorators, self.function(node, scope), scope)

    def _decorate_and_store(
        self,
        node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef,
        decorators: list[Value],
        value: Value,
        scope: Scope,
    ) -> None:
        for expression, decorator in zip(reversed(node.decorator_list), reversed(decorators), strict=True):
            self.visited.add(expression)
            arguments = Arguments([value], {}, expression, scope.module.file)
            arguments.decorated = node
            value = self.call(decorator, arguments)
        self.store(scope.outer.get(node.name, scope), node.name, value)

    def _define_class(self, node: ast.ClassDef, scope: Scope) -> None:
        decorators = [self.evaluate(decorator, scope) for decorator in node.decorator_list]
        bases = [self.evaluate(base, scope) for base in node.bases]
        cls = Class(
            self.clock, node, scope, [it.origin if isinstance(it, Subscripted) else it for it in bases]
        )
        self.run_body(node.body, cls)
        if cls.inherits(*_ENUM_BASES):
            self._make_members(cls)
        parents = [base for base in cls.ancestry[1:] if isinstance(base, Class)]
        for parent in parents:
            if parent in bases:
                self.will_change(parent.subclasses)
                parent.subclasses.append(cls)
        hook = next(
            (it.values["__init_subclass__"] for it in parents if "__init_subclass__" in it.values), None
        )
        if isinstance(hook, Function):
            keywords = {it.arg: self.evaluate(it.value, scope) for it in node.keywords if it.arg}
            self.call(hook, Arguments([cls], keywords, node.bases[0], scope.module.file))
        self._decorate_and_store(node, decorators, cls, scope)

    def _make_members(self, cls: Class) -> None:
        cls.members = []
        for name, value in cls.values.items():
            if name.startswith("_") or isinstance(value, Function | Class):
                continue
            if isinstance(value, External) and value.name == "enum.auto":
                value = name.lower() if cls.inherits("enum.StrEnum") else len(cls.members) + 1
                if isinstance(value, str):
                    value = traced(value, cls.node, cls.module.file, "identifier")
            member = cls.values[name] = Instance(self.clock, cls)
            member.values.update(name=name, value=value)
            cls.members.append(member)
