"""What a file's code mentions. Comments and docstrings are not code."""

import ast

from conformance.languages.python.syntax.parsing import parse
from conformance.languages.python.syntax.walking import per_node, walk
from conformance.source.files import SourceFile

BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_COMMON_LEAVES = frozenset([ast.Assign, ast.AnnAssign, ast.Expr, ast.Return, ast.Raise, ast.ImportFrom])


def statements_in(file: SourceFile) -> list[ast.AST]:
    """At any depth. It is much faster than a walk of every node."""
    module = parse(file).module
    return _statements(module) if module else []


@per_node
def _statements(module: ast.Module) -> list[ast.AST]:
    found: list[ast.AST] = []
    pending: list[ast.AST] = list(module.body)
    while pending:
        found.append(statement := pending.pop())
        if type(statement) not in _COMMON_LEAVES:
            for block in BLOCKS:
                pending += getattr(statement, block, ())
    return found


def nodes_in(file: SourceFile) -> list[ast.AST]:
    module = parse(file).module
    return walk(module) if module else []


def mentions(file: SourceFile, *parts: str) -> bool:
    """Whether any of them is part of a name, or of a string that the code uses."""
    return any(part in file.text and part in file.derived(words_in) for part in parts)


def words_in(file: SourceFile) -> str:
    nodes = nodes_in(file)
    unused = {it.value for it in nodes if isinstance(it, ast.Expr)}
    fields = (
        value
        for it in nodes
        if it not in unused or not isinstance(it, ast.Constant)
        for _, value in ast.iter_fields(it)
    )
    return " ".join({it for it in fields if isinstance(it, str)})


def called_name(node: ast.AST) -> str:
    """The last name of what a call calls."""
    callee = node.func if isinstance(node, ast.Call) else None
    return getattr(callee, "attr", None) or getattr(callee, "id", "")


@per_node
def decorator_name(node: ast.expr) -> str:
    return ast.unparse(getattr(node, "func", node)).rpartition(".")[2]
