"""Java's record."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from conformance.languages.record import Language, Links
from conformance.languages.stack import with_room
from conformance.model.facts import Reading, Server
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

if TYPE_CHECKING:
    from conformance.edit.editor import Editor
    from conformance.edit.mending import Mender
    from conformance.languages.tokens import Token

_TOKEN = (
    r'''(?s)"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|'''
    r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"
)
_INTERVAL = r"[\[(\]]([^,]*),([^,]*)([\])\[])"
_MOVES_SOURCES = r"<sourceDirectory>|add-source|srcDir"
_LOOKS_LIKE = r"(?m)^(?:package|import) [\w.* ]+;|^public (?:final )?(?:class|record|interface) "


def _read(tree: Tree) -> Reading:
    from conformance.languages.java.reader import read_java

    return with_room(lambda: read_java(tree))


def _editor(file: SourceFile) -> Editor:
    from conformance.languages.java.editor import JavaEditor

    return JavaEditor(file)


def _mender(file: SourceFile) -> Mender:
    from conformance.languages.java.mender import JavaMender

    return JavaMender(file)


def _comments(file: SourceFile) -> list[Span]:
    return [file.span(*token.span()) for token in re.finditer(_TOKEN, file.text) if token["comment"]]


def _tokens(file: SourceFile) -> Iterable[Token]:
    from conformance.languages.java.syntax.outline import tokens

    return tokens(file)


def _names(file: SourceFile) -> Collection[str]:
    return re.findall(r"\w+", re.sub(_TOKEN, " ", file.text))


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


def _projects(tree: Tree) -> Iterable[str]:
    found = (name.rpartition("/") for name in tree.files)
    return [folder + slash for folder, slash, name in found if name in JAVA.manifests]


def _links(folder: str, files: list[SourceFile]) -> Links:
    """A build names another by its artifact or by its folder."""
    builds = [
        file for file in files if file.name.endswith(("pom.xml", ".gradle", ".gradle.kts", ".versions.toml"))
    ]
    if not builds:
        return Links()
    from conformance.languages.java.manifests.maven import read_pom

    own = {file.derived(read_pom).artifact for file in builds if file.name.endswith("pom.xml")}
    own.add(folder.rstrip("/").rpartition("/")[2])
    return Links(own, {word for file in builds for word in re.findall(r"[\w.-]+", file.text)})


def _default_name(label: str, text: str, taken: Collection[str]) -> str | None:
    if label in ("", "xml") and re.match(r"\s*(?:<\?xml[^>]*>\s*)?<project\b", text):
        return "pom.xml"
    if label in ("groovy", "gradle"):
        return "build.gradle"
    if label == "java" or (not label and re.search(_LOOKS_LIKE, text)):
        declared = re.search(r"(?m)^(?:\w+ )*(?:class|record|interface|enum) (\w+)", text)
        return f"src/main/java/{declared[1] if declared else 'Server'}.java"
    return None


JAVA: Language = Language(
    name="java",
    suffixes=(".java",),
    manifests=("pom.xml", "build.gradle", "build.gradle.kts"),
    other_files=regex(
        r".*\.(?:gradle|gradle\.kts|versions\.toml)|gradle\.properties|application.*\.(?:properties|ya?ml)"
    ),
    tests=regex(r"(?:^|/)src/test/"),
    source_root="src/main",
    read=_read,
    editor=_editor,
    mender=_mender,
    comments=_comments,
    projects=_projects,
    links=_links,
    names=_names,
    tokens=_tokens,
    default_name=_default_name,
    caches=(".gradle",),
    build_folders={"target": ("pom.xml",), "build": ("build.gradle", "build.gradle.kts")},
    comparisons=_comparisons,
    built=_built,
    other_syntaxes=((".xml", "xml"), (".gradle", "groovy")),
    server_is_module=True,
)
