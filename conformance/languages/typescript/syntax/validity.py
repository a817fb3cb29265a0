"""Tells a mistake from a gap in the grammar, and says where the mistake is."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from conformance.model.facts import Problem, ProblemKind
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_MARKS: tuple[tuple[ProblemKind, re.Pattern[bytes]], ...] = (
    ("merge-markers", re.compile(rb"(?m)^(?:<{7}|>{7})(?: .*)?$")),
    ("fence", re.compile(rb"(?m)(?<![\\`])(?:```|^~~~(?=[\w+-]*$))[\w`+-]*")),
)
_TEXTS = frozenset({"comment", "string_fragment", "regex_pattern", "jsx_text"})
_CLOSING = {"(": ")", "[": "]", "{": "}", "${": "}"}
_LONGEST_QUOTE = 30


def errors(root: Node) -> Iterator[Node]:
    """In the order of the text. One may hold others."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [it for it in node.children if it.has_error or it.is_missing]
        if node.is_error or not inner:
            yield node
        pending += reversed(inner)


def marked(file: SourceFile, root: Node, data: bytes) -> Problem | None:
    """A fence reads as an empty template and a tagged one, so the grammar may well accept it."""
    for kind, pattern in _MARKS if root.has_error or b"```" in data else ():
        for mark in pattern.finditer(data):
            node = root.descendant_for_byte_range(mark.start(), mark.start() + 1)
            if node is None or node.type not in _TEXTS:
                return Problem(
                    kind, mark[0].decode(errors="replace").strip(), _span(file, data, *mark.span())
                )
    return None


def mistake(file: SourceFile, root: Node, data: bytes, *, only_brackets: bool) -> Problem | None:
    """`only_brackets` is for a dialect that no grammar knows in full."""
    unclosed, stray = _brackets(root)
    if only_brackets and not (unclosed or stray):
        return None
    found = list(errors(root))
    end = len(data.rstrip())
    # Where the parser gave up on all the rest, the error starts far above the mistake.
    first = next((it for it in found if it.end_byte < end), None)
    if unclosed and not stray and first is None:
        bracket = unclosed[-1]
        ends_whole = re.search(rb"(?m)^[})\]]+;?\Z|^\S.*;\Z", data[max(0, end - 200) : end])
        detail = f"'{bracket.type}' was never closed"
        return Problem("syntax" if ends_whole else "truncated", detail, _span_of(file, data, bracket))
    node = first or stray or found[-1]
    if node.is_missing:
        detail = f"missing {node.type}" if node.is_named else f"missing '{node.type}'"
    else:
        quote = data[node.start_byte : node.end_byte].decode(errors="replace").partition("\n")[0]
        detail = f"unexpected '{quote[:_LONGEST_QUOTE]}'" if quote else "invalid syntax"
    is_cut = first is None and stray is None and not data[:end].endswith((b";", b"}"))
    return Problem("truncated" if is_cut else "syntax", detail, _span_of(file, data, node))


def _brackets(root: Node) -> tuple[list[Node], Node | None]:
    """Those that stay open, and the first that closes nothing. What holds no error is balanced."""
    opened: list[Node] = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_missing:
            continue
        if node.has_error:
            pending += reversed(node.children)
        elif node.type in _CLOSING:
            opened.append(node)
        elif node.type in _CLOSING.values():
            if not opened or _CLOSING[opened[-1].type] != node.type:
                return opened, node
            opened.pop()
    return opened, None


def _span_of(file: SourceFile, data: bytes, node: Node) -> Span:
    line_end = data.find(b"\n", node.start_byte, node.end_byte)
    return _span(file, data, node.start_byte, node.end_byte if line_end < 0 else line_end)


def _span(file: SourceFile, data: bytes, start: int, end: int) -> Span:
    return file.span(*(len(data[:it].decode(errors="ignore")) for it in (start, end)))
