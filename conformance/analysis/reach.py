"""Whether what a function holds may reach a sink, whatever the order of the code and its checks.

It needs no values, so it is cheap and the same for every handler. It spares following the rest.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from conformance.analysis.graph import walk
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
        self._known: dict[_Entry, bool] = {}
        self._inputs: dict[tuple[str, Origin], _Inputs] = {}
        self._calls: dict[str, dict[Span, list[Call]]] = {}
        self._passed: dict[str, dict[_Input, list[_Entry | None]]] = {}

    def matters(self, function: str, call: Call, sources: Iterable[Source]) -> bool:
        """Whether the call may bring one of them to a sink, now or through a field."""
        return any(
            (self._enters(call) or self.sinks.naming(call)) and self._leads(_Entry("", source))
            if isinstance(source, Field)
            else any(
                step is None or self._leads(step)
                for value, step in self._through(call)
                if self._holds(function, value, source)
            )
            for source in sources
        )

    def _leads(self, start: _Entry) -> bool:
        if start in self._known:
            return self._known[start]
        before: dict[_Entry, _Entry | None] = {start: None}
        pending = [start]
        for entry in pending:
            for step in self._steps(entry):
                if step is None or self._known.get(step):
                    on_the_way: _Entry | None = entry
                    while on_the_way:
                        self._known[on_the_way], on_the_way = True, before[on_the_way]
                    return True
                if step not in before and step not in self._known:
                    before[step] = entry
                    pending.append(step)
        self._known.update(dict.fromkeys(pending, False))
        return False

    def _steps(self, entry: _Entry) -> Iterator[_Entry | None]:
        """Where it goes next. None when it has arrived."""
        function, source, constructs = entry
        if not function:
            yield from (_Entry(it, source) for it in self._readers.get(source, ()))
            return
        summary = self._code.summary(function)
        for store in summary.stores:
            if not store.key.startswith(LEFT_IN) and self._holds(function, store.value, source):
                # A new object takes its fields along, as the result of the call.
                yield _Entry(function if constructs else "", Field("", store.key), constructs)
                yield from [_Entry(function, Parameter(RECEIVER), True)] if constructs else ()
        yield from self._passed_on(function).get(source, ())
        if not (constructs or isinstance(source, Parameter)) and self._holds(
            function, summary.result, source
        ):
            yield _Entry("", _Returned(function))

    @cached_property
    def _readers(self) -> dict[_Input, list[str]]:
        """It takes all the code that handlers reach, so it waits until an argument is left in a field."""
        found: dict[_Input, list[str]] = {}
        for visit in walk(self._code, self._handlers, follows=lambda call, _: not call.earlier):
            summary = self._code.summary(visit.key)
            values = {summary.result, *(it.value for it in summary.stores)}
            for call in summary.calls:
                if self._enters(call) or self.sinks.naming(call):
                    values.update(
                        [it.value for it in call.arguments], [call.receiver] if call.receiver else ()
                    )
            for each in self._inputs_of_all(visit.key, values):
                found.setdefault(each, []).append(visit.key)
        return found

    def _passed_on(self, function: str) -> dict[_Input, list[_Entry | None]]:
        """Where its calls take each thing that it holds."""
        if function not in self._passed:
            found = self._passed[function] = {}
            for call in self._code.summary(function).calls:
                for value, step in self._through(call):
                    for source in self._inputs_of(function, value):
                        found.setdefault(source, []).append(step)
        return self._passed[function]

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

    def _holds(self, function: str, value: Origin, source: _Input) -> bool:
        return source in self._inputs_of(function, value)

    def _inputs_of(self, function: str, value: Origin) -> _Inputs:
        if (function, value) not in self._inputs:
            self._inputs[function, value] = self._inputs_of_all(function, {value})
        return self._inputs[function, value]

    def _inputs_of_all(self, function: str, values: set[Origin]) -> _Inputs:
        """A call's result may hold all that the call is given."""
        found: set[_Input] = set()
        pending, seen = list(values), set(values)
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
