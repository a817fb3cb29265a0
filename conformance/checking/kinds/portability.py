"""Finds the valid shapes and names that some clients refuse or lose. What is not known is never accused."""

import re
from collections.abc import Iterator
from typing import Literal, get_args

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted
from conformance.checking.kinds.served import Entry, dotted, entries, shown, subschemas
from conformance.model.errors import unknown_choice
from conformance.model.facts import Unknown
from conformance.model.protocol import Pointer, unknown_parts
from conformance.source.records import Record

Case = Literal[
    "no-items",
    "no-properties",
    "root-keyword",
    "undeclared",
    "type-list",
    "argument-name",
    "tool-name",
]


class Limit(Record, frozen=True):
    """One thing that one client does not take."""

    case: Case
    client: str
    source: str  # where that is documented or reported
    accepts: str = ""  # what a name, or a keyword at the root, must match in full


class Portable(Kind, frozen=True, tag="portable"):
    """No tool meets a limit of the chosen clients."""

    subjects = ("tool",)
    cases = get_args(Case)
    placeholders = ("path", "value", "clients", "sources")

    clients: tuple[str, ...]
    limits: tuple[Limit, ...]

    def __post_init__(self) -> None:
        described = {limit.client for limit in self.limits}
        for client in self.clients:
            if client not in described:
                raise ValueError(unknown_choice("client", client, described))
        for limit in self.limits:
            try:
                re.compile(limit.accepts)
            except re.error as error:
                raise ValueError(f"accepts is not a regular expression: {error}") from None

    def observe(self, scope: Scope) -> Iterator[Observation]:
        for entry in entries(scope.server):
            if entry.listing == "tools" and entry.may_be_accused:
                faults = list(self._faults(entry))
                is_known = isinstance(entry.json["inputSchema"], dict)
                yield from faults or [Observation(entry.subject, "pass")] * is_known

    def _faults(self, entry: Entry) -> Iterator[Observation]:
        chosen = [limit for limit in self.limits if limit.client in self.clients]
        for case, pointer, value in _candidates(entry):
            met = [
                limit
                for limit in chosen
                if limit.case == case and not (limit.accepts and re.fullmatch(limit.accepts, value))
            ]
            if met:
                values = {
                    "path": dotted(pointer),
                    "value": quoted(value),
                    "clients": ", ".join(limit.client for limit in met),
                    "sources": "; ".join(f"{limit.client}: {limit.source}" for limit in met),
                }
                yield Observation(entry.subject, "fail", case, values, entry.place(pointer))


def _candidates(entry: Entry) -> Iterator[tuple[Case, Pointer, str]]:
    """Everything that a limit may be about."""
    if isinstance(name := entry.json.get("name"), str):
        yield "tool-name", ("name",), name
    root, schema = ("inputSchema",), entry.json["inputSchema"]
    if not isinstance(schema, dict):
        return
    for keyword, part in schema.items():
        if not isinstance(part, Unknown):  # else it may not be served at all
            yield "root-keyword", (*root, keyword), keyword
    properties, required = schema.get("properties", {}), schema.get("required")
    has_more = not schema.keys().isdisjoint(("$ref", "allOf", "anyOf", "oneOf", "patternProperties"))
    if schema.get("type") == "object" and "properties" not in schema and not has_more:
        yield "no-properties", root, _written(schema)
    if isinstance(properties, dict):
        yield from (("argument-name", (*root, "properties", name), name) for name in properties)
        for name in required if isinstance(required, list) and not has_more else ():
            if isinstance(name, str) and name not in properties:
                yield "undeclared", (*root, "required"), name
    for pointer, each in subschemas(schema, root):
        if each.get("type") == "array" and "items" not in each:
            yield "no-items", pointer, _written(each)
        elif isinstance(each.get("type"), list) and not unknown_parts(each["type"]):
            yield "type-list", (*pointer, "type"), _written(each["type"])


def _written(value: object) -> str:
    return shown(value)[1:-1]
