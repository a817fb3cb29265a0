"""Checks on where data is loaded: not in an adapter, and somewhere behind it."""

import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from conformance.checking.kinds.base import (
    Kind,
    Observation,
    Scope,
    quoted,
    undecided,
    unknown_value,
    unread_code,
)
from conformance.checking.kinds.calls import (
    DataTable,
    Patterns,
    handlers,
    initialisers,
    matches,
    primitives,
    reach,
    refuse_malformed,
)
from conformance.model.code import Call, Code
from conformance.model.facts import Server, Unknown
from conformance.model.results import Step
from conformance.model.spans import Span
from conformance.model.subjects import Subject, adapters, label_of, server_subject


class LoadsNoData(Kind, frozen=True, tag="loads-no-data"):
    subjects = ("adapter",)
    cases = ("file", "classpath", "sql", "http", "process")
    placeholders = ("callee",)

    data: DataTable

    def observe(self, scope: Scope) -> Iterator[Observation]:
        unread = {problem.location.path for problem in unread_code(scope.server)}
        code, found = scope.server.code, list(adapters(scope.server))
        starts = defaultdict(list)
        for key in (*handlers(scope.server), *initialisers(code, (unit for _, unit in found))):
            starts[code.functions[key].unit].append(key)
        for subject, unit in found:
            sites = sorted(self._sites(code, subject, unit, starts[unit]).items())
            if sites:
                loads = [site for _, site in sites if site.status == "fail"]
                yield from loads or (site for _, site in sites)
            elif subject.location.path in unread:
                yield undecided(subject, "unread", subject.location.path)
            else:
                yield Observation(subject, "pass")

    def _sites(self, code: Code, subject: Subject, unit: str, starts: list[str]) -> dict[Span, Observation]:
        sites: dict[Span, Observation] = {}
        for key, path in reach(code, starts, unit.__eq__).items():
            for call in code.functions[key].calls:
                steps = (*path, Step(call.callee, call.location))
                known = sites.get(call.location)
                if known and known.status == "fail":
                    continue
                if category := self.data.category(call):
                    values = {"callee": call.callee}
                    sites[call.location] = Observation(
                        subject, "fail", category, values, call.location, steps
                    )
                elif not known and self.data.suspects(call):
                    values = {"source": quoted(call.callee)}
                    sites[call.location] = Observation(
                        subject, "unknown", "unresolved", values, call.location, steps
                    )
        return sites


