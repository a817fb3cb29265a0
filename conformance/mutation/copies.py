"""Writes a tree to disk: the whole project, with the files that were changed in memory."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from conformance.languages import CACHES, LANGUAGES, MANIFESTS
from conformance.model.scorer import ScorerError
from conformance.mutation.interrupts import raise_if_interrupted
from conformance.source.conventions import holds_any
from conformance.source.decoding import EncodingError
from conformance.source.tree import Tree
from conformance.source.walk import stays_inside

SCRATCH_PREFIX = "mcp-conformance-copy-"

_NEVER_COPIED = CACHES | {".git", ".hg", ".svn", "node_modules"}


@contextmanager
def scratch_copy(tree: Tree) -> Iterator[Path]:
    """The path, in a temporary copy, of what the user asked about."""
    try:
        with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True) as scratch:
            root = Path(scratch, (tree.root.name if tree.root else "") or "project")
            write_copy(tree, root)
            yield root / tree.focus
    except OSError as error:
        raise ScorerError(f"the project could not be copied: {error}") from None


def write_copy(tree: Tree, destination: Path) -> None:
    destination.mkdir()
    if tree.root is not None:
        _copy_folder(tree, tree.root, tree.root, destination)
    for name, file in tree.files.items():
        path = destination / name
        if file.in_memory or not (path.exists() or file.problem):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_symlink():
                path.unlink()
            try:
                path.write_bytes(file.encode())
            except EncodingError:  # only a copy, and the defect must be in it
                path.write_bytes(file.text.encode(errors="backslashreplace"))


def is_left_out(tree: Tree, folder: Path) -> bool:
    """Whether a folder under the tree's root is no part of the project. It need not exist."""
    return (
        _is_loose_file(tree)
        or folder.name in _NEVER_COPIED
        or folder.name.startswith(SCRATCH_PREFIX)
        # Classes compiled from the original would hide the mutant.
        or any(holds_any(folder.parent, each.build_folders.get(folder.name, ())) for each in LANGUAGES)
        or any(holds_any(folder, each.environment_markers) for each in LANGUAGES)
    )


def _is_loose_file(tree: Tree) -> bool:
    """The folder of a file that belongs to no project may be a whole home folder."""
    beside_manifest = not MANIFESTS.isdisjoint(tree.files)
    return tree.focus in tree.files and "/" not in tree.focus and not beside_manifest


def _copy_folder(tree: Tree, root: Path, folder: Path, destination: Path) -> None:
    for source in folder.iterdir():
        raise_if_interrupted()
        target = destination / source.name
        mode = source.lstat().st_mode
        if source.name.startswith(".") and _is_loose_file(tree):
            continue
        if stat.S_ISLNK(mode):
            if stays_inside(source, root):
                # Made relative, so that it leads into the copy and never back to the original.
                target.symlink_to(os.path.relpath(os.path.realpath(source), os.path.realpath(folder)))
        elif stat.S_ISREG(mode) and source.name not in _NEVER_COPIED:  # a worktree's .git is a file
            shutil.copyfile(source, target)
            target.chmod(stat.S_IMODE(mode) & 0o777 | stat.S_IWUSR)
        elif stat.S_ISDIR(mode) and not is_left_out(tree, source):
            target.mkdir()
            _copy_folder(tree, root, source, target)
