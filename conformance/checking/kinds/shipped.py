"""Checks that a server can use the data files that go with its code."""

import json
from collections.abc import Iterator
from functools import cached_property

from conformance.analysis.graph import Visit, everything, handlers, initialisers, walk
from conformance.analysis.shipped import Names, ShippedValues
from conformance.analysis.values import Flow, Held
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, unread_code
from conformance.languages.library import library_of, selected
from conformance.model.code import Call, Lookup, Summary
from conformance.model.facts import Server
from conformance.model.origins import EACH, Field, OneOf
from conformance.model.patterns import matches
from conformance.model.shipped import Shipped
from conformance.model.spans import Span
from conformance.model.subjects import server_subject

_Fault = tuple[Span, str, str, str]  # where, the case, the file and a detail
_MAX_KEYS = 20
_TESTS_A_TYPE = r"\b(?:isinstance|hasattr|type)\(|\bmatch .*:|__class__|singledispatch"


class UsableData(Kind, frozen=True, tag="usable-data"):
    subjects = ("server",)
    cases = ("missing", "malformed", "key", "object")
    placeholders = ("path", "detail")

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, subject = scope.server, server_subject(scope.server)
        if server.shipped is None or unread_code(server):  # what was not read may supply the data
            return
        is_worth_a_walk = server.shipped.mentions(library_of(server.language).shipping.anchors)
        faults = sorted(set(_Uses(server, server.shipped).faults())) if is_worth_a_walk else []
        for location, case, path, detail in faults:
            yield Observation(subject, "fail", case, {"path": quoted(path), "detail": detail}, location)
        if not faults:
            yield Observation(subject, "pass")


class _Uses:
    def __init__(self, server: Server, shipped: Shipped) -> None:
        self._server, self._code, self._shipped = server, server.code, shipped
        self._library = library_of(server.language)
        self._visits = list(everything(server))
        self._flow = Flow(server.code, self._library, self._visits)
        self._values = ShippedValues(self._flow, self._library, shipped)

    def faults(self) -> Iterator[_Fault]:
        for visit in self._visits:
            for call in visit.calls:
                names = self._values.read_by(call, visit.key)
                if names and all(map(self._shipped.lacks, names)) and self._must_read(visit, call, names):
                    yield call.location, "missing", names[0], ""
                names = self._values.parsed_by(call, visit.key)
                if names and (error := self._error(names)) and self._raises(visit, call.location):
                    yield call.location, "malformed", *error
            for lookup in self._code.summary(visit.key).lookups:
                if name := self._without_key(visit, lookup):
                    yield lookup.location, "key", name, quoted(lookup.key)
                elif name := self._of_a_key(visit, lookup):
                    yield lookup.location, "object", name, quoted(lookup.key)

    def _file(self, names: Names) -> tuple[str, str] | None:
        found = [(name, text) for name in names if (text := self._shipped.text(name)) is not None]
        return found[0] if len(found) == 1 and found[0][0].endswith(".json") else None

    def _error(self, names: Names) -> tuple[str, str] | None:
        """Some parsers stop at the end of the first value, so what follows it is no fault."""
        lenient = self._library.shipping.lenient
        if (file := self._file(names)) is None or (lenient and self._shipped.mentions(lenient)):
            return None
        start = len(file[1]) - len(file[1].lstrip("\ufeff \t\n"))
        try:
            json.JSONDecoder().raw_decode(file[1], start)
        except json.JSONDecodeError as error:
            return file[0], f"{error.lineno}:{error.colno}"
        except (RecursionError, ValueError):  # too deep or too long for this parser
            pass
        return None

    def _without_key(self, visit: Visit, lookup: Lookup) -> str | None:
        """The file that the map comes from, if the key is nowhere in it."""
        name = None
        for names, way in sorted(self._values.parsed_parts(Held(lookup.of, visit.key))):
            if (file := self._file(names)) is None or not _lacks_key(file[1], way, lookup.key):
                return None
            name = file[0]
        if not name or self._shipped.may_add(lookup.key) or _sorts_rows(self._code.summary(visit.key)):
            return None
        return name if self._raises(visit, lookup.location) else None

    def _of_a_key(self, visit: Visit, lookup: Lookup) -> str | None:
        """The file, if what is taken for a row is a key of one of its objects."""
        name = None
        for names, way in sorted(self._values.parsed_parts(Held(lookup.of, visit.key))):
            if way[-1:] != (EACH,) or (file := self._file(names)) is None:
                return None
            keys = _keys_at(file[1], way[:-1])
            # Code that asks what shape the data has may be ready for several.
            if not keys or self._shipped.mentions(_TESTS_A_TYPE) or any(map(self._shipped.may_add, keys)):
                return None
            name = file[0]
        if not name or _sorts_rows(self._code.summary(visit.key)):
            return None
        return name if self._raises(visit, lookup.location) else None

    def _raises(self, visit: Visit, place: Span) -> bool:
        """It is on the way to serving or to an answer, and nothing recovers from a failure there."""
        return (
            visit.key in self._needed
            and visit.key not in self._sheltered
            and not visit.outline.recovers(place)
        )

    def _must_read(self, visit: Visit, call: Call, names: Names) -> bool:
        is_optional = _is_optional(visit, call) or visit.key in self._optional
        return not is_optional and self._raises(visit, call.location) and not self._is_looked_after(names)

    def _is_looked_after(self, names: Names) -> bool:
        """Some code tests for the file other than to refuse its absence, or may put it there."""
        table = self._library.shipping
        harmless = (*table.same_path, *table.parent, *table.sibling, *table.joins, *table.only_look)
        for visit in self._visits:
            for check in self._code.summary(visit.key).checks:
                is_tested = self._values.content(Held(check.value, visit.key)) == names
                if is_tested and not visit.outline.refuses(check.location):
                    return True
            for call in visit.calls:
                if call.kind == "project" or matches(call.callee, harmless):
                    continue
                if self._values.read_by(call, visit.key) or visit.outline.refuses(call.location):
                    continue
                for given in (Held(it, visit.key) for it in selected(call, ("this", "*"))):
                    path = self._values.path(given)
                    if path and (path == "." or f"{names[0]}/".startswith(f"{path}/")):
                        return True
                    if matches(call.callee, table.fallbacks) and self._values.content(given) == names:
                        return True
        return False

    @cached_property
    def _needed(self) -> set[str]:
        code = self._code
        starts = [*handlers(self._server), *initialisers(code, code.adapters)]
        starts += (it.function for it in code.entries if it.role == "start-up")
        return {it.key for it in walk(code, starts, initialises=lambda unit: True)}

    @cached_property
    def _sheltered(self) -> set[str]:
        return self._below(
            [call for it in self._visits for call in it.calls if it.outline.recovers(call.location)]
        )

    @cached_property
    def _optional(self) -> set[str]:
        calls = (call for it in self._visits for call in it.calls if _is_optional(it, call))
        return self._below([call for call in calls if not call.earlier])

    def _below(self, calls: list[Call]) -> set[str]:
        return {it.key for it in walk(self._code, (it.callee for it in calls if it.kind == "project"))}


