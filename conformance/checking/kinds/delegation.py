"""Checks that handlers lead to a unit that loads data. Whatever may hide such a unit leaves it undecided."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from conformance.analysis.graph import (
    Visit,
    calls_of,
    everything,
    handlers,
    initialisers,
    reversed_calls,
    walk,
)
from conformance.checking.kinds.base import (
    Kind,
    Observation,
    Scope,
    all_quoted,
    quoted,
    undecided,
    unknown_value,
    unread_code,
)
from conformance.checking.kinds.loaders import DataTable
from conformance.languages.library import library_of
from conformance.model.code import Call, Code
from conformance.model.facts import Server, Unknown
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.model.subjects import label_of, server_subject


class Delegates(Kind, frozen=True, tag="delegates"):
    subjects = ("server",)
    cases = ("no-data",)
    placeholders = ("units",)

    data: DataTable
    inert_libraries: Patterns = ()  # they load nothing beyond the table; nor does a language's own library
    storage_methods: Patterns = ()  # on a receiver of unknown type, they may load data
    value_methods: Patterns = ()  # of strings and collections: no sign of a hidden unit

    def __post_init__(self) -> None:
        refuse_malformed(self.inert_libraries + self.storage_methods + self.value_methods)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server = scope.server
        # The usual case is settled without reading the whole project.
        visits = (each for each in walk(server.code, handlers(server)) if not each.in_adapter)
        if any(self.data.category(call) for visit in visits for call in visit.calls):
            yield Observation(server_subject(server), "pass")
        else:
            yield _Search(self, server).verdict()


class _Search:
    """For data that reaches the units behind the adapters by another way than a handler's call."""

    def __init__(self, kind: Delegates, server: Server) -> None:
        self.kind, self.server, self.code = kind, server, server.code
        self.subject = server_subject(server)
        self.reached = list(walk(self.code, handlers(server)))
        self.units = dict.fromkeys(each.function.unit for each in self.reached if not each.in_adapter)
        self.behind = self._calls_behind(
            each.key for each in everything(server) if each.function.unit in self.units
        )
        self.wiring = initialisers(self.code, self.code.adapters)
        declared = self.code.declared()
        self.declared = None if declared is None else list(walk(self.code, declared))

    def verdict(self) -> Observation:
        feeders = self._feeders()
        if any(map(self.kind.data.category, self.behind)) or any(map(self._loads_for_units, feeders)):
            return Observation(self.subject, "pass")
        doubt = (
            self._unread_part() or self._doubt_behind() or self._doubt_wiring() or self._doubt_fed(feeders)
        )
        names = all_quoted(sorted(self.code.unit(unit).name for unit in self.units))
        return doubt or Observation(self.subject, "fail", "no-data" if self.units else "", {"units": names})

    def _calls_behind(self, starts: Iterable[str]) -> list[Call]:
        """The calls made outside the adapters from there on, by the initialisers on the way too."""
        visits = walk(self.code, starts, initialises=lambda unit: not self.code.unit(unit).adapter)
        return calls_of(each for each in visits if not each.in_adapter)

    def _feeders(self) -> list[Visit]:
        """The functions that lead into the units, other than those that run for a handler."""
        visits = {each.key: each for each in self.declared or ()}
        callers = reversed_calls(visits.values())
        pending = [key for key, each in visits.items() if each.function.unit in self.units]
        seen = {*pending, *(each.key for each in self.reached)}
        found: list[str] = []
        while pending:
            new = list(dict.fromkeys(key for key, _ in callers.get(pending.pop(), ()) if key not in seen))
            seen.update(new)
            found += new
            pending += new
        return [visits[key] for key in found]

    def _loads_for_units(self, feeder: Visit) -> bool:
        """Whether it is an initialiser that loads data, and hands something to one of the units."""
        if feeder.in_adapter or feeder.key not in self.code.unit(feeder.function.unit).initialisers:
            return False
        calls = self._calls_behind([feeder.key])
        handed = (_callee_unit(self.code, call) for call in calls if call.arguments)
        return any(map(self.kind.data.category, calls)) and any(unit in self.units for unit in handed)

    def _unread_part(self) -> Observation | None:
        if problems := unread_code(self.server):
            return undecided(self.subject, "unread", problems[0].location.path)
        for primitive in self.server.primitives:
            handler = primitive.handler
            if handler and self.code.function(handler.function):
                continue
            if isinstance(primitive.name, Unknown):
                return unknown_value(self.subject, primitive.name, primitive.location)
            if handler or primitive in self.server.tools:  # a fixed resource needs no handler
                return undecided(self.subject, "no-handler", quoted(label_of(primitive)), primitive.location)
        return None

    def _doubt_behind(self) -> Observation | None:
        return self._first_doubt(self.behind) or self._first("unresolved", self._hiding_calls())

    def _doubt_wiring(self) -> Observation | None:
        """An adapter may wire one unit's data, or a library's client, into another unit."""
        if not self.units:
            return None
        takes_anything = any(call.kind == "unresolved" for call in self.behind)
        clients = filter(self._is_third_party, self._wiring_calls() if takes_anything else ())
        loads = filter(self.kind.data.category, self._calls_behind(self.wiring))
        return self._first("wired", loads) or self._first("library", clients)

    def _doubt_fed(self, feeders: list[Visit]) -> Observation | None:
        """Whether they ever run, or which way their data goes, is not known."""
        starts = [each.key for each in feeders]
        starts += initialisers(self.code, (each.function.unit for each in feeders))
        loads = filter(self.kind.data.category, calls_of(walk(self.code, starts)))
        outside = (each.key for each in feeders if not each.in_adapter)
        return self._first("wired", loads) or self._first_doubt(self._calls_behind(outside))

    def _wiring_calls(self) -> list[Call]:
        return [call for key in self.wiring for call in self.code.summary(key).calls]

    def _hiding_calls(self) -> Iterator[Call]:
        """Calls on a receiver of unknown type, which may lead to a unit that loads data."""
        own = calls_of(each for each in self.reached if each.in_adapter)
        if self.declared is None:
            yield from filter(self._may_hide_a_unit, own)
            return
        for calls, around in ((own, own + self._wiring_calls()), (self.behind, self.behind)):
            if any(call.callee == "new" for call in around):  # an object whose class is not at hand
                yield from (call for call in calls if call.callee != "new" and self._may_hide_a_unit(call))
        yield from self._with_loading_namesake(
            call for call in own + self.behind if call.kind == "unresolved"
        )

    def _with_loading_namesake(self, unresolved: Iterable[Call]) -> Iterator[Call]:
        """Every method of the project is at hand, so a call can only mean those of its name."""
        by_name = defaultdict(list)
        for visit in (each for each in self.declared or () if not each.in_adapter):
            by_name[visit.function.name.rpartition(".")[2]].append(visit.key)
        tried: set[str] = set()
        for call in unresolved:
            # `*` stands for whatever a class inherits from a library.
            pending = [call.callee, *([] if matches(call.callee, self.kind.value_methods) else ["*"])]
            for name in pending:
                calls = [] if name in tried else self._calls_behind(by_name[name])
                tried.add(name)
                if any(map(self.kind.data.category, calls)) or self._first_doubt(calls):
                    yield call
                pending += {each.callee for each in calls if each.kind == "unresolved"} - tried

    def _first(self, case: str, calls: Iterable[Call]) -> Observation | None:
        return next((undecided(self.subject, case, quoted(it.callee), it.location) for it in calls), None)

    def _first_doubt(self, calls: Iterable[Call]) -> Observation | None:
        """About the first call that may load data, though the table does not say so."""
        for call in calls:
            if self._is_third_party(call):
                return self._first("library", [call])
            is_storage = call.kind == "unresolved" and matches(call.callee, self.kind.storage_methods)
            if is_storage or self.kind.data.suspects(call):
                return self._first("unresolved", [call])
        return None

    def _may_hide_a_unit(self, call: Call) -> bool:
        if call.kind == "project":
            return self.code.function(call.callee) is None
        return call.kind == "unresolved" and not matches(call.callee, self.kind.value_methods)

    def _is_third_party(self, call: Call) -> bool:
        if call.kind != "external" or matches(call.callee, self.kind.inert_libraries):
            return False
        return call.callee.partition(".")[0] not in library_of(self.server.language).standard_modules


def _callee_unit(code: Code, call: Call) -> str | None:
    callee = code.function(call.callee) if call.kind == "project" else None
    return callee.unit if callee else None
