"""The steps that an interpreter of start-up code may take, and the conditions under which it reads."""

from typing import Literal

from conformance.languages.meter import Meter

BASE_BUDGET = 500_000  # steps
STEPS_A_NODE = 4  # added for the code that is imported, so that size alone never exhausts the budget
MAX_TEXT = 1_000_000  # characters in a string
MAX_ITEMS = 100_000  # elements in a collection
MAX_IDLE_STEPS = 50_000  # steps that a loop or a call may take without registering or importing anything
MIN_IDLE_STEPS = 4_000  # each waste halves that allowance, down to this
_MANY_WRITE_OFFS, _MIN_STEPS_WHEN_OFF = 24, 400  # after so many, code that is switched off gets less still


class Condition:
    """Why the code being read may not run. Compared by identity."""

    __slots__ = ("choice", "kind")

    def __init__(self, kind: Literal["conditional", "off", "unreached"], choice: object = None) -> None:
        self.kind = kind  # off: an optional setting would turn it on
        self.choice = choice  # shared by the branches of one fork

    def excludes(self, other: "Condition") -> bool:
        return self is not other and self.choice is not None and self.choice is other.choice


class Budget(Meter):
    def __init__(self) -> None:
        super().__init__(BASE_BUDGET)
        self.last_progress = 0  # the step of the latest registration or import
        self.allowance = MAX_IDLE_STEPS
        self.write_offs = 0
        self.clock = 0
        self.assuming = False  # the expression being read has used an optional setting
        self.conditions: tuple[Condition, ...] = ()

    def overran(self, start: int) -> bool:
        """Whether work begun at step `start` must stop, leaving the rest unknown."""
        return self.exhausted or self.steps - max(start, self.last_progress) > self.allowance

    def write_off(self, start: int) -> bool:
        """After a call or a loop that used up the allowance, so that the code round it is still read."""
        if not self.overran(0) or self.steps - start <= self.allowance // 2:
            return False
        self.last_progress = self.steps
        self.write_offs += 1
        is_hopeless = self.write_offs > _MANY_WRITE_OFFS and any(it.kind == "off" for it in self.conditions)
        self.allowance = max(self.allowance // 2, _MIN_STEPS_WHEN_OFF if is_hopeless else MIN_IDLE_STEPS)
        return True
