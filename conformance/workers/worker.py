"""The inside of a worker process: it runs one job on each item that it is sent, under limits."""

import faulthandler
import gc
import mmap
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

from msgspec import Struct

from conformance.model.errors import NoServerError, UsageError
from conformance.source import activity

MEMORY = 1_500_000_000  # bytes, over what the process holds when it starts
# A collection walks every syntax tree, so it waits for about 200 MB of objects. The usual number is 700.
_YOUNG_OBJECTS = 2_000_000


class Death(Struct, frozen=True):
    """A job that gave no result."""

    cause: str  # reads after "the parser"
    path: str = ""  # the file that was being parsed, if any
    stalled: bool = False


class Fault(Struct, frozen=True):
    """A bug of ours, to be raised again in the supervisor."""

    error: Exception


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def serve(job: Callable[[Any], object], orders: IO[bytes], answers: IO[bytes], memory: mmap.mmap) -> NoReturn:
    """Ends when the supervisor does. It runs none of the clean-up that a fork inherits."""
    try:
        _confine()
        activity.start_noting(memory)
        while True:
            item = pickle.load(orders)
            activity.note()
            answers.write(_answer(job, item))
            answers.flush()
    finally:
        os._exit(1)


def serve_spawned(note_file: str) -> NoReturn:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with Path(note_file).open("r+b") as file:
        memory = mmap.mmap(file.fileno(), activity.NOTE_SIZE)
    serve(pickle.load(sys.stdin.buffer), sys.stdin.buffer, answers, memory)


def _answer(job: Callable[[Any], object], item: object) -> bytes:
    answer: object
    try:
        return pickle.dumps(job(item), pickle.HIGHEST_PROTOCOL)
    except UsageError as error:
        answer = (NoServerError if isinstance(error, NoServerError) else UsageError)(str(error))
    except activity.TooComplex as error:
        answer = Death(error.args[1], error.args[0])
    except MemoryError:
        answer = Death("ran out of memory")
    except RecursionError:
        answer = Death("met too deep a nesting")
    except Exception as error:
        answer = Fault(_portable(error))
    return pickle.dumps(answer)


def _portable(error: Exception) -> Exception:
    import traceback

    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note("In the worker:\n" + "".join(traceback.format_exception(error)))
    return copy


def _confine() -> None:
    # Ctrl-C reaches the whole group, and it is for the supervisor to stop its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The last words of a parser are not for the user: the finding tells the cause.
    faulthandler.disable()
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    if sys.platform == "win32":
        return
    import resource

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGPROF):
        if number == signal.SIGPROF or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError):  # only Linux tells the size, and enforces the limit
        wanted = int(Path("/proc/self/statm").read_bytes().split()[0]) * mmap.PAGESIZE + MEMORY
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or wanted < soft:
            resource.setrlimit(resource.RLIMIT_AS, (wanted, hard))
