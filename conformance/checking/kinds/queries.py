"""A JSONPath over the listing, and a JSON Schema that each match must fit."""

import json
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from conformance.checking.kinds.base import (
    Kind,
    Observation,
    RuleSubject,
    Scope,
    undecided,
    unknown_value,
    unless_unread,
)
from conformance.checking.kinds.partial import Watch, depends_on
from conformance.checking.kinds.served import LISTS, Entry, dotted, entries, lies_within, shown, with_nulls
from conformance.model import subjects
from conformance.model.facts import Server, Unknown
from conformance.model.protocol import Json, Pointer, unknown_parts

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathQuery
    from jsonschema_rs import Validator

_LISTS_OF = {
    "tool": ("tools",),
    "resource": ("resources", "resourceTemplates"),
    "template": ("resourceTemplates",),
    "prompt": ("prompts",),
    "declaration": LISTS,
}
_CONDITIONAL_KEYWORDS = frozenset({"then", "else", "dependentSchemas"})


class _Outcome(Struct, frozen=True):
    """A part of the listing that does not fit, or of which that cannot be said."""

    pointer: Pointer
    cause: dict[str, str] | Unknown


@cache
def _query(path: str) -> "JSONPathQuery":
    import jsonpath_rfc9535

    try:
        return jsonpath_rfc9535.compile(path)
    except jsonpath_rfc9535.JSONPathError as error:
        raise ValueError(f"path is not a JSONPath: {error}") from None


@cache
def _validator(schema: str) -> "Validator":
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(json.loads(schema), validate_formats=True, offline=True)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        place = dotted(getattr(error, "instance_path", ()))
        detail = f"{place}: " * bool(place) + str(error).partition("\n")[0]
        raise ValueError(f"schema is not a JSON Schema: {detail}") from None


class JsonPath(Kind, frozen=True, tag="json-path"):
    """Each part of the listing that `path` selects fits `schema`."""

    subjects = ("server", "tool", "argument", "resource", "template", "prompt", "declaration")
    placeholders = ("path", "value", "count", "problem")

    path: str
    schema: dict[str, Any]

    def __post_init__(self) -> None:
        _query(self.path)
        _validator(json.dumps(self.schema))

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server = scope.server
        listed = [entry for entry in entries(server) if entry.primitive.listed]
        seen = list(self._observations(scope, listed))
        whole = subjects.server_subject(server)
        if scope.subject == "server" or any(each.subject == whole for each in seen):
            own = [each for each in seen if each.subject == whole]
            seen = [each for each in seen if each.subject != whole] + self._of_server(scope, listed, own)
        yield from seen
        judged = {each.subject.key for each in seen}
        yield from (Observation(each, "pass") for each in _subjects(scope, listed) if each.key not in judged)

    def _of_server(self, scope: Scope, listed: list[Entry], seen: list[Observation]) -> list[Observation]:
        """What is said of a whole list must hold with its doubtful entries, and without them."""
        whole = subjects.server_subject(scope.server)
        doubtful = [each for each in listed if each.primitive.presence == "conditional"]
        sure = [each for each in listed if each.primitive.presence != "conditional"]
        without = [it for it in self._observations(scope, sure) if it.subject == whole] if doubtful else seen
        if {each.status for each in seen} != {each.status for each in without}:
            return [undecided(whole, "conditional", shown(doubtful[0].subject.label))]
        for entry in () if seen else listed:
            if isinstance(entry.primitive.name, Unknown):  # it may stand for any number of them
                return [unknown_value(whole, entry.primitive.name, entry.subject.location)]
        return seen or [unless_unread(scope.server, Observation(whole, "pass"))]

    def _observations(self, scope: Scope, listed: list[Entry]) -> Iterator[Observation]:
        lists = {key: [entry for entry in listed if entry.listing == key] for key in LISTS}
        doubted = set()
        for outcome in self._outcomes(_document(scope.server, lists)):
            pointer, subject, place = outcome.pointer, subjects.server_subject(scope.server), None
            cause = outcome.cause
            if len(pointer) > 1:
                entry, pointer = lists[str(pointer[0])][int(pointer[1])], pointer[2:]
                subject, place = _subject(scope.subject, entry, pointer) or subject, entry.place(pointer)
                if entry.is_guess and isinstance(entry.primitive.name, Unknown):
                    cause = entry.primitive.name
            elif pointer == ("instructions",):
                place = scope.server.instructions_location
            if not isinstance(cause, Unknown):
                values = cause | {"path": dotted(pointer or outcome.pointer)}
                yield Observation(subject, "fail", "", values, place)
            elif subject.key not in doubted:
                doubted.add(subject.key)
                yield unknown_value(subject, cause, place)

    def _outcomes(self, document: Json) -> Iterator[_Outcome]:
        watch = Watch()
        nodes = _query(self.path).find(watch.over(document))
        for pointer, value in {node.location: node.value for node in nodes}.items():
            doubts = [it for at, it in watch.met.items() if self._may_have_selected(at, pointer)]
            for outcome in self._misfits(pointer, watch.original(value)):
                yield _Outcome(pointer, doubts[0]) if doubts else outcome
        yield from (_Outcome(pointer, unknown) for pointer, unknown in watch.met.items())

    def _may_have_selected(self, doubt: Pointer, match: Pointer) -> bool:
        """A filter looks within its own entry, unless it starts again from the root."""
        return "?" in self.path and (doubt[:2] == match[:2] or self.path.count("$") > 1)

    def _misfits(self, pointer: Pointer, value: Any) -> Iterator[_Outcome]:
        doubts = {at: it for at, it in unknown_parts(value).items() if depends_on(self.schema, at)}
        for error in _validator(json.dumps(self.schema)).iter_errors(with_nulls(value)):
            at = tuple(error.instance_path)
            is_doubtful = any(lies_within(each, at) for each in doubts)
            if not is_doubtful and not (doubts and _CONDITIONAL_KEYWORDS & set(error.evaluation_path)):
                found = error.instance
                count = len(found) if isinstance(found, dict | list | str) else 1
                values = {"value": shown(found), "count": str(count), "problem": shown(error.message)[1:-1]}
                yield _Outcome((*pointer, *at), values)
        yield from (_Outcome((*pointer, *at), unknown) for at, unknown in doubts.items())


def _document(server: Server, lists: dict[str, list[Entry]]) -> Json:
    document: Json = {key: [entry.json for entry in each] for key, each in lists.items()}
    return document if server.instructions is None else document | {"instructions": server.instructions}


def _subject(kind: RuleSubject, entry: Entry, pointer: Pointer) -> subjects.Subject | None:
    argument = entry.argument_at(pointer) if kind in ("argument", "declaration") else None
    return None if kind == "server" else argument[0] if argument else entry.subject


def _subjects(scope: Scope, listed: list[Entry]) -> Iterator[subjects.Subject]:
    yield from (entry.subject for entry in listed if entry.listing in _LISTS_OF.get(scope.subject, ()))
    if scope.subject in ("argument", "declaration"):
        owners = {entry.subject.key for entry in listed}
        for subject, argument in subjects.arguments(scope.server):
            if subject.key.partition("/")[0] in owners and not isinstance(argument, Unknown):
                yield subject
