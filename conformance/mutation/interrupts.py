"""Turns Ctrl-C and SIGTERM into one KeyboardInterrupt, raised where cleaning up is sure to follow."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = tuple(getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))


class _Thread(threading.local):
    shields = 0


_interrupted = threading.Event()
_thread = _Thread()


@contextmanager
def watching_signals() -> Iterator[None]:
    """Does nothing outside the main thread, which alone receives signals."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # An ignored signal stays ignored, as under nohup.
    watched = [number for number in SIGNALS if signal.getsignal(number) not in (signal.SIG_IGN, None)]
    previous = {number: signal.signal(number, _on_signal) for number in watched}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _interrupted.clear()


def _on_signal(number: int, frame: object) -> None:
    if _interrupted.is_set():  # a second Ctrl-C must not cut the cleaning short
        return
    _interrupted.set()
    if not _thread.shields:
        raise KeyboardInterrupt


@contextmanager
def shielded() -> Iterator[None]:
    """Inside, an interruption waits for `raise_if_interrupted`, or for the end."""
    _thread.shields += 1
    try:
        yield
    finally:
        _thread.shields -= 1
        raise_if_interrupted()


def raise_if_interrupted() -> None:
    if _interrupted.is_set():
        raise KeyboardInterrupt
