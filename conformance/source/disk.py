"""Every look at the disk that reading takes. Each can be recorded, and taken again to see if it still holds.

A look that went round this module would let the cache give a stale result, and a test refuses it.
"""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

T = TypeVar("T")
StrPath = str | os.PathLike[str]
Kind = Literal["file", "folder", "other"]  # of what a link leads to; "other" is also what is not there
Question = tuple[str, ...]  # the name of a look, then its arguments
Looks = list[tuple[Question, bytes]]  # in the order taken, each with the digest of its answer

_RECORD: ContextVar[dict[tuple[Question, bytes], None] | None] = ContextVar("record", default=None)
_LOOKS: dict[str, Callable[..., object]] = {}


class Entry(NamedTuple):
    name: str
    kind: Kind
    is_link: bool


@contextmanager
def recording() -> Iterator[Looks]:
    """The list is filled on leaving. What changed meanwhile is there with both answers, so never holds."""
    looks: Looks = []
    record: dict[tuple[Question, bytes], None] = {}
    token = _RECORD.set(record)
    try:
        yield looks
    finally:
        _RECORD.reset(token)
        looks += record


def _note(question: Question, answer: object) -> None:
    if (record := _RECORD.get()) is not None:
        record[question, _digest(answer)] = None


def still_hold(looks: Looks) -> bool:
    """Stops at the first change, so that it opens nothing that reading would now leave alone."""
    for (name, *arguments), digest in looks:
        try:
            answer = _LOOKS[name](*arguments)
        except (OSError, ValueError) as error:
            answer = error
        if _digest(answer) != digest:
            return False
    return True


def _digest(answer: object) -> bytes:
    from hashlib import sha256  # it loads OpenSSL, and only the cache records

    return sha256(b"=" + answer if isinstance(answer, bytes) else repr(answer).encode()).digest()


def _look(take: Callable[..., T]) -> Callable[..., T]:
    name = take.__name__
    _LOOKS[name] = take

    def recorded(*arguments: Any) -> T:
        words = tuple(map(os.fspath, arguments))
        try:
            answer = take(*words)
        except (OSError, ValueError) as error:
            _note((name, *words), error)
            raise
        _note((name, *words), answer)
        return answer

    return recorded


@_look
def kind(path: str) -> Kind:
    try:
        mode = os.stat(path).st_mode  # noqa: PTH116
    except (OSError, ValueError):
        return "other"
    return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "other"


def is_file(path: StrPath) -> bool:
    return kind(path) == "file"


def is_folder(path: StrPath) -> bool:
    return kind(path) == "folder"


@_look
def exists(path: str) -> bool:
    """True for a broken link too."""
    return os.path.lexists(path)


@_look
def is_link(path: str) -> bool:
    return os.path.islink(path)  # noqa: PTH114  (never raises)


@_look
def can_enter(path: str) -> bool:
    return os.access(path, os.R_OK | os.X_OK)


@_look
def real_path(path: str) -> str:
    return os.path.realpath(path)


@_look
def size(path: str) -> int | None:
    """None for what is not a regular file."""
    status = os.stat(path)  # noqa: PTH116
    return status.st_size if stat.S_ISREG(status.st_mode) else None


@_look
def content(path: str) -> bytes:
    """Ask first whether it is a regular file: the reading of a pipe may never end."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.readall()


@_look
def entries(folder: str) -> list[Entry]:
    """Sorted by name."""
    with os.scandir(folder) as found:
        return sorted(Entry(each.name, _kind_of(each), each.is_symlink()) for each in found)


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    try:
        return "file" if entry.is_file() else "folder" if entry.is_dir() else "other"
    except OSError:  # a loop of links
        return "other"


def names_in(folder: StrPath) -> list[str]:
    return [each.name for each in entries(folder)]


@_look
def _matches(folder: str, pattern: str, most: str) -> list[str]:
    found = islice(Path(folder).glob(pattern), int(most) if most else None)
    return [each.relative_to(folder).as_posix() for each in found]


def glob(folder: StrPath, pattern: str, most: int | None = None) -> list[str]:
    """Names relative to the folder, in no set order."""
    return _matches(folder, pattern, str(most or ""))
