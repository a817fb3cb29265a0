"""Splits a folder of many unrelated projects, so that any worker can read one alone and then forget it."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path

from msgspec import Struct

from conformance.languages import LANGUAGES, MANIFESTS
from conformance.model.facts import Problem
from conformance.source.files import SourceFile
from conformance.source.tree import Tree
from conformance.source.walk import Skips

MANY = 20
_IMPORTED = re.compile(r"\b(?:from|import)[ \t]+(\w+)")
_LIBRARIES = sys.stdlib_module_names | {"mcp", "fastmcp"}
_BUILD_FILES = ("pom.xml", ".gradle", ".gradle.kts", ".versions.toml")
_WORD = re.compile(r"[\w.-]+")

_Names = tuple[set[str], set[str]]  # that a project gives, and that it uses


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

    __str__ = __fspath__


def parts(tree: Tree) -> list[Part]:
    """Empty, unless the tree is such a folder."""
    folders: dict[str, list[SourceFile]] = defaultdict(list)
    for name, file in tree.files.items():
        folders[name.partition("/")[0]].append(file)
    if tree.root is None or tree.focus or len(folders) < MANY:
        return []
    if not all(any(f"{each}/{name}" in tree.files for name in MANIFESTS) for each in folders):
        return []
    if any(_related(folders.values(), names_of) for names_of in (_modules, _artifacts)):
        return []
    unread: dict[str, dict[str, Problem]] = defaultdict(dict)
    for name, problem in tree.unread.items():
        unread[name.partition("/")[0]][name] = problem
    return [
        Part(tree.root, folder, tuple(file.name for file in files), unread[folder])
        for folder, files in folders.items()
    ]


def _related(projects: Collection[list[SourceFile]], names_of: Callable[[list[SourceFile]], _Names]) -> bool:
    """Whether one uses a name that only another could give."""
    given: set[str] = set()
    wanted: set[str] = set()
    for own, used in map(names_of, projects):
        given |= own
        wanted |= used - own
    return bool(given & wanted)


def _modules(files: list[SourceFile]) -> _Names:
    sources = [file for file in files if file.name.endswith(".py")]
    own = {step for file in sources for step in file.name.removesuffix(".py").split("/")}
    return own, {name for file in sources for name in _IMPORTED.findall(file.text)} - _LIBRARIES


def _artifacts(files: list[SourceFile]) -> _Names:
    """A build names another by its artifact or by its folder."""
    builds = [file for file in files if file.name.endswith(_BUILD_FILES)]
    if not builds:
        return set(), set()
    from conformance.languages.java.manifests.maven import read_pom

    own = {file.derived(read_pom).artifact for file in builds if file.name.endswith("pom.xml")}
    own.add(builds[0].name.partition("/")[0])
    return own, {word for file in builds for word in _WORD.findall(file.text)}
