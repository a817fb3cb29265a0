"""What each `return` of a function gives, and whether it tells of an exception that was caught."""

import ast
from collections.abc import Sequence

from msgspec.structs import replace

from conformance.languages.failures import tells_of_failure
from conformance.languages.python.interpreter.mentions import called_name
from conformance.languages.python.syntax.parsing import span_of
from conformance.languages.python.syntax.walking import children, walk
from conformance.model.outlines import Return
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAKES_DATA = regex(
    r"str|repr|dict|.*\.(?:dumps|format|join|format_exc)|(?:\w+\.)*(?:TextContent|(?:Call)?ToolResult)"
)
_ERROR_FLAG = regex(r"is_?[eE]rror")
_CHECKS = regex(r"raise|check|ensure|assert|validate|verify|require")
_MAX_NESTING = 3  # of calls, each the argument of the one before


def own_nodes(body: Sequence[ast.AST]) -> list[ast.AST]:
    """Without the inside of the functions and classes that it defines."""
    pending = list(body)
    for node in pending:
        if not isinstance(node, _DEFINITIONS):
            pending += children(node)
    return pending


def returns_of(file: SourceFile, nodes: list[ast.AST], parameter: str | None) -> tuple[Return, ...]:
    # An inner handler comes later, and so takes its own returns.
    handlers = {
        it: each for each in nodes if isinstance(each, ast.ExceptHandler) for it in own_nodes(each.body)
    }
    vetted = _vetted(nodes)
    return tuple(
        _return(file, node, node.value, handlers.get(node), nodes, parameter, vetted)
        for node in nodes
        if isinstance(node, ast.Return) and node.value
    )


def _return(
    file: SourceFile,
    node: ast.Return,
    value: ast.expr,
    handler: ast.ExceptHandler | None,
    nodes: list[ast.AST],
    parameter: str | None,
    vetted: set[str],
) -> Return:
    assigned = {
        target.id: each.value
        for each in (own_nodes(handler.body) if handler else nodes)
        if isinstance(each, ast.Assign) and each.lineno <= node.lineno
        for target in each.targets
        if isinstance(target, ast.Name)
    }
    if handler is None:
        assigned = {name: it for name, it in assigned.items() if name not in vetted}
    value = _behind(value, assigned)
    parts = walk(value)
    parts += [it for each in parts if isinstance(each, ast.Name) for it in walk(assigned.get(each.id, each))]
    texts = [it.value for it in parts if isinstance(it, ast.Constant) and isinstance(it.value, str)]
    keywords = [it.arg for it in parts if isinstance(it, ast.keyword) and it.arg and not _is_false(it.value)]
    is_flagged = any(map(_ERROR_FLAG.fullmatch, (*texts, *keywords)))
    shows = bool(handler) and any(
        isinstance(it, ast.Name) and it.id == getattr(handler, "name", "") for it in parts
    )
    place = span_of(file, node)
    return replace(
        Return(place, False) if is_flagged else _result(file, place, value, assigned),
        reports_failure=handler is not None and tells_of_failure((*texts, *keywords), shows_exception=shows),
        echoes=isinstance(value, ast.Name) and value.id == parameter,
    )


def _vetted(nodes: list[ast.AST]) -> set[str]:
    """The variables that decide whether it fails: a failure that one holds may go no further."""
    guards = [it.test for it in nodes if isinstance(it, ast.If) and _may_fail(it.body[-1])]
    guards += (it.value for it in nodes if isinstance(it, ast.Expr) and _CHECKS.search(called_name(it.value)))
    return {it.id for test in guards for it in walk(test) if isinstance(it, ast.Name)}


def _may_fail(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Return) or not isinstance(statement.value, ast.Call):
        return isinstance(statement, ast.Raise)
    is_flagged = any(_ERROR_FLAG.fullmatch(it.arg or "") for it in statement.value.keywords)
    return is_flagged or not _is_data(statement.value)


def _behind(value: ast.expr, assigned: dict[str, ast.expr]) -> ast.expr:
    value = assigned.get(value.id, value) if isinstance(value, ast.Name) else value
    return value.value if isinstance(value, ast.Await) else value


def _result(
    file: SourceFile, place: Span, value: ast.expr, assigned: dict[str, ast.expr], depth: int = 0
) -> Return:
    is_plain = _is_data(value)
    if not isinstance(value, ast.Call):
        return Return(place, is_plain)
    given = None
    if len(value.args) == 1 and depth < _MAX_NESTING:
        given = _result(file, place, _behind(value.args[0], assigned), assigned, depth + 1)
    if given and called_name(value) in ("dumps", "loads"):
        return replace(given, plain=is_plain or given.plain)
    return Return(place, True) if is_plain else Return(place, False, span_of(file, value), given=given)


def _is_false(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is False


def _is_data(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return bool(_MAKES_DATA.fullmatch(ast.unparse(node.func))) and all(it.arg for it in node.keywords)
    return isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp | ast.Dict | ast.List)
