"""What the reports of `eval` and `compare` share: figures, tables and plots."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from conformance.checking.translation import ENGLISH, Words
from conformance.llm.messages import Usage
from conformance.report.json import Json
from conformance.report.terminal import STATUS_STYLES, inert, safe

if TYPE_CHECKING:
    from rich.text import Text

FORMATS = ("text", "json", "junit", "html")
NO_FIGURE = "-"
_STYLES = {"good": STATUS_STYLES["pass"], "bad": STATUS_STYLES["fail"], "warn": STATUS_STYLES["warning"]}
_STYLES |= {"open": STATUS_STYLES["unknown"], "": ""}
TONES = {"pass": "good", "better": "good", "fail": "bad", "worse": "bad", "warn": "warn"}
TONES |= {"error": "open", "inconclusive": "open"}


class Cell(NamedTuple):
    text: str
    tone: str = ""


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Mark(NamedTuple):
    """A row of a plot: a dot at `value`, on a line from `low` to `high`."""

    label: str
    caption: str
    value: float | None
    low: float | None = None
    high: float | None = None
    tone: str = ""


def figure(value: float | None, say: Words = ENGLISH) -> str:
    return NO_FIGURE if value is None else say.number(value, ".2f")


def cells(*texts: object) -> list[Cell]:
    return [Cell(str(text)) for text in texts]


def tokens(usage: Usage, say: Words = ENGLISH) -> str:
    return say("{read:,} tokens in, {written:,} out", read=usage.input_tokens, written=usage.output_tokens)


def usage_json(usage: Usage) -> Json:
    return {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}


def line(*parts: str | Cell, style: str = "") -> "Text":
    from rich.text import Text

    toned = (part if isinstance(part, Cell) else Cell(part) for part in parts)
    return Text.assemble(*((safe(part.text), _STYLES[part.tone]) for part in toned), style=style)


def table_lines(table: Table) -> Iterator["Text"]:
    """Nothing is cut or wrapped, whatever the terminal's width."""
    rows = [[line(name, style="bold") for name in table.head], *(list(map(line, row)) for row in table.rows)]
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        for cell, width in zip(row[:-1], widths, strict=False):
            cell.pad_right(width - cell.cell_len)
        yield line("  ").join(row)


def plain_text(lines: Iterable["Text"]) -> str:
    return "".join(f"{inert(each).plain}\n" for each in lines)
