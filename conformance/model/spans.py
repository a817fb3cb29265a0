"""Places in source text, and changes to it."""

from typing import Literal

from msgspec import Struct


class Span(Struct, frozen=True, order=True):
    """Lines and columns start at 1 and count characters; the end column is exclusive."""

    path: str  # as shown to the user: relative to the working folder
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1

    @property
    def start(self) -> "Span":
        return Span(self.path, self.line, self.column, self.line, self.column)

    @property
    def end(self) -> "Span":
        return Span(self.path, self.end_line, self.end_column, self.end_line, self.end_column)

    def contains(self, other: "Span") -> bool:
        return (
            self.path == other.path
            and (self.line, self.column) <= (other.line, other.column)
            and (other.end_line, other.end_column) <= (self.end_line, self.end_column)
        )


class Edit(Struct, frozen=True):
    """Replaces a span, or inserts at an empty one."""

    span: Span
    text: str


SlotForm = Literal[
    "literal",  # a string literal that is the whole value
    "computed",  # any other expression that gives the whole value
    "absent",  # nothing is written yet
    "docstring",  # a Python docstring: only a plain literal may replace it
    "prose",  # bare text inside a docstring, such as one entry of `Args:`
]


class Slot(Struct, frozen=True):
    """Where a name, description or URI is written, or could be.

    Putting `before + <string expression> + after` over the span makes the server serve that string.
    """

    span: Span
    form: SlotForm
    before: str = ""
    after: str = ""

    def write(self, expression: str) -> Edit:
        return Edit(self.span, self.before + expression + self.after)
