"""Slips that one file's text proves: names that nothing binds, no connection, and malformed replies."""

import re
from collections.abc import Collection, Iterator

from conformance.languages.typescript.documents import document, table
from conformance.languages.typescript.interpreter.values import Function
from conformance.languages.typescript.manifests import Project
from conformance.languages.typescript.syntax.parsing import Node, children, parse, span_of, text_of
from conformance.languages.typescript.syntax.searches import whole_word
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
_PLAIN_SCRIPT = re.compile(r"tsc(?: -[\w-]+)*|(?:node|tsx(?: watch)?) [\w./-]+|jest|vitest(?: run)?")
_BRANCHES = (
    *("statement_block", "if_statement", "else_clause", "try_statement", "catch_clause"),
    *("switch_statement", "switch_body", "switch_case", "switch_default"),
)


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


def commonjs_names(file: SourceFile, project: Project) -> Iterator[Failure]:
    """Node gives them to no ES module. Bun does, and a bundler may."""
    manifest = document(project.manifest)
    scripts = [str(it) for it in table(manifest, "scripts").values()]
    is_module = manifest.get("type") == "module" and file.name.endswith((".js", ".ts"))
    is_plain = (
        bool(scripts) and all(map(_PLAIN_SCRIPT.fullmatch, scripts)) and any("node " in it for it in scripts)
    )
    if not (is_module and is_plain and file in project.entry_points) or parse(file).problem:
        return
    for node in _evaluated(parse(file).root):
        if node.type == "identifier" and (name := text_of(node)) in ("require", "__dirname", "__filename"):
            may_be_added = any(_MAY_ADD_GLOBALS.search(it.text) for it in project.files)
            if not (may_be_added or any(_bindings(file, name))):
                yield Failure(cause="unbound-name", location=span_of(file, node), name=name)
                return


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


def bare_results(function: Function) -> Iterator[Node]:
    """A text or a list that a tool's handler returns as it is."""
    for result in _results(function.node.child_by_field_name("body")):
        for value in _evaluated(result, ("return_statement", "parenthesized_expression")):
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
    holders = [it.parent for it in _bindings(file, name)] if start in file.text else []
    return len(holders) == 1 and text_of(holders[0]).startswith(start)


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
    for match in re.finditer(whole_word(name).encode(), file.text.encode()):
        node = parse(file).root.descendant_for_byte_range(*match.span())
        is_name = node and "identifier" in node.type and node.type != "property_identifier"
        if (
            node
            and is_name
            and not (node.parent and node.parent.type in _EAGER and node in _parts(node.parent))
        ):
            yield node
