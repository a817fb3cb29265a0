"""The rows that say where a client's text must not go, and what makes it safe. Rule files write them too."""

import re
from typing import Literal

from conformance.languages.printing import Selector
from conformance.model.patterns import Patterns, refuse_malformed
from conformance.source.records import Record

Use = Literal[
    "any",  # no argument may reach it at all
    "shell",  # a line that a shell reads
    "command",  # a program with its arguments, which may be a shell with its line
    "sql",
    "code",
    "path",
]


def refuse_bad_expression(expression: str) -> None:
    try:
        re.compile(expression)
    except re.error as error:
        raise ValueError(f"'{expression}' is not a valid regular expression: {error}") from None


class _Calls(Record, frozen=True):
    names: Patterns
    arguments: tuple[Selector, ...] = ("*",)
    of_library: bool = False  # the names never mean a function of the project
    text: str = ""  # a regular expression

    def __post_init__(self) -> None:
        refuse_malformed(self.names)
        refuse_bad_expression(self.text)


class Sink(_Calls, frozen=True):
    """Calls that act on some of their arguments. With `text`, only on one whose fixed part has a match."""

    use: Use = "any"
    first_argument: Patterns = ()  # if given, the row holds only with a first argument of such a type
    shell: str = ""  # the keyword that hands a command to a shell


class Sanitiser(_Calls, frozen=True):
    """What some calls do to a text. With `text`, only if their first argument has a match, or for
    `clean` may have one.
    """

    does: Literal[
        "clean",  # the result is safe, and a test of the result is a check of the text
        "check",  # it raises unless the text is safe
        "check-start",  # a test of the result is a check of what the text starts with
        "nothing",  # a test of the result restricts nothing
    ] = "clean"
    against: tuple[Use, ...] = ()  # by default, every use
