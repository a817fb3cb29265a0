"""A proof in the mutation-testing-report schema, which Stryker's viewers and dashboard read."""

from conformance.languages import syntax_of
from conformance.mutation.proof import Proof
from conformance.mutation.trial import Outcome, Trial
from conformance.report.json import Json
from conformance.report.mutate.summary import CATCHES, cause, notices
from conformance.source.tree import Tree

_STATUSES: dict[Outcome, str] = {
    "caught": "Killed",
    "missed": "Survived",
    # The schema knows no harmless change: a quiet one earns nothing, and a false alarm lowers the score.
    "quiet": "Ignored",
    "false_alarm": "Survived",
    "invalid": "CompileError",
    "error": "RuntimeError",
    "timeout": "RuntimeError",  # its Timeout would count as a catch
}


def stryker_document(proof: Proof, tree: Tree) -> Json:
    files: dict[str, Json] = {}
    for number, trial in enumerate(proof.trials, 1):
        path = trial.mutant.edits[0].span.path
        source = tree.at(path).text
        language = syntax_of(path) or "text"
        file = files.setdefault(path, {"language": language, "source": source, "mutants": []})
        change = _change(source, trial.mutant.apply(tree).at(path).text)
        file["mutants"].append({"id": str(number)} | _mutant(trial, proof, path) | change)
    tests = sorted({name for trial in proof.trials for name in _killers(trial)})
    return {
        "schemaVersion": "2",
        "thresholds": {"high": 100, "low": 100},  # one miss fails a proof
        "framework": {"name": "mcp-conformance"},
        "config": {"scorer": proof.scorer, "verdict": proof.verdict, "notices": list(notices(proof))},
        "files": files,
        "testFiles": {"": {"tests": [{"id": name, "name": name} for name in tests]}},
    }


def _mutant(trial: Trial, proof: Proof, path: str) -> Json:
    mutant = trial.mutant
    description = f"{mutant.label}: {mutant.operator.summary}"
    if others := [other for other in mutant.paths if other != path]:
        description += f" (also changes {', '.join(others)})"
    if trial.outcome == "caught":
        reason = CATCHES[proof.evidence]
    elif trial.outcome == "quiet":
        reason = "A harmless change, on which the scorer rightly stayed quiet."
    else:
        reason = f"{trial.outcome.replace('_', ' ')}: {cause(trial)}"
    return {
        "mutatorName": mutant.operator.id,
        "description": description,
        "status": _STATUSES[trial.outcome],
        "statusReason": reason,
        "killedBy": _killers(trial),
    }


def _killers(trial: Trial) -> list[str]:
    if trial.outcome != "caught":
        return []
    tests = [test.name for test in trial.red_tests if test.right is not False]
    return tests or [rule for rule in trial.reacted if rule == trial.mutant.operator.rule]


def _change(before: str, after: str) -> Json:
    """The schema allows one replacement, so it spans all of a mutant's edits to the file."""
    start = _shared_length(before, after)
    kept = _shared_length(before[start:][::-1], after[start:][::-1])
    return {
        "location": {"start": _position(before, start), "end": _position(before, len(before) - kept)},
        "replacement": after[start : len(after) - kept],
    }


def _shared_length(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _position(text: str, offset: int) -> Json:
    """The viewers are written in JavaScript, and count columns in UTF-16 units."""
    lead = text[text.rfind("\n", 0, offset) + 1 : offset]
    units = len(lead.encode("utf-16-le", "surrogatepass")) // 2
    return {"line": text.count("\n", 0, offset) + 1, "column": units + 1}
