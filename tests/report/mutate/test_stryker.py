import json
from pathlib import Path

import jsonschema
import pytest

from conformance.languages import open_tree
from conformance.mutation.trial import Trial
from conformance.report.mutate.stryker import stryker_document
from tests.mutation.support import mutants_of
from tests.report.mutate.proofs import TREE, mixed_proof
from tests.samples.locations import QUARKUS

SCHEMA = json.loads((Path(__file__).parents[1] / "schemas/mutation-testing-report-schema.json").read_bytes())


def test_only_a_catch_counts_as_detected():
    document = stryker_document(mixed_proof(), TREE)
    jsonschema.validate(document, SCHEMA)
    mutants = document["files"]["server.py"]["mutants"]
    statuses = "Killed Ignored RuntimeError Survived Survived RuntimeError CompileError"
    assert " ".join(mutant["status"] for mutant in mutants) == statuses
    assert [mutant["killedBy"] for mutant in mutants] == [["names"], *[[]] * 6]


def replaced(source, mutant):
    lines = [f"{line}\n".encode("utf-16-le") for line in source.split("\n")]
    start, end = (
        sum(map(len, lines[: at["line"] - 1])) + 2 * (at["column"] - 1) for at in mutant["location"].values()
    )
    units = source.encode("utf-16-le")
    return units[:start].decode("utf-16-le") + mutant["replacement"] + units[end:].decode("utf-16-le")


@pytest.mark.parametrize("tree", [TREE, open_tree(QUARKUS)], ids=["python", "java"])
def test_each_replacement_gives_the_mutant(tree):
    mutants = mutants_of(tree)
    document = stryker_document(mixed_proof(trials=tuple(Trial(each, "caught") for each in mutants)), tree)
    jsonschema.validate(document, SCHEMA)
    entries = [(path, file, entry) for path, file in document["files"].items() for entry in file["mutants"]]
    assert len(entries) == len(mutants) > 0
    for path, file, entry in entries:
        assert replaced(file["source"], entry) == mutants[int(entry["id"]) - 1].apply(tree).at(path).text
