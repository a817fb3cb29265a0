"""What a language must know how to do to its own text, for `check --fix`."""

import re
from collections.abc import Callable
from typing import Protocol

from conformance.model.facts import Argument, Dependency
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile


class Mender(Protocol):
    """Edits one source or manifest. Each method raises DoesNotFit where the text has another shape."""

    def __init__(self, file: SourceFile) -> None: ...

    def literal(self, text: str) -> str: ...

    def documented(self, handler: Span, parameter: str) -> str:
        """What the handler's documentation says of that parameter, on one line."""

    def describe(self, handler: Span, argument: Argument, text: str) -> list[Edit]:
        """Has the text served as the argument's description. The imports come with it."""

    def to_standard_error(self, call: Span) -> list[Edit]: ...

    def characters(self, span: Span) -> list[tuple[str, Span]]:
        """Each with its place. An escape sequence is the character that it stands for."""

    def keep_below(self, dependency: Dependency, release: str) -> Edit:
        """Gives the declared range an upper bound that leaves the release out."""


def spelled(
    file: SourceFile, span: Span, escape: str, decode: Callable[[str], str]
) -> list[tuple[str, Span]]:
    """The characters of the span, where what matches `escape` counts as one."""
    found = re.compile(f"(?s)(?P<escape>{escape})|.").finditer(file.text, *file.offsets(span))
    return [(decode(it[0]) if it["escape"] else it[0], file.span(*it.span())) for it in found]
