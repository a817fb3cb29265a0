"""A function's body, and what its names stood for once the server had started. Nothing is run."""

import ast
from collections import Counter
from functools import cached_property

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.mentions import called_name, statements_in
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Bound,
    Class,
    Function,
    Instance,
    Module,
    Value,
)
from conformance.languages.python.syntax.parsing import FunctionNode, span_of
from conformance.languages.python.syntax.walking import body_nodes, is_generator, own_nodes, per_node, walk
from conformance.model.spans import Span
from conformance.source.files import SourceFile

# Decorators that leave what a call does as it is written.
_TRANSPARENT = {
    *("tool", "resource", "prompt", "call_tool", "read_resource", "get_prompt"),
    *("staticmethod", "classmethod", "wraps"),
}
_LOG_METHODS = {"debug", "info", "warning", "warn", "error", "exception", "critical", "log", "print"}


def without_await(node: ast.expr | None) -> ast.expr | None:
    return node.value if isinstance(node, ast.Await) else node


def is_log(statement: ast.stmt) -> bool:
    call = without_await(statement.value) if isinstance(statement, ast.Expr) else None
    return call is not None and called_name(call) in _LOG_METHODS


def _rebound_globals(file: SourceFile) -> frozenset[str]:
    found = (it for it in statements_in(file) if isinstance(it, ast.Global | ast.Nonlocal))
    return frozenset(name for it in found for name in it.names)


@per_node
def _mentions(function: FunctionNode) -> Counter[str]:
    return Counter(it.id for it in walk(function) if isinstance(it, ast.Name))


@per_node
def _bindings(function: FunctionNode) -> Counter[str]:
    names = [it.arg for it in walk(function.args) if isinstance(it, ast.arg)]
    for node in body_nodes(function):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.append(node.id)
        elif isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None), str):
            names.append(name)
    return Counter(names)


@per_node
def _first_values(function: FunctionNode) -> dict[str, ast.expr | None]:
    values: dict[str, ast.expr | None] = {}
    for node in body_nodes(function):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                values.setdefault(name, value)
    return values


class Body:
    def __init__(self, interpreter: Interpreter, function: Function, leading: tuple[Value, ...]) -> None:
        self.interpreter, self.function = interpreter, function
        node = function.node
        self.statements: list[ast.stmt] = (
            [ast.copy_location(ast.Return(node.body), node.body)]
            if isinstance(node, ast.Lambda)
            else node.body
        )
        names = [it.arg for it in (*node.args.posonlyargs, *node.args.args)]
        self._given = dict(zip(names, leading, strict=False))
        self.parameters = names[len(leading) :]
        self.is_async = isinstance(node, ast.AsyncFunctionDef)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        node = self.function.node
        return own_nodes(self.statements) if isinstance(node, ast.Lambda) else body_nodes(node)

    @cached_property
    def bindings(self) -> Counter[str]:
        """How many times each local name is bound."""
        return _bindings(self.function.node)

    @property
    def is_generator(self) -> bool:
        return is_generator(self.function.node)

    def span(self, node: ast.stmt | ast.expr) -> Span:
        return span_of(self.function.file, node)

    def assigned(self, node: ast.expr | None) -> ast.expr | None:
        """The expression behind a local that is set once and read once; else the node itself."""
        if isinstance(node, ast.Name) and self.bindings[node.id] == 1:
            values = _first_values(self.function.node)
            if node.id in values and _mentions(self.function.node)[node.id] == 2:
                return values[node.id]
        return node

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value):
                return value
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return tuple(map(self.value, items))
            case ast.Name(name) if name in self.bindings:
                return self._given.get(name, OPAQUE)
            case ast.Name(name) if name not in self.function.file.derived(_rebound_globals):
                return self.interpreter.lookup(name, self.function.closure)
            case ast.Attribute(owner, name):
                return self._member(self.value(owner), name)
        return OPAQUE

    def _member(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Module) and name in owner.file.derived(_rebound_globals):
            return OPAQUE
        if isinstance(owner, Module | Class | Instance) and name in owner.values:
            return self.interpreter.load(owner, name)
        if isinstance(owner, Instance) and isinstance(owner.cls, Class) and not owner.cls.subclasses:
            method = owner.cls.method(name)
            if method and method.binding != "property":
                return method if method.binding == "static" else Bound(method, (owner,))
        return OPAQUE

    def callee(self, node: ast.expr | None) -> "Body | None":
        return body_of(self.interpreter, self.value(node.func)) if isinstance(node, ast.Call) else None


def body_of(interpreter: Interpreter, value: Value) -> Body | None:
    """What a call of the value runs first. None under a library's decorator that may change that."""
    leading: tuple[Value, ...] = ()
    if isinstance(value, Bound) and not value.keywords:
        value, leading = value.callee, value.leading
    if not isinstance(value, Function):
        return None
    for decorator in getattr(value.node, "decorator_list", ()):
        if decorator in interpreter.own_decorators:  # a wrapper that it made is a function of its own
            continue
        written = decorator.func if isinstance(decorator, ast.Call) else decorator
        if getattr(written, "attr", getattr(written, "id", "")) not in _TRANSPARENT:
            return None
    return Body(interpreter, value, leading)
