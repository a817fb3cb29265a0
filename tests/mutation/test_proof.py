"""The trial itself, with scorers whose faults are known."""

import pytest
from msgspec.structs import replace

from conformance.languages import open_tree
from conformance.model.errors import UsageError
from conformance.model.scorer import Alarm, ScorerError, ScorerTimeout, Scoring
from conformance.model.spans import Edit
from conformance.mutation.rule_scorer import RuleScorer
from conformance.mutation.trial import RedTest
from tests.mutation.one_by_one import prove
from tests.mutation.support import WORKSHOP, mutants_of
from tests.samples.locations import FASTMCP

RULE = "tool-name-snake-case"
RIGHT = Alarm(rule=RULE, server=0, subject="tool#0")
TREE = open_tree(FASTMCP)


class Scripted:
    """Answers with the baseline first, then once for each mutant."""

    evidence = "finding"
    description = "a script"

    def __init__(self, *answers, rules=(RULE,)):
        self.rules = rules
        self._answers = iter(answers)

    def score(self, sources):
        answer = next(self._answers)
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, Scoring) else Scoring(tuple(answer))


@pytest.fixture(scope="module")
def defect():
    return mutants_of(TREE, "tool-name-camel-case")[0]


@pytest.fixture(scope="module")
def harmless():
    return mutants_of(TREE, "decoy-in-comment")[0]


def summary(scorer, *mutants, strict=False):
    proof = prove(TREE, scorer, [], mutants, strict=strict)
    return proof.trials[-1].outcome, proof.rules[0].status, proof.verdict, proof.exit_status


@pytest.mark.parametrize("alarm", [RIGHT, Alarm(rule=RULE), Alarm()])
def test_a_new_alarm_that_is_right_in_all_it_says_is_a_catch(defect, alarm):
    assert summary(Scripted([], [alarm]), defect, strict=True) == ("caught", "proven", "pass", 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([], []),
        ([], [replace(RIGHT, rule="required-primitives")]),
        ([], [replace(RIGHT, subject="tool#1")]),
        ([], [replace(RIGHT, server=1)]),
        ([], [replace(RIGHT, red=False)]),
        ([RIGHT], [RIGHT]),
    ],
    ids=["silence", "other rule", "other subject", "other server", "unknown", "already there"],
)
def test_any_other_red_is_a_miss(defect, before, after):
    assert summary(Scripted(before, after), defect) == ("missed", "blind", "fail", 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [([], [RIGHT]), ([RIGHT], []), ([], [replace(RIGHT, red=False)]), ([RIGHT], [RIGHT] * 2)],
)
def test_a_harmless_change_must_leave_the_findings_alone(harmless, before, after):
    assert summary(Scripted(before, after), harmless) == ("false_alarm", "noisy", "fail", 1)


def test_an_old_finding_is_no_false_alarm(harmless):
    assert summary(Scripted([RIGHT], [RIGHT]), harmless) == ("quiet", "unproven", "incomplete", 0)


@pytest.mark.parametrize(("error", "outcome"), [(ScorerError("x"), "error"), (ScorerTimeout("x"), "timeout")])
def test_a_broken_scorer_proves_nothing(defect, error, outcome):
    assert summary(Scripted([], [RIGHT], error), defect, defect) == (outcome, "unproven", "fail", 1)


def test_a_mutant_that_does_not_parse_is_never_a_catch(defect):
    broken = replace(defect, edits=(Edit(defect.edits[0].span, "("),))
    assert summary(Scripted([], [RIGHT]), broken) == ("invalid", "unproven", "incomplete", 0)


@pytest.mark.parametrize(("strict", "exit_status"), [(False, 0), (True, 1)])
def test_a_rule_with_no_site_fails_only_when_strict(defect, strict, exit_status):
    scorer = Scripted([], [RIGHT], rules=("template-required", RULE))
    assert summary(scorer, defect, strict=strict) == ("caught", "unproven", "incomplete", exit_status)


def test_a_baseline_that_cannot_be_scored_is_refused(defect):
    with pytest.raises(UsageError, match="unchanged sources could not be scored: no licence"):
        prove(TREE, Scripted(ScorerError("no licence")), [], [defect])


def test_a_subject_that_is_no_longer_judged_is_a_false_alarm(harmless):
    other = replace(RIGHT, subject="tool#1")
    scorer = Scripted(*(Scoring(passed=frozenset(seen)) for seen in ([RIGHT], [RIGHT, other], [other])))
    proof = prove(TREE, scorer, [], [harmless, harmless])
    assert [(trial.outcome, trial.reacted, trial.detail) for trial in proof.trials] == [
        ("quiet", (), ""),
        ("false_alarm", (RULE,), f"passed before, and no longer judged: {RULE}"),
    ]
    assert (proof.rules[0].status, proof.rules[0].false_alarms) == ("noisy", 1)


def test_our_rules_say_which_subjects_passed():
    scoring = RuleScorer(WORKSHOP).score(TREE)
    assert (scoring.alarms, RIGHT in scoring.passed) == ((), True)


def test_a_false_alarm_that_names_no_rule_leaves_none_proven(defect, harmless):
    scorer = Scripted([], [Alarm()], [Alarm(test="names")])
    proof = prove(TREE, scorer, [], [defect, harmless])
    assert (proof.rules[0].status, proof.verdict) == ("unproven", "fail")
    assert (proof.trials[1].red_tests, proof.trials[1].detail) == ((RedTest("names", (), False),), "")
