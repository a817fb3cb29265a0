"""Turns sources into facts, without running them. A language is one folder, listed in `LANGUAGES`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from conformance.languages.java.language import JAVA
from conformance.languages.python.language import PYTHON
from conformance.languages.record import Language
from conformance.languages.typescript.language import TYPESCRIPT
from conformance.languages.unread import UnreadSdk, declared_sdks, manifest_names
from conformance.model.facts import Reading
from conformance.model.spans import Span
from conformance.source import conventions, disk
from conformance.source.files import SourceFile
from conformance.source.tree import Tree
from conformance.source.walk import Skips, walk

if TYPE_CHECKING:
    from conformance.edit.editor import Editor

LANGUAGES = (
    JAVA,
    PYTHON,
    TYPESCRIPT,
)
PRIMARY = tuple(language for language in LANGUAGES if not language.select)
SECONDARY = tuple(language.name for language in LANGUAGES if language.select)
SUFFIXES = conventions.suffixes_of(LANGUAGES)
MANIFESTS = frozenset(name for language in LANGUAGES for name in language.manifests)
_BY_NAME = {language.name: language for language in LANGUAGES}
CACHES = frozenset(name for language in LANGUAGES for name in language.caches)

# As a key of users' tables, where it refuses any other name.
if TYPE_CHECKING:
    LanguageName = str
else:
    LanguageName = Literal[tuple(_BY_NAME)]


def named(name: str) -> Language:
    return _BY_NAME[name]


def language_of(file_name: str) -> Language | None:
    """None for a manifest, and for any other file that is no source."""
    return next((language for language in LANGUAGES if file_name.endswith(language.suffixes)), None)


def syntax_of(file_name: str) -> str | None:
    """What highlighters call the syntax of a source or a manifest."""
    if language := language_of(file_name):
        return language.name
    others = (pair for each in LANGUAGES for pair in each.other_syntaxes)
    return next((syntax for suffix, syntax in others if file_name.endswith(suffix)), None)


def leading(file_names: Iterable[str]) -> tuple[Language, ...]:
    """The languages that shape a folder with these files: the primary ones, if it holds any of theirs."""
    suffixes = conventions.suffixes_of(PRIMARY)
    return PRIMARY if any(name.endswith(suffixes) for name in file_names) else LANGUAGES


def is_source(file_name: str, among: Sequence[Language] = LANGUAGES) -> bool:
    return any(file_name.endswith(each.suffixes) for each in among)


def is_read(file_name: str) -> bool:
    """A source, or a manifest, lock or settings file of any ecosystem that is looked at."""
    return any(each.wants(file_name) for each in LANGUAGES) or bool(manifest_names().fullmatch(file_name))


def is_test(path: str) -> bool:
    return any(language.tests.search(path) for language in LANGUAGES)


def has_manifest(folder: Path, among: Sequence[Language] = LANGUAGES) -> bool:
    return conventions.has_manifest(folder, among)


def is_package(folder: Path) -> bool:
    return conventions.is_package(folder, LANGUAGES)


def settled(path: str | Path, skips: Skips) -> Skips:
    """With the secondary languages to start with: those asked for, or all where the path has no other."""
    if skips.languages is not None:
        return skips
    names = walk(Path(path), PRIMARY, skips=skips) if disk.is_folder(path) else [os.fspath(path)]
    return replace(skips, languages=() if leading(names) is PRIMARY else SECONDARY)


def chosen(skips: Skips) -> tuple[Language, ...]:
    return (*PRIMARY, *map(named, SECONDARY if skips.languages is None else skips.languages))


def open_tree(path: str | Path, skips: Skips | None = None) -> Tree:
    skips = settled(path, skips or Skips())
    return Tree.open(path, skips, chosen(skips), manifest_names())


def unread_sdks(tree: Tree) -> list[UnreadSdk]:
    """One for each manifest under the path that declares an SDK, and whose project is not read."""
    return declared_sdks(tree, LANGUAGES)


def editor_for(file: SourceFile) -> Editor | None:
    language = language_of(file.name)
    return language.editor(file) if language else None


def comments(file: SourceFile) -> list[Span]:
    language = language_of(file.name)
    return language.comments(file) if language else []


def read(tree: Tree) -> Reading:
    """Every server in the tree."""
    readings = [language.read(tree) for language in LANGUAGES if tree.ending(*language.suffixes)]
    return Reading(
        tuple(server for reading in readings for server in reading.servers),
        (*(problem for reading in readings for problem in reading.stray_problems), *tree.unread.values()),
    )
