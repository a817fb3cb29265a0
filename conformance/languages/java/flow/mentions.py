"""Finds code by a word that it spells. Comments are not in the syntax tree, and a string is one node."""

from collections.abc import Iterable, Iterator

from conformance.languages.java.syntax.declarations import JavaFile, dotted
from conformance.languages.java.syntax.parsing import Node, parse


def nodes_spelling(files: Iterable[JavaFile], word: str) -> Iterator[Node]:
    """The nodes whose text holds the word. This only spares work: what they are is still to be checked."""
    for file in files:
        text = file.source.text
        pending = [file.source.derived(parse).root] if word in text else []
        while pending:
            node = pending.pop()
            if text.find(word, node.start, node.end) >= 0:
                yield node
                pending += reversed(node.children)


def identifiers(files: Iterable[JavaFile], word: str) -> Iterator[str]:
    """Those that hold the word."""
    return (it.text for it in nodes_spelling(files, word) if it.kind in ("identifier", "type_identifier"))


def calls_static(files: Iterable[JavaFile], owner: str, method: str) -> bool:
    """Whether some code calls the method on a class of that simple name, or after importing it from one."""
    for file in files:
        imported = file.static_imports.get(method) or file.static_wildcards
        for node in nodes_spelling([file], method):
            if node.kind == "method_invocation" and node.text_of("name") == method:
                written = [dotted(node.get("object"))] if node.get("object") else imported
                if any(each.rpartition(".")[2] == owner for each in written):
                    return True
    return False


def builds_stdio_transport(files: Iterable[JavaFile]) -> bool:
    word = "StdioServerTransport"
    return any(
        node.kind == "object_creation_expression" and word in dotted(node.get("type"))
        for node in nodes_spelling(files, word)
    )
