"""Slips that one file's text proves: a name that nothing binds, and a promise given as a reply."""

import re
from collections.abc import Collection, Iterator

from conformance.languages.typescript.interpreter.values import Function
from conformance.languages.typescript.syntax.parsing import Node, children, parse, span_of, text_of
from conformance.languages.typescript.syntax.unbundling import unbundled
from conformance.model.facts import Failure, Flaw
from conformance.source.files import SourceFile

# By type of node, the fields that are evaluated whenever it is. With none, all its children are.
_EAGER: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("program", "expression_statement", "lexical_declaration", "await_expression"), ()),
    **dict.fromkeys(("arguments", "object", "array", "return_statement", "parenthesized_expression"), ()),
    **dict.fromkeys(("variable_declarator", "pair"), ("value",)),
    "export_statement": ("declaration",),
    "member_expression": ("object",),
    "call_expression": ("function", "arguments"),
    "new_expression": ("constructor", "arguments"),
}
# A name with a capital or an underscore may be a global of some runtime, or a bundler's constant.
_OWN_NAME = re.compile(r"[a-z][A-Za-z0-9]*|McpServer|ResourceTemplate|StdioServerTransport")
_GLOBALS = re.compile(
    r"process|console|global(?:This)?|require|module|exports|arguments|eval|fetch|crypto|performance|navigator"
    r"|self|window|document|location|caches|name|close|alert|confirm|prompt|postMessage|reportError|gc|await"
    r"|(?:local|session)Storage|(?:set|clear)(?:Timeout|Interval|Immediate)|queueMicrotask|structuredClone"
    r"|atob|btoa|(?:un)?escape|(?:en|de)codeURI(?:Component)?|parse(?:Int|Float)|is(?:NaN|Finite)"
    r"|(?:add|remove)EventListener|dispatchEvent"
)
_MAY_ADD_GLOBALS = re.compile(
    r"""\bglobal(?:This)?(?:[.\[,);]| \{| as\b|$)|\beval\(|(?m:^(?:import |require\()["'](?!dotenv))"""
)
_BRANCHES = ("statement_block", "if_statement", "else_clause", "try_statement", "catch_clause")


def unbound_names(file: SourceFile, project: Collection[SourceFile]) -> Iterator[Failure]:
    """At the top level of a stdio server. A web framework may supply names that are not imported."""
    if "StdioServerTransport" not in file.text or parse(file).problem or unbundled(file):
        return
    first: dict[str, Node] = {}
    for node in _evaluated(parse(file).root):
        if node.type == "identifier":
            first.setdefault(text_of(node), node)
    for name, node in first.items():
        if _OWN_NAME.fullmatch(name) and not _GLOBALS.fullmatch(name) and not any(_bindings(file, name)):
            if not any(_MAY_ADD_GLOBALS.search(it.text) for it in project):
                yield Failure(cause="unbound-name", location=span_of(file, node), name=name)
            return


def unawaited(function: Function) -> Iterator[Flaw]:
    """The `text` of a returned piece of content is a call to an async function of the same file."""
    for result in _results(function.node.child_by_field_name("body")):
        for node in _evaluated(
            result, ("return_statement", "parenthesized_expression", "object", "pair", "array")
        ):
            pair, callee = node.parent, node.child_by_field_name("function")
            if not (pair and callee and callee.type == "identifier"):
                continue
            if text_of(pair.child_by_field_name("key")) == "text" and _is_async(
                function.file, text_of(callee)
            ):
                yield Flaw("not-awaited", span_of(function.file, node), text_of(callee))


def _results(body: Node | None) -> Iterator[Node]:
    pending = [body] if body else []
    while pending:
        if (node := pending.pop()).type in _BRANCHES:
            pending += reversed(children(node))
        elif node.type == "return_statement" or node == body:
            yield node


def _is_async(file: SourceFile, name: str) -> bool:
    holders = [it.parent for it in _bindings(file, name)]
    return len(holders) == 1 and text_of(holders[0]).startswith(f"async function {name}(")


def _evaluated(start: Node, through: Collection[str] = _EAGER) -> Iterator[Node]:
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


def _bindings(file: SourceFile, name: str) -> Iterator[Node]:
    """Each mention of the name that is not plainly a use of its value."""
    for match in re.finditer(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()), file.text.encode()):
        node = parse(file).root.descendant_for_byte_range(*match.span())
        is_name = node and "identifier" in node.type and node.type != "property_identifier"
        if (
            node
            and is_name
            and not (node.parent and node.parent.type in _EAGER and node in _parts(node.parent))
        ):
            yield node
