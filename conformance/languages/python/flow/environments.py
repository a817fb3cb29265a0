"""A body as one variant of its function sees it."""

import ast

from conformance.languages.python.flow.bindings import Body
from conformance.languages.python.flow.variants import Values
from conformance.languages.python.interpreter.values import Scope
from conformance.languages.python.syntax.walking import per_node


@per_node
def body_of(node: ast.AST) -> Body:
    return Body(node)


class Env:
    """A body being read, with the interpreter's scope for it if it has run."""

    def __init__(self, node: ast.AST, scope: Scope, parent: "Env | None") -> None:
        self.node = node
        self.body = body_of(node)
        self.scope = scope
        self.parent = parent
        # A function's local variables: nothing else has set them.
        self.own = self.body.local if scope.function else set()
        self.passed: dict[str, Values] = {}  # what the callers of this variant give each parameter
        self.known: dict[object, Values] = {}
