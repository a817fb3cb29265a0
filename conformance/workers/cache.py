"""Keeps the result of a job on a project, for as long as all that the job looked at stays the same."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from conformance.model.regexes import regex
from conformance.source import disk
from conformance.source.data import shipped
from conformance.source.tree import Tree

T = TypeVar("T")

FOLDER_VARIABLE = "MCP_CONFORMANCE_CACHE_DIR"
MAX_BYTES = 200_000_000
MAX_ENTRIES = 5_000
_OURS = regex(r"[0-9a-f]{64}\.result(?:\.[0-9a-f]{16})?")  # the folder may hold the user's files too
_SEAL_SIZE = sha256().digest_size


class _Entry(Struct, frozen=True, array_like=True):
    looks: disk.Looks
    result: msgspec.Raw


class Cache:
    """A folder with a file for each result. Whatever goes wrong with it, the work is simply done again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def for_paths(cls, paths: Iterable[disk.StrPath]) -> "Cache | None":
        """None where it would lie in what is checked, whose author could then supply the verdict."""
        try:
            folder = Path(os.path.realpath(os.environ.get(FOLDER_VARIABLE) or _usual_folder()))
            is_inside = any(folder.is_relative_to(os.path.realpath(it)) for it in paths)
        except (RuntimeError, OSError, ValueError):  # no home folder, no working folder, or no valid path
            return None
        return None if is_inside else cls(folder)

    def memo(self, job: object, result_type: type[T]) -> "Memo[T]":
        return Memo(self, job, result_type)

    def read(self, name: str) -> bytes | None:
        file = self.folder / name
        with suppress(OSError):
            data = file.read_bytes() if file.is_file() else b""
            seal, body = data[:_SEAL_SIZE], data[_SEAL_SIZE:]
            if seal == _seal(name, body):
                with suppress(OSError):
                    os.utime(file)  # the least recently used go first
                return body
        return None

    def write(self, name: str, body: bytes) -> None:
        """Another run sees the old file or the new one, whole."""
        draft = self.folder / f"{name}.{os.urandom(8).hex()}"
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                # It quotes the sources, which may be private.
                with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(_seal(name, body) + body)
                draft.replace(self.folder / name)
            finally:
                draft.unlink(missing_ok=True)

    def trim(self) -> None:
        files: list[tuple[int, int, str]] = []
        with suppress(OSError), os.scandir(self.folder) as entries:
            for each in (it for it in entries if _OURS.fullmatch(it.name)):
                with suppress(OSError):
                    status = each.stat(follow_symlinks=False)
                    files.append((status.st_mtime_ns, status.st_size, each.name))
        total = 0
        for rank, (_, size, name) in enumerate(sorted(files, reverse=True)):
            total += size
            if total > MAX_BYTES or rank >= MAX_ENTRIES:
                with suppress(OSError):
                    (self.folder / name).unlink()


class Memo(Struct, Generic[T], frozen=True):
    """The results of one job in a cache."""

    cache: Cache
    job: object  # data that tells it from any other job, its options included
    result_type: Any

    def name(self, *task: object) -> str | None:
        """Of the file for a task. None if there can be none, as for a path that is not valid Unicode."""
        try:
            key = _ENCODER.encode((product_digest(), Path.cwd(), self.job, task))
        except (OSError, UnicodeError, OverflowError):
            return None
        return f"{sha256(key).hexdigest()}.result"

    def recall(self, name: str) -> T | None:
        body = self.cache.read(name)
        with suppress(msgspec.MsgspecError):
            entry = msgspec.msgpack.decode(body, type=_Entry) if body else None
            if entry and disk.still_hold(entry.looks):
                result: T = msgspec.msgpack.decode(entry.result, type=self.result_type, dec_hook=_from_data)
                return result
        return None

    def keep(self, name: str, result: T, looks: disk.Looks) -> None:
        with suppress(UnicodeError, OverflowError):
            self.cache.write(name, _ENCODER.encode(_Entry(looks, msgspec.Raw(_ENCODER.encode(result)))))


def _to_data(value: object) -> object:
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Tree) and not value.files:
        return value.root, value.focus
    raise NotImplementedError(f"{type(value).__name__} is not data")


def _from_data(kind: type, data: Any) -> object:
    if kind is Tree:
        root, focus = data
        return Tree(root and Path(root), [], focus)
    return kind(data)


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_to_data)


def _seal(name: str, body: bytes) -> bytes:
    return sha256(name.encode() + body).digest()


def _usual_folder() -> Path:
    named = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME", "")
    below_home = "Library/Caches" if sys.platform == "darwin" else ".cache"
    return (Path(named) if Path(named).is_absolute() else Path.home() / below_home) / "mcp-conformance"


@cache
def product_digest() -> bytes:
    """Of the interpreter, the libraries' versions and our files: a checkout changes under one version."""
    libraries = disk.names_in(Path(msgspec.__file__).parent.parent)
    digest = sha256(repr((sys.version, [it for it in libraries if it.endswith("-info")])).encode())
    for top in (str(Path(__file__).parent.parent), str(shipped("rules"))):
        for path in _files_under(top):
            data = disk.content(path)
            digest.update(f"{path.removeprefix(top)!r}{len(data)}:".encode())
            digest.update(data)
    return digest.digest()


def _files_under(folder: str) -> Iterator[str]:
    for name, kind, _ in disk.entries(folder):
        if kind == "file":
            yield f"{folder}/{name}"
        elif kind == "folder" and name != "__pycache__":
            yield from _files_under(f"{folder}/{name}")
