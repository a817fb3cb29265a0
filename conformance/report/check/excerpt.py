"""One source line, made fit for a terminal, and where to underline it."""

from msgspec import Struct

from conformance.checking.columns import columns
from conformance.model.spans import Span
from conformance.report.terminal import safe

_TAB = "    "
_LEAD = 24  # columns kept before the span when the line is cut


class Excerpt(Struct, frozen=True):
    text: str
    indent: int  # columns before the underline
    length: int


def excerpt(line: str, span: Span, width: int) -> Excerpt:
    """At most `width` columns of the line, round the start of the span."""
    start = span.column - 1
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    before, marked, after = (_shown(part) for part in (line[:start], line[start:end], line[end:].rstrip()))
    if columns(before + marked + after) > width:
        room = max(min(_LEAD, width // 3), width - columns(marked) - min(columns(after), _LEAD))
        before = _cut(before.lstrip()[::-1], room)[::-1]
        room = width - columns(before)
        if columns(marked + after[:1]) > room:
            marked, after = _cut(marked + after, room), ""
        else:
            after = _cut(after, room - columns(marked))
    return Excerpt(before + marked + after, columns(before), max(1, columns(marked)))


def _shown(text: str) -> str:
    return safe(text.replace("\t", _TAB))


def _cut(text: str, width: int) -> str:
    if columns(text) <= width:
        return text
    used = 0
    for count, character in enumerate(text):
        used += columns(character)
        if used >= width:
            return text[:count] + "…"
    return text
