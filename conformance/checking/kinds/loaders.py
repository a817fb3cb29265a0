"""The table of calls that load data, which several kinds of check take as an option."""

from functools import lru_cache
from typing import Literal

from conformance.model.code import Call
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.source.records import Record


class Loader(Record, frozen=True):
    """Calls that load data in one way."""

    category: Literal["file", "classpath", "sql", "http", "process"]
    callees: Patterns
    first_argument: Patterns = ()  # if given, they load only with a first argument of such a type

    def __post_init__(self) -> None:
        refuse_malformed(self.callees + self.first_argument)


class DataTable(Record, frozen=True, cache_hash=True):
    loaders: tuple[Loader, ...] = ()
    unmistakable_methods: Patterns = ()  # suspect even when the receiver's type is not known

    def __post_init__(self) -> None:
        refuse_malformed(self.unmistakable_methods)

    def category(self, call: Call) -> str | None:
        """How the call loads data, if it certainly does."""
        for loader in self._loaders_of(call):
            if not loader.first_argument or matches(_first_type(call) or "", loader.first_argument):
                return loader.category
        return None

    def suspects(self, call: Call) -> bool:
        """Whether only a type that is not known keeps the call from being a load."""
        if call.kind == "unresolved":
            return matches(call.callee, self.unmistakable_methods)
        return bool(_first_type(call) == "" and self._loaders_of(call))

    def _loaders_of(self, call: Call) -> list[Loader]:
        if call.kind != "external":
            return []
        return _naming(call.callee, self)


@lru_cache(maxsize=4096)
def _naming(callee: str, table: DataTable) -> list[Loader]:
    return [loader for loader in table.loaders if matches(callee, loader.callees)]


def _first_type(call: Call) -> str | None:
    """None when there is no argument without a keyword."""
    return next((each.type for each in call.arguments if not each.name), None)
