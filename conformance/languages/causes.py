"""Names the usual reasons why a generated or pasted file does not parse."""

import re

from conformance.model.facts import Problem, ProblemKind
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_MARKS: tuple[tuple[ProblemKind, re.Pattern[str]], ...] = (
    ("merge-markers", regex(r"^(?:<{7}|>{7})(?: .*)?$", re.MULTILINE)),
    ("fence", regex(r"^(?:```|~~~)[\w`+-]*[ \t]*$", re.MULTILINE)),
)


def diagnose(file: SourceFile, detail: str, location: Span, *, cut_off: bool) -> Problem:
    """The problem for a file that a parser refused at `location`. `cut_off`: it ends inside a construct."""
    for kind, pattern in _MARKS:
        for mark in pattern.finditer(file.text):
            # A fence inside a docstring or a text block is only text.
            if not any(file.text.count(quotes, 0, mark.start()) % 2 for quotes in ('"""', "'''")):
                return Problem(kind, mark[0].strip(), file.span(*mark.span()))
    return Problem("truncated" if cut_off else "syntax", detail, location)
