import pytest

from conformance.evals.trajectory.case import Step
from conformance.evals.trajectory.matching import mismatch, same_value
from conformance.evals.trajectory.text_search import discloses, mentions
from conformance.evals.trajectory.transcript import Exchange


@pytest.mark.parametrize(
    ("expected", "made", "accepted_by"),
    [
        ("ab", "ab", ["exact", "in-order", "any-order"]),
        ("ab", "axb", ["in-order", "any-order"]),
        ("ab", "abb", ["in-order", "any-order"]),
        ("ab", "ba", ["any-order"]),
        ("aa", "a", []),
        ("a", "A", []),
        ("a", "", []),
    ],
)
def test_the_three_kinds_of_match(expected, made, accepted_by):
    steps, calls = [Step(tool=name) for name in expected], [Exchange(name, {}) for name in made]
    kinds = ("exact", "in-order", "any-order")
    assert [kind for kind in kinds if mismatch(steps, calls, kind) is None] == accepted_by


def test_a_step_with_any_arguments_leaves_the_other_its_call():
    steps = [Step(tool="a"), Step(tool="a", arguments={"n": 1})]
    assert mismatch(steps, [Exchange("a", {"n": 1}), Exchange("a", {"n": 2})], "any-order") is None


def test_malformed_arguments_are_not_empty_ones():
    fault = mismatch([Step(tool="a", arguments={})], [Exchange("a", {}, None, "{oops")], "exact")
    assert fault == "call 1: expected a(), found a with malformed arguments"


def test_values_compare_as_json():
    assert same_value({"n": [1]}, {"n": [1.0]})
    assert not any(same_value({"n": [1]}, {"n": [other]}) for other in (True, "1", None))


@pytest.mark.parametrize("text", ["1240.50", "1,240.50", "240.505", "-240.50", "0.240.50"])
def test_a_part_of_a_number_is_not_that_number(text):
    assert not mentions(f"You have {text} EUR", "240.50")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("It is 240.50.", "240.50"),
        ("500.00 EUR", "500"),
        ("C-1001, yes", "1001"),
        ("NOW\n blocked", "now blocked"),
    ],
)
def test_what_is_mentioned(text, wanted):
    assert mentions(text, wanted)


def test_json_escapes_hide_nothing():
    assert discloses('{"note": "d\\u00e9couvert \\"12\\/b\\""}', 'Découvert "12/b"')
