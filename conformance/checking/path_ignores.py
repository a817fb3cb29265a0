"""Rules that a configuration ignores under some paths."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from conformance.checking.kinds.presence import Required
from conformance.checking.kinds.project import Parses, Starts
from conformance.checking.rules import Rule
from conformance.model.results import Finding, Waived
from conformance.source.paths import relative_path
from conformance.source.patterns import Patterns, matcher


class PathIgnore(Struct, frozen=True):
    pattern: Patterns
    rules: tuple[str, ...]


def can_be_waived(rule: Rule) -> bool:
    """Code that was not read or cannot start, and what the user required, are never waived."""
    return not isinstance(rule.check, Parses | Starts | Required)


class PathIgnores:
    """Those of one tree."""

    def __init__(self, ignores: Sequence[PathIgnore], root: Path | None) -> None:
        self._root = root or Path()
        self._ignores = [(each, matcher([each.pattern], self._root)) for each in ignores]

    def waive(self, finding: Finding) -> Waived | None:
        for ignore, matches in self._ignores:
            if finding.rule in ignore.rules and matches(relative_path(finding.location.path, self._root)):
                return Waived(finding, "configuration", ignore.pattern.lines[0])
        return None
