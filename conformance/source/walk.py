"""Decides which files under a folder are a project's own sources and manifests."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from conformance.source import disk
from conformance.source.conventions import Conventions, holds_any, is_package, primary
from conformance.source.files import MAX_FILE_SIZE
from conformance.source.patterns import Patterns, is_valid, malformed, matcher

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILES = 50_000
LEADS_OUT = "a link that leads out of the project"
_NEVER_SOURCE = frozenset({"__MACOSX", "node_modules"})
_TEST_FOLDERS = frozenset({"test", "tests", "testFixtures", "integrationTest", "integration_tests"})
_BUILD_FOLDERS = frozenset({"target", "build", "dist", "out"})

_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]


class Skips(Struct, frozen=True, kw_only=True):
    """What a walk leaves out, besides tests and build output."""

    exclude: tuple[str, ...] = ()  # patterns as in .gitignore
    base: Path = Path()  # the folder that they start from
    inherited: tuple[Patterns, ...] = ()  # the excludes of extended files, which `exclude` overrides
    apart: tuple[Path, ...] = ()  # folders under another configuration: they only serve to resolve names
    languages: tuple[str, ...] | None = None  # the secondary ones that are read; None: the path decides
    ignore_files: bool = True  # False: .gitignore files are not read
    max_file_size: int = MAX_FILE_SIZE
    max_files: int = MAX_FILES
    refused: tuple[tuple[str, str], ...] = ()  # the paths of files that stopped a parser, and how

    @property
    def patterns(self) -> tuple[str, ...]:
        return (*(line for each in self.inherited for line in each.lines), *self.exclude)

    def malformed(self) -> str | None:
        return malformed(self.exclude)


def stays_inside(path: Path, root: Path) -> bool:
    """False for a link that leads out of the tree."""
    return Path(disk.real_path(path)).is_relative_to(disk.real_path(root))


def walk(
    root: Path,
    conventions: Sequence[Conventions],
    focus: str = "",
    *,
    deep: bool = True,
    skips: Skips | None = None,
    unread: Callable[[str, str], None] = lambda name, cause: None,
    notable: re.Pattern[str] | None = None,
    note: Callable[[str], None] = lambda name: None,
) -> Iterator[str]:
    """Names relative to the root, sorted. Nothing on the way to `focus` is skipped: the user asked for it.

    `unread` is told of what may hold sources and cannot be entered, and why.
    `note` is told of each file whose own name is `notable`, be it a source or not.
    """
    skips = skips or Skips()
    excluded = exclusion(root, focus, skips)
    pending: list[tuple[str, _Ignores]] = [("", ())]
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = disk.entries(root / folder)
        except OSError as error:
            unread(folder.rstrip("/"), error.strerror or str(error))
            continue
        if skips.ignore_files and disk.Entry(".gitignore", "file", is_link=False) in entries:
            ignores = (*ignores, (folder, _ignore_file(root / folder / ".gitignore")))
        below = []
        for entry in entries:
            name = folder + entry.name
            asked = f"{focus}/".startswith(f"{name}/")
            is_folder = entry.kind == "folder" and not entry.is_link
            if not asked and excluded(name + "/" * is_folder):
                continue
            if notable and notable.match(entry.name) and entry.kind == "file" and not _ignored(name, ignores):
                note(name)
            if is_folder:
                if asked or (
                    deep and not _skips_folder(root, name, conventions) and not _ignored(f"{name}/", ignores)
                ):
                    below.append((f"{name}/", ignores))
            elif asked:
                yield name
            elif entry.is_link and not stays_inside(root / name, root):
                if (
                    _wants_file(entry.name, conventions)
                    or (deep and _is_source_folder(root, name, conventions))
                ) and not _ignored(name, ignores):
                    unread(name, LEADS_OUT)
            elif _wants_file(entry.name, conventions) and not _ignored(name, ignores):
                yield name
        pending += reversed(below)


def exclusion(root: Path, focus: str, skips: Skips) -> Callable[[str], bool]:
    """Nothing is excluded from a path that is itself excluded: the user asked for it."""
    if not skips.patterns:
        return lambda name: False
    matches = matcher([*skips.inherited, Patterns(skips.exclude, (skips.base,))], root)
    asked = f"{focus or '.'}/" if disk.is_folder(root / focus) else focus
    return (lambda name: False) if matches(asked) else matches


def _wants_file(name: str, conventions: Sequence[Conventions]) -> bool:
    return not name.startswith(".") and any(
        it.wants(name) and not it.tests.search(name) for it in conventions
    )


def _is_source_folder(root: Path, name: str, conventions: Sequence[Conventions]) -> bool:
    """Told from the names at its top alone: nothing in it is opened or entered."""
    try:
        inside = [] if _skips_folder(root, name, conventions) else disk.names_in(root / name)
    except OSError:
        return False
    return any(
        each == "src" or it.wants(each) or _in_source_root(f"{name}/{each}/", it)
        for each in inside
        for it in primary(conventions)
    )


def _in_source_root(name: str, conventions: Conventions) -> bool:
    return conventions.source_root is not None and f"/{conventions.source_root}/" in f"/{name}"


def _skips_folder(root: Path, name: str, conventions: Sequence[Conventions]) -> bool:
    last = name.rpartition("/")[2]
    generated = (it.generated_folders for it in conventions if it.generated_folders)
    if last.startswith(".") or last in _NEVER_SOURCE or any(each.fullmatch(last) for each in generated):
        return True
    if any(_in_source_root(name, it) for it in conventions):  # com.example.test is a package
        return False
    folder = root / name
    if last in _BUILD_FOLDERS:
        return not is_package(folder, conventions)
    return last in _TEST_FOLDERS or any(holds_any(folder, it.environment_markers) for it in conventions)


def _ignore_file(path: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        lines = disk.content(path).decode("utf-8-sig", errors="replace").splitlines()
    except OSError:
        lines = []
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):
        return GitIgnoreSpec.from_lines(filter(is_valid, lines))  # git passes over a malformed pattern


def _ignored(name: str, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):
        decision = spec.check_file(name.removeprefix(folder)).include
        if decision is not None:
            return decision
    return False
