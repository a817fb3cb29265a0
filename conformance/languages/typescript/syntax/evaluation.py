"""What the syntax alone shows of which code is evaluated, and of where a name may be bound."""

import re
from collections.abc import Collection, Iterator

from conformance.languages.typescript.syntax.parsing import Node, children, parse
from conformance.languages.typescript.syntax.searches import whole_word
from conformance.source.files import SourceFile

# By type of node, the fields that are evaluated whenever it is. With none, all its children are.
_EAGER: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("program", "expression_statement", "lexical_declaration", "await_expression"), ()),
    **dict.fromkeys(("arguments", "object", "array", "return_statement", "parenthesized_expression"), ()),
    **dict.fromkeys(("variable_declaration", "spread_element"), ()),
    **dict.fromkeys(("variable_declarator", "pair"), ("value",)),
    "assignment_expression": ("right",),
    "export_statement": ("declaration", "value"),
    "member_expression": ("object",),
    "call_expression": ("function", "arguments"),
    "new_expression": ("constructor", "arguments"),
}


def evaluated(start: Node, through: Collection[str] = _EAGER) -> Iterator[Node]:
    pending = [start]
    while pending:
        yield (node := pending.pop())
        if node.type in through:
            parts = _parts(node)
            may_be_skipped = node.type == "call_expression" and b"?." in (node.text or b"")
            pending += reversed(parts[:1] if may_be_skipped else parts)


def _parts(node: Node) -> list[Node]:
    fields = _EAGER[node.type]
    return [it for it in map(node.child_by_field_name, fields) if it] if fields else children(node)


def occurrences(file: SourceFile, name: str) -> Iterator[Node]:
    """In code, and not as the name of a property."""
    for match in re.finditer(whole_word(name).encode(), file.text.encode()):
        node = parse(file).root.descendant_for_byte_range(*match.span())
        if node and "identifier" in node.type and node.type != "property_identifier":
            yield node


def bindings(file: SourceFile, name: str) -> Iterator[Node]:
    """Each mention of the name that is not plainly a use of its value."""
    return (it for it in occurrences(file, name) if not is_plain_use(it))


def is_plain_use(name: Node) -> bool:
    return name.parent is not None and name.parent.type in _EAGER and name in _parts(name.parent)
