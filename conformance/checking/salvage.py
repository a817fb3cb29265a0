"""When the analysis of a folder breaks down, finds the projects at fault and checks the others."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import TypeVar

from msgspec import Struct

from conformance.languages import MANIFESTS, chosen, open_tree
from conformance.model.errors import UnfinishedError
from conformance.source.tree import Tree
from conformance.source.walk import Skips, walk

T = TypeVar("T")


class Remainder(Struct, frozen=True):
    """A folder without some of its projects."""

    folder: Path
    left_out: tuple[str, ...]

    def open(self, skips: Skips) -> Tree:
        tree = open_tree(self.folder, skips)
        prefixes = tuple(f"{PurePosixPath(tree.focus, it)}/" for it in self.left_out)
        return tree.holding(file for name, file in tree.files.items() if not name.startswith(prefixes))

    def __fspath__(self) -> str:
        return str(self.folder)

    __str__ = __fspath__


def salvage(
    error: UnfinishedError,
    skips: Skips,
    check: Callable[[Sequence[Path | Remainder]], list[list[T | UnfinishedError]]],
) -> list[T | UnfinishedError]:
    """What can be had of the path that gave the error, with an error for each piece that cannot."""
    folder = Path(error.path)
    names = _projects_in(folder, skips) if folder.is_dir() else []
    alone = dict(zip(names, check([folder / name for name in names]), strict=True))
    if at_fault := tuple(name for name, results in alone.items() if _has_error(results)):
        # Together again, as they may import each other, and some files belong to none of them.
        [others] = check([Remainder(folder, at_fault)])
        if not _has_error(others):
            return [*others, *(result for name in at_fault for result in alone[name])]
    return [error, *(result for results in alone.values() for result in results)]


def _has_error(results: Sequence[object]) -> bool:
    return any(isinstance(it, UnfinishedError) for it in results)


def _projects_in(folder: Path, skips: Skips) -> list[str]:
    """The outermost ones under it."""
    files = map(PurePosixPath, walk(folder, chosen(skips), skips=skips))
    projects = {it.parent for it in files if it.name in MANIFESTS and it.parent.name}
    return sorted(str(it) for it in projects if projects.isdisjoint(it.parents))
