"""Keeps a case that reads state from seeing another's calls: sessions may share a file or a database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_entry = threading.Lock()
_left = threading.Condition()
_inside: set[object] = set()


@contextmanager
def admitted(*, alone: bool) -> Iterator[None]:
    if alone:
        with _entry:
            with _left:
                _left.wait_for(lambda: not _inside)
            yield
        return
    with _entry, _left:
        _inside.add(ticket := object())
    try:
        yield
    finally:
        with _left:
            _inside.remove(ticket)
            _left.notify_all()
