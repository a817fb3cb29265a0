"""A function's body, and what its names stood for once the server had started. Nothing is run."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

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
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
# Decorators that leave what a call does as it is written.
_TRANSPARENT = {
    *("tool", "resource", "prompt", "call_tool", "read_resource", "get_prompt"),
    *("staticmethod", "classmethod", "wraps"),
}
_LOG_METHODS = {"debug", "info", "warning", "warn", "error", "exception", "critical", "log", "print"}


def own_nodes(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Without those of the functions and classes inside."""
    pending = list(roots)
    for node in pending:
        yield node
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def without_await(node: ast.expr | None) -> ast.expr | None:
    return node.value if isinstance(node, ast.Await) else node


def is_log(statement: ast.stmt) -> bool:
    call = without_await(statement.value) if isinstance(statement, ast.Expr) else None
    return call is not None and called_name(call) in _LOG_METHODS


def _rebound_globals(file: SourceFile) -> frozenset[str]:
    found = (it for it in statements_in(file) if isinstance(it, ast.Global | ast.Nonlocal))
    return frozenset(name for it in found for name in it.names)


@lru_cache(maxsize=256)  # a dispatcher's helpers are followed once for each tool
def _bindings(function: FunctionNode) -> Counter[str]:
    names = [it.arg for it in ast.walk(function.args) if isinstance(it, ast.arg)]
    for node in own_nodes([function.body] if isinstance(function, ast.Lambda) else function.body):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.append(node.id)
        elif isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None), str):
            names.append(name)
    return Counter(names)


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
        return list(own_nodes(self.statements))

    @cached_property
    def bindings(self) -> Counter[str]:
        """How many times each local name is bound."""
        return _bindings(self.function.node)

    @property
    def is_generator(self) -> bool:
        return any(isinstance(it, ast.Yield | ast.YieldFrom) for it in self.nodes)

    def span(self, node: ast.stmt | ast.expr) -> Span:
        return span_of(self.function.file, node)

    def assigned(self, node: ast.expr | None) -> ast.expr | None:
        """The expression behind a local that is set once and read once; else the node itself."""
        if isinstance(node, ast.Name) and self.bindings[node.id] == 1:
            everywhere = ast.walk(self.function.node)
            if sum(isinstance(it, ast.Name) and it.id == node.id for it in everywhere) == 2:
                for each in self.nodes:
                    match each:
                        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                            if name == node.id:
                                return value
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
    """What a call of the value runs first. None under a decorator that may change that."""
    leading: tuple[Value, ...] = ()
    if isinstance(value, Bound) and not value.keywords:
        value, leading = value.callee, value.leading
    if not isinstance(value, Function):
        return None
    for decorator in getattr(value.node, "decorator_list", ()):
        written = decorator.func if isinstance(decorator, ast.Call) else decorator
        if getattr(written, "attr", getattr(written, "id", "")) not in _TRANSPARENT:
            return None
    return Body(interpreter, value, leading)
