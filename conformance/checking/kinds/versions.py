"""Checks the declared range of an SDK against the parts of it that the code uses."""

import re
from collections.abc import Iterator

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted
from conformance.languages import named
from conformance.languages.version_ranges import admits
from conformance.model.facts import Dependency, SdkGap, Unknown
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
    cases = ("added", "absent", "newest", "older")
    placeholders = ("name", "declared", "version")

    changes: tuple[Change, ...]
    older_releases: bool = False  # also report what only releases older than a fresh install's refuse

    def observe(self, scope: Scope) -> Iterator[Observation]:
        listed = list(self._listed(scope))
        yield from listed
        lines = {(it.location.path, it.location.line) for it in listed if it.location}
        gaps = [it for it in scope.server.sdk_gaps if (it.location.path, it.location.line) not in lines]
        newest = [it for it in gaps if it.is_newest]
        # One bound mends them all, so one finding for each side is enough.
        if newest and not any(it.status == "fail" and it.case != "added" for it in listed):
            yield _gap(scope, newest[0], "newest")
        older = [it for it in gaps if not it.is_newest]
        if older and self.older_releases:
            yield _gap(scope, max(older, key=_rank), "older")

    def _listed(self, scope: Scope) -> Iterator[Observation]:
        declared = scope.server.requirement.declared
        if not isinstance(declared, Unknown):
            for change in self.changes:
                if not any(matches(it.name, change.unless_declared) for it in declared):
                    yield from _across(scope, change, declared)


def _rank(gap: SdkGap) -> list[int]:
    return [int(it) for it in re.findall(r"\d+", gap.release)]


def _gap(scope: Scope, gap: SdkGap, case: str) -> Observation:
    declared = quoted(f"{gap.declared.name} {gap.declared.version}".strip())
    values = {"name": gap.name, "declared": declared, "version": gap.release}
    return Observation(server_subject(scope.server), "fail", case, values, gap.location)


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
    too_old = "added" if newer else "absent"
    for case, is_open, names in (("", newer, change.removed), (too_old, older, change.added)):
        use = next((it for it in server.sdk_uses if matches(it.name, names)), None)
        if is_open and use:
            values = {"name": use.name, "declared": shown, "version": _release(change, first) or ""}
            yield Observation(subject, "fail", case, values, use.location)
        else:
            yield Observation(subject, "pass")