def _is_optional(visit: Visit, call: Call) -> bool:
    return call.conditional or bool(visit.outline.tests_at(call.location))


def _sorts_rows(summary: Summary) -> bool:
    """It tests a field alone or against a constant, so a key may be meant for rows of another sort."""
    places = [it.location for it in summary.checks]
    return any(
        isinstance(it.value, Field | OneOf) and getattr(it.value, "name", "?") not in ("", EACH)
        for it in summary.checks
        if places.count(it.location) == 1 and it.test != "contains"
    )


def _lacks_key(text: str, way: tuple[str, ...], key: str) -> bool:
    """The way leads to some map, and no map of the whole text has the key."""
    keys: set[str] = set()

    def noted(found: dict[str, object]) -> dict[str, object]:
        keys.update(found)
        return found

    try:
        values = _values_at(json.loads(text, object_hook=noted), way)
    except (RecursionError, ValueError):
        return False
    return key not in keys and any(isinstance(it, dict) for it in values)


def _keys_at(text: str, way: tuple[str, ...]) -> list[str]:
    """The first keys of the maps that the way leads to, if it leads to nothing else."""
    try:
        values = _values_at(json.loads(text), way)
    except (RecursionError, ValueError):
        return []
    maps = [it for it in values if isinstance(it, dict)]
    return [key for it in maps for key in it][:_MAX_KEYS] if len(maps) == len(values) else []


def _values_at(whole: object, way: tuple[str, ...]) -> list[object]:
    values = [whole]
    for step in way:
        values = [part for value in values for part in _parts(value, step)]
    return values


def _parts(value: object, step: str) -> list[object]:
    if isinstance(value, dict):
        return [it for key, it in value.items() if step in ("", key)]
    return value if isinstance(value, list) and (step in ("", EACH) or step.isdigit()) else []
