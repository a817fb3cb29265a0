"""The JSON document of `mutate`."""

from conformance.model.scorer import Mark
from conformance.mutation.proof import Proof
from conformance.report.json import Json, location_json
from conformance.report.mutate.summary import notices
from conformance.source.tree import Tree


def mutation_document(proof: Proof, tree: Tree, profile: str) -> Json:
    sample = proof.sample
    return {
        "profile": profile,
        "verdict": proof.verdict,
        "scorer": proof.scorer,
        "evidence": proof.evidence,
        **_mark(proof.mark),
        "sample": sample and {"size": sample.size, "total": sample.total, "seed": sample.seed},
        "unclaimed_rules": list(proof.unclaimed),
        "notices": list(notices(proof)),
        "rules": [
            {
                "id": rule.id,
                "status": rule.status,
                "mutants": rule.mutants,
                "caught": rule.caught,
                "false_alarms": rule.false_alarms,
                "left_out": rule.left_out,
            }
            for rule in proof.rules
        ],
        "operators": [
            {"id": operator.id, "kind": operator.kind, "rule": operator.rule, "summary": operator.summary}
            for operator in proof.operators
        ],
        "mutants": [
            {
                "operator": trial.mutant.operator.id,
                "kind": trial.mutant.operator.kind,
                "rule": trial.mutant.operator.rule,
                "subject": trial.mutant.label,
                "location": location_json(trial.mutant.location),
                "outcome": trial.outcome,
                "evidence": proof.evidence,
                "reacted": list(trial.reacted),
                "red_tests": [
                    {"name": test.name, "rules": list(test.rules), "right": test.right}
                    for test in trial.red_tests
                ],
                **_mark(trial.mark),
                "detail": trial.detail or None,
                "diff": trial.mutant.diff(tree),
            }
            for trial in proof.trials
        ],
    }


def _mark(mark: Mark | None) -> Json:
    return {"mark": {"mean": mark.mean, "spread": mark.spread}} if mark else {}
