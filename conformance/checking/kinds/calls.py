"""Walks the call graph, and tells which calls load data."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Literal

from conformance.model.code import Call, Code
from conformance.model.facts import Primitive, Server
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.model.results import Step
from conformance.source.records import Record


class Loader(Record, frozen=True):
    """Calls that load data in one way."""

    category: Literal["file", "classpath", "sql", "http", "process"]
    callees: Patterns
    first_argument: Patterns = ()  # if given, they load only with a first argument of such a type

    def __post_init__(self) -> None:
        refuse_malformed(self.callees + self.first_argument)


class DataTable(Record, frozen=True):
    loaders: tuple[Loader, ...] = ()
    unmistakable_methods: Patterns = ()  # suspect even when the receiver's type is not known

    def __post_init__(self) -> None:
        refuse_malformed(self.unmistakable_methods)

    def category(self, call: Call) -> str | None:
        """How the call loads data, if it certainly does."""
        for loader in self._loaders_of(call):
            if not loader.first_argument or matches(_first_type(call), loader.first_argument):
                return loader.category
        return None

    def suspects(self, call: Call) -> bool:
        """Whether only a type that is not known keeps the call from being a load."""
        if call.kind == "unresolved":
            return matches(call.callee, self.unmistakable_methods)
        return call.argument_types[:1] == ("",) and bool(self._loaders_of(call))

    def _loaders_of(self, call: Call) -> list[Loader]:
        if call.kind != "external":
            return []
        return [loader for loader in self.loaders if matches(call.callee, loader.callees)]


def _first_type(call: Call) -> str:
    return call.argument_types[0] if call.argument_types else ""


def primitives(server: Server) -> list[Primitive]:
    return [*server.tools, *server.resources, *server.prompts]


def handlers(server: Server) -> list[str]:
    """Keys in Code.functions."""
    keys = (primitive.handler.function for primitive in primitives(server) if primitive.handler)
    return [key for key in dict.fromkeys(keys) if key in server.code.functions]


def initialisers(code: Code, units: Iterable[str]) -> list[str]:
    wanted = set(units)
    return [
        key for key, function in code.functions.items() if function.initialiser and function.unit in wanted
    ]


def reach(
    code: Code, starts: Iterable[str], enters: Callable[[str], bool] = lambda unit: True
) -> dict[str, tuple[Step, ...]]:
    """Each function reached through the units that it `enters`, with the shortest path to it."""
    paths: dict[str, tuple[Step, ...]] = {
        key: (Step(code.functions[key].name, code.functions[key].location),) for key in starts
    }
    pending = deque(paths)
    while pending:
        key = pending.popleft()
        for call in code.functions[key].calls:
            callee = code.functions.get(call.callee) if call.kind == "project" else None
            if callee and call.callee not in paths and enters(callee.unit):
                paths[call.callee] = (*paths[key], Step(callee.name, call.location))
                pending.append(call.callee)
    return paths
