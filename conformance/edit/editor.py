"""What each language must know how to do to its own source text."""

from itertools import count
from typing import Literal, Protocol

from conformance.edit.handlers import Listing, Signature
from conformance.model.facts import Server, Tool
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

FRESH_WORD = "mutant"


class DoesNotFit(Exception):
    """The change cannot be made here and mean what its operator says."""


class Editor(Protocol):
    """Edits one file. Each method raises DoesNotFit where the code has another shape."""

    def __init__(self, file: SourceFile) -> None: ...

    def is_valid(self) -> bool: ...

    def constant(self, name: str, literal: str) -> str:
        """The declaration of a string constant."""

    def add_member(self, user: Span, code: str) -> Edit:
        """Declares something where the code at `user` can name it."""

    def prepend_statement(self, handler: Span, code: str) -> Edit: ...

    def replace_body(self, handler: Span, code: str) -> Edit: ...

    def remove_declaration(self, declaration: Span) -> Edit: ...

    def text_block(self, literal: str) -> str:
        """The same string between triple quotes, or backticks."""

    def value_of(self, literal: Span) -> str | None:
        """What a literal says, in a language whose frameworks may serve something else."""

    def attributes(self, declaration: Span) -> list[tuple[str | None, Span]]:
        """The arguments of an annotation, decorator or call, each with its key."""

    def remove_attribute(self, value: Span) -> Edit:
        """Takes away the optional attribute that has this value."""

    def set_attribute(self, declaration: Span, key: str, code: str | None) -> Edit:
        """Gives an annotation, decorator or call this keyed argument. None takes it away."""

    def add_import(self, imported: str) -> list[Edit]:
        """A dotted name in Java, else a whole statement. Nothing if the file has it already."""

    def signature(self, handler: Span) -> Signature: ...

    def listing(self, tool: Tool, server: Server, *, harmless: bool) -> Listing: ...

    def docstring(self, handler: Span) -> Span | None: ...

    def replies(self, handler: Span) -> list[Span]:
        """What a handler that is declared to return a string returns."""

    def mentions(self, name: str) -> list[Span]:
        """Where the code has this identifier: comments and strings do not count."""

    def rename_function(self, handler: Span, new: str) -> Edit:
        """Changes the definition alone."""

    def is_class(self, name: str, unit: Span) -> bool:
        """A unit of code may also be a module."""

    def rename_class(self, name: str, new: str, home: SourceFile) -> list[Edit]:
        """This file's share in renaming the class that `home` declares."""

    def imports(self) -> dict[str, Span]:
        """The dotted names that are imported one by one."""

    def respell_import(self, dotted: str, written: Literal["alias", "full"]) -> list[Edit]: ...


def fresh_name(file: SourceFile) -> str:
    """A word that the file does not hold, in any case."""
    return file.derived(_fresh_name)


def _fresh_name(file: SourceFile) -> str:
    used = file.text.lower()
    return next(name for number in count() if (name := f"{FRESH_WORD}{number or ''}") not in used)


def between(first: Span, last: Span) -> Span:
    return Span(first.path, first.line, first.column, last.end_line, last.end_column)


def without_item(items: list[Span], rank: int) -> Edit:
    """Takes one item, with its comma, from a list that may not end in a comma."""
    if rank:
        return Edit(between(items[rank - 1].end, items[rank]), "")
    return Edit(between(items[0], items[1].start) if items[1:] else items[0], "")


def text_before(file: SourceFile, span: Span) -> str:
    """What stands before the span on its first line."""
    return file.line(span.line)[: span.column - 1]


def margin_of(file: SourceFile, span: Span) -> str:
    line = file.line(span.line)
    return line[: len(line) - len(line.lstrip())]


def continued(code: str, margin: str) -> str:
    """The code with every line but the first indented."""
    return code.strip("\n").replace("\n", "\n" + margin)


def deletion(file: SourceFile, span: Span) -> Edit:
    """Deletes the span, and its lines if nothing else is on them."""
    rest = file.line(span.end_line)[span.end_column - 1 :]
    if text_before(file, span).strip() or rest.strip() or span.end_line == len(file.lines):
        return Edit(span, "")
    return Edit(Span(span.path, span.line, 1, span.end_line + 1, 1), "")
