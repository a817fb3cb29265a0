"""A package: its sources, its entry points, and what it depends on."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from conformance.languages.causes import diagnose
from conformance.languages.typescript import LOCKS, PACKAGE, SUFFIXES, versions
from conformance.languages.typescript.documents import (
    DEPENDENCY_TABLES,
    document,
    folders_above,
    is_package,
    strings,
    table,
)
from conformance.languages.typescript.modules import Resolver
from conformance.languages.typescript.selection import is_bundle
from conformance.model.facts import Dependency, Problem, Requirement, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_STARTING_SCRIPT = re.compile(r"(?:start|dev|serve|server|mcp)\b")
_SCRIPT_PATH = re.compile(r"[\w./@-]+\.[cm]?[jt]sx?\b")


def project_of(tree: Tree, file: SourceFile) -> "Project":
    return Project(tree, _package_folder(tree, file.name))


def projects_in(tree: Tree) -> list["Project"]:
    """Those that have a source in focus."""
    names = (file.name for file in tree.ending(*SUFFIXES) if tree.in_focus(file.name))
    return [Project(tree, it) for it in dict.fromkeys(_package_folder(tree, name) for name in names)]


def _package_folder(tree: Tree, name: str) -> str:
    return next((it for it in folders_above(name) if is_package(tree.files.get(it + PACKAGE))), "")


class Project:
    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree = tree
        self.folder = folder  # with its slash; empty at the top
        self.manifest = tree.files.get(folder + PACKAGE)
        self._values = document(self.manifest)
        self.name = name if isinstance(name := self._values.get("name"), str) else ""
        self._versions: dict[str, str | None] = {}

    @cached_property
    def files(self) -> list[SourceFile]:
        """Its sources in focus, without bundles."""
        return [
            file
            for file in self.tree.ending(*SUFFIXES)
            if file.name.startswith(self.folder)
            and self.tree.in_focus(file.name)
            and _package_folder(self.tree, file.name) == self.folder
            and not is_bundle(file)
        ]

    @cached_property
    def entry_points(self) -> list[SourceFile]:
        """Commands first, then what the start scripts run, then what it exports."""
        values, resolver = self._values, Resolver(self.tree)
        scripts = [it for name, it in table(values, "scripts").items() if _STARTING_SCRIPT.match(name)]
        paths = [
            *strings(values.get("bin")),
            *_SCRIPT_PATH.findall(" ".join(strings(scripts))),
            *strings([values.get(key) for key in ("main", "module", "exports")]),
        ]
        found = (resolver.source_of(self.folder, it) for it in dict.fromkeys(paths) if "*" not in it)
        return [it for it in dict.fromkeys(found) if it and it.name.endswith(SUFFIXES) and not is_bundle(it)]

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Of its manifest."""
        problem = self.manifest.derived(_problem) if self.manifest else None
        return (problem,) if problem else ()

    def version_of(self, package: str) -> str | None:
        """The locked version, or else the lowest that the manifest admits."""
        return versions.lowest(self.installs(package) or "")

    def installs(self, package: str) -> str | None:
        """The locked version, or else the declared range, of which a fresh install takes the newest."""
        if package not in self._versions:
            declared = next((it.version for it in self._declarations(package)), "")
            pinned = (
                versions.locked(lock, self.folder.removeprefix(folder), self.name, package, declared)
                for folder in folders_above(self.folder + PACKAGE)
                for name in LOCKS
                if (lock := self.tree.find(folder + name))
            )
            self._versions[package] = next(filter(None, pinned), None) or declared or None
        return self._versions[package]

    def requirement(self, packages: Sequence[str]) -> Requirement:
        declared = tuple(it for package in packages for it in self._declarations(package))
        return Requirement(
            expected=packages[0],
            manifest=Span(self.manifest.path) if self.manifest else None,
            declared=Unknown() if self.problems and not declared else declared,
        )

    def _declarations(self, package: str) -> Iterator[Dependency]:
        """Those of the nearest manifest that has any: Node also looks in the folders above."""
        for folder in folders_above(self.folder + PACKAGE):
            file = self.tree.files.get(folder + PACKAGE)
            if file and (found := [it for it in file.derived(dependencies) if it.name == package]):
                yield from found
                return


def dependencies(manifest: SourceFile) -> list[Dependency]:
    found = []
    for key in DEPENDENCY_TABLES:
        start = re.search(rf'"{key}"\s*:\s*\{{', manifest.text)
        for name, version in table(document(manifest), key).items():
            if isinstance(version, str):
                location = _entry(manifest, name, start.end() if start else 0)
                found.append(Dependency(name=name, version=version, location=location))
    return found


def _entry(manifest: SourceFile, name: str, offset: int) -> Span:
    """With the comma after it, or for the last one the comma before it."""
    text = manifest.text
    written = text.find(f'"{name}"', offset)
    entry = re.compile(r'"[^"]*"\s*:\s*"(?:\\.|[^"\\])*"(\s*,)?').match(text, max(written, 0))
    if entry is None:
        return Span(manifest.path)
    before = text[:written].rstrip()
    return manifest.span(len(before) - 1 if not entry[1] and before.endswith(",") else written, entry.end())


def _problem(manifest: SourceFile) -> Problem | None:
    if manifest.problem:
        return manifest.problem
    try:
        json.loads(manifest.text)
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(manifest.text.rstrip())
        return diagnose(manifest, error.msg, manifest.span(error.pos, error.pos), cut_off=cut_off)
    except (ValueError, RecursionError):
        return Problem("limit", "too deeply nested, or a number is too long", Span(manifest.path))
    return None
