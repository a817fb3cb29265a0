"""Tells on which sides of a release a declared version range is open."""

import re

from msgspec import Struct

from conformance.languages.record import Language
from conformance.model.regexes import regex

_Key = tuple[int, ...]
_VERSION = regex(r"(\d{1,9}(?:\.\d{1,9})*)(?:[.-]?(a|b|m|rc|snapshot)(\d{0,9}))?", re.IGNORECASE)
_STAGES = ("a", "b", "m", "rc", "snapshot", "")
_CLAUSE = regex(r"(===?|~=|!=|[<>]=?|\^|~|)\s*(\d\S*)")


class Sides(Struct, frozen=True):
    older: bool  # some version before the release is admitted
    newer: bool  # the release, or a later one, is


def admits(declared: str, release: str, language: Language) -> Sides | None:
    """None when the range is set elsewhere, or is not understood."""
    comparisons = language.comparisons(declared)
    if comparisons is None:
        return None
    edge, older, newer = _key(release), True, True
    for clause in (it.strip(" ()[]") for it in comparisons.partition(";")[0].split(",")):
        if clause in ("", "*"):
            continue
        if not (match := _CLAUSE.fullmatch(clause)):
            return None
        operator, version = match[1], _key(match[2])
        if operator == "<":  # `<2` keeps out the previews of 2 as well
            newer &= version > edge and (version[:3] > edge[:3] or version[3] < _STAGES.index(""))
        elif operator == "<=":
            newer &= version >= edge
        elif operator != "!=":
            older &= version < edge
            newer &= operator.startswith(">") or version >= edge
    return Sides(older, newer)


def _key(text: str) -> _Key:
    match = _VERSION.match(text)
    if not match:
        return ()
    numbers = (*map(int, match[1].split(".")), 0, 0)[:3]
    return (*numbers, _STAGES.index((match[2] or "").lower()), int(match[3] or 0))
