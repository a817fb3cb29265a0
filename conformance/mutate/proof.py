"""Runs every trial, and sums up what they prove about each rule."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from conformance.model.errors import UsageError
from conformance.model.results import Verdict
from conformance.model.scorer import Evidence, Scorer, ScorerError
from conformance.mutate.operators import Operator
from conformance.mutate.plan import Mutant
from conformance.mutate.trial import Trial, try_mutant
from conformance.source.tree import Tree

Status = Literal["proven", "blind", "noisy", "unproven"]


class RuleProof(Struct, frozen=True, kw_only=True):
    id: str
    status: Status
    mutants: int
    caught: int
    false_alarms: int


class Proof(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    exit_status: Literal[0, 1]
    evidence: Evidence
    operators: tuple[Operator, ...]  # those that found no site too
    rules: tuple[RuleProof, ...]
    trials: tuple[Trial, ...]


def prove(
    tree: Tree,
    scorer: Scorer[Tree],
    operators: Sequence[Operator],
    mutants: Sequence[Mutant],
    *,
    strict: bool = False,
) -> Proof:
    try:
        baseline = scorer.score(tree)
    except ScorerError as error:
        raise UsageError(f"the unchanged sources could not be scored: {error}") from error
    trials = tuple(try_mutant(mutant, tree, scorer, baseline) for mutant in mutants)
    rules = tuple(_rule_proof(rule, trials) for rule in scorer.rules)
    verdict = _verdict(rules, trials)
    return Proof(
        verdict=verdict,
        exit_status=1 if verdict == "fail" or (strict and verdict == "incomplete") else 0,
        evidence=scorer.evidence,
        operators=tuple(operators),
        rules=rules,
        trials=trials,
    )


def _rule_proof(rule: str, trials: Sequence[Trial]) -> RuleProof:
    outcomes = [trial.outcome for trial in trials if trial.mutant.operator.rule == rule]
    caught = outcomes.count("caught")
    false_alarms = sum(trial.outcome == "false_alarm" and rule in trial.reacted for trial in trials)
    status: Status
    if "missed" in outcomes:
        status = "blind"
    elif false_alarms:
        status = "noisy"
    else:
        status = "proven" if 0 < caught == len(outcomes) else "unproven"
    return RuleProof(id=rule, status=status, mutants=len(outcomes), caught=caught, false_alarms=false_alarms)


def _verdict(rules: Sequence[RuleProof], trials: Sequence[Trial]) -> Verdict:
    """An invalid mutant is not the scorer's fault, but a run that tried nothing must not look green."""
    outcomes = {trial.outcome for trial in trials}
    if outcomes & {"missed", "false_alarm", "error", "timeout"} or not trials:
        return "fail"
    if "invalid" in outcomes or any(rule.status == "unproven" for rule in rules):
        return "incomplete"
    return "pass"
