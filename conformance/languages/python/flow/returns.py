"""What each `return` of a function gives, and whether it tells of an exception that was caught."""

import ast
from collections.abc import Sequence

from conformance.languages.failures import tells_of_failure
from conformance.languages.python.syntax.parsing import span_of
from conformance.languages.python.syntax.walking import children, walk
from conformance.model.outlines import Return
from conformance.model.regexes import regex
from conformance.source.files import SourceFile

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAKES_DATA = regex(
    r"str|repr|dict|.*\.(?:dumps|format|join|format_exc)|(?:\w+\.)*(?:TextContent|(?:Call)?ToolResult)"
)
_ERROR_FLAG = regex(r"is_?[eE]rror")


def own_nodes(body: Sequence[ast.AST]) -> list[ast.AST]:
    """Without the inside of the functions and classes that it defines."""
    pending = list(body)
    for node in pending:
        if not isinstance(node, _DEFINITIONS):
            pending += children(node)
    return pending


def returns_of(file: SourceFile, nodes: list[ast.AST]) -> tuple[Return, ...]:
    # An inner handler comes later, and so takes its own returns.
    handlers = {
        it: each for each in nodes if isinstance(each, ast.ExceptHandler) for it in own_nodes(each.body)
    }
    return tuple(
        _return(file, node, node.value, handlers.get(node), nodes)
        for node in nodes
        if isinstance(node, ast.Return) and node.value
    )


def _return(
    file: SourceFile,
    node: ast.Return,
    value: ast.expr,
    handler: ast.ExceptHandler | None,
    nodes: list[ast.AST],
) -> Return:
    assigned = {
        target.id: each.value
        for each in (own_nodes(handler.body) if handler else nodes)
        if isinstance(each, ast.Assign) and each.lineno <= node.lineno
        for target in each.targets
        if isinstance(target, ast.Name)
    }
    value = assigned.get(value.id, value) if isinstance(value, ast.Name) else value
    value = value.value if isinstance(value, ast.Await) else value
    parts = walk(value)
    parts += [it for each in parts if isinstance(each, ast.Name) for it in walk(assigned.get(each.id, each))]
    texts = [it.value for it in parts if isinstance(it, ast.Constant) and isinstance(it.value, str)]
    keywords = [it.arg for it in parts if isinstance(it, ast.keyword) and it.arg and not _is_false(it.value)]
    is_flagged = any(map(_ERROR_FLAG.fullmatch, (*texts, *keywords)))
    is_plain = not is_flagged and _is_data(value)
    shows = bool(handler) and any(
        isinstance(it, ast.Name) and it.id == getattr(handler, "name", "") for it in parts
    )
    return Return(
        span_of(file, node),
        is_plain,
        span_of(file, value) if isinstance(value, ast.Call) and not is_plain and not is_flagged else None,
        handler is not None and tells_of_failure((*texts, *keywords), shows_exception=shows),
    )


def _is_false(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is False


def _is_data(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return bool(_MAKES_DATA.fullmatch(ast.unparse(node.func))) and all(it.arg for it in node.keywords)
    return isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp | ast.Dict | ast.List)
