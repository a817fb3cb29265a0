"""Copies a git revision into a temporary folder. Only objects are read, so no hook or filter runs."""

import io
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from msgspec import Struct

from conformance.languages import is_read
from conformance.model.errors import UsageError

_LINK = b"120000"
_LARGEST_DATA = 20_000_000


class Checkout(Struct, frozen=True):
    repository: Path
    copy: Path
    submodules: tuple[str, ...]  # their files are in other repositories

    def place_of(self, path: Path) -> Path:
        real = path.resolve()
        return self.copy / real.relative_to(self.repository) if real.is_relative_to(self.repository) else path


@contextmanager
def checked_out(revision: str, project: Path) -> Iterator[Checkout]:
    """The project's folder, and the files of the folders above it, where a parent manifest may be."""
    top = _git(project, "rev-parse", "--show-toplevel", failure=f"{project}: not in a git repository")
    repository = Path(os.fsdecode(top.rstrip(b"\r\n"))).resolve()
    missing = f"unknown git revision '{revision}'; a shallow clone may need `git fetch` first"
    if not revision or revision.startswith("-"):
        raise UsageError(f"'{revision}' is not the name of a git revision")
    named = _git(repository, "rev-parse", "--verify", "--quiet", revision, failure=missing).decode().strip()
    tree = _git(repository, "rev-parse", "--verify", "--quiet", f"{named}^{{tree}}", failure=missing)
    inside = PurePosixPath(project.resolve().relative_to(repository).as_posix())
    blobs, submodules = [], []
    for row in _git(repository, "ls-tree", "-r", "-l", "-z", tree.decode().strip()).split(b"\0")[:-1]:
        details, _, raw_name = row.partition(b"\t")
        mode, kind, key, size = details.split()
        name = PurePosixPath(os.fsdecode(raw_name))
        if Path(name).anchor or {"..", ".git"} & {*Path(name).parts}:
            raise UsageError(f"revision '{revision}' holds a path that git would not check out: {name}")
        if kind != b"blob":
            submodules += [str(name)] * name.is_relative_to(inside)
        elif (name.is_relative_to(inside) or name.parent in inside.parents) and (
            is_read(name.name) or not size.isdigit() or int(size) <= _LARGEST_DATA
        ):
            blobs.append((name, mode, key))
    with TemporaryDirectory(prefix="mcp-conformance-") as folder:
        copy = Path(folder).resolve() / (repository.name or "repository")
        try:
            (copy / ".git").mkdir(parents=True)  # the search for a project's root stops here
            _write(repository, blobs, copy)
        except OSError as error:
            raise UsageError(f"revision '{revision}' could not be copied: {error.strerror}") from error
        yield Checkout(repository, copy, tuple(submodules))


def _write(repository: Path, blobs: list[tuple[PurePosixPath, bytes, bytes]], copy: Path) -> None:
    keys = b"".join(key + b"\n" for _, _, key in blobs)
    contents = io.BytesIO(_git(repository, "cat-file", "--batch", given=keys))
    links = []
    for name, mode, _ in blobs:
        size = contents.readline().split()[-1]
        if not size.isdigit():
            raise UsageError(f"git does not have the content of {name}; the clone may be partial")
        content = contents.read(int(size) + 1)[:-1]
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK:
            links.append((copy / name, os.fsdecode(content)))
        else:
            (copy / name).write_bytes(content)
    for link, destination in links:  # last, so that nothing is written through one
        link.symlink_to(destination)


def _git(folder: Path, *arguments: str, given: bytes = b"", failure: str = "git failed") -> bytes:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments], input=given, capture_output=True, check=False
        )
    except OSError as error:
        raise UsageError(f"--against needs git, which could not be started: {error.strerror}") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UsageError(f"{failure} ({said})" if said else failure)
    return done.stdout
