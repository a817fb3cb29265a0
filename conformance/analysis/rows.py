"""Finds the sinks and the sanitisers that name a call, be it a library's or the project's own."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Generic, TypeVar

from conformance.languages.library import selected
from conformance.languages.printing import Selector
from conformance.languages.sinks import Sanitiser, Sink
from conformance.model.code import Call, Code, Function
from conformance.model.origins import Origin
from conformance.model.patterns import matches

Row = TypeVar("Row", Sink, Sanitiser)


class Rows(Generic[Row]):
    def __init__(self, code: Code, rows: Iterable[Row]) -> None:
        self._code = code
        self._rows: list[Row] = list(rows)
        self._own: list[Row] = [it for it in self._rows if not it.of_library]
        self._names = tuple(name for row in self._rows for name in row.names)  # most calls match none
        self._known: dict[tuple[str, str], list[Row]] = {}

    def naming(self, call: Call) -> list[Row]:
        if (call.kind, call.callee) not in self._known:
            self._known[call.kind, call.callee] = self._find(call)
        return self._known[call.kind, call.callee]

    def _find(self, call: Call) -> list[Row]:
        if call.kind != "project":
            rows = self._rows if matches(call.callee, self._names) else []
            return [row for row in rows if matches(call.callee, row.names)]
        function = self._code.function(call.callee) if self._own else None
        names = _dotted_names(function) if function else []
        return [row for row in self._own if any(matches(it, row.names) for it in names)]


def _dotted_names(function: Function) -> list[str]:
    """Its name behind each ending of its module's name, or of its package's."""
    path = PurePath(function.location.path)
    holders = (path.parent.parts, (*path.parent.parts, path.stem))
    return [".".join((*parts[start:], function.name)) for parts in holders for start in range(len(parts) + 1)]


def given_to(call: Call, selectors: tuple[Selector, ...]) -> list[Origin]:
    """As `selected`, but every argument of a project's function has a name as well as a position."""
    if call.kind != "project":
        return selected(call, selectors)
    placed = [each.value for rank, each in enumerate(call.arguments) if rank in selectors]
    return [*placed, *selected(call, tuple(it for it in selectors if isinstance(it, str)))]
