"""The calls that certainly change or delete stored data."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from conformance.analysis.graph import Visit, walk
from conformance.analysis.texts import Openings
from conformance.analysis.values import Flow, Held
from conformance.languages.children import child_row
from conformance.languages.library import Library, selected
from conformance.model.code import Call, Code, Effect
from conformance.model.origins import Constant, Excerpt, Field, Origin, Parameter, Result, inside
from conformance.model.patterns import matches
from conformance.model.regexes import regex

_STATEMENTS: dict[Effect, re.Pattern[str]] = {
    "deletes": regex(r"(?i)\s*(?:delete\s+from|truncate\s|drop\s+(?:table|database|schema)\s)"),
    "writes": regex(
        r"(?i)\s*(?:(?:insert|replace|merge)\s+(?:or\s+\w+\s+|ignore\s+)?into|update\s|alter\s+table)"
    ),
}
_METHODS: dict[str, Effect] = {"PUT": "writes", "PATCH": "writes", "DELETE": "deletes"}
_TABLE = regex(r"(?i)\b(?:into|from|update|truncate|table)\s+(?:table\s+|if\s+exists\s+)?(\S+)")
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_VALUES = 400


def words_of(text: str) -> list[str]:
    return [each.lower() for each in _WORD.findall(text)]


def possible_effects(library: Library, call: Call) -> set[Effect]:
    """All that the call may turn out to have, whatever values it is given."""
    found = {*call.effects, *library.effects(call)}
    if any(row.mode for row in library.rows(call)):
        found |= {"reads", "writes"}
    if "runs-sql" in found or any(matches(call.callee, row.names) for row in library.network.requests):
        found |= {"writes", "deletes"}
    if child_row(library, call.callee):
        found |= {"shares-input", "shares-output"}
    return found


class Changes:
    """Of the code that one handler reaches."""

    def __init__(self, code: Code, library: Library, handler: str) -> None:
        self._code, self._library, self._handler = code, library, handler

    @cached_property
    def _flow(self) -> Flow:
        return Flow(self._code, self._library, walk(self._code, [self._handler], initialises=lambda _: True))

    def effects(self, visit: Visit, call: Call) -> set[Effect]:
        """With those that the text of a statement, or the name of an HTTP method, gives the call."""
        found = {*call.effects, *self._library.effects(call)}
        if "runs-sql" in found and (texts := self._texts(visit, self._targets(call)[:1])):
            found.update(effect for effect, start in _STATEMENTS.items() if all(map(start.match, texts)))
        for row in self._library.network.requests if call.kind == "external" else ():
            texts = self._texts(visit, selected(call, row.method)) if matches(call.callee, row.names) else []
            if texts and all(it.upper() in _METHODS for it in texts):
                found.add(_METHODS[texts[0].upper()])
        return found

    def names(self, visit: Visit, call: Call) -> Iterator[str]:
        """What the code calls the data that the call changes: its table, or what its path is made from."""
        targets, first = self._targets(call), call.arguments[:1]
        if "runs-sql" in self._library.effects(call) and targets:
            yield from (match[1] for it in self._texts(visit, targets[:1]) if (match := _TABLE.search(it)))
            return
        if not self._is_on_client(call):
            yield from visit.outline.names.get(call.location.end, ())
        if not targets:
            yield from (it.type.rpartition(".")[2] for it in first)
            targets = self._inputs(call, 1) or selected(call, ("this",))
        yield from islice(self._made_from([_held(visit, it) for it in targets]), _MAX_VALUES)

    def _is_on_client(self, call: Call) -> bool:
        return any(it.on in ("sql", "http") for it in self._library.rows(call))

    def _inputs(self, call: Call, count: int | None = None) -> list[Origin]:
        """What a client of a database or a service is called, often a session, says nothing of the data."""
        receivers = [call.receiver] if call.receiver and not self._is_on_client(call) else []
        return [*(it.value for it in call.arguments[:count]), *receivers]

    def is_in_memory(self, visit: Visit, call: Call) -> bool:
        held = [_held(visit, it) for it in (call.receiver, *self._targets(call)) if it]
        names = islice(self._made_from(held, skips_clients=False), _MAX_VALUES)
        return any(
            re.search(r":mem(?:ory)?:|(?:Bytes|String)IO|ByteArrayOutputStream|/dev/|devnull", it)
            for it in names
        )

    def _targets(self, call: Call) -> list[Origin]:
        return next((selected(call, row.target) for row in self._library.rows(call) if row.target), [])

    def _texts(self, visit: Visit, values: list[Origin]) -> list[str]:
        return [it.text for value in values for it in Openings(self._flow).of(_held(visit, value))]

    def _made_from(self, pending: list[Held], *, skips_clients: bool = True) -> Iterator[str]:
        seen = set(pending)
        for held in pending:
            origin, parts = held.origin, list(inside(held.origin))
            match origin:
                case Constant(str(name)) | Parameter(name):
                    yield name
                case Field(name, _, whole):
                    yield name
                    parts += [whole] if whole else []
                case Excerpt(whole):
                    parts.append(whole)
                case Result(location):
                    for call in self._flow.calls_at(held.function, location):
                        callee = self._code.function(call.callee) if call.kind == "project" else None
                        steps = call.callee.removesuffix(".new").split(".")
                        yield callee.name if callee else f"{steps[0]}.{steps[-1]}"
                        parts += self._inputs(call) if skips_clients else selected(call, ("*", "this"))
            before = dict.fromkeys([*map(held.beside, parts), *self._flow.step_back(held)])
            pending += (it for it in before if it not in seen and len(seen) < _MAX_VALUES)
            seen.update(before)


def _held(visit: Visit, value: Origin) -> Held:
    """With the arguments of the very calls that led to the visit."""
    callers = [(it.caller.key, it.call.location) for it in visit.way() if it.caller and it.call]
    return Held(value, visit.key, tuple(callers))
