"""Places that look as if they build a server or register on one.

They are found by spelling, so they only say where the interpreter must have been. What each really is,
the interpreter decides.
"""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct

from conformance.languages.python.frameworks.unfollowed import REGISTERING_METHODS
from conformance.languages.python.interpreter.mentions import BLOCKS, statements_in
from conformance.languages.python.syntax.parsing import parse
from conformance.languages.python.syntax.walking import children, walk
from conformance.model.regexes import regex
from conformance.source.files import SourceFile

_METHODS = (*REGISTERING_METHODS, "list_tools", "mount", "import_server")
_SERVER_CLASS = r"\w*(?:MCP|Mcp)\w*|Server"
_SERVER_FACTORIES = ("from_openapi", "from_fastapi", "as_proxy")
_RENAMED = ("FastMCP", "MCPServer", "Server", "MCPApp")
_MAY_RENAME = [regex(rf"{name}[\s\\]*(?:as\b|[,)\[#])") for name in _RENAMED]  # only spares work
# They only spare work: one matches on some line of every statement that `_search` can accept. Each starts
# with plain text, which is found several times faster than one of a few alternatives.
_HINTS = [
    regex(rf"\.\s*(?:{'|'.join(_METHODS)})\b"),
    regex(r"M(?:CP|cp)\w*\s*[(\[]"),
    regex(r"Server\s*[(\[]"),
    *map(regex, _SERVER_FACTORIES),
]

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Site(Struct, frozen=True):
    builds_server: bool
    node: ast.expr
    statement: ast.stmt
    enclosing: tuple[Definition, ...]  # outermost first


def sites_in(file: SourceFile) -> tuple[Site, ...]:
    module = parse(file).module
    aliases = set(_aliases(file)) if any(it.search(file.text) for it in _MAY_RENAME) else set()
    hints = [*_HINTS, *(re.compile(rf"\b{alias}\s*[(\[]") for alias in aliases)]
    lines = sorted(
        file.span(it.start(), it.start()).line for hint in hints for it in hint.finditer(file.text)
    )
    return tuple(_search(module.body, lines, aliases, ())) if module and lines else ()


def calls_in(file: SourceFile) -> Iterator[Site]:
    """Every call, as if it might build a server."""

    def within(body: list[ast.stmt], enclosing: tuple[Definition, ...]) -> Iterator[Site]:
        for statement in body:
            yield from (Site(True, node, statement, enclosing) for node in _expressions(statement))
            inside = (*enclosing, statement) if isinstance(statement, Definition) else enclosing
            for block in BLOCKS:
                yield from within(getattr(statement, block, []), inside)

    module = parse(file).module
    return within(module.body if module else [], ())


def _aliases(file: SourceFile) -> Iterator[str]:
    """The file's own names for a server class, and its subclasses of one."""
    for statement in statements_in(file):
        if isinstance(statement, ast.ImportFrom):
            yield from (it.asname for it in statement.names if it.asname and it.name in _RENAMED)
        elif isinstance(statement, ast.ClassDef) and any(
            ast.unparse(it).partition("[")[0].endswith(_RENAMED) for it in statement.bases
        ):
            yield statement.name


def _search(
    body: list[ast.stmt], lines: list[int], aliases: set[str], enclosing: tuple[Definition, ...]
) -> Iterator[Site]:
    for statement in body:
        decorators = getattr(statement, "decorator_list", [])
        if hasattr(statement, "lineno"):
            following = bisect_left(lines, decorators[0].lineno if decorators else statement.lineno)
            if following == len(lines) or lines[following] > (statement.end_lineno or 0):
                continue
        is_definition = isinstance(statement, Definition)
        own = decorators if is_definition else _expressions(statement)
        for node in own:
            callee = node.func if isinstance(node, ast.Call) else node if is_definition else None
            callee = callee.value if isinstance(callee, ast.Subscript) else callee
            name = getattr(callee, "attr", None) or getattr(callee, "id", "")
            if isinstance(callee, ast.Attribute) and name in _METHODS:
                yield Site(False, node, statement, enclosing)
            elif isinstance(node, ast.Call) and (
                name in aliases
                or name in _SERVER_FACTORIES
                or (name[:1].isupper() and re.fullmatch(_SERVER_CLASS, name))
            ):
                yield Site(True, node, statement, enclosing)
        inside = (*enclosing, statement) if isinstance(statement, Definition) else enclosing
        for block in BLOCKS:
            yield from _search(getattr(statement, block, []), lines, aliases, inside)


def _expressions(statement: ast.stmt) -> Iterator[ast.expr]:
    for child in children(statement):
        if isinstance(child, ast.expr | ast.withitem):
            yield from (node for node in walk(child) if isinstance(node, ast.Call))
