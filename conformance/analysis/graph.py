"""The one walk of the call graph."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from conformance.model.code import Call, Code, Function
from conformance.model.facts import Server
from conformance.model.origins import Origin
from conformance.model.outlines import Outline
from conformance.model.results import Step

Known = frozenset[tuple[str, Origin]]  # parameters, with what a caller fixed them to
_MAX_VISITS = 16  # of one function


class Visit(Struct, frozen=True, eq=False):
    """A function that a walk came to, and the last step of a shortest way there."""

    code: Code
    key: str
    function: Function
    caller: "Visit | None" = None
    call: Call | None = None
    known: Known = frozenset()
    bare: bool = False  # its calls may lack their values: see `Code.bare_calls`

    @property
    def calls(self) -> tuple[Call, ...]:
        return self.code.bare_calls(self.key) if self.bare else self.code.summary(self.key).calls

    @property
    def outline(self) -> Outline:
        return self.code.outline(self.key)

    @property
    def in_adapter(self) -> bool:
        return self.code.unit(self.function.unit).adapter

    @property
    def start(self) -> "Visit":
        visit = self
        while visit.caller:
            visit = visit.caller
        return visit

    def way(self) -> list["Visit"]:
        """From where the walk started to this one."""
        visits = [self]
        while caller := visits[-1].caller:
            visits.append(caller)
        return visits[::-1]

    def path(self) -> tuple[Step, ...]:
        return tuple(Step(it.function.name, (it.call or it.function).location) for it in self.way())

    def path_to(self, call: Call) -> tuple[Step, ...]:
        """From where the walk started to one of this function's calls."""
        return (*self.path(), Step(call.callee, call.location))


def walk(
    code: Code,
    starts: Iterable[str],
    follows: Callable[[Call, Function], bool] = lambda call, callee: True,
    initialises: Callable[[str], bool] = lambda unit: False,
    knows: Callable[[Visit, Call], Known | None] = lambda visit, call: frozenset(),
    *,
    bare: bool = False,
) -> Iterator[Visit]:
    """Each function once, the nearest first. Nothing is read past the point where the caller stops.

    The initialisers of a unit that it `initialises` count as starts once the unit is reached.
    A function is visited again for each other thing that a call `knows` of it; None leaves the call out.
    """
    pending: deque[Visit] = deque()
    seen: set[tuple[str, Known]] = set()
    visits: Counter[str] = Counter()
    units: set[str] = set()

    def start(keys: Iterable[str]) -> None:
        for key in keys:
            if (key, frozenset()) not in seen and (function := code.function(key)):
                seen.add((key, frozenset()))
                pending.append(Visit(code, key, function, bare=bare))

    start(starts)
    while pending:
        visit = pending.popleft()
        yield visit
        if (unit := visit.function.unit) not in units:
            units.add(unit)
            start(code.unit(unit).initialisers if initialises(unit) else ())
        for call in visit.calls:
            known = knows(visit, call) if call.kind == "project" else None
            if known is not None and (call.callee, known) not in seen and visits[call.callee] < _MAX_VISITS:
                callee = code.function(call.callee)
                if callee and follows(call, callee):
                    seen.add((call.callee, known))
                    visits[call.callee] += 1
                    pending.append(Visit(code, call.callee, callee, visit, call, known, bare))


def bare_walk(code: Code, starts: Iterable[str]) -> list[Visit]:
    """All that they call, whatever the arguments: a cheap first look, to tell which functions need more."""
    return list(walk(code, starts, lambda call, _: not call.earlier, bare=True))


def leading_to(visits: list[Visit], is_sought: Callable[[Call], bool]) -> set[str]:
    """The functions that make such a call, themselves or through others."""
    pending = [it.key for it in visits if any(map(is_sought, it.calls))]
    found, callers = set(pending), reversed_calls(visits) if pending else {}
    for key in pending:
        before = {caller for caller, call in callers.get(key, ()) if not call.earlier} - found
        found |= before
        pending += before
    return found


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
