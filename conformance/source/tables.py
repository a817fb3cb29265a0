"""Reads a CSV file as spreadsheets save it, and changes cells without touching another byte."""

import codecs
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from conformance.model.errors import UsageError
from conformance.source.decoding import DecodingError, decode

# Rarest in ordinary text first: of two that fit a file equally well, the earlier one wins.
_DELIMITERS = "\t;,"
_PRELUDE = re.compile(r'\ufeff*(?:"?sep=(.)"?[ \t;,]*(?:\r\n?|\n))?', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,15}(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-][0-9]{1,2})?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class _Row(Struct, frozen=True):
    line: int
    cells: list[str]
    spans: list[tuple[int, int]]  # of each cell in the text, with its quotes

    @property
    def width(self) -> int:
        """Without the empty cells at its end."""
        return max((count for count, cell in enumerate(self.cells, 1) if cell), default=0)


class Table(Struct, frozen=True, kw_only=True):
    """Cells are trimmed, and each row is as wide as the header. Blank rows and titles are left out."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # where each row starts in the file
    delimiter: str
    encoding: str
    text: str  # the whole file, with its byte order mark
    spans: list[list[tuple[int, int]]]

    def edited(self, cells: Mapping[tuple[int, int], str]) -> bytes:
        """The file as it came, but for the cells at these (row, column) indexes."""
        pieces, done = [], 0
        for (row, column), value in sorted(cells.items()):
            start, end = self.spans[row][column]
            if self.text[start:end].startswith('"') or set(value) & {self.delimiter, *'"\r\n'}:
                value = '"' + value.replace('"', '""') + '"'
            pieces += [self.text[done:start], value]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding, "replace")


def read_table(path: str | Path) -> Table:
    text, encoding = _read(Path(path))
    prelude = _PRELUDE.match(text)
    assert prelude is not None
    delimiter = prelude[1] or max(_DELIMITERS, key=lambda each: _fit(text, prelude.end(), each))
    try:
        rows = _without_titles(list(_rows(text, prelude.end(), delimiter)))
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    if not rows:
        raise UsageError(f"{path}: is empty")
    header, *body = rows
    width = min(len(header.cells), max(row.width for row in rows))
    for row in body:
        if not row.width <= width <= len(row.cells):
            advice = f"; put quotes round a cell that holds {delimiter!r}" if row.width > width else ""
            raise UsageError(
                f"{path}: line {row.line} has {len(row.cells)} cell(s), and the header has {width}{advice}"
            )
    return Table(
        header=header.cells[:width],
        rows=[row.cells[:width] for row in body],
        lines=[row.line for row in body],
        delimiter=delimiter,
        encoding=encoding,
        text=text,
        spans=[row.spans for row in body],
    )


def parse_number(text: str) -> float:
    """Takes `7.5`, `7,5` and `7.5E+00`. The caller adds the file and the line to the `UsageError`."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(plain):
        raise UsageError(f"{text!r} is not a number such as 7, 7.5 or 7,5")
    if _THOUSANDS.fullmatch(plain):
        raise UsageError(f"{text!r} may be thousands or decimals; write it with at most two decimals")
    return float(plain.replace(",", "."))


def _read(path: Path) -> tuple[str, str]:
    """The text keeps its byte order mark and its line ends, so it encodes back to the same bytes."""
    try:
        data = path.read_bytes()
        if data.startswith(_WORKBOOKS):
            raise UsageError(f"{path}: is a workbook or an archive; save the sheet as CSV")
        encoding = decode(data).encoding.removesuffix("-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except DecodingError as error:
        raise UsageError(f"{path}: line {error.line}: not CSV text: {error}") from None
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    return data.decode(encoding), encoding


def _rows(text: str, position: int, delimiter: str) -> Iterator[_Row]:
    """The csv module does not say where a cell is, which `Table.edited` needs."""
    mark = re.escape(delimiter)
    cell = re.compile(rf'( *"((?:[^"]++|"")*+)" *|(?! *")[^{mark}\r\n]*)({mark}|\r\n?|\n|\Z)')
    line = 1 + len(_LINE_END.findall(text, 0, position))
    row = _Row(line, [], [])
    while position < len(text) or row.cells:
        found = cell.match(text, position)
        if not found:
            raise ValueError(f"line {line}: a quoted cell is not closed, or has text after its quote")
        row.cells.append((found[1] if found[2] is None else found[2].replace('""', '"')).strip())
        row.spans.append(found.span(1))
        position = found.end()
        line += len(_LINE_END.findall(found[0]))
        if found[3] != delimiter:
            if row.width:
                yield row
            row = _Row(line, [], [])


def _without_titles(rows: list[_Row]) -> list[_Row]:
    """A title is a lone cell above the first row that has several. In a single column, there is none."""
    first = next((index for index, row in enumerate(rows) if row.width > 1), 0)
    return rows[first:]


def _fit(text: str, start: int, delimiter: str) -> tuple[bool, int]:
    """Whether it cuts every row to one width; failing that, how many rows."""
    try:
        rows = list(_rows(text, start, delimiter))
    except ValueError:
        # Broken quotes: the first line decides, and reading then names the fault.
        return False, int(delimiter in _LINE_END.split(text[start:].lstrip(), maxsplit=1)[0])
    cut = [row for row in rows if len(row.cells) > 1]
    fitting = sum(row.width <= len(cut[0].cells) and len(row.cells) >= cut[0].width for row in cut)
    return fitting == len(rows), fitting
