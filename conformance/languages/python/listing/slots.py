"""Where in the source a served text is written, or could be."""

import ast
import re
from functools import lru_cache

from conformance.languages.python.interpreter.values import Arguments, Traced, Value, primitive
from conformance.languages.python.syntax.parsing import span_of
from conformance.model.regexes import regex
from conformance.model.spans import Slot, Span

_BEFORE = regex(r"""[\s"':]""")
_GAP = regex(r"\s+")
_AFTER = regex(r"""[ \t]*(?:\n|["']{3})""")


def slot_of(text: Value) -> Slot | None:
    text = primitive(text)
    if not isinstance(text, Traced) or text.kind == "identifier" or getattr(text.node, "quoted", False):
        return None
    span = span_of(text.file, text.node)
    if text.kind != "prose":
        return Slot(span, text.kind)
    found = _places_of(str.__str__(text), text.file.excerpt(span))
    if len(found) != 1:
        return None
    start = text.file.offsets(span)[0]
    return Slot(text.file.span(start + found[0][0], start + found[0][1]), "prose")


@lru_cache(maxsize=4096)
def _places_of(prose: str, docstring: str) -> list[tuple[int, int]]:
    """White space was changed on the way from the docstring, so only the words are looked for."""
    words = prose.split()
    found: list[tuple[int, int]] = []
    start = docstring.find(words[0], 1) if words else -1
    while start >= 0:
        end = _end_of(words, docstring, start) if _BEFORE.match(docstring, start - 1) else None
        if end and _AFTER.match(docstring, end):
            found.append((start, end))
        else:
            end = start + 1
        start = docstring.find(words[0], end)
    return found


def _end_of(words: list[str], text: str, start: int) -> int | None:
    """Where the words end, if they stand at `start` with only white space between them."""
    for word in words[:-1]:
        if not (text.startswith(word, start) and (gap := _GAP.match(text, start + len(word)))):
            return None
        start = gap.end()
    return start + len(words[-1]) if text.startswith(words[-1], start) else None


def option_slot(call: Arguments, keyword: str) -> Slot | None:
    """Where a keyword can be added to a registering call or to a bare decorator."""
    node, file = call.node, call.file
    span = span_of(file, node)
    if call.decorated and not isinstance(node, ast.Call):
        return Slot(span.end, "absent", f"({keyword}=", ")")
    if (
        call.decorated
        or not isinstance(node, ast.Call)
        or any(it.arg in (None, keyword) for it in node.keywords)
    ):
        return None
    closing = Span(span.path, span.end_line, span.end_column - 1, span.end_line, span.end_column - 1)
    written = [span_of(file, it) for it in (*node.args, *node.keywords)]  # type: ignore[arg-type]
    if not written:
        return Slot(closing, "absent", f"{keyword}=")
    after_last = file.text[max(file.offsets(it)[1] for it in written) : file.offsets(closing)[0]]
    has_comma = "," in re.sub(r"#.*", "", after_last)
    return Slot(closing, "absent", f"{' ' if has_comma else ', '}{keyword}=")


def declaration_span(site: Arguments) -> Span:
    span = span_of(site.file, site.node)
    if not site.decorated:
        return span
    start, end = site.file.offsets(span)
    return site.file.span(site.file.text.rfind("@", 0, start), end)
