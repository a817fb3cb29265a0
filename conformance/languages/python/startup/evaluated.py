"""What a statement or an expression surely reads and calls, from its syntax alone."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from conformance.languages.python.startup.bindings import FUNCTIONS
from conformance.languages.python.syntax.walking import children, own_nodes, per_node

Use = tuple[ast.Name | ast.Attribute | ast.Call, bool]  # with whether it is awaited

_Parts = dict[type[ast.AST], Callable[[Any], Iterable[ast.AST | None]]]
_OF_STATEMENT: _Parts = {
    ast.Assign: lambda it: [it.value, *it.targets],
    ast.For: lambda it: [it.iter],
    ast.Match: lambda it: [it.subject],
    ast.ClassDef: lambda it: [*it.decorator_list, *it.bases, *it.keywords],
    **dict.fromkeys(FUNCTIONS, lambda it: [*it.decorator_list, *it.args.defaults, *it.args.kw_defaults]),
    **dict.fromkeys((ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return), lambda it: [it.value]),
    **dict.fromkeys((ast.If, ast.While), lambda it: [it.test]),
    **dict.fromkeys((ast.With, ast.AsyncWith), lambda it: [item.context_expr for item in it.items]),
}
# Any other expression evaluates all its parts.
_OF_EXPRESSION: _Parts = {
    ast.BoolOp: lambda it: it.values[:1],
    ast.IfExp: lambda it: [it.test],
    ast.Compare: lambda it: [it.left, it.comparators[0]],
    ast.Lambda: lambda _: [],
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), lambda it: [it.generators[0].iter]
    ),
}
_GUARDS_OR_DEFERS = (ast.Try, ast.TryStar, ast.With, ast.AsyncWith, ast.Lambda, ast.GeneratorExp, *FUNCTIONS)


class Annotations(Struct, frozen=True):
    uses: list[Use]
    attributes: list[ast.Attribute]  # at any depth, surely read or not


@per_node
def statement_uses(node: ast.stmt) -> list[Use]:
    """In order. Its blocks, its annotations and the insides of its calls are left out."""
    parts = _OF_STATEMENT.get(type(node))
    return _collected([], parts(node)) if parts else []


@per_node
def call_uses(node: ast.Call) -> list[Use]:
    return _collected([], (node.func, *node.keywords, *node.args))


@per_node
def unguarded_calls(node: ast.stmt) -> list[ast.Call]:
    """Those that no `try` or `with` of the statement stands round, and that are not put off until later."""
    pending: list[ast.AST] = [node]
    for each in pending:
        if not isinstance(each, _GUARDS_OR_DEFERS):
            pending += children(each)
    return [it for it in pending if isinstance(it, ast.Call)]


@per_node
def parameter_annotations(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Annotations:
    given = node.args
    return _annotations([it.annotation for it in (*given.posonlyargs, *given.args, *given.kwonlyargs)])


@per_node
def own_annotation(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.AnnAssign) -> Annotations:
    """That of a function's result, or of a variable."""
    return _annotations([node.annotation if isinstance(node, ast.AnnAssign) else node.returns])


def _annotations(nodes: list[ast.expr | None]) -> Annotations:
    inside = own_nodes(filter(None, nodes))
    return Annotations(_collected([], nodes), [it for it in inside if type(it) is ast.Attribute])


def _collected(found: list[Use], nodes: Iterable[Any], is_awaited: bool = False) -> list[Use]:
    for node in nodes:
        kind = type(node)
        if kind is ast.Name or kind is ast.Attribute:
            if kind is ast.Attribute:
                _collected(found, (node.value,))
            if isinstance(node.ctx, ast.Load):
                found.append((node, False))
        elif kind is ast.Call:
            found.append((node, is_awaited))
        elif kind is not ast.Constant and node is not None:
            _collected(found, _OF_EXPRESSION.get(kind, children)(node), kind is ast.Await)
    return found
