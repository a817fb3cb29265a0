"""Runs tasks that mostly wait for a model, a few at a time."""

import threading
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import TypeVar

from conformance.model.errors import UsageError

T = TypeVar("T")


def run_bounded(
    tasks: Iterable[Callable[[], T]],
    concurrency: int,
    progress: Callable[[int, int], object] | None = None,
) -> list[T]:
    """The results, in the order of the tasks. `progress(done, total)` is called in this thread.

    After a task raises, no other starts, and its exception is raised once those under way have ended,
    since their replies are paid for. Ctrl-C raises `KeyboardInterrupt` at once.
    """
    if concurrency < 1:
        raise UsageError("concurrency must be at least 1")
    listed = list(tasks)
    waiting = iter(enumerate(listed))
    results: dict[int, T] = {}
    failures: list[BaseException] = []
    # True for a task that is done, False for a worker that has ended.
    events: SimpleQueue[bool] = SimpleQueue()
    stop, taking = threading.Event(), threading.Lock()

    def work() -> None:
        try:
            while not stop.is_set():
                with taking:
                    taken = next(waiting, None)
                if taken is None:
                    break
                results[taken[0]] = taken[1]()
                events.put(True)
        except BaseException as error:
            failures.append(error)
            stop.set()
        finally:
            events.put(False)

    tell = progress or (lambda done, total: None)
    workers, done = min(concurrency, len(listed)), 0
    try:
        tell(0, len(listed))
        for _ in range(workers):
            # Not a pool, whose threads are joined at exit: Ctrl-C would wait for the slowest request.
            threading.Thread(target=work, daemon=True).start()
        while workers:
            if events.get():
                done += 1
                tell(done, len(listed))
            else:
                workers -= 1
    finally:
        stop.set()
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(listed))]
