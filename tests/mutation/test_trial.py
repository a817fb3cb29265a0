import pytest
from msgspec.structs import replace

from conformance.model.scorer import Alarm, ScorerError, ScorerTimeout, Scoring
from conformance.model.spans import Edit, Span
from conformance.mutation.proof import RuleProof
from conformance.mutation.trial import RedTest, Trial
from tests.mutation.one_by_one import prove
from tests.mutation.running import NAME_RULE, TEXT_RULE
from tests.mutation.scripted import DEFECT, DIFF, HARMLESS, RIGHT, TREE, WRONG, Scripted
from tests.mutation.support import mutants_of


def test_a_mutant():
    mutant = mutants_of(TREE, DEFECT)[0]
    assert (mutant.server, mutant.subject.key, mutant.label) == (0, "tool#0", "find_item")
    assert (mutant.location, mutant.diff(TREE)) == (Span("server.py", 6, 16, 6, 27), DIFF)


RIGHT_TEST, WRONG_TEST = RedTest("names", (NAME_RULE,), True), RedTest("texts", (TEXT_RULE,), False)


@pytest.mark.parametrize(
    ("operator", "evidence", "answer", "expected"),
    [
        (
            DEFECT,
            "rule",
            Scoring((WRONG, RIGHT)),
            ("caught", (TEXT_RULE, NAME_RULE), "", (RIGHT_TEST, WRONG_TEST)),
        ),
        (DEFECT, "rule", Scoring((Alarm(test="t"),)), ("missed", (), "", (RedTest("t", (), False),))),
        (DEFECT, "report", Scoring((Alarm(test="t"),)), ("caught", (), "", (RedTest("t", (), None),))),
        (DEFECT, "finding", Scoring((Alarm(rule=TEXT_RULE),)), ("missed", (TEXT_RULE,))),
        (DEFECT, "finding", Scoring((Alarm(rule=NAME_RULE, server=1),)), ("missed", (NAME_RULE,))),
        (DEFECT, "rule", ScorerError("broke"), ("error", (), "broke")),
        (DEFECT, "rule", ScorerTimeout("slow"), ("timeout", (), "slow")),
        (HARMLESS, "rule", Scoring(), ("quiet",)),
        (HARMLESS, "rule", Scoring((WRONG,)), ("false_alarm", (TEXT_RULE,), "", (WRONG_TEST,))),
        (
            HARMLESS,
            "report",
            Scoring((Alarm(test="t"),)),
            ("false_alarm", (), "", (RedTest("t", (), False),)),
        ),
    ],
)
def test_a_trial(operator, evidence, answer, expected):
    mutant = mutants_of(TREE, operator)[0]
    proof = prove(TREE, Scripted(Scoring(), answer, evidence=evidence), [mutant.operator], [mutant])
    assert proof.trials == (Trial(mutant, *expected),)
    assert (proof.evidence, proof.operators, proof.tree, proof.scorer) == (
        evidence,
        (mutant.operator,),
        TREE,
        "a script",
    )


def test_losing_sight_of_a_subject_is_a_false_alarm():
    mutant = mutants_of(TREE, HARMLESS)[0]
    before = Scoring(passed=frozenset({RIGHT, Alarm(rule=TEXT_RULE), Alarm()}))
    proof = prove(TREE, Scripted(before, Scoring()), [], [mutant])
    detail = f"passed before, and no longer judged: a subject, names, {TEXT_RULE}"
    assert proof.trials == (Trial(mutant, "false_alarm", (TEXT_RULE, NAME_RULE), detail),)
    assert proof.rules == (RuleProof(id=NAME_RULE, status="noisy", mutants=0, caught=0, false_alarms=1),)


@pytest.mark.parametrize(("strict", "exit_status"), [({}, 0), ({"strict": True}, 1)])
def test_a_mutant_that_does_not_parse_is_not_scored(strict, exit_status):
    mutant = replace(mutants_of(TREE, DEFECT)[0], edits=(Edit(Span("server.py"), "("),))
    proof = prove(TREE, Scripted(Scoring()), [], [mutant], **strict)
    assert proof.trials == (Trial(mutant, "invalid", detail="the changed source does not parse"),)
    assert (proof.verdict, proof.exit_status) == ("incomplete", exit_status)
