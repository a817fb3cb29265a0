"""Walks of a syntax tree, in the order of `ast.walk` and several times faster.

They leave out the nodes that only name an operator or a context, such as `ast.Add` and `ast.Load`.
"""

import ast
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeVar

T = TypeVar("T")
N = TypeVar("N", bound=ast.AST)

_SCOPES = frozenset([ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda])
_LEAVES = (ast.Name, ast.Constant, ast.alias)
_PLAIN_FIELDS = ("ctx", "op", "ops", "attr", "arg", "type_comment")


class _Fields(dict[type[ast.AST], tuple[str, ...]]):
    """For each kind of node, the fields that may hold others."""

    def __missing__(self, kind: type[ast.AST]) -> tuple[str, ...]:
        self[kind] = () if kind in _LEAVES else tuple(it for it in kind._fields if it not in _PLAIN_FIELDS)
        return self[kind]


_EVERY_FIELD = _Fields()
_OWN_FIELDS = _Fields(dict.fromkeys(_SCOPES, ()))


def _extended(found: list[ast.AST], parents: Iterable[ast.AST], fields: _Fields) -> list[ast.AST]:
    node_type = ast.AST
    for parent in parents:
        for field in fields[type(parent)]:
            value = getattr(parent, field, None)
            if isinstance(value, node_type):
                found.append(value)
            elif type(value) is list:
                for item in value:
                    if isinstance(item, node_type):
                        found.append(item)
    return found


def children(node: ast.AST) -> list[ast.AST]:
    return _extended([], (node,), _EVERY_FIELD)


def walk(node: ast.AST) -> list[ast.AST]:
    found = [node]
    return _extended(found, found, _EVERY_FIELD)


def own_nodes(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    """At any depth, but not inside a function or a class."""
    found = list(nodes)
    return _extended(found, found, _OWN_FIELDS)


def per_node(compute: Callable[[N], T]) -> Callable[[N], T]:
    """Works it out once and keeps it on the node, so that mutants share it with their unchanged files.

    The result must depend on the syntax alone, and must not be changed.
    """
    key = f"{compute.__module__}.{compute.__qualname__}"

    @wraps(compute)
    def kept(node: N) -> T:
        known: dict[str, T] = node.__dict__
        if key not in known:
            known[key] = compute(node)
        return known[key]

    return kept


@per_node
def nodes_of(node: ast.AST) -> list[ast.AST]:
    """Itself and its own nodes."""
    return own_nodes([node])


@per_node
def body_nodes(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.AST]:
    return own_nodes([function.body] if isinstance(function, ast.Lambda) else function.body)


@per_node
def is_generator(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> bool:
    return not {ast.Yield, ast.YieldFrom}.isdisjoint(map(type, body_nodes(function)))
