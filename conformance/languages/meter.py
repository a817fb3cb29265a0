"""Charges work on large values to the interpreter that is running, from helpers that are not given it."""

from contextvars import ContextVar
from math import inf

ELEMENTS_A_STEP = 8
CHARACTERS_AN_ELEMENT = 32
_ALWAYS_AFFORDABLE = 1_000  # elements: a listing is still read after the budget is spent


class Meter:
    def __init__(self, budget: float = inf) -> None:
        self.steps = 0
        self.budget = budget

    @property
    def exhausted(self) -> bool:
        return self.steps > self.budget

    def step(self) -> None:
        """Counts one, and takes the charges that follow."""
        self.steps += 1
        if _RUNNING.get() is not self:
            _RUNNING.set(self)


_RUNNING: ContextVar[Meter | None] = ContextVar("meter", default=None)


def afford(elements: int = 0, *, characters: int = 0) -> bool:
    """Charges for work that is about to be done. If it is refused, its result is unknown."""
    elements += characters // CHARACTERS_AN_ELEMENT
    if elements < ELEMENTS_A_STEP or (meter := _RUNNING.get()) is None:
        return True
    if elements > _ALWAYS_AFFORDABLE and meter.exhausted:
        return False
    meter.steps += elements // ELEMENTS_A_STEP
    return True
