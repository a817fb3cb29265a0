"""Fills in the grading worksheet that the trainer downloaded from Moodle."""

import re
from pathlib import Path

from msgspec import Struct

from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.grade.roster import HandIn, open_class
from conformance.model.errors import UsageError
from conformance.report.grade.moodle_feedback import comment
from conformance.report.grade.participants import Participant, folded, rows_of
from conformance.source.tables import Table, parse_number, read_table

_IDENTIFIER = re.compile(r"([^\d@]+?)\s*([0-9]+)")  # "Participant 12", in any language
_MAXIMUM = re.compile(r"[0-9]+[.,][0-9]{2}")
_ADVICE = "give the file that Moodle's 'Download grading worksheet' saves"


class Worksheet(Struct, frozen=True, kw_only=True):
    path: str | Path
    table: Table
    participants: list[Participant]
    maxima: list[float]
    grade_column: int
    comment_column: int | None
    decimal_mark: str

    def rows_of(self, work: HandIn | Submission) -> list[int]:
        try:
            return rows_of(work, self.participants)
        except UsageError as error:
            raise UsageError(f"{self.path}: {error}") from None


class Filled(Struct, frozen=True):
    data: bytes
    notes: list[str]  # what the trainer should know before uploading it
    absent: list[Participant]  # those who handed in nothing


def check_worksheet(path: str | Path) -> Worksheet:
    """Refuses, before a long run, a sheet that could not be filled in after it."""
    table = read_table(path)
    if not table.rows:
        raise UsageError(f"{path}: lists no participant")
    titles = [folded(title) for title in table.header]
    identifier = _column(titles, "identifier", "identifiant") or 0
    name, group = _column(titles, "full name", "nom complet"), _column(titles, "group", "groupe")
    participants: dict[str, Participant] = {}
    for row, line in zip(table.rows, table.lines, strict=True):
        if not (found := _IDENTIFIER.fullmatch(row[identifier])):
            raise UsageError(
                f"{path}: line {line}: {row[identifier]!r} is not like 'Participant 12'; {_ADVICE}"
            )
        if found[2] in participants:
            raise UsageError(f"{path}: line {line}: {row[identifier]!r} is listed twice")
        participants[found[2]] = Participant(
            line=line,
            id=found[2],
            name="" if name is None else row[name],
            group="" if group is None else row[group],
            cells=row,
        )
    grade, maximum = _grade_columns(table, titles, path)
    maxima = [
        _maximum(row[maximum], f"{path}: line {n}") for row, n in zip(table.rows, table.lines, strict=True)
    ]
    return Worksheet(
        path=path,
        table=table,
        participants=list(participants.values()),
        maxima=maxima,
        grade_column=grade,
        comment_column=_column(titles, "feedback comments", "feedback par commentaires"),
        # Moodle reads a point in every language, and a comma only in those that write one.
        decimal_mark="," if "," in table.rows[0][maximum] else ".",
    )


def check_names(sheet: Worksheet, submissions: Path, output: Path) -> None:
    """Refuses, before a long run, a class whose names and ids are not those of the sheet."""
    with open_class(submissions, output, lambda message: None) as hand_ins:
        for hand_in in hand_ins:
            sheet.rows_of(hand_in)


def filled_worksheet(grades: Grades, sheet: Worksheet) -> Filled:
    say = Words(grades.lang)
    claims: dict[int | None, list[Submission]] = {}
    for submission in grades.submissions:
        rows: list[int | None] = [*sheet.rows_of(submission)]
        for claimed in rows or [None]:
            claims.setdefault(claimed, []).append(submission)
    absent = [each for row, each in enumerate(sheet.participants) if row not in claims]
    cells: dict[tuple[int, int], str] = {}
    notes = []
    for row in range(len(sheet.participants)):
        if len(claims.get(row, ())) == 1:
            notes += _fill(cells, row, claims.pop(row)[0], grades, sheet)
    unmatched = (each.name for rivals in claims.values() for each in rivals if each.mark is not None)
    for name in dict.fromkeys(unmatched):
        notes.append(say("Worksheet: no single row is that of {name}; enter the mark yourself.", name=name))
    return Filled(sheet.table.edited(cells), notes, absent)


def _fill(
    cells: dict[tuple[int, int], str], row: int, submission: Submission, grades: Grades, sheet: Worksheet
) -> list[str]:
    """Adds one participant's cells, and gives the notes on them."""
    say, participant, notes = Words(grades.lang), sheet.participants[row], []
    name, line = participant.name or submission.name, participant.line
    if submission.mark is None:
        return [say("Worksheet: {name} has no mark; line {line} is unchanged.", name=name, line=line)]
    new = f"{submission.mark * sheet.maxima[row] / grades.scale:.2f}".replace(".", sheet.decimal_mark)
    cells[row, sheet.grade_column] = new
    if (old := participant.cells[sheet.grade_column]) not in ("", new):
        notes.append(
            say("Worksheet: the mark of {name} was {old}, and is now {new}.", name=name, old=old, new=new)
        )
    if (column := sheet.comment_column) is not None:
        text = comment(submission, grades, sheet.table.encoding)
        if participant.cells[column] in ("", text):
            cells[row, column] = text
        else:
            notes.append(say("Worksheet: {name} already has a comment, which is kept.", name=name))
    return notes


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
