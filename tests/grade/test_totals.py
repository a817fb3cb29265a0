"""A mark is rounded once, after scaling."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.grade.results import Part, Submission
from conformance.grade.totals import check_scale, totalled
from conformance.languages import open_tree
from conformance.model.errors import UsageError
from tests.mutation.support import mutants_of
from tests.samples.locations import FASTMCP


def marked(score, scale, step, report=None):
    part = Part(kind="rules", weight=1, score=score)
    entry = Submission(name="ada", status="graded", parts=(part,), report=report)
    return totalled(entry, scale, step).mark


@pytest.mark.parametrize(
    ("score", "scale", "step", "mark"),
    [(8.37, 20, 0.5, 16.5), (8.38, 20, 0.5, 17), (6.25, 20, 1, 13), (10, 20, 3, 20), (9.9, 20, 3, 20)],
)
def test_the_step(score, scale, step, mark):
    assert marked(score, scale, step) == mark


def test_the_score_is_not_rounded_first():
    tree = open_tree(FASTMCP)
    report = check_sources(mutants_of(tree, "tool-text-removed")[0].apply(tree), load_settings("workshop"))
    assert (report.score, marked(report.score, 100, 0.01, report)) == (9.63, 96.3)
    assert marked(report.score, 1000, 0.01, report) == 962.96
    assert marked(4, 1000, 0.01, report) == 400  # as a failed build caps it


@pytest.mark.parametrize("step", [0, -1, 0.001, 21, float("nan")])
def test_a_step_that_makes_no_sense_is_refused(step):
    with pytest.raises(UsageError, match="the step must be"):
        check_scale(20, step)
