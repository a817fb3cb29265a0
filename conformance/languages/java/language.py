"""Java's record."""

import re

from conformance.edit.editor import Editor
from conformance.languages.record import Language
from conformance.model.facts import Reading, Server
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_TOKEN = (
    r'''(?s)"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|'''
    r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"
)
_INTERVAL = r"[\[(\]]([^,]*),([^,]*)([\])\[])"
_MOVES_SOURCES = r"<sourceDirectory>|add-source|srcDir"


def _read(tree: Tree) -> Reading:
    from conformance.languages.java.reader import read_java

    return read_java(tree)


def _editor(file: SourceFile) -> Editor:
    from conformance.languages.java.editor import JavaEditor

    return JavaEditor(file)


def _comments(file: SourceFile) -> list[Span]:
    return [file.span(*token.span()) for token in re.finditer(_TOKEN, file.text) if token["comment"]]


def _comparisons(declared: str) -> str | None:
    if interval := re.fullmatch(_INTERVAL, declared.replace(" ", "")):
        low, high, end = interval.groups()
        return f"{low and '>='}{low},{high and ('<=' if end == ']' else '<')}{high}"
    return "" if declared == "+" or declared.startswith("latest.") else declared or None


def _built(tree: Tree, server: Server, names: list[str]) -> list[str]:
    """What lies in target/ or .history/ is a stale copy."""
    if any(re.search(_MOVES_SOURCES, file.text) for file in tree.ending(*JAVA.manifests)):
        return names
    roots = tuple(path.partition("src/main/")[0] + "src/main/" for path in server.sources)
    return [name for name in names if name.startswith(roots)]


JAVA: Language = Language(
    name="java",
    suffixes=(".java",),
    manifests=("pom.xml", "build.gradle", "build.gradle.kts"),
    other_files=re.compile(
        r".*\.(?:gradle|gradle\.kts|versions\.toml)|gradle\.properties|application.*\.(?:properties|ya?ml)"
    ),
    tests=re.compile(r"(?:^|/)src/test/"),
    source_root="src/main",
    read=_read,
    editor=_editor,
    comments=_comments,
    comparisons=_comparisons,
    built=_built,
    other_syntaxes=((".xml", "xml"), (".gradle", "groovy")),
    server_is_module=True,
)
