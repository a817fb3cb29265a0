"""The budget of a run, and what it writes under conditions that cannot be decided."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from conformance.languages.java.interpreter.values import (
    Cell,
    Either,
    Instance,
    Items,
    Site,
    Table,
    Value,
    flagged,
    is_open,
    key_of,
    merged,
)

T = TypeVar("T")
Outcomes = frozenset[str]  # the ways in which a statement may end
NEXT, THROW = frozenset({"next"}), frozenset({"throw"})
STEPS = 400_000
_CHARACTERS_A_STEP = 100


class Exhausted(Exception):
    """The steps allowed for a call are spent."""


class State:
    def __init__(self) -> None:
        self.steps = STEPS
        self.floor = 0  # the steps that the current call must leave to its callers
        self.clock = 0  # counts the branches entered
        self.branch = 0  # when the innermost undecided branch was entered; 0 outside any
        self.nesting = 0
        self._before: dict[Cell, Value | None] = {}

    def spend(self, steps: int = 1) -> None:
        if self.steps - steps < self.floor:
            raise Exhausted
        self.steps -= steps

    def spend_on_text(self, length: int) -> None:
        self.spend(1 + max(length, 0) // _CHARACTERS_A_STEP)

    def in_doubt(self, born: int) -> bool:
        """Whether a change to something made at that time may not happen."""
        return born < self.branch

    def write(self, cell: Cell, value: Value) -> None:
        if self.in_doubt(cell.born):
            self._before.setdefault(cell, cell.value)
        cell.value = value

    def set_field(self, target: Instance, name: str, value: Value) -> None:
        self.write(target.fields.setdefault(name, Cell(value.site.of(None), target.born)), value)

    @contextmanager
    def _apart(self, written: dict[Cell, Value | None]) -> Iterator[None]:
        """Runs a branch, then moves what it assigned to `written`."""
        outer = self.branch, self._before, self.nesting
        self.clock += 1
        self.branch, self._before, self.nesting = self.clock, {}, self.nesting + 1
        try:
            yield
        finally:
            for cell, before in self._before.items():
                written[cell], cell.value = cell.value, before
            self.branch, self._before, self.nesting = outer

    def _join(self, ways: list[dict[Cell, Value | None]]) -> None:
        for cell in {cell: None for way in ways for cell in way}:
            if values := [value for way in ways if (value := way.get(cell, cell.value))]:
                self.write(cell, merged(values, values[-1].site))

    @contextmanager
    def perhaps(self, doubtful: bool = True) -> Iterator[None]:
        if not doubtful:
            yield
            return
        written: dict[Cell, Value | None] = {}
        try:
            with self._apart(written):
                yield
        finally:
            self._join([written, {}])

    @contextmanager
    def surely(self) -> Iterator[None]:
        """For what happens once, whichever branch asks first."""
        outer = self.branch, self.nesting
        self.branch = self.nesting = 0
        try:
            yield
        finally:
            self.branch, self.nesting = outer

    def one_of(self, branches: Iterable[Callable[[], T]]) -> list[T]:
        results: list[T] = []
        ways: list[dict[Cell, Value | None]] = []
        try:
            for branch in branches:
                ways.append({})
                with self._apart(ways[-1]):
                    results.append(branch())
                if results[-1] == THROW:
                    ways.pop()
        finally:
            self._join(ways)
        return results

    def items(self, site: Site, values: Iterable[Value], kind: str = "list") -> Value:
        made = Items(kind, self.clock)
        self.extend(made, list(values))
        return site.of(made)

    def extend(self, target: Items, values: list[Value]) -> None:
        self.spend(len(values) + (len(target.values) // 20 if target.kind == "set" else 0))
        added = [flagged(each, True) for each in values] if self.in_doubt(target.born) else values
        if target.kind == "set":
            known = {key_of(each): each for each in target.values}
            for each in added:
                if key_of(each) not in known or not each.maybe:
                    known[key_of(each)] = each
            target.values = list(known.values())
        else:
            target.values += added

    def table(self, site: Site, pairs: Iterable[tuple[Value, Value]] = (), kind: str = "map") -> Value:
        made = Table(kind, self.clock)
        for key, value in pairs:
            self.put(made, key, value)
        return site.of(made)

    def put(self, target: Table, key: Value, value: Value) -> None:
        self.spend()
        maybe = value.maybe or is_open(key.data) or self.in_doubt(target.born)
        if maybe and (old := target.entries.get(key_of(key))):
            value, maybe = merged([old[1], value], value.site), old[1].maybe
        target.entries[key_of(key)] = key, flagged(value, maybe)

    def elements(self, value: Value) -> list[Value]:
        data = value.data
        if isinstance(data, Either):
            ways = [self.elements(each) for each in data.options if each.data is not None]
            keys = [set(map(key_of, way)) for way in ways]
            found = {key_of(each): each for way in ways for each in way}
            return [flagged(it, it.maybe or not all(key in way for way in keys)) for key, it in found.items()]
        if isinstance(data, Items):
            self.spend(len(data.values))
            return list(data.values)
        return [value.site.opaque(maybe=True)]

    def pairs(self, value: Value) -> list[tuple[Value, Value]]:
        if isinstance(value.data, Table):
            self.spend(len(value.data.entries))
            return list(value.data.entries.values())
        return [(value.site.opaque(), value.site.opaque(maybe=True))]

    def spoil(self, values: Iterable[Value], site: Site) -> None:
        """Code that is not followed may have changed them."""
        for data in (each.data for each in values):
            if isinstance(data, Items) and data.kind != "stream":
                data.values.append(site.opaque(maybe=True))
            elif isinstance(data, Table):
                data.entries[Either([])] = site.opaque(), site.opaque(maybe=True)
            elif isinstance(data, Instance) and data.owner is None:
                for cell in data.fields.values():
                    cell.value = site.opaque()
