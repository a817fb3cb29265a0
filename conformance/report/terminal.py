"""The console, and the way to put untrusted text on it. rich is imported only when a console is asked for."""

import io
import sys
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from conformance.model.regexes import regex
from conformance.model.spans import Span

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

STATUS_STYLES = {
    "pass": "bold green",
    "fail": "bold red",
    "error": "bold red",
    "warning": "bold yellow",
    "unknown": "bold magenta",
    "incomplete": "bold magenta",
    "not_applicable": "dim",
}
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_NOT_IN_XML = "\ufffe\uffff"
_RUNNER_COMMAND = regex(r"^\s*:(?=:)|##(?=\w*\[)")


def console(*, stderr: bool = False) -> "Console":
    """Strings printed on it are plain text: no markup, emoji codes or highlighting."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")  # the terminal's encoding may be narrow
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_lines(lines: Iterable["Text"]) -> None:
    """Leaves wrapping to the terminal, so that paths stay whole and logs can be searched."""
    screen = console()
    for line in lines:
        screen.print(inert(line), soft_wrap=True)


def inert(line: "Text") -> "Text":
    """Breaks with a backslash what a CI runner would obey in its log: a leading `::`, or `##[`."""
    for command in reversed(list(_RUNNER_COMMAND.finditer(line.plain))):
        line = line[: command.end()] + "\\" + line[command.end() :]
    return line


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def safe(text: str) -> str:
    """One line in which control, invisible and direction-changing characters are spelled out."""
    if text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in _UNPRINTABLE or c in _NOT_IN_XML else c for c in text
    )


def place(span: Span) -> str:
    """path:line:column, which terminals and editors turn into a link."""
    return f"{safe(span.path)}:{span.line}:{span.column}"
