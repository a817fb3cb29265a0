"""The way from full marks down to a submission's mark, on the trainer's scale."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from msgspec import Struct

from conformance.checking.losses import losses
from conformance.checking.settings import MAX_SCORE
from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.grade.totals import exact_score, unrounded_score
from conformance.model.results import ServerReport
from conformance.report.grade.summary import PART_NAMES, rule_title, standings


class Deduction(Struct, frozen=True):
    kind: Literal["rule", "cap", "run", "part", "rounding"]
    key: str  # the id of the rule, or the kind of the run or of the part
    title: str
    why: str
    points: Decimal  # negative when rounding raises the mark


def deductions(submission: Submission, grades: Grades) -> list[Deduction]:
    """The scale less their points is exactly the mark. There are none without a mark."""
    if submission.mark is None:
        return []
    found = list(_earned_deductions(submission, grades))
    rest = _decimal(grades.scale) - sum(each.points for each in found) - _decimal(submission.mark)
    found.append(Deduction("rounding", "", Words(grades.lang)("Rounding"), "", rest))
    return [each for each in found if each.points]


def _earned_deductions(submission: Submission, grades: Grades) -> Iterator[Deduction]:
    say, scale = Words(grades.lang), _decimal(grades.scale)
    server = submission.report.servers[0] if submission.report and submission.report.servers else None
    score = Decimal(MAX_SCORE)

    def take(lost: Decimal) -> Decimal:
        """What is left is rounded, not what is taken, so that errors of rounding do not pile up."""
        nonlocal score
        before, score = score, score - lost
        return _hundredths(before * scale / MAX_SCORE) - _hundredths(score * scale / MAX_SCORE)

    for part in submission.parts:
        weight = _decimal(part.weight)
        if part.kind == "rules" and server:
            points = take(weight * (MAX_SCORE - unrounded_score(server)))
            yield from _by_rules(submission, server, points, part.weight, grades)
            failed = [run for run in submission.runs if run.cap is not None and run.cap == part.score]
            if failed and (capped := exact_score(part, submission)) < unrounded_score(server):
                title = say("The build" if failed[0].kind == "build" else "The running server")
                points = take(weight * (unrounded_score(server) - capped))
                yield Deduction("run", failed[0].kind, title, _cap(capped, part.weight, grades), points)
        elif part.score is not None:
            points = take(weight * (MAX_SCORE - _decimal(part.score)))
            earned, whole = on_scale(_decimal(part.score), part.weight, grades)
            why = f"{say.number(earned)} / {say.number(whole)}"
            yield Deduction("part", part.kind, say(PART_NAMES[part.kind]), why, points)


def _by_rules(
    submission: Submission, server: ServerReport, points: Decimal, weight: float, grades: Grades
) -> Iterator[Deduction]:
    say, settings, standing = Words(grades.lang), grades.settings, standings(submission)
    for loss in sorted(losses(server, settings, points), key=lambda it: (it.kind == "cap", -it.points)):
        rule_id = loss.rule
        if loss.kind == "cap":
            why = _cap(unrounded_score(server), weight, grades)
        elif rule_id in server.forfeited:
            why = say("earns nothing without a {kind}", kind=say(settings.zero_without[rule_id]))
        elif (seen := standing[rule_id]).kind == "unknown":
            why = say("could not be decided without running the code")
        elif seen.subjects > 1:
            why = say("passed: {passed} of {count}", passed=seen.passed, count=seen.subjects)
        else:
            why = say("not met")
        yield Deduction(loss.kind, rule_id, rule_title(rule_id, settings), why, loss.points)


def on_scale(score: Decimal, weight: float, grades: Grades) -> tuple[float, float]:
    """The points of the mark that a part's score earns, and the most that the part can earn."""
    whole = _decimal(grades.scale) * _decimal(weight)
    return float(_hundredths(whole * score / MAX_SCORE)), float(_hundredths(whole))


def _cap(score: Decimal, weight: float, grades: Grades) -> str:
    say, (most, whole) = Words(grades.lang), on_scale(score, weight, grades)
    if weight == 1:
        return say("this fault caps the mark at {most}/{whole}", most=most, whole=whole)
    return say("this fault caps the server's part of the mark at {most}/{whole}", most=most, whole=whole)


def _decimal(value: float) -> Decimal:
    return Decimal(str(value))


def _hundredths(value: Decimal) -> Decimal:
    return value.quantize(Decimal("0.01"), ROUND_HALF_UP)
