import random

import pytest
from scipy import stats

from conformance.compare.statistics import paired_difference, t_critical

TRIALS = 3000


@pytest.mark.parametrize("confidence", [0.95, 0.975, 0.999])
def test_the_quantile_is_scipys(confidence):
    for degrees in (*range(1, 32), 100, 1001):
        assert t_critical(confidence, degrees) == pytest.approx(stats.t.ppf((1 + confidence) / 2, degrees))


def test_the_interval_is_a_paired_t_over_case_means():
    found = paired_difference([([1, 3], [5]), ([4], [6, 7]), ([7], [9]), ([2], [6])])
    expected = stats.ttest_rel([5, 6.5, 9, 6], [2, 4, 7, 2]).confidence_interval()
    assert found.interval == pytest.approx(tuple(expected))
    assert found.verdict == "better"


@pytest.mark.parametrize(
    ("pairs", "verdict", "interval"),
    [
        ([], "inconclusive", None),
        ([([0] * 9, [10] * 9)], "inconclusive", None),
        ([([0.1 + 0.2], [0.3])] * 9, "inconclusive", (0, 0)),
        ([([10], [5])] * 5, "inconclusive", None),
        ([([10], [5])] * 6, "worse", (-5, -5)),
        ([([5] * 3, [10] * 3)] * 2, "better", (5, 5)),
        ([([0, 10], [10, 10])] * 3, "inconclusive", None),
    ],
)
def test_few_cases_and_no_variance(pairs, verdict, interval):
    found = paired_difference(pairs)
    assert (found.verdict, found.interval) == (verdict, interval)


def claims(case):
    return sum(paired_difference(case()).verdict != "inconclusive" for _ in range(TRIALS)) / TRIALS


@pytest.mark.parametrize(("cases", "repeats"), [(5, 3), (10, 5), (30, 5)])
def test_about_one_comparison_of_equal_variants_in_twenty_claims_a_difference(cases, repeats):
    gauss = random.Random(8).gauss

    def scores(difficulty):
        affinity = gauss(0, 0.7)
        return [min(10, max(0, difficulty + affinity + gauss(0, 1))) for _ in range(repeats)]

    share = claims(
        lambda: [(scores(level), scores(level)) for level in [gauss(6, 1.5) for _ in range(cases)]]
    )
    print(f"{cases} x {repeats}: {share:.1%}")
    assert 0.035 < share < 0.065


@pytest.mark.parametrize("cases", [2, 3])
def test_all_or_nothing_scores_on_few_cases_claim_no_more(cases):
    choice = random.Random(8).choice
    assert claims(lambda: [([choice((0, 10))], [choice((0, 10))]) for _ in range(cases)]) < 0.05
