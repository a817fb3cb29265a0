"""What a worker is doing, noted in memory that outlives it. Outside a worker, nothing is noted."""

import mmap
import os
import signal
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

NOTE_SIZE = 8192
WORK_SECONDS = 120.0  # of processor time, between two parses
PARSE_SECONDS = 5.0  # and one more for each so many characters:
_CHARACTERS_A_SECOND = 25_000
_HEAD = struct.Struct("QdI")


class Note(Struct, frozen=True):
    serial: int  # changes with each step
    seconds: float  # allowed for this step
    path: str  # the file that is being parsed, if any

    @classmethod
    def read(cls, memory: mmap.mmap) -> "Note":
        serial, seconds, length = _HEAD.unpack_from(memory)
        return cls(serial, seconds or WORK_SECONDS, os.fsdecode(memory[_HEAD.size : _HEAD.size + length]))


class TooComplex(Exception):
    """Parsing a file used up the memory or the stack. The arguments are its path and the cause."""


_memory: mmap.mmap | None = None


def start_noting(memory: mmap.mmap) -> None:
    global _memory
    _memory = memory


def note(path: str = "", seconds: float = 0) -> None:
    if _memory is None:
        return
    seconds = seconds or WORK_SECONDS
    name = os.fsencode(path)[: NOTE_SIZE - _HEAD.size]
    serial = _HEAD.unpack_from(_memory)[0] + 1
    _memory[: _HEAD.size + len(name)] = _HEAD.pack(serial, seconds, len(name)) + name
    if hasattr(signal, "setitimer"):
        # Processor time, so that a busy machine accuses no file. The signal ends the process, even in C.
        signal.setitimer(signal.ITIMER_PROF, seconds)


@contextmanager
def parsing(path: str, characters: int) -> Iterator[None]:
    if _memory is None:
        yield
        return
    outer = Note.read(_memory)
    note(path, PARSE_SECONDS + characters / _CHARACTERS_A_SECOND)
    try:
        yield
    except MemoryError:
        raise TooComplex(path, "ran out of memory") from None
    except RecursionError:
        raise TooComplex(path, "met too deep a nesting") from None
    finally:
        note(outer.path, outer.seconds)