class Delegates(Kind, frozen=True, tag="delegates"):
    subjects = ("server",)
    cases = ("no-data",)
    placeholders = ("units",)

    data: DataTable
    inert_libraries: Patterns = ()  # they load nothing beyond the table; so does Python's own library
    storage_methods: Patterns = ()  # on a receiver of unknown type, they may load data
    value_methods: Patterns = ()  # of strings and collections: no sign of a hidden unit

    def __post_init__(self) -> None:
        refuse_malformed(self.inert_libraries + self.storage_methods + self.value_methods)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, code = scope.server, scope.server.code
        subject = server_subject(server)
        if self._leads_to_a_load(code, handlers(server)):
            yield Observation(subject, "pass")
            return
        reached = reach(code, handlers(server))
        units = dict.fromkeys(code.functions[key].unit for key in _outside_adapters(code, reached))
        behind = _calls_behind(
            code, [key for key, found in code.every_function().items() if found.unit in units]
        )
        if any(map(self.data.category, behind)):
            yield Observation(subject, "pass")
        elif (fed := self._fed(server, subject, set(units))) and fed.status == "pass":
            yield fed
        elif doubt := _unseen(server, subject) or self._doubt(server, subject, reached, behind, bool(units)):
            yield doubt
        elif fed:
            yield fed
        else:
            names = ", ".join(quoted(code.units[unit].name) for unit in units)
            yield Observation(subject, "fail", "no-data" if units else "", {"units": names})

    def _leads_to_a_load(self, code: Code, starts: list[str]) -> bool:
        """The usual case, settled without resolving the whole project."""
        pending, seen = deque(starts[::-1]), set(starts)
        while pending:
            function = code.functions[pending.pop()]
            is_behind = not code.units[function.unit].adapter
            for call in function.calls:
                if is_behind and self.data.category(call):
                    return True
                if call.kind == "project" and call.callee in code.functions and call.callee not in seen:
                    seen.add(call.callee)
                    pending.appendleft(call.callee)
        return False

    def _fed(self, server: Server, subject: Subject, units: set[str]) -> Observation | None:
        """Code that no handler reaches may load the data, and put it into the units that they do."""
        for code in server.code.whole if units else ():
            feeders = _callers(code, units, handlers(server))
            for key in _outside_adapters(code, feeders):
                calls = _calls_behind(code, [key]) if code.functions[key].initialiser else []
                if any(map(self.data.category, calls)) and any(_hands_to(code, it, units) for it in calls):
                    return Observation(subject, "pass")
            # Whether the others ever run, or which way their data goes, is not known.
            starts = [*feeders, *initialisers(code, (code.functions[key].unit for key in feeders))]
            calls = [call for key in reach(code, starts) for call in code.functions[key].calls]
            for call in calls:
                if self.data.category(call):
                    return undecided(subject, "wired", quoted(call.callee), call.location)
            for call in _calls_behind(code, _outside_adapters(code, feeders)):
                if self._is_third_party(server, call):
                    return undecided(subject, "library", quoted(call.callee), call.location)
                if self.data.suspects(call) or self._may_be_storage(call):
                    return undecided(subject, "unresolved", quoted(call.callee), call.location)
        return None

    def _doubt(
        self, server: Server, subject: Subject, reached: Iterable[str], behind: list[Call], delegates: bool
    ) -> Observation | None:
        code = server.code
        for call in behind:
            if self._is_third_party(server, call):
                return undecided(subject, "library", quoted(call.callee), call.location)
            if self.data.suspects(call) or self._may_be_storage(call):
                return undecided(subject, "unresolved", quoted(call.callee), call.location)
        functions = [code.functions[key] for key in reached]
        own = [call for each in functions if code.units[each.unit].adapter for call in each.calls]
        if hidden := self._hiding_call(server, own, behind):
            return undecided(subject, "unresolved", quoted(hidden.callee), hidden.location)
        if delegates:
            # An adapter may wire one unit's data, or a library's client, into another unit.
            wiring = initialisers(code, (unit for _, unit in adapters(server)))
            for call in _calls_behind(code, wiring):
                if self.data.category(call):
                    return undecided(subject, "wired", quoted(call.callee), call.location)
            if any(call.kind == "unresolved" for call in behind):
                for call in (call for key in wiring for call in code.functions[key].calls):
                    if self._is_third_party(server, call):
                        return undecided(subject, "library", quoted(call.callee), call.location)
        return None

    def _hiding_call(self, server: Server, own: list[Call], behind: list[Call]) -> Call | None:
        """A call on a receiver of unknown type, which may lead to a unit that loads data."""
        code = server.code
        whole = next(iter(code.whole), None)
        if whole is None:
            return next((call for call in own if self._may_hide_a_unit(code, call)), None)
        wiring = initialisers(code, (unit for _, unit in adapters(server)))
        built = [call for key in wiring for call in code.functions[key].calls]
        for calls, around in ((own, own + built), (behind, behind)):
            if any(call.callee == "new" for call in around):  # an object whose class is not at hand
                for call in calls:
                    if call.callee != "new" and self._may_hide_a_unit(code, call):
                        return call
        return self._namesake(server, whole, [call for call in own + behind if call.kind == "unresolved"])

    def _namesake(self, server: Server, whole: Code, unresolved: list[Call]) -> Call | None:
        """Every method of the project is at hand, so a call can only mean those of its name."""
        by_name = defaultdict(list)
        for key in _outside_adapters(whole, whole.functions):
            by_name[whole.functions[key].name.rpartition(".")[2]].append(key)
        tried: set[str] = set()
        for call in unresolved:
            # `*` stands for whatever a class inherits from a library.
            pending = [call.callee, *([] if matches(call.callee, self.value_methods) else ["*"])]
            for name in pending:
                calls = [] if name in tried else _calls_behind(whole, by_name[name])
                tried.add(name)
                if any(self._may_load(server, each) for each in calls):
                    return call
                pending += {each.callee for each in calls if each.kind == "unresolved"} - tried
        return None

    def _may_load(self, server: Server, call: Call) -> bool:
        loads = self.data.category(call) or self.data.suspects(call)
        return bool(loads) or self._is_third_party(server, call) or self._may_be_storage(call)

    def _may_be_storage(self, call: Call) -> bool:
        return call.kind == "unresolved" and matches(call.callee, self.storage_methods)

    def _may_hide_a_unit(self, code: Code, call: Call) -> bool:
        if call.kind == "project":
            return call.callee not in code.functions
        return call.kind == "unresolved" and not matches(call.callee, self.value_methods)

    def _is_third_party(self, server: Server, call: Call) -> bool:
        if call.kind != "external" or matches(call.callee, self.inert_libraries):
            return False
        return server.language != "python" or call.callee.partition(".")[0] not in sys.stdlib_module_names


def _outside_adapters(code: Code, keys: Iterable[str]) -> list[str]:
    return [key for key in keys if not code.units[code.functions[key].unit].adapter]


def _callers(code: Code, units: set[str], served: list[str]) -> list[str]:
    """The functions that lead into the units, other than those that run for a handler."""
    callers = defaultdict(list)
    for key, function in code.functions.items():
        for call in function.calls:
            callers[call.callee].append(key)
    inside = [key for key, function in code.functions.items() if function.unit in units]
    seen = {*inside, *reach(code, (key for key in served if key in code.functions))}
    found: list[str] = []
    while inside:
        new = [key for key in dict.fromkeys(callers[inside.pop()]) if key not in seen]
        seen.update(new)
        found += new
        inside += new
    return found


def _hands_to(code: Code, call: Call, units: set[str]) -> bool:
    callee = code.functions.get(call.callee) if call.kind == "project" else None
    return callee is not None and callee.unit in units and bool(call.argument_types)


def _calls_behind(code: Code, starts: list[str]) -> list[Call]:
    """The calls made outside the adapters from there on, by the initialisers on the way too."""
    while True:
        reached = _outside_adapters(code, reach(code, starts))
        units = (code.functions[key].unit for key in reached)
        known = set(starts)
        more = [key for key in initialisers(code, units) if key not in known]
        if not more:
            return [call for key in reached for call in code.functions[key].calls]
        starts = starts + more


def _unseen(server: Server, subject: Subject) -> Observation | None:
    """A part of the server that was not read, and may be the one that delegates."""
    if problems := unread_code(server):
        return undecided(subject, "unread", problems[0].location.path)
    for primitive in primitives(server):
        handler = primitive.handler
        if handler is not None and handler.function in server.code.functions:
            continue
        if isinstance(primitive.name, Unknown):
            return unknown_value(subject, primitive.name, primitive.location)
        if handler is not None or primitive in server.tools:  # a fixed resource needs no handler
            return undecided(subject, "no-handler", quoted(label_of(primitive)), primitive.location)
    return None
