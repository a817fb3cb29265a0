import pytest

from conformance.report.mutate.text import print_proof
from tests.report.mutate.proofs import TREE, mixed_proof, wide_proof


@pytest.fixture
def printed(capsys, monkeypatch):
    def run(proof, columns=80):
        monkeypatch.setenv("COLUMNS", str(columns))
        print_proof(proof, TREE)
        return capsys.readouterr().out

    return run


def test_surprises_come_worst_first_with_their_diffs_and_tests(printed):
    text = printed(mixed_proof())
    assert text.startswith("missed [tool-name-camel-case]")
    assert text.index("false alarm [") < text.index("error [") < text.index("timeout [")
    assert 'name="findService"' in text
    assert "turned red: <img src=x>[red]\\x1b[2J\\u202e (not the right test)" in text
    assert "turned red: names (it should have stayed green)" in text
    assert "    1      1         0  names" in text
    assert "Sample: 7 of 90 mutants, seed 3." in text


@pytest.mark.parametrize(
    ("evidence", "weak"), [("finding", False), ("rule", False), ("report", True), ("exit_status", True)]
)
def test_a_weaker_proof_says_so(printed, evidence, weak):
    assert ("Weaker proof" in printed(mixed_proof(evidence=evidence))) == weak


@pytest.mark.parametrize(("columns", "bands"), [(120, 1), (80, 1), (60, 2)])
def test_a_large_matrix_fits_the_terminal(printed, columns, bands):
    matrix = printed(wide_proof(), columns).partition("✓ caught")[0]
    assert max(map(len, matrix.splitlines())) <= columns
    assert matrix.count(f"operator-29-{'x' * 29}") == bands
    assert matrix.count("✓") == 70


def test_each_mark_stands_under_the_number_of_its_rule(printed):
    lines = printed(wide_proof()).splitlines()
    column = next(line for line in lines if line.startswith("operator-11")).index("✓")
    assert lines[0][column] + lines[1][column] == "12"
