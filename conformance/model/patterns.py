"""Patterns over dotted names, as rule files and library tables write them."""

import re
from functools import cache, lru_cache

from conformance.model.regexes import regex

Patterns = tuple[str, ...]
_TOKEN = regex(r"\.\*\*(?=\.|$)|^\*\*\.|\*+|[{},]|[^*{},.]+|\.")
_WELL_FORMED = regex(r"(?:[^{},\s]|\{[^{}\s]*\})*")
_WILDCARD = regex(r"\.?[*{]")
_MEANING = {".**": r"(?:\.[^.]+)*", "**.": r"(?:[^.]+\.)*", "**": ".*", "*": "[^.]*"}
_MEANING |= {"{": "(?:", "}": ")", ",": "|"}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile("".join(_MEANING.get(token) or re.escape(token) for token in _TOKEN.findall(pattern)))


@cache
def _with_prefixes(patterns: Patterns) -> tuple[tuple[str, ...], list[tuple[tuple[str, ...], str]]]:
    """Those of all the patterns, then each pattern with its own."""
    each = [(_prefixes(pattern), pattern) for pattern in patterns]
    return tuple(it for prefixes, _ in each for it in prefixes), each


def _prefixes(pattern: str) -> tuple[str, ...]:
    """Every name that matches starts with one of these."""
    beginnings = pattern[1:].partition("}")[0].split(",") if pattern.startswith("{") else [pattern]
    return tuple(_WILDCARD.split(each, maxsplit=1)[0] for each in beginnings)


@lru_cache(maxsize=65536)
def matches(name: str, patterns: Patterns) -> bool:
    """`*` matches within one segment of a dotted name, `**` any number of segments, `{a,b}` either."""
    # Compiling the whole table would cost more than checking a small server.
    prefixes, each = _with_prefixes(patterns)
    return name.startswith(prefixes) and any(
        name.startswith(own) and _compiled(pattern).fullmatch(name) for own, pattern in each
    )


def refuse_malformed(patterns: Patterns) -> None:
    for pattern in patterns:
        if not _WELL_FORMED.fullmatch(pattern):
            raise ValueError(f"'{pattern}' is not a valid name pattern")
