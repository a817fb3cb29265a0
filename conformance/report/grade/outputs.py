"""Writes everything that `grade` leaves in its output folder."""

import itertools
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from conformance.checking.translation import Words
from conformance.grade.results import Grades
from conformance.report.grade.folder import replace_files
from conformance.report.grade.gradescope import gradescope_results
from conformance.report.grade.html import class_page, feedback_page
from conformance.report.grade.moodle import check_worksheet, filled_worksheet
from conformance.report.grade.moodle_feedback import feedback_zip
from conformance.report.grade.sheets import marks_csv, workbook
from conformance.report.terminal import console, inert, safe

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)
_LONGEST_STEM = 120  # bytes


def write_grades(
    grades: Grades, folder: str | Path, *, worksheet: str | Path | None = None, gradescope: bool = False
) -> None:
    """Everything is rendered before anything is written. Warnings go to standard error."""
    stems = file_stems(each.name for each in grades.submissions)
    links = [f"feedback/{stem}.html" for stem in stems]
    filled = None if worksheet is None else filled_worksheet(grades, check_worksheet(worksheet))
    notes, absent = (filled.notes, filled.absent) if filled else ([], [])
    files = {"grades.csv": marks_csv(grades), "grades.xlsx": workbook(grades, absent)}
    if filled:
        files["moodle-worksheet.csv"] = filled.data
    files["class.html"] = class_page(grades, links, notes, absent).encode()
    for_moodle = []
    for submission, stem, link in zip(grades.submissions, stems, links, strict=True):
        files[link] = feedback_page(submission, grades).encode()
        if submission.moodle_id is not None:
            for_moodle.append((stem, submission.moodle_id, files[link]))
        if gradescope:
            # An autograder is given one submission, and must leave results.json at a fixed place.
            name = "results.json" if len(stems) == 1 else f"gradescope/{stem}/results.json"
            files[name] = gradescope_results(submission, grades).encode()
    if for_moodle:
        files["moodle-feedback.zip"] = feedback_zip(for_moodle)
    say = Words(grades.lang)
    if absent:
        names = ", ".join(each.name or f"Participant {each.id}" for each in absent)
        notes.append(say("Worksheet: no submission, so no mark, for {names}.", names=names))
    for name, kept in replace_files(Path(folder), files).items():
        notes.append(say("{path} is not as grade wrote it, so it was moved to {kept}.", path=name, kept=kept))
    if notes:
        _warn(notes, say)


def file_stems(names: Iterable[str]) -> list[str]:
    """Valid on every system, and distinct on those that ignore case or how an accent is composed."""
    stems: dict[str, str] = {}
    for name in names:
        letters = (
            c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFKC", name)
        )
        stem = "-".join("".join(letters).split()).encode()[:_LONGEST_STEM].decode(errors="ignore")
        if not stem or _WINDOWS_DEVICE.fullmatch(stem):
            stem = f"student-{stem}".rstrip("-")
        choices = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        free = next(each for each in choices if each.upper().casefold() not in stems)
        stems[free.upper().casefold()] = free
    return list(stems.values())


def _warn(notes: list[str], say: Words) -> None:
    from rich.text import Text

    screen = console(stderr=True)
    for note in notes:
        screen.print(inert(Text(f"{say.label('warning')} {safe(note)}")), soft_wrap=True)
