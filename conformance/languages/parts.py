"""Splits a folder into the sets of projects that use nothing of each other.

Any worker can then read one alone and forget it, and the cache keeps a result for each.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from conformance.languages import LANGUAGES, is_source
from conformance.languages.record import Language
from conformance.model.facts import Problem
from conformance.source.files import SourceFile
from conformance.source.tree import Tree, shown_prefix
from conformance.source.walk import Skips

MANY = 20

# The files of each project, by its folder with a slash. "" has the sources that lie in none of the others.
_Projects = dict[str, list[SourceFile]]


class Part(Struct, frozen=True):
    """One such set. It holds names and no text."""

    root: Path
    folder: str  # that holds all its projects
    names: tuple[str, ...]
    unread: dict[str, Problem]

    def open(self, skips: Skips) -> Tree:
        return Tree.listed(self.root, self.names, self.unread, skips, LANGUAGES)

    def __fspath__(self) -> str:
        return str(self.root / self.folder)

    def __str__(self) -> str:
        return (shown_prefix(self.root) + self.folder).rstrip("/") or "."


def parts(tree: Tree) -> list[Part]:
    """Empty, unless the tree has several."""
    if tree.root is None or tree.focus or not (folders := _project_folders(tree)):
        return []
    projects: _Projects = defaultdict(list)
    common: list[SourceFile] = []  # manifests, locks and settings outside the projects, which they inherit
    for name, file in tree.files.items():
        folder = _holder(name, folders)
        (projects[folder] if folder or is_source(name) else common).append(file)
    sets = _joined(projects, _ties(projects, common)) if len(projects) > 1 else []
    if len(sets) < 2:
        return []
    ranks = {name: rank for rank, name in enumerate(tree.files)}
    unread = [(_holder(name, folders), name, problem) for name, problem in tree.unread.items()]
    found = []
    for members in sets:
        names = [file.name for files in (common, *(projects[it] for it in members)) for file in files]
        names.sort(key=ranks.__getitem__)
        own = {name: problem for folder, name, problem in unread if folder in members}
        found.append(Part(tree.root, posixpath.commonpath(members), tuple(names), own))
    return found


def _project_folders(tree: Tree) -> set[str]:
    """The outermost ones under the root that have sources, and are projects to each of their languages."""
    by_language = [
        (sources, set(each.projects(tree)) - {""})
        for each in LANGUAGES
        if (sources := tree.ending(*each.suffixes))
    ]
    candidates = {folder for _, folders in by_language for folder in folders}
    accepted, refused = set[str](), set[str]()
    for sources, folders in by_language:
        holders = {_holder(file.name, candidates) for file in sources}
        accepted |= holders
        refused |= holders - folders
    return accepted - refused


def _holder(name: str, folders: Collection[str]) -> str:
    """The outermost of the folders that hold the name, or else the root."""
    end = 0
    while end := name.find("/", end) + 1:
        if name[:end] in folders:
            return name[:end]
    return ""


def _ties(projects: _Projects, common: list[SourceFile]) -> Iterator[tuple[str, str]]:
    """The pairs of projects that must be read together. One too many costs only time."""
    for language in LANGUAGES:
        written_in = [folder for folder, files in projects.items() if _has_sources(files, language)]
        if not written_in:
            continue
        links = {folder: language.links(folder, [*files, *common]) for folder, files in projects.items()}
        givers: dict[str, list[str]] = defaultdict(list)
        for folder, own in links.items():
            for name in own.gives:
                givers[name].append(folder)
        for folder, own in links.items():
            others = {other for name in own.uses - own.gives for other in givers.get(name, ())}
            others.update(other for path in own.paths for other in _reached(path, projects, common))
            yield from ((folder, other) for other in others)
        # The other modules decide whether one without tools is a library.
        if language.server_is_module and not _is_collection(written_in, common, language):
            yield from pairwise(written_in)


def _has_sources(files: list[SourceFile], language: Language) -> bool:
    return any(file.name.endswith(language.suffixes) for file in files)


def _reached(path: str, projects: _Projects, common: list[SourceFile]) -> list[str]:
    """The projects that a path from the root leads into, or that lie below it."""
    below = "" if path == "." else f"{path}/"
    if holder := _holder(below, projects):
        return [holder]
    if below.startswith("../") or any(file.name == path for file in common):
        return []
    return [folder for folder in projects if folder.startswith(below) or not folder]


def _is_collection(folders: list[str], common: list[SourceFile], language: Language) -> bool:
    """Many projects, with no source or build above them."""
    has_top = "" in folders or any(language.wants(posixpath.basename(file.name)) for file in common)
    return len(folders) >= MANY and not has_top


def _joined(folders: Iterable[str], ties: Iterable[tuple[str, str]]) -> list[list[str]]:
    sets = {folder: [folder] for folder in folders}
    for first, second in ties:
        if (kept := sets[first]) is not (merged := sets[second]):
            kept += merged
            sets.update(dict.fromkeys(merged, kept))
    return list({id(members): members for members in sets.values()}.values())
