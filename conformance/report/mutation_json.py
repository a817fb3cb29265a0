"""The JSON document of `mutate`."""

from conformance.mutate.proof import Proof
from conformance.report.json import Json, location_json
from conformance.source.tree import Tree


def mutation_document(proof: Proof, tree: Tree, profile: str) -> Json:
    return {
        "profile": profile,
        "verdict": proof.verdict,
        "rules": [
            {
                "id": rule.id,
                "status": rule.status,
                "mutants": rule.mutants,
                "caught": rule.caught,
                "false_alarms": rule.false_alarms,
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
                "detail": trial.detail or None,
                "diff": trial.mutant.diff(tree),
            }
            for trial in proof.trials
        ],
    }
