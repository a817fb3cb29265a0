"""What a file's code refers to. Its text is searched only to spare a walk of the syntax tree."""

import re
from collections.abc import Iterable, Iterator

from conformance.languages.java.syntax.declarations import JavaFile, dotted
from conformance.languages.java.syntax.parsing import Node, parse
from conformance.languages.java.syntax.repairs import code_only
from conformance.source.files import SourceFile

_QUALIFIED = ("scoped_identifier", "scoped_type_identifier", "field_access")


def nodes_near(files: Iterable[JavaFile], *words: str) -> Iterator[Node]:
    """Every node of the files that hold all the words."""
    for file in files:
        if all(word in file.source.text for word in words):
            yield from file.source.derived(parse).root.walk()


def uses_package(files: Iterable[JavaFile], package: str) -> bool:
    """In an import or a qualified name."""
    parts = package.split(".")
    return any(
        node.kind in _QUALIFIED and node.children[-1].text == parts[-1] and dotted(node) == package
        for node in nodes_near(files, *parts)
    )


def builds(files: Iterable[JavaFile], name: str) -> bool:
    """By `new Name()`, `Name::new` or `Name.class`."""
    return any(name in file.source.text and name in file.source.derived(_built_names) for file in files)


def _built_names(source: SourceFile) -> set[str]:
    types = (
        node.get("type") or node.children[0]
        for node in source.derived(parse).root.walk()
        if node.kind in ("object_creation_expression", "class_literal")
        or (node.kind == "method_reference" and node.children[-1].kind == "new")
    )
    return {dotted(each).rpartition(".")[2] for each in types}


def imports_module(source: SourceFile) -> bool:
    """The grammar lacks `import module`, so the tree does not show it."""
    return "module" in source.text and bool(re.search(r"\bimport\s+module\s", code_only(source.text)))
