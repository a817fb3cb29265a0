"""Parses with tree-sitter. Its own nodes are used, so code that is not followed costs only its parse."""

import re
from functools import cache

import tree_sitter
from msgspec import Struct

from conformance.model.facts import Problem
from conformance.model.spans import Span
from conformance.source.decoding import Decoded
from conformance.source.files import SourceFile

Node = tree_sitter.Node  # a new object at each access: compare with == or by `id`, never with `is`

_ESCAPE = re.compile(r"(?s)\\(?:u\{([0-9a-fA-F]+)\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_SHORT_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


class Syntax(Struct, frozen=True):
    root: Node
    problem: Problem | None = None


def parse(file: SourceFile) -> Syntax:
    return file.derived(_parse)


def _parse(file: SourceFile) -> Syntax:
    grammar = _grammar(file.name.rpartition(".")[2])
    return Syntax(tree_sitter.Parser(grammar).parse(file.text.encode()).root_node, file.problem)


@cache
def _grammar(extension: str) -> tree_sitter.Language:
    if "ts" not in extension:
        import tree_sitter_javascript

        return tree_sitter.Language(tree_sitter_javascript.language())
    import tree_sitter_typescript as grammars

    return tree_sitter.Language(
        grammars.language_tsx() if extension == "tsx" else grammars.language_typescript()
    )


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def children(node: Node | None) -> list[Node]:
    """Without punctuation and comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def span_of(file: SourceFile, node: Node) -> Span:
    (line, column), (end_line, end_column) = node.start_point, node.end_point
    return file.byte_span(line + 1, column, end_line + 1, end_column)


def string_value(literal: Node) -> str:
    """What a string, or a template without substitutions, says."""
    return unescaped(text_of(literal)[1:-1])


def unescaped(written: str) -> str:
    if "\\" not in written:
        return written
    # Two escapes may be the halves of one character.
    return _ESCAPE.sub(_escaped, written).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _escaped(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2] or escape[3]:
        return chr(min(int(digits, 16), 0x10FFFF))
    return _SHORT_ESCAPES.get(escape[4], escape[4])


def is_valid(text: str) -> bool:
    """As TypeScript or as JavaScript."""
    return any(not parse(SourceFile(it, it, Decoded(text))).problem for it in ("text.ts", "text.jsx"))
