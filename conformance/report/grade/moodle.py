"""Fills in the grading worksheet that the trainer downloaded from Moodle."""

import re
import unicodedata
from pathlib import Path

from msgspec import Struct

from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.model.errors import UsageError
from conformance.source.tables import Table, parse_number, read_table

_IDENTIFIER = re.compile(r"([^\d@]+?)\s*([0-9]+)")  # "Participant 12", in any language
_MAXIMUM = re.compile(r"[0-9]+[.,][0-9]{2}")
_ADVICE = "give the file that Moodle's 'Download grading worksheet' saves"


class Worksheet(Struct, frozen=True):
    table: Table
    ids: list[str]
    maxima: list[float]
    grade_column: int
    decimal_mark: str
    names: list[str]  # empty texts under blind marking


def check_worksheet(path: str | Path) -> Worksheet:
    """Refuses, before a long run, a sheet that could not be filled in after it."""
    table = read_table(path)
    if not table.rows:
        raise UsageError(f"{path}: lists no participant")
    titles = [_folded(title) for title in table.header]
    identifier = _column(titles, "identifier", "identifiant") or 0
    ids = []
    for row, line in zip(table.rows, table.lines, strict=True):
        if not (found := _IDENTIFIER.fullmatch(row[identifier])):
            raise UsageError(
                f"{path}: line {line}: {row[identifier]!r} is not like 'Participant 12'; {_ADVICE}"
            )
        if found[2] in ids:
            raise UsageError(f"{path}: line {line}: {row[identifier]!r} is listed twice")
        ids.append(found[2])
    grade, maximum = _grade_columns(table, titles, path)
    maxima = [
        _maximum(row[maximum], f"{path}: line {n}") for row, n in zip(table.rows, table.lines, strict=True)
    ]
    name = _column(titles, "full name", "nom complet")
    names = ["" if name is None else row[name] for row in table.rows]
    # Moodle reads a point in every language, and a comma only in those that write one.
    return Worksheet(table, ids, maxima, grade, "," if "," in table.rows[0][maximum] else ".", names)


def filled_worksheet(grades: Grades, sheet: Worksheet) -> tuple[bytes, list[str]]:
    """The file, and what the trainer should know before uploading it."""
    say, table = Words(grades.lang), sheet.table
    claims: dict[int | None, list[Submission]] = {}
    for submission in grades.submissions:
        claims.setdefault(_row_of(submission, sheet), []).append(submission)
    cells, notes = {}, []
    for row, line in enumerate(table.lines):
        if row not in claims:
            who = sheet.names[row] or sheet.ids[row]
            notes.append(
                say("Worksheet: line {line} ({who}) has no submission, and is unchanged.", line=line, who=who)
            )
        elif len(claims[row]) == 1:
            (submission,) = claims.pop(row)
            name = submission.name
            if submission.mark is None:
                notes.append(
                    say("Worksheet: {name} has no mark; line {line} is unchanged.", name=name, line=line)
                )
                continue
            new = f"{submission.mark * sheet.maxima[row] / grades.scale:.2f}".replace(".", sheet.decimal_mark)
            cells[row, sheet.grade_column] = new
            if (old := table.rows[row][sheet.grade_column]) not in ("", new):
                notes.append(
                    say(
                        "Worksheet: the mark of {name} was {old}, and is now {new}.",
                        name=name,
                        old=old,
                        new=new,
                    )
                )
    for submission in (each for unmatched in claims.values() for each in unmatched if each.mark is not None):
        notes.append(
            say("Worksheet: no single row is that of {name}; enter the mark yourself.", name=submission.name)
        )
    return table.edited(cells), notes


def _row_of(submission: Submission, sheet: Worksheet) -> int | None:
    """By Moodle's id. Only a submission that has none is matched by name."""
    if submission.moodle_id is not None:
        return sheet.ids.index(submission.moodle_id) if submission.moodle_id in sheet.ids else None
    rows = [row for row, name in enumerate(sheet.names) if name and _folded(name) == _folded(submission.name)]
    return rows[0] if len(rows) == 1 else None


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def _column(titles: list[str], *names: str) -> int | None:
    return next((column for column, title in enumerate(titles) if title in names), None)


def _grade_columns(table: Table, titles: list[str], path: str | Path) -> tuple[int, int]:
    """By title in English and French. Elsewhere, by shape: one maximum for all, just after the grade."""
    grade, maximum = _column(titles, "grade", "note"), _column(titles, "maximum grade", "note maximale")
    if maximum is None and _column(titles, "scale", "barème") is not None:
        raise UsageError(
            f"{path}: the assignment is graded on a scale of words; set its grade type to points"
        )
    if maximum is None:
        cells = [set(column) for column in zip(*table.rows, strict=True)]
        alike = [n for n, texts in enumerate(cells) if len(texts) == 1 and _MAXIMUM.fullmatch(min(texts))]
        if alike and alike[-1] > 1 and alike[:-1] in ([], [alike[-1] - 1]) and grade in (None, alike[-1] - 1):
            maximum = alike[-1]
            if all(not text or _MAXIMUM.fullmatch(text) for text in cells[maximum - 1]):
                grade = maximum - 1
    if grade is None or maximum is None:
        raise UsageError(f"{path}: no 'Grade' and 'Maximum grade' columns; {_ADVICE}")
    return grade, maximum


def _maximum(text: str, place: str) -> float:
    try:
        value = parse_number(text)
    except UsageError as error:
        raise UsageError(f"{place}: the maximum grade: {error}") from None
    if value <= 0:
        raise UsageError(f"{place}: the maximum grade is {text}, so no mark fits")
    return value
