"""What the reports of `eval` and `compare` share."""

import json

import pytest

from conformance.report.compare import outputs as compare_outputs
from conformance.report.eval import outputs as eval_outputs
from tests.report.runs import HOSTILE, Page, comparison, evaluation, junit
from tests.schemas import faults

BOTH = pytest.mark.parametrize(
    ("outputs", "build", "name"),
    [(eval_outputs, evaluation, "eval"), (compare_outputs, comparison, "compare")],
)


def test_the_plots_put_each_dot_at_its_value():
    assert Page(eval_outputs.render(evaluation(), "html")).dots() == ["50.00%", "50.00%"]
    assert Page(compare_outputs.render(comparison(), "html")).dots() == ["20.00%", "80.00%", "50.00%"]


@BOTH
def test_json_is_strict_and_fits_its_schema(outputs, build, name):
    text = outputs.render(build(HOSTILE), "json")
    document = json.loads(text, parse_constant=pytest.fail)
    assert faults(f"{name}-report", document) == []
    assert document["suite" if name == "eval" else "experiment"].endswith(HOSTILE)
    assert "##[" not in text


@BOTH
def test_hostile_text_stays_text(outputs, build, name, capsys):
    tame, hostile = build(), build(HOSTILE)
    outputs.print_results(hostile)
    text = capsys.readouterr().out
    assert text == outputs.render(hostile, "text")
    assert len(text.splitlines()) == len(outputs.render(tame, "text").splitlines())
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in text.splitlines())
    assert "[bold]" in text
    assert "##[" not in text
    assert junit(outputs.render(hostile, "junit")) == junit(outputs.render(tame, "junit"))
    assert Page(outputs.render(hostile, "html")).shape() == Page(outputs.render(tame, "html")).shape()
