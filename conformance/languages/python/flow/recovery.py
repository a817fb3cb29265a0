"""Where a body goes on after a failure, and where it only refuses to."""

import ast
from collections.abc import Iterable, Iterator, Sequence


def recovering(nodes: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    for node in nodes:
        match node:
            case ast.Try(body, _, _, _) | ast.TryStar(body, _, _, _):
                if not all(_gives_up(it.body) for it in node.handlers):
                    yield from body
            case ast.With(managers, body) if any("suppress" in ast.unparse(it) for it in managers):
                yield from body


def refusing(nodes: Iterable[ast.AST]) -> Iterator[ast.expr]:
    return (it.test for it in nodes if isinstance(it, ast.If) and not it.orelse and _gives_up(it.body))


def _gives_up(block: Sequence[ast.stmt]) -> bool:
    has_a_choice = any(isinstance(it, ast.If | ast.Try | ast.Match) for it in block)
    return isinstance(block[-1], ast.Raise) and not has_a_choice
