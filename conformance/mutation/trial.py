"""Scores one mutant, and says whether the scorer did right."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from conformance.model.scorer import Alarm, Evidence, Mark, Scorer, ScorerError, ScorerTimeout, Scoring
from conformance.model.subjects import is_file
from conformance.mutation.plan import Mutant
from conformance.source.tree import Tree

Outcome = Literal["caught", "missed", "quiet", "false_alarm", "invalid", "error", "timeout"]


class RedTest(Struct, frozen=True):
    """A test or a rule of an outside scorer that turned red."""

    name: str
    rules: tuple[str, ...]  # ours, that the mapping gives it
    right: bool | None  # whether it is one that had to; None when there is no mapping to tell


class Trial(Struct, frozen=True):
    mutant: Mutant
    outcome: Outcome
    reacted: tuple[str, ...] = ()  # the rules that turned red; for a harmless change, that changed at all
    detail: str = ""  # why there was no verdict, or what a false alarm was when nothing turned red
    red_tests: tuple[RedTest, ...] = ()
    mark: Mark | None = None

    @property
    def as_expected(self) -> bool:
        return self.outcome in ("caught", "quiet")


def try_mutant(
    mutant: Mutant, tree: Tree, scorer: Scorer[Tree], baseline: Scoring
) -> tuple[Trial, dict[str, bytes]]:
    """The trial, and the scorer's own words about the mutant."""
    copy = mutant.apply(tree)
    if not mutant.operator.breaks_syntax and not mutant.is_valid(copy):
        return Trial(mutant, "invalid", detail="the changed source does not parse"), {}
    try:
        scoring = scorer.score(copy)
    except ScorerError as error:
        outcome: Outcome = "timeout" if isinstance(error, ScorerTimeout) else "error"
        return Trial(mutant, outcome, detail=str(error)), error.files
    if baseline.mark and scoring.mark:
        return _compare_marks(mutant, baseline.mark, scoring.mark), scoring.files
    judge = _judge_harmless if mutant.operator.kind == "harmless" else _judge_defect
    return judge(mutant, baseline, scoring, scorer.evidence), scoring.files


def _compare_marks(mutant: Mutant, before: Mark, after: Mark) -> Trial:
    """A move within the scorer's own spread is noise: it catches nothing, and is no alarm."""
    drop = round(before.mean - after.mean, 6)
    outcome: Outcome
    if mutant.operator.kind == "harmless":
        outcome = "false_alarm" if abs(drop) > before.spread else "quiet"
    else:
        outcome = "caught" if drop > before.spread else "missed"
    detail = f"the mark went from {before.mean:g} to {after.mean:g}; its own spread is {before.spread:g}"
    return Trial(mutant, outcome, detail="" if outcome in ("caught", "quiet") else detail, mark=after)


def _judge_defect(mutant: Mutant, baseline: Scoring, scoring: Scoring, evidence: Evidence) -> Trial:
    new = _newly_red(baseline, scoring)
    if mutant.operator.breaks_syntax and evidence == "finding":
        # Other subjects are known by their ranks, which shift when a broken file hides some of them.
        new = [alarm for alarm in new if is_file(alarm.subject)]
    caught = any(_accuses(alarm, mutant, evidence) for alarm in new)
    tests = _red_tests(new, mutant, evidence)
    return Trial(mutant, "caught" if caught else "missed", _rules_of(new), red_tests=tests)


def _judge_harmless(mutant: Mutant, baseline: Scoring, scoring: Scoring, evidence: Evidence) -> Trial:
    before, after = Counter(baseline.alarms), Counter(scoring.alarms)
    changed = [*(after - before), *(before - after)]
    # A scorer that loses sight of a subject stays green, and would stay so whatever that subject became.
    dropped = baseline.passed - scoring.passed
    if not changed and not dropped:
        return Trial(mutant, "quiet")
    names = sorted({alarm.test or alarm.rule or "a subject" for alarm in dropped})
    detail = "" if changed else f"passed before, and no longer judged: {', '.join(names)}"
    tests = _red_tests(_newly_red(baseline, scoring), mutant, evidence)
    return Trial(mutant, "false_alarm", _rules_of([*changed, *dropped]), detail, tests)


def _newly_red(baseline: Scoring, scoring: Scoring) -> list[Alarm]:
    return [alarm for alarm in Counter(scoring.alarms) - Counter(baseline.alarms) if alarm.red]


def _accuses(alarm: Alarm, mutant: Mutant, evidence: Evidence) -> bool:
    """All that the alarm says must be right, and a scorer that can name rules must name this one."""
    return (
        (alarm.rule == mutant.operator.rule if alarm.rule or evidence == "rule" else True)
        and alarm.server in (None, mutant.server)
        and alarm.subject in (None, mutant.subject.key)
    )


def _red_tests(alarms: Collection[Alarm], mutant: Mutant, evidence: Evidence) -> tuple[RedTest, ...]:
    tests = []
    for name in sorted({alarm.test for alarm in alarms if alarm.test is not None}):
        rules = _rules_of(alarm for alarm in alarms if alarm.test == name)
        undecidable = evidence != "rule" and mutant.operator.kind == "defect"
        tests.append(RedTest(name, rules, None if undecidable else mutant.operator.rule in rules))
    return tuple(tests)


def _rules_of(alarms: Iterable[Alarm]) -> tuple[str, ...]:
    return tuple(sorted({alarm.rule for alarm in alarms if alarm.rule is not None}))
