"""Sets the judge's marks against a person's."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from conformance.judge.agreement import SAME_MARK, Agreement, Rate, agreement, kappa, rate
from conformance.judge.marks import Marks
from conformance.judge.rubric import Rubric

ENOUGH_ITEMS = 30


class Pair(Struct, frozen=True):
    name: str
    person: Marks
    judge: Marks

    @property
    def gap(self) -> float:
        person, judge = self.person.score, self.judge.score
        return 0 if person is None or judge is None else abs(judge - person)

    @property
    def verdicts_differ(self) -> bool:
        return self.person.score is not None and self.person.passed != self.judge.passed

    @property
    def disputed(self) -> list[str]:
        """The dimensions on which they differ."""
        given = self.person.points.items()
        return [id_ for id_, points in given if abs(points - self.judge.points[id_]) >= SAME_MARK]


class Calibration(Struct, frozen=True, kw_only=True):
    rubric: Rubric
    items: int
    models: tuple[str, ...]
    score: Agreement | None
    dimensions: dict[str, Agreement | None]
    kappa: float | None  # on pass and fail
    false_passes: Rate | None  # of the items that the person failed
    false_fails: Rate | None  # of those that the person passed
    disagreements: tuple[Pair, ...]  # the gravest first
    errors: dict[str, str]  # the items that got no mark, and why: they are in no figure
    warnings: tuple[str, ...]


def calibrate(pairs: Sequence[Pair], rubric: Rubric, errors: Mapping[str, str]) -> Calibration:
    scores = [
        (pair.person.score, pair.judge.score)
        for pair in pairs
        if pair.person.score is not None and pair.judge.score is not None
    ]
    verdicts = [(pair.person.passed, pair.judge.passed) for pair in pairs if pair.person.score is not None]
    of_failed = [judge for person, judge in verdicts if not person]
    of_passed = [judge for person, judge in verdicts if person]
    models = tuple(sorted({pair.judge.model for pair in pairs} - {""}))
    dimensions = {each.id: agreement(_points(pairs, each.id)) for each in rubric.dimensions}
    fewest = min((each.items for each in (agreement(scores), *dimensions.values()) if each), default=0)
    warnings = []
    if fewest < ENOUGH_ITEMS:
        warnings.append(f"too few items ({fewest}): under {ENOUGH_ITEMS}, kappa and the rates say little")
    if unscored := len(pairs) - len(verdicts):
        warnings.append(f"{unscored} of {len(pairs)} items lack a score and a dimension, so have no verdict")
    if verdicts and not of_failed:
        warnings.append("you failed no item, so nothing shows whether the judge would pass a bad one")
    if len(models) > 1:
        warnings.append(f"the marks come from several models: {', '.join(models)}")
    differing = (pair for pair in pairs if pair.verdicts_differ or pair.disputed or pair.gap >= SAME_MARK)
    return Calibration(
        rubric=rubric,
        items=len(pairs),
        models=models,
        score=agreement(scores),
        dimensions=dimensions,
        kappa=kappa(verdicts),
        false_passes=rate(of_failed.count(True), len(of_failed)),
        false_fails=rate(of_passed.count(False), len(of_passed)),
        disagreements=tuple(sorted(differing, key=lambda pair: (not pair.verdicts_differ, -pair.gap))),
        errors=dict(errors),
        warnings=tuple(warnings),
    )


def _points(pairs: Sequence[Pair], id_: str) -> list[tuple[float, float]]:
    return [(pair.person.points[id_], pair.judge.points[id_]) for pair in pairs if id_ in pair.person.points]
