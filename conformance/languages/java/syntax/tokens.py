"""Finds the escapes, strings and characters that javac refuses and the grammar lets through."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Refusal(NamedTuple):
    start: int
    end: int
    detail: str


_UNICODE_ESCAPE = re.compile(r"\\\\|\\u+([0-9a-fA-F]{4})?")
_TOKEN = re.compile(
    r'''(?=[/\#"'])(?://[^\r\n]*|/\*.*?(?:\*/|\Z)|\A\#![^\n]*
    |(?P<block>"""(?:\\.|[^\\"]|"(?!""))*+)(?P<block_end>""")?
    |(?P<string>"(?:\\[^\r\n]|[^"\\\r\n])*+)(?P<string_end>")?
    |(?P<character>'(?:\\[^\r\n]|[^'\\\r\n])*+)(?P<character_end>')?)''',
    re.DOTALL | re.VERBOSE,
)
_BLOCK_START = re.compile(r'"""[ \t\f]*[\r\n]')
_ESCAPE = re.compile(r"""\\(?:[0-7btnfrs"'\\\r\n]|(.))""")
_CHARACTER = re.compile(r"'(?:[^\\]|\\(?:[0-3][0-7]{2}|[0-7]{1,2}|.))'")


def refused_token(text: str) -> Refusal | None:
    """The first. Java replaces Unicode escapes before all else, so they count in comments too."""
    escapes = [it for it in _UNICODE_ESCAPE.finditer(text) if it[0] != "\\\\"] if "\\u" in text else []
    if malformed := next((it for it in escapes if not it[1]), None):
        return Refusal(*malformed.span(), r"'\u' without four hexadecimal digits")
    if escapes:
        text = _UNICODE_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[0], text)
    if (refusal := next(_refused_literals(text), None)) is None:
        return None

    def as_written(offset: int) -> int:
        for escape in escapes:
            offset += len(escape[0]) - 1 if escape.start() < offset else 0
        return offset

    return Refusal(as_written(refusal.start), as_written(refusal.end), refusal.detail)


def _refused_literals(text: str) -> Iterator[Refusal]:
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if token[0][0] not in "\"'":
            continue
        if token["block"] and not _BLOCK_START.match(token[0]):
            yield Refusal(start, start + 3, 'expected a line break after the opening """ of a text block')
        elif token["block"] and not token["block_end"]:
            yield Refusal(start, start + 3, "a text block that is not closed")
        elif token["string"] and not token["string_end"]:
            yield Refusal(start, end, "a string that is not closed on its line")
        elif token["character"] and not _CHARACTER.fullmatch(token[0]):
            yield Refusal(start, end, "single quotes must hold exactly one character")
        for escape in _ESCAPE.finditer(text, start, end):
            if escape[0] == "\\{" and text[max(0, start - 80) : start].rstrip().endswith("."):
                return  # a string template of Java 21 and 22, which may hold any code
            if escape[1]:
                yield Refusal(*escape.span(), f"illegal escape '{escape[0]}'")
