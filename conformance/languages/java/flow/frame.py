"""The state of a walk through one function: its local variables, and what it has done so far."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from conformance.languages.java.flow.calls import Calls
from conformance.languages.java.flow.values import Value
from conformance.languages.java.syntax.declarations import JavaFile
from conformance.languages.java.syntax.parsing import Node
from conformance.model.code import Branch, Check, Store
from conformance.model.composing import either
from conformance.model.origins import Constant, Origin, Untraced


class Local(Struct, eq=False):
    value: Value


Changes = dict[Local, Value]


class Frame:
    def __init__(self, calls: Calls, file: JavaFile) -> None:
        self.calls = calls
        self.file = file
        self.locals: dict[str, Local] = {}
        self.checks: list[Check] = []
        self.stores: list[Store] = []
        self.edits_in_place = False
        self.branches: list[Branch] = []
        self.parameters: tuple[str, ...] = ()
        self.returned: list[Origin] = []  # by the innermost function or lambda
        self.yielded: list[Origin] = []  # by the innermost switch
        self.in_loop = False
        self._overwritten: list[Changes] = []  # for each open branch, what the locals held before it

    def declare(self, name: str, value: Value) -> None:
        self.locals[name] = Local(value)

    def assign(self, local: Local, value: Value) -> None:
        if self._overwritten:
            self._overwritten[-1].setdefault(local, local.value)
        local.value = value

    @contextmanager
    def scope(self) -> Iterator[None]:
        around, self.locals = self.locals, dict(self.locals)
        yield
        self.locals = around

    @contextmanager
    def branch(self, *, conditional: bool = True) -> Iterator[Changes]:
        """Afterwards its assignments are undone, and are in the changes, for `merge`."""
        changes: Changes = {}
        self._overwritten.append({})
        self.calls.conditions += conditional
        yield changes
        self.calls.conditions -= conditional
        for local, before in self._overwritten.pop().items():
            changes[local], local.value = local.value, before

    def merge(self, ways: Sequence[Changes]) -> None:
        """Goes on after one of the ways was taken."""
        for local in dict.fromkeys(local for way in ways for local in way):
            values = [way.get(local, local.value) for way in ways]
            built = values[0].built if len({each.built for each in values}) == 1 else ""
            self.assign(local, Value(local.value.type, either(each.origin for each in values), built=built))

    def looked_at(self, value: Value, node: Node, *, equals: bool = False) -> tuple[Check, ...]:
        """The checks that a condition on the value amounts to."""
        if value.checks or isinstance(value.origin, Constant | Untraced):
            return value.checks
        return (Check("equals" if equals else "truth", value.origin, self.file.span(node)),)

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """What is recorded in it is forgotten."""
        calls = self.calls
        records: list[list[Any]] = [
            calls.found,
            calls.targets,
            self.checks,
            self.stores,
            self.branches,
            self.returned,
        ]
        lengths = [len(each) for each in records]
        yield
        for record, length in zip(records, lengths, strict=True):
            del record[length:]
