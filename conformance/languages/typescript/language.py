"""The record of TypeScript and JavaScript."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from conformance.languages.record import Language, Links
from conformance.languages.stack import with_room
from conformance.languages.typescript import LOCKS, PACKAGE, SDKS, SUFFIXES, TESTS
from conformance.model.facts import Reading, Server
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.conventions import Found, Selected
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

if TYPE_CHECKING:
    from conformance.edit.editor import Editor
    from conformance.edit.mending import Mender
    from conformance.languages.tokens import Token

_LABELS = {"typescript": "ts", "ts": "ts", "tsx": "tsx", "javascript": "js", "js": "js", "mjs": "mjs"}
_LOOKS_LIKE = r"""(?m)^(?:import .*\bfrom|\} from) ["']|^const .*= require\("""


def _select(found: Found) -> Selected:
    from conformance.languages.typescript.selection import select

    return select(found)


def _read(tree: Tree) -> Reading:
    from conformance.languages.typescript.reader import read_typescript

    return with_room(lambda: read_typescript(tree))


def _editor(file: SourceFile) -> Editor:
    from conformance.languages.typescript.editing.editor import TypeScriptEditor

    return TypeScriptEditor(file)


def _mender(file: SourceFile) -> Mender:
    from conformance.languages.typescript.editing.mender import TypeScriptMender

    return TypeScriptMender(file)


def _comments(file: SourceFile) -> list[Span]:
    from conformance.languages.typescript.syntax.outline import comments

    return comments(file)


def _tokens(file: SourceFile) -> Iterable[Token]:
    from conformance.languages.typescript.syntax.outline import tokens

    return tokens(file)


def _names(file: SourceFile) -> Collection[str]:
    """An import spells a file's name, hyphens and dots included, and leaves out that of an index."""
    imported = re.findall(r"""/([\w.-]+?)(?:\.[cm]?[jt]sx?)?["']""", file.text)
    return [*re.findall(r"\w+", file.text), *imported, *(["index"] if imported else [])]


def _parses(text: str) -> bool:
    from conformance.languages.typescript.syntax.parsing import is_valid

    return is_valid(text)


def _comparisons(declared: str) -> str | None:
    from conformance.languages.typescript.versions import comparisons

    return comparisons(declared)


def _built(tree: Tree, server: Server, names: list[str]) -> list[str]:
    """Libraries and what a compiler wrote are not the author's code."""
    return [it for it in names if not re.search(r"(?:^|/)(?:node_modules|dist|build|out)/|\.d\.\w+$", it)]


def _projects(tree: Tree) -> Iterable[str]:
    from conformance.languages.typescript.links import package_folders

    return package_folders(tree)


def _links(folder: str, files: list[SourceFile]) -> Links:
    from conformance.languages.typescript.links import links

    return links(folder, files)


def _default_name(label: str, text: str, taken: Collection[str]) -> str | None:
    if label in ("", "json", "jsonc") and text.lstrip().startswith("{"):
        if '"compilerOptions"' in text:
            return "tsconfig.json"
        return PACKAGE if re.search(r'"(?:dependencies|devDependencies)"\s*:\s*\{', text) else None
    if extension := _LABELS.get(label, "ts" if not label and re.search(_LOOKS_LIKE, text) else ""):
        name = f"server.{extension}"
        return f"server_{len(taken) + 1}.{extension}" if name in taken else name
    return None


TYPESCRIPT = Language(
    name="typescript",
    titles=("TypeScript", "JavaScript"),
    suffixes=SUFFIXES,
    manifests=(PACKAGE,),
    other_files=regex("|".join((r"[tj]sconfig.*\.json", *map(re.escape, LOCKS)))),
    tests=regex(TESTS),
    allows_nul=True,
    select=_select,
    source_folders=("src", "dist", "build", "lib", "bin"),
    sdks=SDKS,
    read=_read,
    editor=_editor,
    mender=_mender,
    comments=_comments,
    parses=_parses,
    projects=_projects,
    links=_links,
    names=_names,
    tokens=_tokens,
    default_name=_default_name,
    comparisons=_comparisons,
    built=_built,
    caches=("node_modules",),
    other_syntaxes=((PACKAGE, "json"),),
)
