"""The branches that a constant condition rules out."""

from collections.abc import Iterator

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.syntax.declarations import Method
from conformance.languages.java.syntax.parsing import Node
from conformance.model.spans import Span

_CHOICES = ("if_statement", "ternary_expression")
_MAX_DEPTH = 20


def _choices(method: Method) -> tuple[list[Node], set[str]]:
    """With the names of the method's variables, each of which may hide a constant."""
    nodes = [it for it in method.node.walk() if it.children]
    hidden = {
        child.text
        for node in nodes
        for child in node.children
        if child.role in ("name", "parameters")
        or node.kind.endswith(("_parameters", "pattern", "_component"))
    }
    return [it for it in nodes if it.kind in _CHOICES], hidden


def dead_branches(sources: Sources, method: Method) -> Iterator[Span]:
    choices, hidden = method.derived(_choices)

    def truth(node: Node | None, depth: int = 0) -> bool | None:
        if node is None or node.broken or depth > _MAX_DEPTH:
            return None
        if node.kind == "parenthesized_expression":
            return truth(node.children[0], depth + 1)
        if (sign := node.text_of("operator")) in ("&&", "||"):
            sides, decisive = {truth(node.get(it), depth + 1) for it in ("left", "right")}, sign == "||"
            return decisive if decisive in sides else None if None in sides else not decisive
        if any(it.kind == "identifier" and it.text in hidden for it in node.walk()):
            return None
        value = sources.values.of(node, method.owner)
        return value if isinstance(value, bool) else None

    for node in choices:
        holds = truth(node.get("condition"))
        if holds is not None and (dead := node.get("alternative" if holds else "consequence")):
            yield method.owner.file.span(dead)
