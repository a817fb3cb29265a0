"""The reports of `eval`."""

import pytest
from msgspec.structs import replace

from conformance.report.eval import outputs
from tests.report.runs import evaluation, junit, rows


def test_eval_text():
    lines = rows(outputs.render(evaluation(), "text"))
    for expected in [
        "case small / full small / vague",
        "city pass 1.00 fail 0.50",
        "busy error -",
        "case trajectory response effects",
        "leak (small / full) pass pass fail",
        'argument forecast.city: expected "Lyon", got "Paris" (exact: 0.00 of 1)',
        "error [quota] slow down",
        "small / full 0.50 1 0 1 1 0 0",
        "1,200 tokens in, 30 out",
    ]:
        assert expected in lines
    assert (
        lines[-1]
        == "fail: 1 passed, 0 warned, 1 failed, 1 error; 1 failed on a track that is there for comparison"
    )


def test_an_error_beside_a_failed_repeat_is_shown():
    results = evaluation()
    repeats = results.cases[2].repeats + results.cases[3].repeats
    results = replace(results, cases=(replace(results.cases[3], repeats=repeats),))
    lines = rows(outputs.render(results, "text"))
    assert "error [quota] slow down" in lines
    assert "note: In failed cases, 1 repeat ended in an error, with no score." in lines


@pytest.mark.parametrize("form", ["text", "junit", "html"])
def test_a_scripted_model_is_announced(form):
    results = evaluation()
    assert "model was scripted" in outputs.render(results, form)
    assert "model was scripted" not in outputs.render(replace(results, cases=results.cases[:3]), form)


def test_eval_junit_fails_only_what_fails_the_run():
    assert junit(outputs.render(evaluation(), "junit")) == (
        [[], ["Error"], ["Failure"], ["Skipped"]],
        (4, 1, 1, 1),
    )
