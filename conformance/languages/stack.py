"""Room on Python's own stack, for the interpreters."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# CPython maps its stack in pieces of 16 KB, and unmaps each as soon as it is left. An interpreter goes up
# and down across their edges all the time. A frame just over 1 MB gets a piece of 2 MB, and leaves the rest
# to the calls that it makes.
_SLOTS = 2**17 + 1


def with_room(work: Callable[[], T]) -> T:
    return work()


if hasattr(with_room, "__code__"):
    with_room.__code__ = with_room.__code__.replace(co_stacksize=_SLOTS)
