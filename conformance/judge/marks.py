"""Marks to be compared: a person's, from a CSV file, and the judge's, from its JSON report."""

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from conformance.judge.judgement import Judgement
from conformance.judge.rubric import SCALE, Mark, Rubric
from conformance.model.errors import UsageError
from conformance.source.decoding import DecodingError, decode
from conformance.source.tables import parse_number, read_table

_PATH, _SCORE = " path", " score"  # no dimension has such an id
_HEADINGS = {
    **dict.fromkeys(("path", "submission", "chemin"), _PATH),
    **dict.fromkeys(("score", "total", "mark", "note"), _SCORE),
}
_STATED_MAXIMUM = re.compile(r"\s*(?:\(\s*/?|/)\s*([0-9][0-9.,]*)\s*\)?$")


class Marks(Struct, frozen=True, kw_only=True):
    score: float | None  # out of 10; None when only some dimensions were marked
    passed: bool
    points: dict[str, float]
    reasons: dict[str, str] = {}
    model: str = ""

    @property
    def verdict(self) -> str | None:
        return None if self.score is None else "pass" if self.passed else "fail"


class Item(Struct, frozen=True):
    name: str  # as the file gives it
    path: Path
    person: Marks


def read_marks(path: Path, rubric: Rubric, warn: Callable[[str], None]) -> list[Item]:
    """Paths start from the file's own folder."""
    table = read_table(path)
    maxima = {each.id: each.points for each in rubric.dimensions} | {_SCORE: SCALE}
    columns = _columns(table.header, rubric, maxima, path)
    if unused := [name for index, name in enumerate(table.header) if name and index not in columns.values()]:
        warn(f"{path}: columns that are not used: {', '.join(unused)}")
    path_column = columns.pop(_PATH)
    items: dict[str, Item] = {}
    for line, row in zip(table.lines, table.rows, strict=True):
        name, values = row[path_column], {}
        for key, index in columns.items():
            if row[index]:
                values[key] = _number(row[index], maxima[key], f"{path}: line {line}: {table.header[index]}")
        if not values:
            warn(f"{path}: line {line}: {name} has no mark, and is left out")
            continue
        if not name:
            raise UsageError(f"{path}: line {line}: marks with no path")
        if (place := _existing(path.parent, name)) is None:
            raise UsageError(f"{path}: line {line}: {path.parent / name}: no such file or folder")
        if (real := os.path.realpath(place)) in items:
            raise UsageError(f"{path}: line {line}: {name} is marked twice")
        score = values.pop(_SCORE, None)
        if score is None and len(values) == len(rubric.dimensions):
            score = round(rubric.out_of_ten(sum(values.values())), 2)
        passed = score is not None and rubric.reached_by(score)
        items[real] = Item(name, place, Marks(score=score, passed=passed, points=values))
    if not items:
        raise UsageError(f"{path}: holds no mark")
    return list(items.values())


def _existing(folder: Path, name: str) -> Path | None:
    """The sheet may have been typed on another system than the one that named the folders."""
    spellings = (name, *(unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD")))
    return next((folder / each for each in spellings if os.path.lexists(folder / each)), None)


def _columns(header: list[str], rubric: Rubric, maxima: dict[str, float], path: Path) -> dict[str, int]:
    known = _HEADINGS | {_plain(each.title): each.id for each in rubric.dimensions if each.title}
    known |= {_plain(each.id): each.id for each in rubric.dimensions}
    columns: dict[str, int] = {}
    for index, heading in enumerate(header):
        stated = None if _plain(heading) in known else _STATED_MAXIMUM.search(heading)
        if key := known.get(_plain(heading[: stated.start()] if stated else heading)):
            if key in columns:
                raise UsageError(f"{path}: '{header[columns[key]]}' and '{heading}' are the same column")
            if stated and key in maxima and parse_number(stated[1]) != maxima[key]:
                raise UsageError(f"{path}: column '{heading}' must be out of {maxima[key]:g}")
            columns[key] = index
    if 0 not in columns.values():
        columns.setdefault(_PATH, 0)
    if _PATH not in columns or len(columns) < 2:
        wanted = ", ".join(each.id for each in rubric.dimensions)
        raise UsageError(
            f"{path}: expected a column 'path', then 'score' or any of: {wanted}; found: {', '.join(header)}"
        )
    return {key: columns[key] for key in (_PATH, *maxima) if key in columns}


def _plain(heading: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", heading).casefold() if c.isalnum())


def _number(cell: str, most: float, where: str) -> float:
    try:
        value = parse_number(cell)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None
    if not 0 <= value <= most:
        raise UsageError(f"{where}: {cell} is outside 0 to {most:g}")
    return value


def marks_of(judgement: Judgement) -> Marks:
    return Marks(
        score=judgement.score,
        passed=judgement.passed,
        points={each.id: each.points for each in judgement.dimensions},
        reasons={each.id: each.reason for each in judgement.dimensions},
        model=judgement.model,
    )


class _SavedDimension(Struct):
    id: str
    maximum: float
    points: Annotated[float, Meta(ge=0)]
    reason: str = ""


class _Saved(Struct):
    schema_version: Literal[1]
    verdict: Literal["pass", "fail", "skipped"]
    score: Mark | None
    threshold: float
    dimensions: list[_SavedDimension]
    model: str | None = None


def read_saved(path: Path, rubric: Rubric) -> Marks:
    """From the output of `judge --format json`."""
    try:
        saved = msgspec.json.decode(decode(path.read_bytes()).text, type=_Saved)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except (DecodingError, msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not a report of `judge --format json`: {error}") from None
    if saved.verdict == "skipped" or saved.score is None:
        raise UsageError(f"{path}: the judge was skipped, so there is no mark in it")
    maxima = {each.id: each.points for each in rubric.dimensions}
    if {each.id: each.maximum for each in saved.dimensions} != maxima or saved.threshold != rubric.threshold:
        raise UsageError(
            f"{path}: marked with other dimensions or another threshold than '{rubric.name}' has"
        )
    return Marks(
        score=saved.score,
        passed=saved.verdict == "pass",
        points={each.id: each.points for each in saved.dimensions},
        reasons={each.id: each.reason for each in saved.dimensions},
        model=saved.model or "",
    )
