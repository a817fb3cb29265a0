"""A Java file as tokens, to compare it with another."""

from collections.abc import Iterator

from conformance.languages.java.syntax.parsing import Node, parse
from conformance.languages.tokens import Token
from conformance.source.files import SourceFile

_NAMES = ("identifier", "type_identifier")
_LEFT_OUT = ("package_declaration", "import_declaration")
_DECLARING = ("_declaration", "_declarator", "_parameter", "enum_constant", "resource", "_for_statement")


def tokens(file: SourceFile) -> Iterator[Token]:
    syntax = parse(file)
    if syntax.problem:  # its tree has been repaired, and is no longer what was written
        yield from map(Token, file.text.split())
        return
    pending = [(node, syntax.root) for node in reversed(syntax.root.children) if node.kind not in _LEFT_OUT]
    while pending:
        node, parent = pending.pop()
        if node.kind in _NAMES:
            yield Token(node.text, True, _declares(node, parent))
        elif node.children:
            yield Token(f"{node.kind}/{len(node.children)}")
            pending += ((child, node) for child in reversed(node.children))
        else:
            yield Token(_leaf(file.text[node.start : node.end], node.kind))


def _leaf(text: str, kind: str) -> str:
    """Empty brackets may hold a comment, and a text block may be indented at will."""
    return kind if text.startswith(("(", "{", "[")) else " ".join(text.split())


def _declares(name: Node, parent: Node) -> bool:
    if name.role == "name":
        return parent.kind.endswith(_DECLARING) or parent.kind == "instanceof_expression"
    return name.role == "parameters" or parent.kind in ("inferred_parameters", "type_parameter")
