"""Rubrics: what the judge is asked, and what its answers are worth."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from conformance.model.errors import UsageError, unknown_choice
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

SCALE = 10
Id = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=64)]
Words = Annotated[str, Meta(pattern=r"\S")]
Mark = Annotated[float, Meta(ge=0, le=SCALE)]


class Dimension(Record, frozen=True, kw_only=True):
    """One thing that is marked."""

    id: Id
    title: str = ""
    points: Annotated[float, Meta(gt=0, le=1000)]
    evidence: Words  # what the judge must quote
    none: Words
    part: Words
    all: Words
    rules: tuple[str, ...] = ()  # those whose defects must lower the mark, when the judge is on trial


class Defect(Record, frozen=True, kw_only=True):
    """Something that fails the work whatever its points."""

    id: Id
    description: Words
    cap: Mark = 0  # the best mark that such work can get


class Rubric(Record, frozen=True, kw_only=True):
    """The threshold and the caps are out of 10, whatever the points add up to."""

    name: str = ""  # the file's, unless it is given
    task: Words = "Mark the work."
    threshold: Annotated[float, Meta(gt=0, le=SCALE)]
    max_characters: Annotated[int, Meta(ge=1)] = 100_000
    dimensions: Annotated[tuple[Dimension, ...], Meta(min_length=1)]
    disqualifying: tuple[Defect, ...] = ()

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule for dimension in self.dimensions for rule in dimension.rules))

    def out_of_ten(self, points: float) -> float:
        return SCALE * points / sum(dimension.points for dimension in self.dimensions)

    def reached_by(self, mark: float) -> bool:
        """By the mark as it is shown, so that a printed 7 never fails at 7."""
        return round(mark, 2) >= self.threshold


def load_rubric(name_or_path: str | Path = "workshop") -> Rubric:
    """A shipped name wins over a file of that name, which `./NAME` reaches."""
    names = {path.stem: path for path in (shipped("rules") / "rubrics").glob("*.toml")}
    path = names.get(name_or_path) if isinstance(name_or_path, str) else None
    if path is None:
        path = Path(name_or_path)
        if not os.path.lexists(path) and not path.suffix and path.name == str(name_or_path):
            raise UsageError(f"{unknown_choice('rubric', str(name_or_path), names)} (or give a TOML file)")
    rubric = load_record(path, Rubric)
    for what, entries in (("dimension", rubric.dimensions), ("disqualifying defect", rubric.disqualifying)):
        for id_, count in Counter(entry.id for entry in entries).items():
            if count > 1:
                raise UsageError(f"{path}: more than one {what} has the id '{id_}'")
    for defect in rubric.disqualifying:
        if defect.cap >= rubric.threshold:
            raise UsageError(f"{path}: the cap of '{defect.id}' must be under the threshold")
    return replace(rubric, name=rubric.name or path.stem)
