"""The reports of `compare`."""

import pytest

from conformance.report.compare import outputs
from tests.report.runs import Page, comparison, junit, rows
from tests.schemas import ROOT, faults, printed


def test_compare_text():
    lines = rows(outputs.render(comparison(), "text"))
    for expected in [
        "skill m 5.00 2.00 to 9.00 4 0 0 1 600 / 5",
        "easy 2 8.00 5.00",
        "tool-description 100% 25%",
        "skill, case a, repeat 2: timed out",
    ]:
        assert expected in lines
    assert lines[-1] == "worse: skill against plain, -3.00 over 2 cases, 95% interval -5.00 to -1.00"


@pytest.mark.parametrize("form", outputs.FORMATS)
def test_the_note_and_the_warnings_go_with_the_figures(form):
    text = outputs.render(comparison(), form)
    assert "Illustrations only." in text
    assert "They differ in two things." in text


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({}, ["Failure"]),
        ({"verdict": "better"}, []),
        ({"verdict": "inconclusive", "cases": 1, "interval": None}, ["Skipped"]),
        ({"verdict": "inconclusive", "cases": 0, "interval": None, "difference": None}, ["Error"]),
    ],
)
def test_compare_junit(changes, outcome):
    results = comparison(**changes)
    assert junit(outputs.render(results, "junit"))[0] == [outcome]
    assert len(Page(outputs.render(results, "html")).dots()) == (2 if outcome == ["Error"] else 3)


def test_a_real_comparison_fits_its_schema():
    document = printed("compare", ROOT / "sample_servers/experiments/with_and_without_skill.toml")
    assert faults("compare-report", document) == []
