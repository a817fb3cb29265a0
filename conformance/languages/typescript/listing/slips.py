"""Slips that one file's text proves: no connection, and malformed replies."""

import re
from collections.abc import Iterator

from conformance.languages.typescript.interpreter.values import Function
from conformance.languages.typescript.manifests import Project
from conformance.languages.typescript.syntax.evaluation import bindings, evaluated
from conformance.languages.typescript.syntax.parsing import Node, children, parse, span_of, text_of
from conformance.languages.typescript.syntax.searches import whole_word
from conformance.model.facts import Flaw
from conformance.source.files import SourceFile

_BRANCHES = (
    *("statement_block", "if_statement", "else_clause", "try_statement", "catch_clause"),
    *("switch_statement", "switch_body", "switch_case", "switch_default"),
)


def is_never_connected(file: SourceFile, project: Project, *, is_fastmcp: bool) -> bool:
    """The file means to serve and exports nothing, and only a function that nothing names would start it."""
    means_to_serve = file in project.entry_points if is_fastmcp else "new StdioServerTransport" in file.text
    if not means_to_serve or re.search(r"\bexports?\b", file.text) or parse(file).problem:
        return False
    starts = re.compile(r"\b(?:start|getApp|connect)\b" if is_fastmcp else r"\bconnect\b")
    if any(starts.search(it.text) for it in project.files if it is not file):
        return False
    for node in (it for it in children(parse(file).root) if starts.search(text_of(it))):
        name = text_of(node.child_by_field_name("name")) if node.type == "function_declaration" else ""
        if not name or len(re.findall(whole_word(name), file.text)) > 1:
            return False
    return True


def unawaited(function: Function) -> Iterator[Flaw]:
    """The `text` of a returned piece of content is a call to an async function of the same file."""
    for result in _results(function.node.child_by_field_name("body")):
        for node in evaluated(
            result, ("return_statement", "parenthesized_expression", "object", "pair", "array")
        ):
            pair, callee = node.parent, node.child_by_field_name("function")
            if not (pair and callee and callee.type == "identifier"):
                continue
            if text_of(pair.child_by_field_name("key")) == "text" and _is_async(
                function.file, text_of(callee)
            ):
                yield Flaw("not-awaited", span_of(function.file, node), text_of(callee))


def bare_results(function: Function) -> Iterator[Node]:
    """A text or a list that a tool's handler returns as it is."""
    for result in _results(function.node.child_by_field_name("body")):
        for value in evaluated(result, ("return_statement", "parenthesized_expression")):
            is_text = text_of(value.child_by_field_name("function")) in ("JSON.stringify", "String")
            if is_text or value.type in ("string", "template_string", "array"):
                yield value


def _results(body: Node | None) -> Iterator[Node]:
    pending = [body] if body else []
    while pending:
        if (node := pending.pop()).type in _BRANCHES:
            pending += reversed(children(node))
        elif node.type == "return_statement" or node == body:
            yield node


def _is_async(file: SourceFile, name: str) -> bool:
    start = f"async function {name}("
    holders = [it.parent for it in bindings(file, name)] if start in file.text else []
    return len(holders) == 1 and text_of(holders[0]).startswith(start)
