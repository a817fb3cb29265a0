"""What each release of an SDK has, from the tables that scripts/sdk_tables.py writes.

An owner is a module, or a class or function as `Name@module`. Its facts are grouped by a mask of the
releases in which they hold:

    name  name=owner   a member, and the owner that describes it       *    any member may exist
    (name              a keyword that a call may give                  (*   any keyword is taken
    !name|alias        an argument that a call must give               .    the module was read
    -tool**            a kind of parameter that a handler may not have
"""

from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from conformance.languages.python.manifests import Manifest
from conformance.model.facts import Dependency

SDKS = ("mcp", "fastmcp", "pydantic")
Facts = dict[str, str]  # each with the owner that it leads to, if any


@cache
def table(name: str) -> dict[str, Any]:
    return msgspec.json.decode((Path(__file__).with_name("tables") / f"{name}.json").read_bytes(), type=dict)


@cache
def _facts(sdk: str, owner: str, position: int) -> Facts:
    groups = table(sdk)["owners"].get(owner, {})
    return _parsed(tuple(facts for mask, facts in groups.items() if int(mask, 16) >> position & 1))


@cache
def _parsed(groups: tuple[str, ...]) -> Facts:
    """Most releases hold the same groups as their neighbours."""
    held = (it for facts in groups for it in facts.split())
    return {name: target for name, _, target in (it.partition("=") for it in held)}


@lru_cache(maxsize=50_000)
def _facts_at(sdk: str, dotted: str, position: int) -> Facts:
    facts = _facts(sdk, sdk, position)
    for part in dotted.split(".")[1:]:
        facts = _facts(sdk, facts.get(part, ""), position)
    return facts


class Release(Struct, frozen=True):
    """One that was read."""

    sdk: str
    position: int
    version: str

    def facts(self, dotted: str) -> Facts:
        """Empty where nothing is known."""
        return _facts_at(self.sdk, dotted, self.position)

    def lacks(self, owner: str, name: str) -> bool:
        facts = self.facts(owner)
        return bool(facts) and name not in facts and "*" not in facts


@cache
def read_releases(sdk: str) -> list[Release]:
    return [Release(sdk, *each) for each in enumerate(table(sdk)["read"])]


@cache
def _key(version: str) -> tuple[int, ...]:
    return tuple(int(it) for it in version.split(".") if it.isdigit())


def _standing_for(sdk: str, versions: Iterable[str]) -> list[Release]:
    """A version that was not read may be like the one read before it, or like the one after."""
    found = {it for version in versions for it in _neighbours(sdk, version)}
    return sorted(found, key=lambda it: it.position)


@cache
def _neighbours(sdk: str, version: str) -> list[Release]:
    read, key = read_releases(sdk), _key(version)
    before = [it for it in read if _key(it.version) <= key][-1:]
    return before + [it for it in read if _key(it.version) >= key][:1]


def _within(wanted: str, versions: list[str]) -> list[str]:
    """Nothing for a range that is not understood, such as an address."""
    if not (wanted := wanted.partition(";")[0].strip(" ()")):
        return versions
    return list(_filtered(wanted, tuple(versions)))


@lru_cache(maxsize=256)
def _filtered(wanted: str, versions: tuple[str, ...]) -> tuple[str, ...]:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return tuple(SpecifierSet(wanted).filter(versions))
    except InvalidSpecifier:
        return ()


class Admitted:
    """The releases of one SDK with which a project may be installed."""

    def __init__(self, manifest: Manifest, sdk: str) -> None:
        self.manifest, self.sdk = manifest, sdk
        self._every: list[str] = table(sdk)["releases"].split()

    def _declarations(self, name: str) -> list[Dependency]:
        return [it for it in self.manifest.dependencies if it.name == name]

    @cached_property
    def declaration(self) -> Dependency | None:
        """The one that brings the SDK, perhaps through another."""
        through = self._declarations("fastmcp") if self.sdk == "mcp" else []
        return next(iter(self._declarations(self.sdk) + through), None)

    @cached_property
    def _ranges(self) -> list[list[str]]:
        """What each declaration admits."""
        ranges = [_within(it.version, self._every) for it in self._declarations(self.sdk)] or [self._every]
        if self.sdk == "pydantic" or not self._declarations("fastmcp"):
            return ranges
        needs: dict[str, str] = table("fastmcp")["read"]  # the range of mcp that each fastmcp installs
        if self.sdk == "mcp":
            wanted = {needs[it.version] for it in Admitted(self.manifest, "fastmcp").possible}
            fitting = {it for each in wanted for it in _within(each, self._every)}
        elif declared := self._declarations("mcp"):
            own = [it for each in declared for it in _within(each.version, table("mcp")["releases"].split())]
            fits = {version for version, wanted in needs.items() if _within(wanted, own)}
            fitting = {it for it in self._every if fits & {x.version for x in _standing_for(self.sdk, [it])}}
        else:
            return ranges
        return [[it for it in each if it in fitting] for each in ranges]

    @cached_property
    def possible(self) -> list[Release]:
        """By any declaration, or by the lock file. Empty when one of them lies outside the table."""
        locked = [version] if (version := self.manifest.locked.get(self.sdk)) else []
        if not all(self._ranges) or not set(locked) <= set(self._every):
            return []
        return _standing_for(self.sdk, {*locked, *(it for each in self._ranges for it in each)})

    def failing(self, fails: Callable[[Release], bool]) -> tuple[list[str], bool]:
        """The versions that all declarations admit and that surely fail; and whether the newest does."""
        shared = [it for it in self._ranges[0] if all(it in each for each in self._ranges)]
        failed = set(filter(fails, self.possible))
        found = [it for it in shared if failed.issuperset(_standing_for(self.sdk, [it]))]
        return found, bool(found) and found[-1] == shared[-1]
