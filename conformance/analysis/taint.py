"""Follows a primitive's arguments, in the order of the code, to the sinks that they reach unchecked."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from conformance.analysis.arguments import Arguments, drawn_on, is_derived, subject_of
from conformance.analysis.events import Event
from conformance.analysis.invocations import Invocation, Values
from conformance.analysis.reach import Reach, Source
from conformance.analysis.rows import Rows, given_to
from conformance.analysis.spelling import Place, alternatives, places, shell_lines
from conformance.languages.library import library_of
from conformance.languages.sinks import Sanitiser, Sink, Use
from conformance.model.code import Call, Check
from conformance.model.composing import text_of
from conformance.model.facts import Primitive, Server
from conformance.model.origins import LEFT_IN, Constant, Field, Items, Joined, Origin, Parameter, one_of
from conformance.model.patterns import matches
from conformance.model.results import Step

_MAX_INVOCATIONS = 3_000


class Arrival(Struct, frozen=True):
    """A value that a sink is given."""

    use: Use
    call: Call
    path: tuple[Step, ...]  # from the handler to the call
    places: tuple[Place, ...]  # of everything in it that comes from an argument
    free: frozenset[str]  # those of them that are free text, and were not checked
    is_own: bool  # False: the handler serves others too, and the way here may be theirs


class Taint:
    """Of one primitive, whose handler's code is at hand.

    Checks, and calls that lead to no sink, can only clear an argument. They wait until one is at a sink.
    """

    def __init__(
        self, server: Server, primitive: Primitive, reach: Reach, sanitisers: Rows[Sanitiser]
    ) -> None:
        assert primitive.handler
        key = primitive.handler.function
        self._code, self._reach = server.code, reach
        self._name, self._served = _letters(str(primitive.name)), Constant(str(primitive.name))
        self._arguments = Arguments(primitive, server.code.summary(key).parameters)
        self._values = Values(server.code, library_of(server.language), sanitisers, self._arguments)
        self._checked: set[str] = set()
        self._declared: set[str] = set()  # restricted with all their parts
        self._seen: dict[Invocation, tuple[set[int], set[int]]] = {}  # its branches: decided, and refused
        self._waiting: list[Callable[[], None]] | None = []  # None while they are caught up with
        self.arrivals: list[Arrival] = []
        if any(map(drawn_on, self._arguments.given.values())):
            is_shared = sum(bool(it.handler and it.handler.function == key) for it in server.primitives) > 1
            is_own = self._arguments.is_uri or not (is_shared and primitive.handler.may_dispatch)
            start = Invocation(server.code, key, self._arguments.given, None)
            first = Step(primitive.handler.name or "<anonymous>", primitive.handler.location)
            self._run(start, (first,), is_own=is_own)

    @property
    def is_complete(self) -> bool:
        return len(self._seen) < _MAX_INVOCATIONS

    def _run(self, at: Invocation, path: tuple[Step, ...], *, is_own: bool) -> None:
        self._seen[at] = set(), set()
        sources = self._sources(at)
        for event in self._reach.events(at.key):
            if self._waiting is None:
                self._meet(event, at, path, is_own=is_own)
            elif isinstance(event.made, Call) and self._reach.matters(at.key, event.made, sources):
                if not self._is_ruled_out(event, at):
                    self._meet(event, at, path, is_own=is_own)
                    sources = self._sources(at)
            else:
                self._waiting.append(partial(self._meet, event, at, path, is_own=is_own))

    def _sources(self, at: Invocation) -> list[Source]:
        """The parameters and the fields that hold some of an argument that is not yet checked."""
        held: list[tuple[Source, Origin]] = [(Parameter(name), it) for name, it in at.given.items()]
        held += ((Field("", key), it) for key, it in self._fields(at) if not key.startswith(LEFT_IN))
        return [
            source
            for source, value in held
            if any(not is_derived(it) and subject_of(it) not in self._checked for it in drawn_on(value))
        ]

    def _fields(self, at: Invocation) -> Iterator[tuple[str, Origin]]:
        holder: Invocation | None = at
        while holder:
            yield from ((key, self._values.of(it, holder)) for key, it in holder.stores.items())
            holder = holder.caller
        yield from self._values.stored.items()

    def _catch_up(self) -> None:
        if waiting := self._waiting:
            self._waiting = None
            for meet in waiting:
                meet()
            self._waiting = []

    def _meet(self, met: Event, at: Invocation, path: tuple[Step, ...], *, is_own: bool) -> None:
        values, event = self._values, met.made
        if self._is_ruled_out(met, at):
            return
        if isinstance(event, Check):
            self._check(event, at)
            return
        rivals = [it for it in at.calls[event.location] if it.kind == "project" and it.arguments]
        named = [it for it in rivals if self._name in _letters(self._label(it))] if not is_own else []
        if event in named or not (named and event in rivals):
            # A branch on the primitive's name that could not be decided may be another's.
            around = (at.summary.branches[it] for it in sorted(met.around))
            on_name = [it for it in around if values.of(it.value, at) == self._served]
            is_chosen = bool(on_name) and values.is_taken(on_name[-1], at) is True and len(rivals) < 2
            self._call(event, at, path, is_own=is_own or is_chosen or event in named)

    def _is_ruled_out(self, event: Event, at: Invocation) -> bool:
        """Each branch is decided once, when the first of its events is met."""
        decided, refused = self._seen[at]
        for index in sorted(event.around - decided):
            decided.add(index)
            if self._values.is_taken(at.summary.branches[index], at) is False:
                refused.add(index)
        return not refused.isdisjoint(event.around)

    def _check(self, check: Check, at: Invocation) -> None:
        value = self._values.of(check.value, at)
        paths = [it for it in drawn_on(value) if check.test != "truth" or is_derived(it)]
        if check.test == "contains" and paths and self._looks_for_a_word(check, value, at):
            return
        (self._declared if check.test == "declared" else self._checked).update(map(subject_of, paths))

    def _looks_for_a_word(self, check: Check, value: Origin, at: Invocation) -> bool:
        """To look for a key in a map, or for LIMIT in a statement, restricts nothing."""
        sought = (
            it.value for it in at.summary.checks if it.location == check.location and it.test == "among"
        )
        is_word = any((text_of(self._values.of(it, at)) or "").strip().isidentifier() for it in sought)
        return is_word and any(isinstance(it, Joined | Items) for it in alternatives(value))

    def _call(self, call: Call, at: Invocation, path: tuple[Step, ...], *, is_own: bool) -> None:
        values = self._values
        path = (*path, Step(self._label(call), call.location))
        for sink in self._reach.sinks.naming(call):
            for use, value in self._taken(sink, call, at):
                found = [it for it in places(value) if re.search(sink.text, it.before)]
                if any(self._is_free(it.path) for it in found):
                    self._catch_up()
                if free := frozenset(it.path for it in found if self._is_free(it.path)):
                    self.arrivals.append(Arrival(use, call, path, tuple(found), free, is_own))
        rows = list(values.sanitisers(call, at))
        for row, given in rows:
            if row.does == "check":
                self._checked.update(subject_of(path) for it in given for path in drawn_on(it))
        if call.kind != "project" or not self.is_complete or not self._may_carry(call, at):
            return
        if (callee := values.invoked(call, at)) and callee not in self._seen:
            self._run(callee, path, is_own=is_own)
            if not call.constructs:
                values.stored |= {key: values.of(it, callee) for key, it in callee.stores.items()}
        if callee and call.validates:
            kept = set(drawn_on(values.of(callee.summary.result, callee)))
            lost = (path for it in callee.given.values() for path in drawn_on(it) if path not in kept)
            self._declared.update(map(subject_of, lost))

    def _may_carry(self, call: Call, at: Invocation) -> bool:
        """Whether the callee may come by an argument: it is given one, or one was left in a field."""
        held = [self._values.of(it, at) for it in given_to(call, ("this", "*"))]
        held += (it for _, it in self._fields(at))
        paths = (path for it in held for path in drawn_on(it))
        return any(subject_of(it) not in self._checked for it in paths)

    def _taken(self, sink: Sink, call: Call, at: Invocation) -> Iterator[tuple[Use, Origin]]:
        if sink.first_argument and not any(
            matches(it.type, sink.first_argument) for it in call.arguments[:1]
        ):
            return
        given = [self._values.of(it, at) for it in given_to(call, sink.arguments)]
        switch = [self._values.of(it, at) for it in given_to(call, (sink.shell,))] if sink.shell else []
        if sink.use != "command":
            yield from ((sink.use, it) for it in given)
        elif given and any(isinstance(it, Constant) and it.value for it in switch):
            # Of a list, the shell reads only the first item.
            yield (
                "shell",
                one_of(
                    it.items[0] if isinstance(it, Items) and it.items else it for it in alternatives(given[0])
                ),
            )
        else:
            yield from (("shell", it) for it in shell_lines(given))

    def _is_free(self, path: str) -> bool:
        subject = subject_of(path)
        if subject in self._checked or any(f"{subject}.".startswith(f"{it}.") for it in self._declared):
            return False
        return self._arguments.is_text(path)

    def _label(self, call: Call) -> str:
        function = self._code.function(call.callee) if call.kind == "project" else None
        return function.name if function else call.callee


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
