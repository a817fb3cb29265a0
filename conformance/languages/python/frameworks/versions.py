"""Which version of a framework a project would run with."""

import operator
import re
from collections.abc import Callable

from conformance.languages.python.manifests import Manifest

Version = tuple[int, ...]

# The newest minor release of each major one whose behaviour is known.
_NEWEST = {"fastmcp": {0: 4, 1: 0, 2: 14, 3: 4, 4: 2}, "mcp": {1: 30, 2: 4}}
_ANY_PATCH = 999
_PLAIN_BOUND = r"\s*([<>]=?|==)\s*([0-9]{1,9}(?:\.[0-9]{1,9}){0,2})\s*"
_COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}


def _numbers(text: str) -> Version:
    return (*map(int, re.findall(r"\d{1,9}", text)[:3]), 0, 0, 0)[:3]


def version_in_use(manifest: Manifest, name: str) -> Version:
    """The locked version, else the newest that the declared ranges admit."""
    if name in manifest.locked:
        return _numbers(manifest.locked[name])
    releases: list[Version] = [
        (major, minor, _ANY_PATCH) for major, last in _NEWEST[name].items() for minor in range(last + 1)
    ]
    ranges = ",".join(it.version for it in manifest.dependencies if it.name == name and it.version)
    if not re.search(r"<|==|~=", ranges):
        return releases[-1]
    bounds = [found for it in ranges.split(",") if (found := re.fullmatch(_PLAIN_BOUND, it))]
    if len(bounds) == len(ranges.split(",")):  # the usual case, in which packaging need not be imported
        return _newest(
            releases,
            [_numbers(bound[2]) for bound in bounds],
            lambda it: all(_COMPARISONS[bound[1]](it, _numbers(bound[2])) for bound in bounds),
        )

    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        admitted = SpecifierSet(ranges)
    except InvalidSpecifier:
        return releases[-1]
    named = [_numbers(specifier.version) for specifier in admitted]
    return _newest(releases, named, lambda it: ".".join(map(str, it)) in admitted)


def _newest(releases: list[Version], named: list[Version], is_admitted: Callable[[Version], bool]) -> Version:
    candidates = [*releases, *named, *((*it[:2], it[2] - 1) for it in named if it[2])]
    return max(filter(is_admitted, candidates), default=max(named))
