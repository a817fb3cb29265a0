"""The one walk of the call graph."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from conformance.model.code import Call, Code, Function
from conformance.model.facts import Server
from conformance.model.results import Step


class Visit(Struct, frozen=True, eq=False):
    """A function that a walk came to, and the last step of a shortest way there."""

    code: Code
    key: str
    function: Function
    caller: "Visit | None" = None
    call: Call | None = None

    @property
    def calls(self) -> tuple[Call, ...]:
        return self.code.summary(self.key).calls

    @property
    def in_adapter(self) -> bool:
        return self.code.unit(self.function.unit).adapter

    def path_to(self, call: Call) -> tuple[Step, ...]:
        """From where the walk started to one of this function's calls."""
        steps = [Step(call.callee, call.location)]
        visit: Visit | None = self
        while visit:
            steps.append(Step(visit.function.name, (visit.call or visit.function).location))
            visit = visit.caller
        return tuple(reversed(steps))


def walk(
    code: Code,
    starts: Iterable[str],
    follows: Callable[[Call, Function], bool] = lambda call, callee: True,
    initialises: Callable[[str], bool] = lambda unit: False,
) -> Iterator[Visit]:
    """Each function once, the nearest first. Nothing is read past the point where the caller stops.

    The initialisers of a unit that it `initialises` count as starts once the unit is reached.
    """
    pending: deque[Visit] = deque()
    seen: set[str] = set()
    units: set[str] = set()

    def start(keys: Iterable[str]) -> None:
        for key in keys:
            if key not in seen and (function := code.function(key)):
                seen.add(key)
                pending.append(Visit(code, key, function))

    start(starts)
    while pending:
        visit = pending.popleft()
        yield visit
        if (unit := visit.function.unit) not in units:
            units.add(unit)
            start(code.unit(unit).initialisers if initialises(unit) else ())
        for call in visit.calls:
            if call.kind == "project" and call.callee not in seen:
                callee = code.function(call.callee)
                if callee and follows(call, callee):
                    seen.add(call.callee)
                    pending.append(Visit(code, call.callee, callee, visit, call))


def calls_of(visits: Iterable[Visit]) -> list[Call]:
    return [call for visit in visits for call in visit.calls]


def handlers(server: Server) -> list[str]:
    """The keys of those whose code is at hand."""
    keys = (each.handler.function for each in server.primitives if each.handler)
    return [key for key in dict.fromkeys(keys) if server.code.function(key)]


def initialisers(code: Code, units: Iterable[str]) -> list[str]:
    return [key for unit in dict.fromkeys(units) for key in code.unit(unit).initialisers]


def everything(server: Server) -> Iterator[Visit]:
    """All that may run. It is slow on a large project, so a walk that can stop early is better."""
    code = server.code
    starts = [
        *handlers(server),
        *initialisers(code, code.adapters),
        *(each.function for each in code.entries),
    ]
    return walk(code, starts, initialises=lambda unit: True)


def reversed_calls(visits: Iterable[Visit]) -> dict[str, list[tuple[str, Call]]]:
    """For each function, its callers among those visited, with their calls to it."""
    callers: dict[str, list[tuple[str, Call]]] = {}
    for visit in visits:
        for call in visit.calls:
            if call.kind == "project":
                callers.setdefault(call.callee, []).append((visit.key, call))
    return callers
