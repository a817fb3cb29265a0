import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.model.scorer import ScorerError, Scoring
from conformance.mutation.proof import RuleProof, Sample
from conformance.mutation.run import mutate_path
from tests.mutation.running import DEFAULT, NAME_RULE, SERVER
from tests.mutation.scripted import DEFECT, DIFF, NAMES_ONLY, RIGHT, Scripted, refusal
from tests.mutation.support import OPERATORS


def document(**fields):
    return json.dumps({"schema_version": 1, **fields}, indent=2) + "\n"


@pytest.mark.usefixtures("shop")
def test_the_evidence_of_one_mutant():
    kept, told = Path("../deep/er/kept"), []
    names = replace(DEFAULT, rules={NAME_RULE: DEFAULT.rules[NAME_RULE]})
    proof = mutate_path(".", names, keep=kept, progress=lambda *counts: told.append(counts))
    assert told == [(done, 4) for done in range(5)]
    assert (proof.sample, proof.unclaimed) == (None, ())
    first = kept / f"0001-{DEFECT}"
    files = {path.relative_to(first).as_posix(): path.read_text() for path in first.rglob("*.*")}
    finding = {
        "rule": NAME_RULE,
        "status": "fail",
        "subject": "findItem",
        "message": "tool name 'findItem' is not snake_case",
        "location": {"path": "server.py", "line": 6},
    }
    assert files == {
        "change.diff": f"{DIFF}\n",
        "mutant/requirements.txt": "fastmcp>=2\n",
        "mutant/server.py": SERVER.replace("find_item", "findItem"),
        "mutated/check.json": document(verdict="fail", score=5.0, findings=[finding]),
        "restored/check.json": document(verdict="pass", score=10.0, findings=[]),
        "trial.json": document(
            operator=DEFECT,
            kind="defect",
            rule=NAME_RULE,
            summary=OPERATORS[DEFECT].summary,
            subject="find_item",
            outcome="caught",
            reacted=[NAME_RULE],
            red_tests=[],
            detail=None,
        ),
    }
    assert (kept / "baseline/check.json").read_text() == files["restored/check.json"]
    assert (
        refusal(mutate_path, ".", names, keep=kept)
        == f"{kept}: already exists; the evidence needs a new or empty folder"
    )


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize(
    ("restored", "cause"),
    [
        (Scoring((RIGHT,), files={"a/b/log": b"after"}), "the verdict was not the baseline's"),
        (ScorerError("it broke", {"a/b/log": b"after"}), "it broke"),
    ],
)
def test_a_red_that_outlives_its_mutant_is_kept_as_an_error(restored, cause):
    scorer = Scripted(Scoring(), Scoring((RIGHT,), files={"log": b"during"}), restored)
    proof = mutate_path(".", NAMES_ONLY, scorer=scorer, keep="../kept", sample=1, seed=7)
    assert (proof.sample, proof.unclaimed) == (Sample(size=1, total=4, seed=7), ("source-parses",))
    assert proof.rules == (
        RuleProof(id=NAME_RULE, status="unproven", mutants=1, caught=0, false_alarms=0, left_out=1),
    )
    folder = Path(f"../kept/0001-{DEFECT}")
    record = json.loads((folder / "trial.json").read_text())
    assert (record["outcome"], record["detail"]) == ("error", f"after restoring, {cause}")
    assert record["red_tests"] == [{"name": "names", "rules": [NAME_RULE], "right": True}]
    assert [(folder / name).read_text() for name in ("mutated/log", "restored/a/b/log")] == [
        "during",
        "after",
    ]
