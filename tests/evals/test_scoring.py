"""arcade_vectors.json records what Arcade Evals (arcade-mcp 1.16.3) gave on model-written inputs."""

import json
from pathlib import Path

import pytest

from conformance.evals.cases import Critic, Rubric
from conformance.evals.critics import credit
from conformance.evals.results import Attempt, Call
from conformance.evals.scoring import overall_status, score_calls

VECTORS = json.loads(Path(__file__).with_name("arcade_vectors.json").read_text("utf-8"))
CASES = {case["id"]: case for case in VECTORS["cases"]}
# Ours, for each case where Arcade's result is a quirk.
DIFFERENCES = {
    "fuzzy-critical-wrong": (39 / 46, "fail"),
    "numeric-out-of-range": (0.5, "fail"),
    "numeric-missing": (0.5, "fail"),
    "binary-bool-cast": (2 / 3, "fail"),
    "binary-int-truncation": (0.5, "fail"),
    "extra-call-lenient": (2 / 3, "fail"),
    "extra-call-lenient-sorts-first": (2 / 3, "fail"),
    "missing-call-lenient": (0.5, "fail"),
    "no-critics-wrong-tool": (0, "fail"),
    "sort-before-folding": (1, "pass"),
    "absent-field-free-credit": (0.75, "fail"),
    "absent-datetime-penalised": (1, "pass"),
    "cross-tool-pairing": (1 / 6, "fail"),
}


def critic_of(given):
    weight = given["weight"]
    return Critic(
        argument=given["field"],
        kind={"binary": "exact"}.get(given["kind"], given["kind"]),
        weight=weight.lower().replace("_", "-") if isinstance(weight, str) else weight,
        range=given.get("value_range"),
        similarity_threshold=given.get("similarity_threshold"),
        tolerance_seconds=given.get("tolerance_s"),
        max_difference_seconds=given.get("max_difference_s"),
    )


def score(vector, actual=None, **changes):
    vector = vector | changes
    expected, made = (
        [Call(call["name"], call["args"]) for call in calls]
        for calls in (vector["expected"], vector["actual"] if actual is None else actual)
    )
    critics = [critic_of(each) for each in vector["critics"]]
    return score_calls(
        expected, made, critics=critics, rubric=Rubric(**vector["rubric"]), tools=vector["tools"]
    )


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["quirk"] is None])
def test_a_case_scores_as_in_arcade(name):
    theirs, ours = CASES[name]["result"], score(CASES[name])
    assert ours.score == pytest.approx(theirs["score"], abs=1e-9)
    assert ours.status == ("warn" if 0.8 <= theirs["score"] < 0.9 else theirs["verdict"])


@pytest.mark.parametrize("vector", [each for each in VECTORS["critic_vectors"] if each["quirk"] is None])
def test_a_critic_scores_as_in_arcade_and_gives_nothing_where_arcade_raises(vector):
    ours = credit(critic_of(vector["critic"]), vector["expected"], vector["actual"])
    assert ours == pytest.approx(vector["result"].get("score", 0), abs=1e-9)


@pytest.mark.parametrize(
    ("vector", "status"), list(zip(VECTORS["multi_run"], ["fail", "fail", "fail", "warn"], strict=True))
)
def test_repeats_score_as_in_arcade_and_the_last_does_not_decide(vector, status):
    repeats = [score(vector, run) for run in vector["runs"]]
    assert [each.score for each in repeats] == vector["result"]["scores"]
    assert overall_status(repeats, Rubric()) == status


@pytest.mark.parametrize("name", DIFFERENCES)
def test_a_quirk_of_arcade_is_not_copied(name):
    ours = score(CASES[name])
    assert (ours.score, ours.status) == (pytest.approx(DIFFERENCES[name][0]), DIFFERENCES[name][1])


def test_every_quirk_has_a_test():
    quirks = {name for name, case in CASES.items() if case["quirk"]}
    assert quirks == {*DIFFERENCES, "warn-needs-inverted-thresholds"}


def test_warn_lies_between_the_thresholds():
    vector = CASES["warn-needs-inverted-thresholds"]
    assert score(vector, rubric={}).status == "warn"
    with pytest.raises(ValueError, match="must not exceed"):
        score(vector)


@pytest.mark.parametrize(
    ("kind", "expected", "actual", "earned"),
    [
        ("exact", "None", "None", 1),
        ("exact", None, "None", 0),
        ("exact", ["a", "b"], "ab", 0),
        ("exact", False, "false", 1),
        ("exact", True, "false", 0),
        ("exact", True, 1, 0),
        ("exact", {"on": [True]}, {"on": [1]}, 0),
        ("exact", "007", 7, 0),
        ("similarity", "Room 1", "Room 2", 0.3361),
        ("similarity", "Ann pays Bob", "Bob pays Ann", 1 / 3),
        ("similarity", "none", None, 0),
        ("similarity", "réunion équipe", "reunion équipe", 1),
        ("similarity", "Cœur d'été", "coeur d\u2019e\u0301te\u0301", 1),
        ("similarity", "かき", "かぎ", 0),
        ("datetime", "2027-03-02T10:00:00", "2027-03-02T10:00:00+09:00", 0),
        ("datetime", "2027-03-02T10:00:00Z", "March 2 2027 10am UTC", 1),
        ("datetime", "2027-03-02T10:00:00", "March 2 2027 10am CST", 0),
        ("datetime", "2027-03-02T10:00:00Z", "2027-03-02 10:00 +99:00", 0),
        ("datetime", "2027-03-02T10:00:00", "9" * 40, 0),
    ],
)
def test_values_are_not_bent_into_a_match(kind, expected, actual, earned):
    assert credit(Critic(argument="x", kind=kind), expected, actual) == pytest.approx(earned, abs=1e-4)


@pytest.mark.parametrize(("threshold", "earned"), [(None, 0.5797), (0.6, 0.5797), (0.5, 1)])
def test_a_text_that_reaches_the_threshold_earns_full_credit(threshold, earned):
    critic = Critic(argument="x", kind="similarity", similarity_threshold=threshold)
    assert credit(critic, "Team sync", "Team sync with Alice") == pytest.approx(earned, abs=1e-4)


def test_only_similarity_takes_a_threshold():
    with pytest.raises(ValueError, match="only a similarity critic"):
        Critic(argument="x", similarity_threshold=0.5)


@pytest.mark.parametrize("actual", ["nan", "inf", True, [1], 10**400])
def test_what_is_not_a_finite_number_earns_nothing(actual):
    assert credit(Critic(argument="x", kind="numeric", range=(0, 10)), 1, actual) == 0


def test_without_critics_the_expected_arguments_must_be_exact():
    result = score(CASES["numeric-near"], critics=[])
    assert (result.score, result.reasons) == (0.5, ("f.n: expected 50, got 60",))


def test_names_that_tell_two_tools_apart_are_not_folded():
    tools = [{"name": "get-user"}, {"name": "get_user"}]
    result = score_calls([Call("get-user")], [Call("get_user")], critics=[], rubric=Rubric(), tools=tools)
    assert result.reasons == ("expected get-user, got get_user",)


def test_a_repeat_without_a_reply_hides_no_failure_and_is_no_pass():
    passed, failed = Attempt(status="pass", score=1), Attempt(status="fail", score=0)
    lost = Attempt(status="error")
    assert overall_status([passed, lost], Rubric()) == "error"
    assert overall_status([failed, lost], Rubric()) == "fail"
    assert overall_status([passed] * 19 + [failed], Rubric()) == "warn"
