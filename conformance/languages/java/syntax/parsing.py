"""Parses Java into plain nodes. The only module that knows tree-sitter."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter
import tree_sitter_java
from msgspec import Struct

from conformance.languages.causes import diagnose
from conformance.languages.java.syntax import repairs
from conformance.model.facts import Problem
from conformance.source.files import SourceFile

_COMMENTS = frozenset({"line_comment", "block_comment"})
_LEAVES = frozenset({"string_literal", "character_literal"})
_KEEP_KEYWORDS = frozenset({"modifiers", "import_declaration", "method_reference"})
# The parser's memory grows with the square of such a run.
_ENDLESS_GENERICS = re.compile(r"(?:<[\w$.,?\s]*+){500}")


class Node(Struct, eq=False):
    """Offsets count characters. Comments and most punctuation are left out."""

    kind: str
    role: str | None  # the grammar's name for its place in the parent
    start: int
    end: int
    text: str  # of a leaf
    broken: bool  # it is, or holds, a syntax error
    children: list["Node"]

    def get(self, role: str) -> "Node | None":
        for child in self.children:
            if child.role == role:
                return child
        return None

    def text_of(self, role: str) -> str:
        child = self.get(role)
        return child.text if child else ""

    def inside(self, role: str) -> list["Node"]:
        child = self.get(role)
        return child.children if child else []

    def of_kind(self, *kinds: str) -> list["Node"]:
        return [child for child in self.children if child.kind in kinds]

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if node.children:
                pending += reversed(node.children)


class Syntax(Struct, frozen=True):
    root: Node
    problem: Problem | None = None


def parse(file: SourceFile) -> Syntax:
    """A file that is not valid gives its problem, and as much of its tree as can be saved."""
    if problem := file.problem or _over_limit(file):
        return Syntax(Node("program", None, 0, 0, "", False, []), problem)
    text = repairs.as_ascii(file.text)
    root = parse_text(text, file.text)
    if root.broken:
        text = repairs.without_newer_syntax(text)
        root = parse_text(text, file.text)
    if not root.broken:
        return Syntax(root)
    problem = _problem(file, root, text)
    return Syntax(parse_text(repairs.salvaged(text), file.text), problem)


def parse_text(text: str, original: str) -> Node:
    """Parses ASCII `text`; leaves take their text from the same offsets of `original`."""
    cursor = tree_sitter.Parser(_language()).parse(text.encode("ascii")).walk()
    top = parent = Node("", None, 0, 0, "", False, [])
    parents, size = [], len(original)
    while found := cursor.node:
        kind, role = found.type, cursor.field_name
        wanted = found.is_named or found.is_missing or role == "operator" or parent.kind in _KEEP_KEYWORDS
        if wanted and kind not in _COMMENTS:
            start, end = found.byte_range
            if end > size:
                start, end = min(start, size), size
            node = Node(kind, role, start, end, "", found.has_error or found.is_error, [])
            parent.children.append(node)
            if found.is_missing:
                node.kind, node.text, node.broken = "MISSING", kind, True
            elif kind not in _LEAVES and cursor.goto_first_child():
                parents.append(parent)
                parent = node
                continue
            else:
                node.text = original[start:end]
                if "\\" in node.text and kind.endswith("identifier"):
                    node.text = repairs.decode_unicode_escapes(node.text)
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return top.children[0]
            parent = parents.pop()
    return top


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_java.language())


def _over_limit(file: SourceFile) -> Problem | None:
    if file.text.count("<") >= 500 and (run := _ENDLESS_GENERICS.search(repairs.code_only(file.text))):
        return Problem("limit", "'<' nested too deeply", file.span(run.start(), run.start() + 1))
    return None


def _problem(file: SourceFile, root: Node, text: str) -> Problem:
    node = root
    while inner := next((child for child in node.children if child.broken), None):
        node = inner
    code = repairs.code_only(text)
    if code.count("{") > code.count("}"):
        last = len(file.text.rstrip())
        if not code.rstrip().endswith("}") or node.end >= last:
            return diagnose(file, "unexpected end of file", file.span(last - 1, last), cut_off=True)
    if node.kind == "MISSING":
        return diagnose(file, f"expected '{node.text}'", file.span(node.start, node.end), cut_off=False)
    first_line = file.text[node.start : node.end].partition("\n")[0][:40]
    place = file.span(node.start, node.start + len(first_line))
    return diagnose(file, f"unexpected '{first_line}'", place, cut_off=False)
