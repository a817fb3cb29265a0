"""Turns sources into facts, without running them. A language is one folder, listed in `LANGUAGES`."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from conformance.edit.editor import Editor
from conformance.languages.java.language import JAVA
from conformance.languages.python.language import PYTHON
from conformance.languages.record import Language
from conformance.languages.unread import manifest_names, unread_sdks
from conformance.model.facts import Reading
from conformance.model.spans import Span
from conformance.source import conventions
from conformance.source.files import SourceFile
from conformance.source.tree import Tree
from conformance.source.walk import Skips

LANGUAGES = (
    JAVA,
    PYTHON,
)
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


def is_source(file_name: str) -> bool:
    return file_name.endswith(SUFFIXES)


def is_read(file_name: str) -> bool:
    """A source, or a manifest, lock or settings file of any ecosystem that is looked at."""
    return any(each.wants(file_name) for each in LANGUAGES) or bool(manifest_names().fullmatch(file_name))


def is_test(path: str) -> bool:
    return any(language.tests.search(path) for language in LANGUAGES)


def has_manifest(folder: Path) -> bool:
    return conventions.has_manifest(folder, LANGUAGES)


def is_package(folder: Path) -> bool:
    return conventions.is_package(folder, LANGUAGES)


def open_tree(path: str | Path, skips: Skips | None = None) -> Tree:
    return Tree.open(path, skips or Skips(), LANGUAGES, manifest_names())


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


def or_agents(tree: Tree, reading: Reading) -> Reading:
    """The tree's agents, if it holds no MCP server: not even a broken one, or one that is not read."""
    if reading.servers or reading.stray_problems or unread_sdks(tree):
        return reading
    return Reading(tuple(agent for each in LANGUAGES if each.agents for agent in each.agents(tree)))
