"""The marks as CSV and as a workbook. Text never becomes a formula."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from conformance.checking.columns import columns
from conformance.checking.translation import Words
from conformance.grade.results import Grades
from conformance.report.grade.participants import Participant
from conformance.report.grade.summary import PART_NAMES, concerns, standings, state
from conformance.report.terminal import clipped, safe

if TYPE_CHECKING:
    from openpyxl import Workbook

Row = list[str | float | None]

# After a separator too: a spreadsheet in the other language cuts cells there, whatever the quotes.
_FORMULA = re.compile(r'(?:^|(?<=[;,]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
# What a spreadsheet would rewrite as a number or a date: 007, 3-4, 1e5.
_REWRITTEN = re.compile(r"0\d+|\d{12,}|\d+(?:[-/.:,eE]\d+)+")
_WORKBOOK_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_TEXT = 4000
_EPOCH = datetime(1980, 1, 1)  # the earliest date of a zip


def marks_csv(grades: Grades) -> bytes:
    """Excel needs the byte order mark to read UTF-8, and ignores it when a `sep=` line follows."""
    say, text = Words(grades.lang), io.StringIO()
    writer = csv.writer(text, delimiter=";" if grades.lang == "fr" else ",")
    for row in _marks(grades):
        writer.writerow(say.number(cell) if isinstance(cell, int | float) else _inert(cell) for cell in row)
    return text.getvalue().encode("utf-8-sig")


def workbook(grades: Grades, absent: Sequence[Participant] = ()) -> bytes:
    from openpyxl import Workbook

    say, book = Words(grades.lang), Workbook()
    book.remove(book.worksheets[0])
    _add_sheet(book, say("Marks"), _marks(grades), "0.00")
    _add_sheet(book, say("Rules"), _shares(grades), "0%")
    if absent:
        rows: list[Row] = [[each.name, each.id, each.group] for each in absent]
        _add_sheet(book, say("No submission"), [[say("Name"), say("Moodle id"), say("Group")], *rows], "0")
    return _undated(book)


def _marks(grades: Grades) -> list[Row]:
    say = Words(grades.lang)
    kinds = list(dict.fromkeys(part.kind for each in grades.submissions for part in each.parts))
    kinds = kinds if len(kinds) > 1 else []
    titles = [say(title) for title in ("Name", "Moodle id", "Status", "Mark", "Out of")]
    rows: list[Row] = [[*titles, *(f"{say(PART_NAMES[kind])} /10" for kind in kinds), say("Remarks")]]
    for each in grades.submissions:
        scores = {part.kind: part.score for part in each.parts}
        parts = [scores.get(kind) for kind in kinds]
        remarks = " | ".join(concerns(each)) or None
        rows.append([each.name, each.moodle_id, say(state(each)), each.mark, grades.scale, *parts, remarks])
    return rows


def _shares(grades: Grades) -> list[Row]:
    rows: list[Row] = [[Words(grades.lang)("Name"), *grades.settings.rules]]
    for each in grades.submissions:
        shares = {rule: standing.share for rule, standing in standings(each).items()}
        rows.append([each.name, *map(shares.get, grades.settings.rules)])
    return rows


def _inert(text: str | None) -> str:
    shown = clipped(safe(text or ""), _LONGEST_TEXT)
    return f"'{shown}" if _REWRITTEN.fullmatch(shown) else _FORMULA.sub("'", shown)


def _add_sheet(book: "Workbook", title: str, rows: list[Row], number_format: str) -> None:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(title)
    for column, values in enumerate(zip(*rows, strict=True), 1):
        for row, value in enumerate(values, 1):
            cell = sheet.cell(row, column)
            if isinstance(value, str):
                cell.value = _WORKBOOK_ESCAPE.sub("_x005F_", clipped(safe(value), _LONGEST_TEXT))
                cell.data_type, cell.number_format = "s", "@"
            elif value is not None:
                cell.value, cell.number_format = value, number_format
        sheet.cell(1, column).font = Font(bold=True)
        widest = max(columns(value) for value in values if isinstance(value, str))
        sheet.column_dimensions[get_column_letter(column)].width = min(widest + 5, 80)
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions


def _undated(book: "Workbook") -> bytes:
    """`Workbook.save` stamps the time on the document and on each entry of its zip."""
    from openpyxl.writer.excel import ExcelWriter

    book.properties.creator = "mcp-conformance"
    book.properties.created = book.properties.modified = _EPOCH
    draft, final = io.BytesIO(), io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(draft, "w")).save()
    with zipfile.ZipFile(draft) as dated, zipfile.ZipFile(final, "w") as archive:
        for name in dated.namelist():
            archive.writestr(zipfile.ZipInfo(name), dated.read(name), zipfile.ZIP_DEFLATED)
    return final.getvalue()
