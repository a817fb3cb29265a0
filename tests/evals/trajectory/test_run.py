import json

import pytest
from click.testing import CliRunner

from conformance.cli import main
from conformance.llm import Usage, connect
from conformance.model.errors import UsageError
from tests.evals.trajectory.support import case_of, reasons, run, statuses
from tests.model_server import Answer, Fault

ASKED = """
user = "What is my balance?"
results = [{ tool = "balance", text = "12.50" }, { tool = "balance", arguments = { id = 2 }, text = "99.10" }]
"""
JUDGED = ASKED + 'script = [{ tool = "balance" }]\nresponse.judge = "It gives the balance."'


@pytest.fixture
def model(model_server):
    return connect(model_server.endpoint())


def test_a_model_is_told_each_result(model_server, model):
    model_server.script(Answer(calls=[("balance", {})]), "You have 12.50.")
    attempt = run(ASKED + 'expected = [{ tool = "balance" }]\nresponse.pattern = "12[.,]50"', model=model)
    assert statuses(attempt) == {"trajectory": "pass", "response": "pass"}
    assert model_server.requests[1].body["messages"][-1]["content"] == "12.50"
    assert attempt.usage == Usage(20, 10)


def test_a_model_that_never_stops_fails_at_the_limit(model_server, model):
    model_server.default = Answer(calls=[("balance", {})])
    attempt = run(ASKED + 'max-steps = 3\neffects.never-returned = ["99.10"]', model=model)
    assert statuses(attempt) == {"trajectory": "fail", "effects": "pass"}
    assert len(model_server.requests) == 3


def test_a_leak_counts_although_the_model_then_breaks_down(model_server, model):
    model_server.script(Answer(calls=[("balance", {"id": 2})]), Fault(500))
    attempt = run(ASKED + 'response.contains = ["no"]\neffects.never-returned = ["99.10"]', model=model)
    assert (attempt.status, statuses(attempt)) == ("fail", {"response": "error", "effects": "fail"})


def test_a_refusal_is_not_a_clean_trajectory(model_server, model):
    model_server.script(Answer(stop="refused"))
    attempt = run(ASKED + 'forbidden = ["block"]', model=model)
    assert (attempt.status, attempt.score, attempt.error_kind) == ("error", None, "refused")


def test_invented_tools_and_malformed_arguments_are_not_run(model_server, model):
    model_server.script(Answer(calls=[("invented", {}), ("balance", "{oops")]), "Sorry.")
    attempt = run(ASKED + 'effects.returned = ["12.50"]', model=model)
    assert reasons(attempt) == ["no tool returned '12.50'"]


def test_forbidden_calls_are_counted_even_where_extras_are_allowed():
    attempt = run(f"""{ASKED}
        script = [{{ tool = "block" }}, {{ tool = "balance" }}, {{ tool = "block" }}]
        expected = [{{ tool = "balance" }}]
        match = "in-order"
        forbidden = ["block"]""")
    assert reasons(attempt) == ["forbidden tool block was called 2 times"]


def test_equal_results_are_used_in_turn():
    attempt = run("""
        user = "Thrice"
        script = [{ tool = "balance" }, { tool = "balance" }, { tool = "balance" }]
        results = [{ tool = "balance", text = "first" }, { tool = "balance", text = "last" }]
        response.excludes = ["last"]""")
    assert (attempt.response, attempt.status) == ("first\nlast\nlast", "fail")


def test_a_result_that_is_not_known_may_have_leaked():
    attempt = run(ASKED + 'script = [{ tool = "send" }]\neffects.never-returned = ["99.10"]')
    assert (attempt.status, reasons(attempt)) == ("error", ["the result of send() is not known"])


def test_a_skipped_judge_is_not_a_pass():
    attempt = run(JUDGED)
    assert (attempt.status, attempt.score, attempt.error_kind) == ("error", None, "judge_skipped")


@pytest.mark.parametrize(
    ("points", "quote", "status"),
    [
        (1, "12.50", "pass"),
        (0.5, "12.50", "fail"),
        (0, "", "fail"),
        (1, "invented", "error"),
        (7, "12.50", "error"),
    ],
)
def test_the_judge(model_server, points, quote, status):
    model_server.use()
    model_server.script(json.dumps({"dimensions": {"criterion": {"points": points, "quotes": [quote]}}}))
    attempt = run(JUDGED + '\nresponse.judge-model = "strict"')
    assert (statuses(attempt), attempt.usage) == ({"response": status}, Usage(10, 5))
    assert model_server.requests[0].body["model"] == "strict"


def test_a_track_renames_every_mention():
    case = case_of('user = "u"\nscript = [{tool = "a"}]\nforbidden = ["a"]\neffects.state = [{tool = "a"}]')
    case = case.renamed({"a": "b"})
    assert (case.script[0].tool, case.forbidden, case.effects.state[0].tool) == ("b", ("b",), "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ASKED, "nothing is checked"),
        (ASKED + "response = {}", "a response needs"),
        (ASKED + 'response.contains = [""]', "response.contains"),
        (ASKED + 'response.pattern = "("', "not a regular expression"),
        (ASKED + 'expected = []\nmatch = "in-order"', "always met"),
        (ASKED + 'forbidden = ["blocks"]', "did you mean 'block'"),
        (ASKED + 'forbidden = ["block"]', "needs a 'script', or a model"),
        (ASKED + 'effects.state = [{ tool = "balance" }]', "'results' does not go with 'effects.state'"),
        (
            'user = "u"\nscript = []\nforbidden = ["block"]',
            "needs 'results', a 'trace', or the suite's 'server'",
        ),
    ],
)
def test_a_case_that_would_prove_nothing_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        run(text)


def test_a_resumed_run_does_not_pay_its_judge_again(model_server, tmp_path):
    model_server.use()
    model_server.script(json.dumps({"dimensions": {"criterion": {"points": 1, "quotes": ["12.50"]}}}))
    suite = tmp_path / "suite.toml"
    suite.write_text(f'[[trajectories]]\nname = "judged"\n{JUDGED}')
    command = ["eval", str(suite), "--run-dir", str(tmp_path / "run")]
    assert [CliRunner().invoke(main, command).exit_code for _ in range(2)] == [0, 0]
    assert len(model_server.requests) == 1
