"""The library calls in an `except` block that start-up did not enter. Nothing is evaluated."""

import ast
from collections.abc import Iterator, Sequence

from conformance.languages.python.flow.returns import own_nodes
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    External,
    Function,
    Module,
    Scope,
    Value,
)

_MAX_DEPTH = 2


def library_calls(
    body: Sequence[ast.AST], scope: Scope, depth: int = 0
) -> Iterator[tuple[External, Arguments]]:
    """With those of the project's functions that it calls by name."""
    for node in (it for it in own_nodes(body) if isinstance(it, ast.Call)):
        callee = _value(node.func, scope)
        if isinstance(callee, External) and all(it.arg for it in node.keywords):
            keywords = {it.arg: _value(it.value, scope) for it in node.keywords if it.arg}
            yield (
                callee,
                Arguments([_value(it, scope) for it in node.args], keywords, node, scope.module.file),
            )
        elif isinstance(callee, Function) and depth < _MAX_DEPTH and isinstance(callee.node.body, list):
            yield from library_calls(callee.node.body, callee.closure, depth + 1)


def _value(node: ast.expr, scope: Scope) -> Value:
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return node.value if isinstance(node, ast.Constant) and not attributes else OPAQUE
    while node.id not in scope.values and scope.parent:
        scope = scope.parent
    value = scope.values.get(node.id, External(f"builtins.{node.id}"))
    for name in reversed(attributes):
        if isinstance(value, External):
            value = External(f"{value.name}.{name}", value.made_from)
        else:
            value = value.values.get(name, OPAQUE) if isinstance(value, Module) else OPAQUE
    return value
