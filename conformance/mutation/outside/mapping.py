"""Says which tests of an outside scorer enforce which rule."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from conformance.model.errors import UsageError
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

_Names = Annotated[tuple[Annotated[str, Meta(min_length=1)], ...], Meta(min_length=1)]


class RuleMapping(Record, frozen=True):
    rules: Annotated[dict[str, _Names], Meta(min_length=1)]

    def rules_of(self, test: str) -> list[str]:
        """A name may leave out what comes before a dot: the class, or the path that semgrep adds."""
        return [
            rule
            for rule, names in self.rules.items()
            if any(fnmatchcase(test, name) or fnmatchcase(test, f"*.{name}") for name in names)
        ]


def load_mapping(given: str | Path) -> RuleMapping:
    """By the name of one that ships, or by path."""
    ours = {path.stem: path for path in (shipped("rules") / "mappings").glob("*.toml")}
    path = ours.get(given, Path(given)) if isinstance(given, str) else given
    if not path.exists():
        raise UsageError(f"{given}: no such mapping; expected a TOML file, or {' or '.join(sorted(ours))}")
    return load_record(path, RuleMapping)
