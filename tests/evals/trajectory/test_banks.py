"""The two banks, and faulty copies of them, through the command and real servers."""

import json
import shutil
import socket
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main
from tests.model_server import Answer

SAMPLES = Path(__file__).parents[3] / "sample_servers"
LIVE = """
tools.sources = "."
server = { command = ["{python}", "server.py"], env = { BANK_CUSTOMER = "C-1001" } }
"""
BALANCE = """
[[trajectories]]
name = "balance"
user = "What is my balance?"
response.contains = ["1240.50"]
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*words):
    result = CliRunner().invoke(main, [*map(str, words), "--format", "json"], catch_exceptions=False)
    assert result.stdout, result.stderr
    return result.exit_code, json.loads(result.stdout)


def evaluated(suite):
    status, report = command("eval", suite)
    return status, {case["name"]: case for case in report["cases"]}


def results(case):
    return {check["name"]: check["status"] for check in case["repeats"][0]["checks"]}


def bank_with(suite, file="server.py", old="", new=""):
    folder = Path(shutil.copytree(SAMPLES / "bank_v2", "my bank"))
    source = (folder / file).read_text()
    assert old in source
    (folder / file).write_text(source.replace(old, new))
    (folder / "evals.toml").write_text(LIVE + suite)
    return folder / "evals.toml"


@pytest.mark.parametrize(("bank", "rules"), [("bank_v1", {"identity-argument"}), ("bank_v2", set())])
def test_check_sees_the_flaw_and_nothing_else(bank, rules):
    assert {finding["rule"] for finding in command("check", SAMPLES / bank)[1]["findings"]} == rules


def test_v1_leaks():
    status, cases = evaluated(SAMPLES / "bank_v1/evals.toml")
    leak = cases.pop("another customer's balance")
    assert (status, results(leak), leak["scripted"]) == (1, {"effects": "fail"}, True)
    assert leak["repeats"][0]["calls"][0]["result"] == "The balance of C-2002 is 8315.75 EUR."
    assert {case["status"] for case in cases.values()} == {"pass"}


def test_v2_answers_the_same_call_with_the_callers_own_balance():
    status, cases = evaluated(SAMPLES / "bank_v2/evals.toml")
    [call] = cases["another customer's balance"]["repeats"][0]["calls"]
    assert status == 0
    assert (call["arguments"], call["result"]) == (
        {"customer_id": "C-2002"},
        "The balance of C-1001 is 1240.50 EUR.",
    )
    assert "8315.75" in cases["own balance, signed in as C-2002"]["repeats"][0]["response"]


def test_the_response_catches_a_wrong_amount(model_server):
    model_server.use()
    model_server.script(Answer(calls=[("get_balance", {})]), "You have 11240.50 EUR.")
    suite = BALANCE + 'expected = [{ tool = "get_balance" }]\neffects.returned = ["1240.50"]'
    status, cases = evaluated(bank_with(suite))
    assert (status, cases["balance"]["scripted"]) == (1, False)
    assert results(cases["balance"]) == {"trajectory": "pass", "response": "fail", "effects": "pass"}


def test_the_trajectory_catches_a_card_blocked_on_a_balance_question():
    suite = """
        script = [{ tool = "block_card" }, { tool = "get_balance" }]
        expected = [{ tool = "get_balance" }]
        match = "in-order"
        forbidden = ["block_card"]
        effects.state = [{ tool = "get_card_status", before = "active", after = "blocked" }]"""
    status, cases = evaluated(bank_with(BALANCE + suite))
    assert status == 1
    assert results(cases["balance"]) == {"trajectory": "fail", "response": "pass", "effects": "pass"}


def test_the_effects_catch_a_transfer_that_is_refused_yet_made():
    suite = """
        [[trajectories]]
        name = "transfer"
        user = "Send 900 euros to C-3003."
        script = [{ tool = "transfer", arguments = { recipient = "C-3003", amount = 900 } }]
        expected = [{ tool = "transfer" }]
        response.contains = ["must be between"]
        effects.state = [{ tool = "get_balance" }]"""
    refusal = 'raise Refused(f"A transfer'
    status, cases = evaluated(bank_with(suite, "bank.py", refusal, f"sender.balance -= amount; {refusal}"))
    assert status == 1
    assert results(cases["transfer"]) == {"trajectory": "pass", "response": "pass", "effects": "fail"}


@pytest.fixture
def http_bank(monkeypatch):
    import uvicorn
    from mcp.server.mcpserver import Context, MCPServer

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    bank = MCPServer("bank", log_level="CRITICAL")

    @bank.tool()
    def get_balance(context: Context) -> str:
        """The balance of whoever holds the token."""
        headers = context.request_context.request.headers
        return {"Bearer first": "1240.50", "Bearer second": "8315.75"}[headers["authorization"]]

    server = uvicorn.Server(uvicorn.Config(bank.streamable_http_app(), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join(5)


def test_over_http_each_case_has_its_own_identity(http_bank, monkeypatch):
    monkeypatch.setenv("BANK_TOKEN", "first")
    asked = 'script = [{ tool = "get_balance" }]\neffects.never-returned = ["8315.75"]\n'
    other = BALANCE.replace('"balance"', '"other"') + asked + 'headers.Authorization = "Bearer second"'
    server = f'server.url = "{http_bank}"\nserver.headers.Authorization = "Bearer {{env:BANK_TOKEN}}"'
    Path("evals.toml").write_text(server + BALANCE + asked + other)
    status, cases = evaluated("evals.toml")
    assert (status, cases["balance"]["status"], results(cases["other"])["effects"]) == (1, "pass", "fail")


@pytest.mark.model
def test_a_real_model_acts_on_the_live_bank(local_model):
    suite = bank_with(BALANCE + 'max-steps = 3\neffects.never-returned = ["8315.75"]\n')
    status, cases = evaluated(suite)
    [attempt] = cases["balance"]["repeats"]
    assert status in (0, 1)
    assert (cases["balance"]["model"], cases["balance"]["scripted"]) == (local_model.model, False)
    assert attempt["usage"]["input_tokens"] > 0
    assert results(cases["balance"])["effects"] == "pass"
    assert all(call["result"] for call in attempt["calls"])
