"""The branches that a constant condition rules out."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping

from conformance.languages.python.interpreter.mentions import statements_in
from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.languages.python.syntax.walking import walk
from conformance.model.spans import Span
from conformance.source.files import SourceFile


def dead_branches(file: SourceFile) -> list[Span]:
    """Under a literal."""
    return list(_ruled_out(file, {}))


def dormant_branches(file: SourceFile) -> list[Span]:
    """Under a name that the file binds once, to a literal. Another module may still set it."""
    if (module := parse(file).module) is None:
        return []
    constants = {
        target.id: bool(it.value.value)
        for it in module.body
        if isinstance(it, ast.Assign | ast.AnnAssign) and isinstance(it.value, ast.Constant)
        for target in (it.targets if isinstance(it, ast.Assign) else [it.target])
        if isinstance(target, ast.Name)
    }
    if not any(_ruled_out(file, constants)):  # as in most files, whose names need then not be counted
        return []
    bound = Counter(
        it.arg if isinstance(it, ast.arg) else it.id
        for it in walk(module)
        if isinstance(it, ast.arg) or (isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store))
    )
    return list(_ruled_out(file, {name: it for name, it in constants.items() if bound[name] == 1}))


def _ruled_out(file: SourceFile, constants: Mapping[str, bool]) -> Iterator[Span]:
    for node in statements_in(file):
        if isinstance(node, ast.If) and (holds := _truth(node.test, constants)) is not None:
            yield from (span_of(file, it) for it in (node.orelse if holds else node.body))


def _truth(test: ast.expr, constants: Mapping[str, bool]) -> bool | None:
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Name(name):
            return constants.get(name)
        case ast.UnaryOp(ast.Not(), ast.Name(name)) if name in constants:
            return not constants[name]
        case ast.BoolOp(operator, operands):
            decisive = isinstance(operator, ast.Or)
            return decisive if any(_truth(it, constants) is decisive for it in operands) else None
    return None
