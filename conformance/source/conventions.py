"""How the projects of one language name and arrange their files."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from conformance.source import disk
from conformance.source.files import SourceFile


class Found(Struct, frozen=True):
    """What a walk found of one language's files."""

    names: list[str]
    open: Callable[[str], SourceFile]
    below: Callable[[str], list[str]]  # the names in a folder, even one that the walk skipped
    is_alone: bool  # no other language has a source here


class Selected(Struct, frozen=True):
    names: list[str]
    bundles: list[str]  # generated code that is never parsed


class Conventions(Struct, frozen=True, kw_only=True):
    suffixes: tuple[str, ...]  # of its sources
    manifests: tuple[str, ...]  # the files that mark the root of a project
    other_files: re.Pattern[str]  # the names of what else its reader needs: locks, settings
    tests: re.Pattern[str]  # searched in a path
    generated_folders: re.Pattern[str] | None = None  # the names of caches and installed libraries
    environment_markers: tuple[str, ...] = ()  # a folder that holds one is an installation
    package_marker: str | None = None  # a folder that holds it is a package
    source_root: str | None = None  # every folder below it is a package, whatever its name
    imports_skipped: bool = False  # code can import a source that the walk skips
    encoding: Callable[[bytes], str] | None = None  # of a source, where the language prescribes it
    allows_nul: bool = False  # in a string of its sources
    # Given for a secondary language, whose files also lie about in the projects of others: those that count.
    select: Callable[[Found], Selected] | None = None
    source_folders: tuple[str, ...] = ()  # of such a language: they belong to the manifest beside them

    def wants(self, name: str) -> bool:
        return (
            name.endswith(self.suffixes) or name in self.manifests or bool(self.other_files.fullmatch(name))
        )


def primary(conventions: Sequence[Conventions]) -> list[Conventions]:
    return [each for each in conventions if not each.select]


def suffixes_of(conventions: Sequence[Conventions]) -> tuple[str, ...]:
    return tuple(suffix for each in conventions for suffix in each.suffixes)


def holds_any(folder: Path, names: Iterable[str | None]) -> bool:
    return any(disk.exists(folder / name) for name in names if name)


def has_manifest(folder: Path, conventions: Sequence[Conventions]) -> bool:
    return any(holds_any(folder, each.manifests) for each in conventions)


def is_package(folder: Path, conventions: Sequence[Conventions]) -> bool:
    return holds_any(folder, (each.package_marker for each in conventions))
