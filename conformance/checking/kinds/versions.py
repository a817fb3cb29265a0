"""Checks the declared range of an SDK against the parts of it that the code uses."""

from collections.abc import Iterator

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted
from conformance.languages import named
from conformance.languages.version_ranges import admits
from conformance.model.facts import Dependency, Unknown
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.model.subjects import server_subject
from conformance.source.records import Record


class Change(Record, frozen=True):
    """Names that one release of an SDK added, and those that it removed."""

    dependency: Patterns
    version: str
    added: Patterns = ()
    removed: Patterns = ()
    unless_declared: Patterns = ()  # these bring the names themselves
    through: tuple[tuple[str, str], ...] = ()  # a library built on the SDK, and its first release on this one

    def __post_init__(self) -> None:
        refuse_malformed(self.dependency + self.added + self.removed + self.unless_declared)


class VersionRange(Kind, frozen=True, tag="version-range"):
    subjects = ("server",)
    cases = ("added",)
    placeholders = ("name", "declared", "version")

    changes: tuple[Change, ...]

    def observe(self, scope: Scope) -> Iterator[Observation]:
        declared = scope.server.requirement.declared
        if not isinstance(declared, Unknown):
            for change in self.changes:
                if not any(matches(it.name, change.unless_declared) for it in declared):
                    yield from _across(scope, change, declared)


def _release(change: Change, declared: Dependency) -> str | None:
    """The release of that dependency with which the change comes."""
    return (
        change.version
        if matches(declared.name, change.dependency)
        else dict(change.through).get(declared.name)
    )


def _across(scope: Scope, change: Change, declared: tuple[Dependency, ...]) -> Iterator[Observation]:
    server, subject = scope.server, server_subject(scope.server)
    known = [
        (it, sides)
        for it in declared
        if (release := _release(change, it))
        and (sides := admits(it.version, release, named(server.language)))
    ]
    if not known:
        return
    # Every declaration binds, so a side is open only if all leave it open.
    older, newer = all(sides.older for _, sides in known), all(sides.newer for _, sides in known)
    first = known[0][0]
    shown = quoted(f"{first.name} {first.version}".strip())
    for case, is_open, names in (("", newer, change.removed), ("added", older, change.added)):
        use = next((it for it in server.sdk_uses if matches(it.name, names)), None)
        if is_open and use:
            values = {"name": use.name, "declared": shown, "version": _release(change, first) or ""}
            yield Observation(subject, "fail", case, values, use.location)
        else:
            yield Observation(subject, "pass")
