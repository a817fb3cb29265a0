"""A file's comments, and its code as tokens, to compare it with another."""

from collections.abc import Iterator

from conformance.languages.tokens import Token
from conformance.languages.typescript.syntax.parsing import Node, parse, span_of, text_of
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_DECLARING = ("_declaration", "_declarator", "_parameter", "method_definition", "field_definition")
_BINDING = ("formal_parameters", "array_pattern", "rest_pattern", "catch_clause")
_LEFT_OUT = frozenset({"comment", "import_statement", "hash_bang_line", ";", ",", '"', "'"})


def comments(file: SourceFile) -> list[Span]:
    """Only the places where one could start are looked up."""
    root, data = parse(file).root, file.text.encode()
    found, offset = [], 0
    while (start := data.find(b"/", offset)) >= 0:
        offset = start + 1
        if data[offset : offset + 1] in (b"/", b"*"):
            node = root.descendant_for_byte_range(start, offset)
            if node and node.type == "comment":
                found.append(span_of(file, node))
                offset = node.end_byte
    return found


def tokens(file: SourceFile) -> Iterator[Token]:
    """Semicolons, commas and the kind of quotes are a formatter's choice."""
    pending = [(parse(file).root, "")]
    while pending:
        node, role = pending.pop()
        if node.type in _LEFT_OUT:
            continue
        if node.type.endswith(("identifier", "identifier_pattern")):
            yield Token(text_of(node), True, role == "declared")
        elif node.child_count:
            declared = _declared(node)
            pending += ((it, "declared" if it in declared else "") for it in reversed(node.children))
        else:
            yield Token(" ".join(text_of(node).split()))


def _declared(node: Node) -> list[Node]:
    if node.type in _BINDING:
        return node.named_children
    if node.type.endswith(_DECLARING):
        return [*node.children_by_field_name("name"), *node.children_by_field_name("pattern")]
    return node.children_by_field_name("left" if node.type == "for_in_statement" else "parameter")
