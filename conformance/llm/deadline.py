"""A time limit on a whole HTTP exchange. The library's own limits start again with each byte received."""

import threading
import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import Any

import httpx2

Send = Callable[..., httpx2.Response]


class _Expiring(httpx2.SyncByteStream):
    """Hangs up on a reply that nobody waits for any more, so that the server stops writing it."""

    def __init__(self, stream: Any, deadline: float) -> None:
        self._stream, self._deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("the reply took too long")
            yield chunk

    def close(self) -> None:
        self._stream.close()


def within(seconds: float, send: Send) -> Send:
    """A client's `send` that returns a response read to its end, or raises `ReadTimeout`."""

    def send_in_time(request: httpx2.Request, **options: Any) -> httpx2.Response:
        deadline = time.monotonic() + seconds
        outcomes: SimpleQueue[httpx2.Response | Exception] = SimpleQueue()

        def exchange() -> None:
            try:
                response = send(request, **options | {"stream": True})
                response.stream = _Expiring(response.stream, deadline)
                try:
                    response.read()
                finally:
                    response.close()
                outcomes.put(response)
            except Exception as error:
                outcomes.put(error)

        # In a thread, since a read that has begun cannot be given a shorter limit.
        threading.Thread(target=exchange, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=seconds)
        except Empty:
            raise httpx2.ReadTimeout("the reply took too long", request=request) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return send_in_time
