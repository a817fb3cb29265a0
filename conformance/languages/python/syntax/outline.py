"""A Python file as tokens, to compare it with another."""

import ast
from collections.abc import Iterator

from conformance.languages.python.syntax.parsing import parse
from conformance.languages.tokens import Token
from conformance.source.files import SourceFile

_DECLARING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.arg, ast.ExceptHandler)


def tokens(file: SourceFile) -> Iterator[Token]:
    module = parse(file).module
    if module is None:
        yield from map(Token, file.text.split())
        return
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant):
            yield Token(hex(node.value) if type(node.value) is int else ascii(node.value))  # of any length
            continue
        children = [child for child in ast.iter_child_nodes(node) if not _is_left_out(child)]
        if children or node is not module:
            yield Token(f"{type(node).__name__}/{len(children)}")
        declares = isinstance(node, _DECLARING) or isinstance(getattr(node, "ctx", None), ast.Store)
        for _, value in ast.iter_fields(node):
            if isinstance(value, str):
                yield Token(value, True, declares)
        pending += reversed(children)


def _is_left_out(node: ast.AST) -> bool:
    is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_prose or isinstance(node, ast.Import | ast.ImportFrom | ast.expr_context)
