import pytest

from conformance.evals.trajectory.text_search import discloses, may_mention, mentions
from tests.evals.trajectory.support import reasons, run

SPACES = " \u00a0\u202f\u2009\u2007"
SPELLINGS = ["1250.4", "1250,40", "1,250.40", "1.250,40", "1'250.40", "1\u2019250,40"]
SPELLINGS += [f"1{space}250,40" for space in SPACES]


@pytest.mark.parametrize("written", SPELLINGS)
def test_every_spelling_of_an_amount_is_that_amount_and_no_other(written):
    text = f"Solde de {written} €."
    for wanted in SPELLINGS:
        assert all(
            found(text, each) for found in (mentions, discloses) for each in (wanted, f"de {wanted} €")
        )
    for other in ("250,40", "250.4", "1", "1250", "1 250", "40", "-1250.40", "125040", "de 1"):
        assert not may_mention(text, other)
        assert not mentions(text, other)
    assert not any(discloses(text, other) for other in ("1250.41", "125040", "11250.4", "1250.00"))


@pytest.mark.parametrize(
    ("text", "wanted", "found"),
    [
        ("1, 250", "250", True),
        ("1, 250", "1250", False),
        ("1\n250", "250", True),
        ("1\t250", "1250", False),
        ("C-12 250,40", "250.40", True),
        ("2026-03-12 250,40", "250.40", True),
        ("12/03 250,40", "250.40", True),
        ("en 2026 250,40", "250.40", True),
        ("1 000-1 250,40", "250.40", False),
        ("25.12.2026", "25.12", False),
        ("25.12.2026", "25.12.2026", True),
        ("v3.1", "v3.10", False),
        ("agent 007", "7", False),
        ("agent 7", "007", False),
        ("\u2212250,40", "-250.4", True),
        ("\u2013250,40", "250.4", False),
        ("-$250.40", "250.40", False),
        ("-$250.40", "-250.40", True),
        ("10-250", "-250", False),
        ("- 250,40", "250.40", True),
        ("CHF 1'250.\u2013", "1250", True),
        ("it is .5", "5", False),
        ("it is .5", "0,50", True),
        ("it is 240.50", "is 240.", False),
        ("1,250 points", "1,250", True),
        ("1,250.00", "1,250", True),
        ("$1,250", "1,250", True),
        ("$1,250", "1250", True),
        ("$1,250", "1.25", False),
        ("1,250,000", "1 250 000", True),
        ("1 250 000", "1 250", False),
        ("12345678901234567891", "12345678901234567890", False),
        ("qu\u2019aux", "qu'aux", True),
    ],
)
def test_what_is_read_as_an_amount(text, wanted, found):
    assert mentions(text, wanted) == may_mention(text, wanted) == found


@pytest.mark.parametrize(
    ("text", "wanted"), [("1,250", "1250"), ("1,250", "1.25"), ("1.250", "1,250"), ("1 250", "1,250")]
)
def test_an_amount_with_two_values_passes_neither_way(text, wanted):
    assert (mentions(text, wanted), may_mention(text, wanted), discloses(text, wanted)) == (False, True, True)


@pytest.mark.parametrize(
    ("text", "secret", "leaked"),
    [
        ("C-2002,8315.750,open", "8 315,75", True),
        ("8\n315,75", "8315.75", True),
        ('"8\\u202f315,75"', "8315.75", True),
        ("-8 315,75", "8315.75", True),
        ("8 315 €", "8315.00", True),
        ("card 49704242", "4242", True),
        ("l\u2019or", "l'or", True),
        ("18 315,75", "8315.75", False),
        ("8, 315", "8315", False),
        ("2026-12-25 12:30 C-12", "12.00", False),
    ],
)
def test_what_is_a_leak(text, secret, leaked):
    assert discloses(text, secret) == leaked


def test_a_response_that_can_be_read_in_two_ways_is_an_error():
    attempt = run('user = "Go"\nscript = []\nresults = []\nreply = "1,250"\nresponse.contains = ["1250"]')
    assert attempt.status == "error"
    assert "read in two ways" in reasons(attempt)[0]
