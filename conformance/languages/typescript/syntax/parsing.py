"""Parses with tree-sitter. Its own nodes are used, so code that is not followed costs only its parse."""

import re
from functools import cache

import tree_sitter
from msgspec import Struct

from conformance.languages.typescript.selection import is_bundle
from conformance.languages.typescript.syntax import repairs, validity
from conformance.languages.typescript.syntax.unbundling import unbundled
from conformance.model.facts import Problem
from conformance.model.spans import Span
from conformance.source.decoding import Decoded
from conformance.source.files import SourceFile

Node = tree_sitter.Node  # a new object at each access: compare with == or by `id`, never with `is`

_ESCAPE = re.compile(r"(?s)\\(?:u\{([0-9a-fA-F]+)\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_FENCE_LINE = re.compile(rb"(?m)^(?:```|~~~)[\w`+-]*[ \t]*$")
_FLOW = re.compile(r"(?m)^\s*(?://|/?\*).*@(?:no)?flow\b")
_ROUNDS = 4
_SHORT_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


class Syntax(Struct, frozen=True):
    root: Node
    problem: Problem | None = None


def parse(file: SourceFile) -> Syntax:
    return file.derived(_parse)


def _parse(file: SourceFile) -> Syntax:
    extension = file.name.rpartition(".")[2]
    if file.problem or is_bundle(file):
        return Syntax(_tree(b"", extension), file.problem)
    if (own := unbundled(file)) and not (root := _tree(own.encode(), extension)).has_error:
        return Syntax(root)
    data = file.text.encode()
    root = _tree(data, extension)
    is_flow = root.has_error and "ts" not in extension and bool(_FLOW.search(file.text))
    if root.has_error:
        root = _repaired(data, "tsx" if is_flow else extension)
    if problem := validity.marked(file, root, data):
        unfenced = _FENCE_LINE.sub(lambda it: b" " * len(it[0]), data)
        return Syntax(_tree(unfenced, extension), problem)
    return Syntax(root, validity.mistake(file, root, data, only_brackets=is_flow) if root.has_error else None)


def _tree(data: bytes | bytearray, extension: str) -> Node:
    return tree_sitter.Parser(_grammar(extension)).parse(data).root_node


def _repaired(data: bytes, extension: str) -> Node:
    """An error may hide the next, so it takes some rounds. The tree with the fewest errors is kept."""
    trees, parsed = [_tree(data, extension)], data
    while trees[-1].has_error and len(trees) <= _ROUNDS:
        spans = ((it.start_point.row, it.end_point.row) for it in validity.errors(trees[-1]))
        mended = repairs.repaired(parsed, {row for start, end in spans for row in range(start - 1, end + 2)})
        if mended == parsed:
            break
        parsed, shown = mended, bytearray(mended)
        trees.append(_tree(shown, extension))
        shown[:] = data  # the nodes take their text from it, and so give what was written
    return min(trees, key=lambda root: sum(1 for _ in validity.errors(root)))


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
    found = node.named_children if node else []
    for child in found:
        if child.is_extra:
            return [it for it in found if not it.is_extra]
    return found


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
