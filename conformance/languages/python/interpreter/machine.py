"""The journal of writes, and taking both sides of a condition. It knows no syntax."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from conformance.languages.budget import MAX_ITEMS, STEPS_A_NODE, Budget, Condition
from conformance.languages.meter import ELEMENTS_A_STEP, afford
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    DATA,
    Namespace,
    Value,
    either,
    maybe,
    when_present,
)

T = TypeVar("T")

_Changes = dict[tuple[int, str | None], tuple[Any, Value]]  # (id of target, name) -> (target, content)


class Raised(Exception):
    """The project's code raises."""

    def __init__(self, value: Value) -> None:
        self.value = value


class Machine(Budget):
    def __init__(self) -> None:
        super().__init__()
        self.uncounted: list[
            Iterable[object]
        ] = []  # the nodes of imported code; few projects need them counted
        self.concurrent: set[Condition] = set()  # under these, code does run, but when is not known
        self._journals: list[tuple[int, _Changes]] = []

    @property
    def exhausted(self) -> bool:
        while self.steps > self.budget and self.uncounted:
            self.budget += STEPS_A_NODE * sum(1 for _ in self.uncounted.pop())
        return self.steps > self.budget

    @property
    def fork_depth(self) -> int:
        return len(self._journals)

    def store(self, target: Namespace, name: str, value: Value) -> None:
        if self._journals and target.born < self._journals[-1][0]:
            self._journals[-1][1].setdefault((id(target), name), (target, target.values.get(name, ABSENT)))
        if value is ABSENT:
            target.values.pop(name, None)
        else:
            target.values[name] = value
        if self.assuming and isinstance(value, DATA):
            target.assumed.add(name)
        elif target.assumed:
            target.assumed.discard(name)

    def will_change(self, collection: list[Value] | dict[Value, Value] | set[Value]) -> None:
        if self._journals and (id(collection), None) not in self._journals[-1][1]:
            self.steps += len(collection) // 16
            self._journals[-1][1][id(collection), None] = (collection, collection.copy())

    def forget(self, value: Value) -> None:
        """After code that could not be followed may have changed a collection."""
        if isinstance(value, list | dict | set):
            self.will_change(value)
            _refill(value, {ANY_NUMBER: ANY_NUMBER} if isinstance(value, dict) else [ANY_NUMBER])

    @contextmanager
    def under(self, condition: Condition) -> Iterator[None]:
        before = self.conditions
        self.conditions = (*before, condition)
        try:
            yield
        finally:
            self.conditions = before

    def aside(self, branch: Callable[[], T], condition: Condition) -> tuple[T | Raised, _Changes]:
        """Runs a branch, then undoes its writes and returns them."""
        self.clock += 1
        journal: _Changes = {}
        self._journals.append((self.clock, journal))
        result: T | Raised
        changes: _Changes = {}
        outer, self.conditions = self.conditions, (*self.conditions, condition)
        try:
            result = branch()
        except Raised as raised:
            result = raised
        finally:
            self.conditions = outer
            self._journals.pop()
            for key, (target, before) in journal.items():
                changes[key] = (target, _content(target, key[1]))
                _restore(target, key[1], before)
        return result, changes

    def keep(self, versions: Sequence[_Changes]) -> None:
        """Writes what holds after one of several branches, whichever it was."""
        targets = {key: target for changes in versions for key, (target, _) in changes.items()}
        for key, target in targets.items():
            name = key[1]
            contents = [changes[key][1] if key in changes else _content(target, name) for changes in versions]
            if name is not None:
                assuming, self.assuming = self.assuming, name in target.assumed
                self.store(target, name, when_present(either(contents)))
                self.assuming = assuming
            else:
                self.will_change(target)
                if afford(size := sum(map(len, contents))) and size <= 2 * MAX_ITEMS:
                    _refill(target, _merged(contents))
                else:
                    self.forget(target)

    def fork(self, branches: Sequence[Callable[[], T]]) -> list[T]:
        """Takes every branch. One that raises is left out: a server that starts did not go that way."""
        choice = object()
        runs = [self.aside(branch, Condition("conditional", choice)) for branch in branches]
        survivors = [(result, changes) for result, changes in runs if not isinstance(result, Raised)]
        self.keep([changes for _, changes in survivors])
        return [result for result, _ in survivors]

    def perhaps(self, branch: Callable[[], object]) -> None:
        self.fork([branch, lambda: None])

    def meanwhile(self, branch: Callable[[], object]) -> None:
        def run() -> None:
            self.concurrent.add(self.conditions[-1])
            branch()

        self.perhaps(run)


def _content(target: Any, name: str | None) -> Value:
    return target.copy() if name is None else target.values.get(name, ABSENT)


def _restore(target: Any, name: str | None, content: Value) -> None:
    if name is None:
        _refill(target, content)
    elif content is ABSENT:
        target.values.pop(name, None)
    else:
        target.values[name] = content


def _refill(collection: Any, content: Any) -> None:
    collection.clear()
    (collection.extend if isinstance(collection, list) else collection.update)(content)


def _merged(versions: list[Any]) -> Any:
    if len(versions) == 1:
        return versions[0]
    if isinstance(versions[0], dict):
        merged = {key: item for version in versions for key, item in version.items()}
        differing = {
            key
            for version in versions
            for key, item in merged.items()
            if version.get(key, ABSENT) is not item
        }
        afford(len(differing) * ELEMENTS_A_STEP)
        return merged | {key: either([it.get(key, ABSENT) for it in versions]) for key in differing}
    return merged_elements(versions)


def merged_elements(versions: Sequence[Sequence[Value]]) -> list[Value]:
    """The elements of any version; those that some version lacks are uncertain."""
    present = [set(map(id, version)) for version in versions]
    common = set.intersection(*present) if present else set()
    merged, seen = [], set[int]()
    for version, ids in zip(versions, present, strict=True):
        new = ids - seen
        afford(len(new - common) * ELEMENTS_A_STEP)
        merged += [it if id(it) in common else maybe(it) for it in version if id(it) in new]
        seen |= ids
    return merged
