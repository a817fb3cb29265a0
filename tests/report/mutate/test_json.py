from conformance.report.mutate.json import mutation_document
from tests.report.mutate.proofs import RULE, TREE, mixed_proof


def test_the_document_names_the_red_tests_and_the_limits_of_the_proof():
    document = mutation_document(mixed_proof(evidence="report", unclaimed=("hidden-text",)), TREE, "default")
    assert document["mutants"][0]["red_tests"] == [{"name": "names", "rules": [RULE], "right": True}]
    assert document["sample"] == {"size": 7, "total": 90, "seed": 3}
    assert document["unclaimed_rules"] == ["hidden-text"]
    assert document["notices"][0].startswith("Weaker proof")


def test_a_full_and_strong_proof_has_no_notice():
    document = mutation_document(mixed_proof(evidence="finding", sample=None), TREE, "default")
    assert (document["sample"], document["notices"]) == (None, [])
