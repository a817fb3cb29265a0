"""Finds what the description of a tool or a prompt says of one of its arguments."""

import re
from collections.abc import Iterator
from itertools import takewhile

from conformance.checking.kinds.trivial import Vocabulary, words
from conformance.model.regexes import regex

_HEADING = regex(r"[\s#*]*([A-Z][^\W\d]+(?: [^\W\d]+)?)[\s*]*:?[\s*]*")
_OF_RESULTS = regex(r"(?:return|yield|raise|example|output|response|result|retour|renvoie|exemple)", re.I)
_SENTENCE_END = regex(r"(?<=[.!?;])\s+|\n\s*(?:\n|[-*•] )")
_CODE = regex(r"`+[^`\n]+`+")
_TYPE = (
    r"(?:str|string|int|integer|float|number|bool|boolean|list|dict|array|object|any|none|optional|required)"
)
_ONLY_A_TYPE = regex(rf"(?:{_TYPE}(?:\[.*\])?(?:[\s,|.]+|$))+(?:(?:=|default\b).*)?", re.I)
_MARKED = r"[`*]*(?P=name)[`*]*"
_OPENING = r"(?:^[ \t]*(?:[-*•+]|\d+[.)])?|[.;,:] )[ \t]*"
_SEPARATOR = r"(?:[ \t]*:[*]*(?=\s|$)|[ \t]+(?:--?|[\u2013\u2014])[ \t])"
# It is given the name on a line before the text: to compile a pattern for each argument is slow.
_ENTRY = regex(
    r"(?P<name>[^\0]*)\0\n(?s:.*?)"
    rf"(?:{_OPENING}{_MARKED}(?:[ \t]*\([^\n]{{0,80}}?\))?[`*]*{_SEPARATOR}"
    rf"|[:@]param (?:\S+ )??{_MARKED}[: ]|^[ \t]*\| *{_MARKED} *\|)",
    re.MULTILINE,
)
# With these, a sentence lists an argument and says nothing of it.
_LISTING = frozenset(
    words("take takes accept accepts need needs require requires required optional pass use see")
)
_MIN_WORDS = 2


def explanations(
    description: str, name: str, vocabulary: Vocabulary, labels: tuple[str, ...]
) -> Iterator[str]:
    """The text of each entry for the argument, and of each sentence that has it in backticks."""
    if name not in description:
        return
    lines = list(_without_results(description.splitlines()))
    yield from _entries(lines, name)
    if f"`{name}`" not in description:
        return
    idle = _LISTING.union(*map(words, (*vocabulary.stop_words, *vocabulary.filler, *labels, name)))
    for sentence in _SENTENCE_END.split("\n".join(lines)):
        if f"`{name}`" in sentence and _after_entry(name, sentence) is None:
            said = _CODE.sub(" ", sentence)
            if len(set(words(said)) - idle) >= _MIN_WORDS:
                yield said


def _after_entry(name: str, text: str) -> str | None:
    """What follows `name: `, `- name (str) - `, `:param name: ` and their like."""
    found = _ENTRY.match(f"{name}\0\n{text}") if name in text else None
    return found.string[found.end() :] if found else None


def _entries(lines: list[str], name: str) -> Iterator[str]:
    for rank, line in enumerate(lines):
        if (after := _after_entry(name, line)) is not None:
            first = after.strip()
            rest = [*_deeper(lines[rank + 1 :], _margin(line))]
            yield " ".join(rest if _ONLY_A_TYPE.fullmatch(first) else [first, *rest])


def _deeper(lines: list[str], margin: int) -> Iterator[str]:
    return map(str.strip, takewhile(lambda line: line.strip() and _margin(line) > margin, lines))


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


def _without_results(lines: list[str]) -> Iterator[str]:
    """A field of the result may have an argument's name. Its section ends where the margin comes back."""
    margin = None
    for line in lines:
        heading = _HEADING.fullmatch(line.rstrip()[:80])
        if heading and _OF_RESULTS.match(heading[1]):
            margin = _margin(line)
        elif margin is not None and _margin(line) <= margin and (heading or line.lstrip()[:1].isupper()):
            margin = None
        if margin is None:
            yield line
