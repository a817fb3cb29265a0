"""Follows a value back through parameters, fields and results, over all the callers."""

from collections.abc import Iterable, Iterator
from functools import cache

from msgspec import Struct

from conformance.analysis.graph import Visit, reversed_calls
from conformance.languages.library import Library, selected
from conformance.model.code import Call, Code
from conformance.model.origins import (
    RECEIVER,
    Constant,
    Excerpt,
    Field,
    Items,
    Joined,
    OneOf,
    Origin,
    Parameter,
    Result,
    inside,
)
from conformance.model.spans import Span

_MAX_RETURNS = 3  # results followed with their own call's arguments; past that, with any caller's


class Held(Struct, frozen=True, cache_hash=True):
    """A value in one function."""

    origin: Origin
    function: str
    # The calls whose results led here, each with its function. Parameters take the last one's arguments.
    returns_to: tuple[tuple[str, Span], ...] = ()

    def beside(self, origin: Origin) -> "Held":
        return Held(origin, self.function, self.returns_to)


class Flow:
    """How values move among some functions."""

    def __init__(self, code: Code, library: Library, visits: Iterable[Visit]) -> None:
        visited = list(visits)
        self._code = code
        self._library = library
        self._callers = reversed_calls(visited)
        self._calls = cache(self._calls_by_place)
        self._stores: dict[str, list[Held]] = {}
        for visit in visited:
            for store in code.summary(visit.key).stores:
                self._stores.setdefault(store.key, []).append(Held(store.value, visit.key))

    def calls_at(self, function: str, location: Span) -> list[Call]:
        return self._calls(function).get(location, [])

    def _calls_by_place(self, function: str) -> dict[Span, list[Call]]:
        found: dict[Span, list[Call]] = {}
        for call in self._code.summary(function).calls:
            if not call.earlier:
                found.setdefault(call.location, []).append(call)
        return found

    def step_back(self, held: Held) -> list[Held]:
        """What it may be, one step nearer to where it was made. Nothing for a constant or a joined text."""
        match held.origin:
            case OneOf() | Items():
                return [held.beside(each) for each in inside(held.origin)]
            case Parameter(name):
                return list(self._given(held, name))
            case Result(location):
                return [
                    it for call in self.calls_at(held.function, location) for it in self._returned(held, call)
                ]
            case Field(name, _, Items(items, keys)) if name and name in keys:
                return [held.beside(items[keys.index(name)])]
            case Field(name, key, of):
                return [*self._stores.get(key, ()), *(self._parts(held, name, of) if of else ())]
        return []

    def _parts(self, held: Held, name: str, whole: Origin) -> list[Held]:
        """The same part of each thing that the whole may be."""
        if isinstance(whole, Items) and not (whole.keys and all(whole.keys) and name):
            return [held.beside(whole)]
        if isinstance(whole, Field) and isinstance(whole.of, Field):  # or recursion would nest them for ever
            return []
        wholes = [] if isinstance(whole, Items) else self.step_back(held.beside(whole))
        return [each.beside(Field(name, of=each.origin)) for each in wholes]

    def _given(self, held: Held, name: str) -> Iterator[Held]:
        callers = self._callers.get(held.function, [])
        if held.returns_to:
            caller, location = held.returns_to[-1]
            callers = [(caller, it) for it in self.calls_at(caller, location) if it.callee == held.function]
        for caller, call in callers:
            values = [each.value for each in call.arguments if each.name == name]
            if name == RECEIVER and call.receiver:
                values.append(call.receiver)
            yield from (Held(value, caller, held.returns_to[:-1]) for value in values)

    def _returned(self, held: Held, call: Call) -> Iterator[Held]:
        if call.kind == "project":
            if self._code.function(call.callee):
                returns_to = (*held.returns_to, (held.function, call.location))[-_MAX_RETURNS:]
                yield Held(self._code.summary(call.callee).result, call.callee, returns_to)
        elif carrier := self._library.carrier(call):
            carried = selected(call, carrier.of)
            if (carrier.joins or carrier.as_path) and len(carried) > 1:
                if carrier.stays_under:
                    carried = [it for each in carried for it in (Constant("/"), each)][1:]
                carried = [Joined(tuple(carried), carrier.as_path and not carrier.stays_under)]
            yield from (held.beside(Excerpt(it) if carrier.in_part else it) for it in carried)

    def sources(self, held: Held) -> Iterator[Held]:
        """All that it may be where it cannot be followed further: constants, joined texts and the unknown."""
        pending, seen = [held], {held}
        for each in pending:
            before = self.step_back(each)
            if not before:
                yield each
            pending += (it for it in dict.fromkeys(before) if it not in seen)
            seen.update(before)
