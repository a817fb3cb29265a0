"""Runs a job on many items in worker processes, and outlives any of them."""

import mmap
import os
import pickle
import select
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import ExitStack, suppress
from typing import IO, TYPE_CHECKING, Any, Generic, TypeVar

from conformance.model.errors import UsageError
from conformance.source.activity import NOTE_SIZE, Note
from conformance.workers.worker import Death, Fault, send, serve

if TYPE_CHECKING:
    from queue import SimpleQueue

Item = TypeVar("Item")
Result = TypeVar("Result")

_TICK = 0.25
_PATIENCE = 10  # a worker that waits uses no processor time: it gets so many times as long by the clock
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from conformance.workers.worker import serve_spawned; serve_spawned(sys.argv[1])"
)
_GONE = object()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    """A fork inherits the locks of other threads, and the system libraries of macOS start some."""
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (threading is None or threading.active_count() == 1)


class _Worker:
    orders: IO[bytes]
    answers: IO[bytes]
    memory: mmap.mmap

    def __init__(self) -> None:
        self.item: Any = None
        self._serial, self._waited = -1, 0.0

    def give(self, item: object) -> None:
        self.item, self._waited = item, 0.0
        with suppress(OSError):  # it died, which the end of its answers will tell
            send(self.orders, item)

    def receive(self) -> object:
        try:
            return pickle.load(self.answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            return _GONE

    def is_stalled(self, elapsed: float) -> bool:
        note = Note.read(self.memory)
        self._waited = self._waited + elapsed if note.serial == self._serial else 0.0
        self._serial = note.serial
        return self._waited > note.seconds * _PATIENCE

    def end(self) -> int:
        """Kills it, and gives its exit status: negative for a signal."""
        raise NotImplementedError


class _Forked(_Worker):
    def __init__(self, job: Callable[[Any], object], others: list[_Worker]) -> None:
        super().__init__()
        self.memory = mmap.mmap(-1, NOTE_SIZE)
        (their_orders, orders), (answers, their_answers) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                inherited = (pipe.fileno() for other in others for pipe in (other.orders, other.answers))
                for descriptor in (orders, answers, *inherited):
                    os.close(descriptor)
                serve(job, os.fdopen(their_orders, "rb"), os.fdopen(their_answers, "wb"), self.memory)
            finally:
                os._exit(1)
        os.close(their_orders)
        os.close(their_answers)
        self.orders, self.answers = os.fdopen(orders, "wb"), os.fdopen(answers, "rb")

    def end(self) -> int:
        status = 1
        with suppress(ProcessLookupError, ChildProcessError):  # the host program may reap children itself
            os.kill(self._pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        with suppress(OSError), self.answers, self.memory:
            self.orders.close()
        return status


class _Spawned(_Worker):
    """A new interpreter, which does not import the caller's main module. A thread reads its answers."""

    def __init__(self, job: Callable[[Any], object], inbox: "SimpleQueue[tuple[_Worker, object]]") -> None:
        import subprocess
        import tempfile
        import threading

        super().__init__()
        self._held = ExitStack()
        descriptor, name = tempfile.mkstemp(prefix="mcp-conformance-note-")
        self._held.callback(os.unlink, name)
        with os.fdopen(descriptor, "r+b") as file:
            file.truncate(NOTE_SIZE)
            self.memory = self._held.enter_context(mmap.mmap(descriptor, NOTE_SIZE))
        # The working folder may be the project under check, and nothing is ever imported from there.
        home = os.path.dirname(sys.modules["conformance"].__path__[0])  # noqa: PTH120
        search = [*(entry for entry in sys.path if entry not in ("", os.getcwd())), home]  # noqa: PTH109
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, name, *search],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin
        assert self._process.stdout
        self.orders, self.answers = self._process.stdin, self._process.stdout
        self._reader = threading.Thread(target=self._relay, args=(inbox,), daemon=True)
        self._reader.start()
        self.give(job)

    def _relay(self, inbox: "SimpleQueue[tuple[_Worker, object]]") -> None:
        answer = None
        while answer is not _GONE:
            answer = self.receive()
            inbox.put((self, answer))

    def end(self) -> int:
        self._process.kill()
        status = self._process.wait()
        self._reader.join()
        with suppress(OSError), self._held, self.answers:
            self.orders.close()
        return status


class Pool(Generic[Item, Result]):
    """Where processes are spawned, the job is pickled. Items and results always are."""

    def __init__(self, job: Callable[[Item], Result], jobs: int) -> None:
        self._job, self._jobs = job, jobs
        self._workers: list[_Worker] = []
        self._inbox: SimpleQueue[tuple[_Worker, object]] | None = None
        if not can_fork():
            import queue

            self._inbox = queue.SimpleQueue()

    def run(self, pending: deque[Item]) -> Generator[tuple[Item, Result | UsageError | Death], None, None]:
        """Results as they come. The caller may add to `pending` meanwhile, and must close the generator."""
        try:
            while pending or self._workers:
                while pending and len(self._workers) < self._jobs:
                    self._start().give(pending.popleft())
                for worker, answer in self._answers():
                    if isinstance(answer, Fault):
                        raise answer.error
                    if isinstance(answer, Death):
                        self._end(worker)
                    yield worker.item, answer
                    if pending and worker in self._workers:
                        worker.give(pending.popleft())
                    else:
                        self._end(worker)
        finally:
            for worker in list(self._workers):
                self._end(worker)

    def _start(self) -> _Worker:
        try:
            inbox = self._inbox
            worker = _Forked(self._job, self._workers) if inbox is None else _Spawned(self._job, inbox)
        except OSError as error:
            raise UsageError(f"a worker process could not be started: {error.strerror or error}") from None
        self._workers.append(worker)
        return worker

    def _end(self, worker: _Worker) -> int:
        if worker not in self._workers:
            return 0
        self._workers.remove(worker)
        return worker.end()

    def _answers(self) -> list[tuple[_Worker, Any]]:
        started = time.monotonic()
        answers = self._wait()
        elapsed = min(time.monotonic() - started, _TICK)  # time spent suspended does not count
        for worker in list(self._workers):
            if answers.get(worker) is _GONE:
                path = Note.read(worker.memory).path
                answers[worker] = _death(self._end(worker), path)
            elif worker not in answers and worker.is_stalled(elapsed):
                answers[worker] = Death("took too long", Note.read(worker.memory).path, stalled=True)
        return list(answers.items())

    def _wait(self) -> dict[_Worker, object]:
        if self._inbox is None:
            poll = select.poll()
            for worker in self._workers:
                poll.register(worker.answers, select.POLLIN)
            ready = dict(poll.poll(_TICK * 1000))
            return {worker: worker.receive() for worker in self._workers if worker.answers.fileno() in ready}
        from queue import Empty

        try:
            worker, answer = self._inbox.get(timeout=_TICK)
        except Empty:
            return {}
        return {worker: answer} if worker in self._workers else {}


def _death(status: int, path: str) -> Death:
    if -status == getattr(signal, "SIGPROF", None):
        return Death("took too long", path, stalled=True)
    return Death("crashed or ran out of memory", path)
