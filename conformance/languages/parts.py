"""Splits a folder of many unrelated projects, so that any worker can read one alone and then forget it."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from conformance.languages import LANGUAGES, MANIFESTS
from conformance.languages.record import Language
from conformance.model.facts import Problem
from conformance.source.files import SourceFile
from conformance.source.tree import Tree, shown_prefix
from conformance.source.walk import Skips

MANY = 20


class Part(Struct, frozen=True):
    """One project of such a folder. It holds names and no text."""

    root: Path
    folder: str
    names: tuple[str, ...]
    unread: dict[str, Problem]

    def open(self, skips: Skips) -> Tree:
        return Tree.listed(self.root, self.names, self.unread, skips, LANGUAGES)

    def __fspath__(self) -> str:
        return str(self.root / self.folder)

    def __str__(self) -> str:
        return shown_prefix(self.root) + self.folder


def parts(tree: Tree) -> list[Part]:
    """Empty, unless the tree is such a folder."""
    folders: dict[str, list[SourceFile]] = defaultdict(list)
    for name, file in tree.files.items():
        folders[name.partition("/")[0]].append(file)
    if tree.root is None or tree.focus or len(folders) < MANY:
        return []
    if not all(any(f"{each}/{name}" in tree.files for name in MANIFESTS) for each in folders):
        return []
    if any(_related(folders.values(), language) for language in LANGUAGES):
        return []
    unread: dict[str, dict[str, Problem]] = defaultdict(dict)
    for name, problem in tree.unread.items():
        unread[name.partition("/")[0]][name] = problem
    return [
        Part(tree.root, folder, tuple(file.name for file in files), unread[folder])
        for folder, files in folders.items()
    ]


def _related(projects: Collection[list[SourceFile]], language: Language) -> bool:
    """Whether one uses a name that only another could give."""
    given: set[str] = set()
    wanted: set[str] = set()
    for own, used in map(language.links, projects):
        given |= own
        wanted |= used - own
    return bool(given & wanted)
