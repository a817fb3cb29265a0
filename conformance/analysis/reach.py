"""Whether what a function holds may reach a sink, whatever the order of the code and its checks.

It needs no values, so it is cheap and the same for every handler. It spares following the rest.
It works back from the sinks, which are few, so most functions are never summarised for it.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from conformance.analysis.events import Event, events_of
from conformance.analysis.graph import Visit, bare_walk, reversed_calls
from conformance.analysis.rows import Rows, given_to
from conformance.languages.sinks import Sink
from conformance.model.code import Call, Code
from conformance.model.origins import LEFT_IN, RECEIVER, Excerpt, Field, Origin, Parameter, Result, inside
from conformance.model.spans import Span

Source = Parameter | Field  # a field is known by its key alone


class _Returned(NamedTuple):
    """The result of a project's function, which may be a field that it was not given."""

    function: str


_Input = Source | _Returned
_Inputs = frozenset[_Input]


class _Entry(NamedTuple):
    function: str  # "" for every function that reads it
    source: _Input
    constructs: bool = False


class Reach:
    def __init__(self, code: Code, handlers: list[str], sinks: Rows[Sink]) -> None:
        self._code, self._handlers, self.sinks = code, handlers, sinks
        self._inputs: dict[tuple[str, Origin], _Inputs] = {}
        self._passed: dict[str, dict[_Entry | None, list[Origin]]] = {}
        self._calls: dict[str, dict[Span, list[Call]]] = {}
        self._events: dict[str, list[Event]] = {}

    @property
    def has_sinks(self) -> bool:
        """False when nothing that any function is given can reach one."""
        return bool(self._leading)

    def events(self, function: str) -> list[Event]:
        if function not in self._events:
            self._events[function] = events_of(self._code.summary(function))
        return self._events[function]

    def matters(self, function: str, call: Call, sources: Iterable[Source]) -> bool:
        """Whether the call may bring one of them to a sink, now or through a field."""
        return any(
            (self._enters(call) or self.sinks.naming(call)) and _Entry("", source) in self._leading
            if isinstance(source, Field)
            else any(
                (step is None or step in self._leading) and source in self._inputs_of(function, value)
                for value, step in self._through(call)
            )
            for source in sources
        )

    @cached_property
    def _visits(self) -> list[Visit]:
        return bare_walk(self._code, self._handlers)

    @cached_property
    def _callers(self) -> dict[str, list[tuple[str, Call]]]:
        return reversed_calls(self._visits)

    @cached_property
    def _storers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for visit in self._visits:
            for key in self._code.stored_keys(visit.key):
                found.setdefault(key, []).append(visit.key)
        return found

    @cached_property
    def _leading(self) -> set[_Entry]:
        """All that leads to a sink."""
        holders = (it.key for it in self._visits if any(map(self.sinks.naming, it.calls)))
        found = {entry for function in holders for entry in self._passing(function, None)}
        pending = list(found)
        for entry in pending:
            before = set(self._before(entry)) - found
            found |= before
            pending += before
        return found

    def _before(self, entry: _Entry) -> Iterator[_Entry]:
        """What comes to it in one step."""
        function, source, constructs = entry
        if isinstance(source, Parameter):
            callers = self._callers.get(function, ())
            for caller in {key for key, call in callers if call.constructs == constructs}:
                yield from self._passing(caller, entry)
            # A new object takes its fields along, as the result of the call.
            if constructs and source.name == RECEIVER:
                yield from self._storing(function, None, constructs=True)
        elif constructs:
            if isinstance(source, Field):
                yield from self._storing(function, source.key, constructs=True)
        elif function:
            yield _Entry("", source)
        elif isinstance(source, Field):
            for storer in self._storers.get(source.key, ()):
                yield from self._storing(storer, source.key, constructs=False)
        else:
            returned = self._inputs_of(source.function, self._code.summary(source.function).result)
            yield from (_Entry(source.function, it) for it in returned if not isinstance(it, Parameter))

    def _passing(self, function: str, step: _Entry | None) -> Iterator[_Entry]:
        """What its calls take there, or for None to a sink."""
        if function not in self._passed:
            passed = self._passed[function] = {}
            for call in self._code.summary(function).calls:
                for value, target in self._through(call):
                    passed.setdefault(target, []).append(value)
        for value in self._passed[function].get(step, ()):
            for source in self._inputs_of(function, value):
                yield from (_Entry(function, source), _Entry(function, source, constructs=True))

    def _storing(self, function: str, key: str | None, *, constructs: bool) -> Iterator[_Entry]:
        """What it leaves in that field, or for None in any."""
        for store in self._code.summary(function).stores:
            if key in (None, store.key) and not store.key.startswith(LEFT_IN):
                yield from (_Entry(function, it, constructs) for it in self._inputs_of(function, store.value))

    def _through(self, call: Call) -> Iterator[tuple[Origin, _Entry | None]]:
        """Each value that it is given, with where that goes."""
        if call.earlier:
            return
        for sink in self.sinks.naming(call):
            yield from ((it, None) for it in given_to(call, sink.arguments))
        if self._enters(call):
            for each in call.arguments:
                yield each.value, _Entry(call.callee, Parameter(each.name), call.constructs)
            if call.receiver:
                yield call.receiver, _Entry(call.callee, Parameter(RECEIVER), call.constructs)

    def _enters(self, call: Call) -> bool:
        return call.kind == "project" and not call.earlier and self._code.function(call.callee) is not None

    def _inputs_of(self, function: str, value: Origin) -> _Inputs:
        if (function, value) not in self._inputs:
            self._inputs[function, value] = self._gathered(function, value)
        return self._inputs[function, value]

    def _gathered(self, function: str, value: Origin) -> _Inputs:
        """A call's result may hold all that the call is given."""
        found: set[_Input] = set()
        pending, seen = [value], {value}
        for each in pending:
            parts: list[Origin | None] = []
            if isinstance(each, Parameter):
                found.add(each)
            elif known := self._inputs.get((function, each)):
                found |= known
            elif isinstance(each, Result):
                for call in self._calls_in(function).get(each.call, ()):
                    parts.append(call.receiver)
                    parts += [it.value for it in call.arguments]
                    if self._enters(call):
                        found.add(_Returned(call.callee))
            elif isinstance(each, Field | Excerpt):
                parts.append(each.of)
                if isinstance(each, Field) and each.key:
                    found.add(Field("", each.key))
            else:
                parts += inside(each)
            for part in parts:
                if part and part not in seen:
                    seen.add(part)
                    pending.append(part)
        return frozenset(found)

    def _calls_in(self, function: str) -> dict[Span, list[Call]]:
        if function not in self._calls:
            self._calls[function] = {}
            for call in self._code.summary(function).calls:
                self._calls[function].setdefault(call.location, []).append(call)
        return self._calls[function]
