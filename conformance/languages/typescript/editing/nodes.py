"""Finds the syntax at a place, and edits the lists and objects that it is part of."""

import json
import re
from collections.abc import Iterator
from typing import Any

from conformance.edit.editor import DoesNotFit, between, deletion
from conformance.languages.typescript.syntax.parsing import (
    Node,
    children,
    parse,
    span_of,
    string_value,
    text_of,
)
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

FUNCTIONS = frozenset({"arrow_function", "function_expression", "function_declaration", "method_definition"})
_WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"})


def node_at(file: SourceFile, span: Span) -> Node:
    """The innermost one that covers the span."""
    start, end = (len(file.text[:offset].encode()) for offset in file.offsets(span))
    return needed(parse(file).root.named_descendant_for_byte_range(start, end))


def needed(node: Node | None) -> Node:
    if node is None:
        raise DoesNotFit
    return node


def field(node: Node, name: str) -> Node:
    return needed(node.child_by_field_name(name))


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def descendants(node: Node, stop_at: frozenset[str] = frozenset()) -> Iterator[Node]:
    """In the order of the text, the node included."""
    pending = [node]
    while pending:
        yield (each := pending.pop())
        if each.type not in stop_at:
            pending += reversed(each.named_children)


def bare(node: Node) -> Node:
    """Without brackets and type assertions."""
    while node.type in _WRAPPERS:
        node = children(node)[0]
    return node


def function_at(file: SourceFile, handler: Span) -> Node:
    """From its name, or from the whole of it."""
    node = node_at(file, handler)
    if node.type not in FUNCTIONS and node.parent:
        holder = node.parent
        node = holder if holder.type in FUNCTIONS else bare(field(holder, "value"))
    if node.type not in FUNCTIONS:
        raise DoesNotFit
    return node


def method_of(call: Node) -> str:
    """The `b` of `a.b()`."""
    callee = call.child_by_field_name("function") if call.type == "call_expression" else None
    return text_of(callee and callee.child_by_field_name("property"))


def arguments_of(call: Node) -> list[Node]:
    return children(call.child_by_field_name("arguments"))


def key_of(entry: Node) -> str | None:
    """Of an object or a pattern. None for a spread or a computed key."""
    if entry.type.startswith("shorthand_property"):
        return text_of(entry)
    key = next(filter(None, map(entry.child_by_field_name, ("key", "name", "left"))), None)
    if key is None or key.type == "computed_property_name":
        return None
    return string_value(key) if key.type == "string" else text_of(key)


def entries_of(literal: Node) -> dict[str, Node]:
    """Refuses an object whose keys cannot all be seen."""
    keyed = {key: entry for entry in children(literal) if (key := key_of(entry)) is not None}
    if literal.type != "object" or len(keyed) != len(children(literal)):
        raise DoesNotFit
    return keyed


def key_text(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_$][\w$]*", key, re.ASCII) else as_code(key)


def as_code(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_data(node: Node) -> Any:
    """What a literal says, if JSON could say it."""
    node = bare(node)
    if node.type == "object":
        return {key: as_data(field(entry, "value")) for key, entry in entries_of(node).items()}
    if node.type == "array":
        return [as_data(item) for item in children(node)]
    if node.type == "string":
        return string_value(node)
    try:
        return json.loads(text_of(node))
    except ValueError:
        raise DoesNotFit from None


def without(file: SourceFile, item: Node) -> Edit:
    """Takes an item from a list, with the comma that follows it: any list may end in a comma."""
    after = item.next_sibling
    while after and after.is_extra:
        after = after.next_sibling
    last = after if after and after.type == "," else item
    return deletion(file, between(span_of(file, item), span_of(file, last)))


def with_entry(file: SourceFile, literal: Node, key: str, code: str | None) -> Edit:
    """None takes the entry away."""
    entry = entries_of(literal).get(key)
    if code is None:
        return without(file, needed(entry))
    written = f"{key_text(key)}: {code}"
    if entry:
        return Edit(span_of(file, entry), written)
    return Edit(span_of(file, literal.children[0]).end, f" {written},")
