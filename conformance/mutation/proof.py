"""Sums up what the trials prove about each rule."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from conformance.model.errors import UsageError
from conformance.model.results import Verdict
from conformance.model.scorer import Evidence, Mark, Scorer, ScorerError, Scoring
from conformance.mutation.operators import Operator
from conformance.mutation.plan import Mutant
from conformance.mutation.trial import Trial
from conformance.source.tree import Tree

Status = Literal["proven", "blind", "noisy", "unproven"]


class RuleProof(Struct, frozen=True, kw_only=True):
    id: str
    status: Status
    mutants: int
    caught: int
    false_alarms: int
    left_out: int = 0  # its mutants that the sample did not take


class Sample(Struct, frozen=True, kw_only=True):
    size: int  # the mutants tried
    total: int  # the mutants that fit
    seed: int


class Proof(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    exit_status: Literal[0, 1]
    evidence: Evidence
    operators: tuple[Operator, ...]  # those that found no site too
    rules: tuple[RuleProof, ...]  # those that the scorer claims
    trials: tuple[Trial, ...]
    tree: Tree  # the unchanged sources, which each mutant's diff is about
    scorer: str  # its description: an outside scorer's command
    unclaimed: tuple[str, ...] = ()  # rules of the profile that the scorer does not claim; they are not tried
    sample: Sample | None = None  # None: every mutant was tried
    mark: Mark | None = None  # of the unchanged sources, from a scorer that gives one


def score_baseline(tree: Tree, scorer: Scorer[Tree]) -> Scoring:
    try:
        return scorer.score(tree)
    except ScorerError as error:
        raise UsageError(f"the unchanged sources could not be scored: {error}") from error


def conclude(
    tree: Tree,
    scorer: Scorer[Tree],
    operators: Sequence[Operator],
    trials: Sequence[Trial],
    *,
    strict: bool = False,
    left_out: Sequence[Mutant] = (),
    rules: Sequence[str] = (),
) -> Proof:
    """By default, about every rule that the scorer claims."""
    proofs = tuple(_rule_proof(rule, trials, left_out) for rule in rules or scorer.rules)
    verdict = _verdict(proofs, trials)
    return Proof(
        verdict=verdict,
        exit_status=1 if verdict == "fail" or (strict and verdict == "incomplete") else 0,
        evidence=scorer.evidence,
        operators=tuple(operators),
        rules=proofs,
        trials=tuple(trials),
        tree=tree,
        scorer=scorer.description,
    )


def _rule_proof(rule: str, trials: Sequence[Trial], left_out: Sequence[Mutant]) -> RuleProof:
    outcomes = [trial.outcome for trial in trials if trial.mutant.operator.rule == rule]
    caught = outcomes.count("caught")
    alarms = [trial for trial in trials if trial.outcome == "false_alarm"]
    false_alarms = sum(rule in trial.reacted for trial in alarms)
    status: Status
    if "missed" in outcomes:
        status = "blind"
    elif false_alarms:
        status = "noisy"
    elif any(not trial.reacted for trial in alarms):
        status = "unproven"  # a false alarm that names no rule may be any rule's
    else:
        status = "proven" if 0 < caught == len(outcomes) else "unproven"
    return RuleProof(
        id=rule,
        status=status,
        mutants=len(outcomes),
        caught=caught,
        false_alarms=false_alarms,
        left_out=sum(mutant.operator.rule == rule for mutant in left_out),
    )


def _verdict(rules: Sequence[RuleProof], trials: Sequence[Trial]) -> Verdict:
    """An invalid mutant is not the scorer's fault, but a run that tried nothing must not look green."""
    outcomes = {trial.outcome for trial in trials}
    if outcomes & {"missed", "false_alarm", "error", "timeout"} or not trials:
        return "fail"
    if "invalid" in outcomes or any(rule.status == "unproven" for rule in rules):
        return "incomplete"
    return "pass"
