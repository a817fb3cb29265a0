"""Patterns over dotted names, as rule files and library tables write them."""

import re
from functools import cache, lru_cache

Patterns = tuple[str, ...]
_TOKEN = re.compile(r"\.\*\*(?=\.|$)|^\*\*\.|\*+|[{},]|[^*{},.]+|\.")
_MEANING = {".**": r"(?:\.[^.]+)*", "**.": r"(?:[^.]+\.)*", "**": ".*", "*": "[^.]*"}
_MEANING |= {"{": "(?:", "}": ")", ",": "|"}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile("".join(_MEANING.get(token) or re.escape(token) for token in _TOKEN.findall(pattern)))


@cache
def _with_prefixes(patterns: Patterns) -> list[tuple[tuple[str, ...], str]]:
    return [(_prefixes(pattern), pattern) for pattern in patterns]


def _prefixes(pattern: str) -> tuple[str, ...]:
    """Every name that matches starts with one of these."""
    beginnings = pattern[1:].partition("}")[0].split(",") if pattern.startswith("{") else [pattern]
    return tuple(re.split(r"\.?[*{]", each, maxsplit=1)[0] for each in beginnings)


@lru_cache(maxsize=65536)
def matches(name: str, patterns: Patterns) -> bool:
    """`*` matches within one segment of a dotted name, `**` any number of segments, `{a,b}` either."""
    # Compiling the whole table would cost more than checking a small server.
    return any(
        name.startswith(prefix) and _compiled(pattern).fullmatch(name)
        for prefix, pattern in _with_prefixes(patterns)
    )


def refuse_malformed(patterns: Patterns) -> None:
    for pattern in patterns:
        if re.search(r"[{},\s]", re.sub(r"\{[^{}\s]*\}", "", pattern)):
            raise ValueError(f"'{pattern}' is not a valid name pattern")
