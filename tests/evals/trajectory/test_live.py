import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from conformance.evals.live import LiveServer, ServerError, list_tools, open_session
from conformance.model.errors import UsageError
from conformance.source.records import convert
from tests.evals.trajectory.support import reasons, run

HERE = Path(__file__).parent


def faulty(**settings):
    return LiveServer(command=("{python}", "-S", "faulty_server.py"), **settings)


def calling(tool, effects='never-returned = ["99.10"]', **settings):
    case = f'user = "Go"\nscript = [{{ tool = "{tool}" }}]\neffects.{effects}'
    return run(case, server=faulty(**settings), folder=HERE, tools=[])


def test_every_page_of_tools_is_read():
    assert len(list_tools(faulty(), HERE)) == 6


def test_a_cursor_that_comes_back_is_an_error():
    with pytest.raises(ServerError, match="repeats the cursor ''"):
        list_tools(faulty(env={"ENDLESS": "1"}), HERE)


def test_the_server_gets_its_own_variables_and_no_key(monkeypatch):
    for name in ("LLM_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "the-model-key")
    monkeypatch.setenv("TEST_TOKEN", "token")
    told = calling("environment", env={"SESSION": "a {env:TEST_TOKEN}"}).response
    assert json.loads(told)["SESSION"] == "a token"
    assert "the-model-key" not in told


@pytest.mark.parametrize("tool", ["structured", "refuse"])
def test_data_leaks_through_any_part_of_an_answer(tool):
    assert reasons(calling(tool)) == [f"{tool}() returned '99.10', which must never be returned"]


def test_state_is_read_from_a_resource():
    [reason] = reasons(calling("structured", 'state = [{ resource = "clock://now" }]'))
    assert reason.startswith("the state clock://now changed")


@pytest.mark.parametrize(
    ("tool", "effects", "message"),
    [
        ("crash", 'never-returned = ["99.10"]', "out of coffee"),
        ("absent", 'never-returned = ["99.10"]', "does not serve"),
        ("structured", 'state = [{ tool = "refuse" }]', "cannot read the state"),
        ("structured", 'state = [{ tool = "structured", before = "ready" }]', "starts as 'done'"),
    ],
)
def test_a_guard_that_was_not_put_to_the_test_does_not_pass(tool, effects, message):
    attempt = calling(tool, effects)
    assert (attempt.status, attempt.score) == ("error", None)
    assert message in attempt.reasons[0]


def test_a_call_has_a_time_limit():
    assert "no answer within 1 s" in calling("hang", timeout=1).reasons[0]


def is_running(pid, patience=0):
    deadline = time.monotonic() + patience
    while True:
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
        running = state.strip()[:1] not in ("", "Z")
        if not running or time.monotonic() > deadline:
            return running
        time.sleep(0.05)


def test_a_child_of_the_server_is_not_left_running():
    with open_session(faulty(), HERE) as session:
        pid = session.call("child", {}).text
        assert is_running(pid)
    assert not is_running(pid, patience=5)


def test_nor_is_it_when_we_are_killed(tmp_path):
    code = """if True:
        import os, pathlib
        from conformance.evals.live import LiveServer, open_session
        with open_session(LiveServer(command=("{python}", "faulty_server.py")), pathlib.Path()) as session:
            print(session.call("child", {}).text, flush=True)
            os._exit(0)"""
    settings = {"cwd": HERE, "env": os.environ | {"TMPDIR": str(tmp_path)}, "text": True}
    pid = subprocess.check_output([sys.executable, "-c", code], **settings)
    assert not is_running(str(int(pid)), patience=5)


@pytest.mark.parametrize(
    ("server", "message"),
    [
        (LiveServer(command=("./absent",)), "'./absent' is not found"),
        (LiveServer(command=("{python}", "-S", "absent.py")), "can.*t open file"),
        (
            LiveServer(command=("{python}", "-Sc", "import sys; sys.stdin.read()"), timeout=0.2),
            "no answer within",
        ),
        (faulty(env={"A": "{env:NOT_SET_ANYWHERE}"}), "NOT_SET_ANYWHERE, which is not set"),
    ],
)
def test_a_server_that_does_not_start_says_why(server, message):
    with pytest.raises(ServerError, match=message):
        list_tools(server, HERE)


def test_a_url_that_serves_no_mcp_is_named_without_its_query(model_server):
    with pytest.raises(ServerError, match=f"`{model_server.url}/mcp` failed") as caught:
        list_tools(LiveServer(url=f"{model_server.url}/mcp?token=private"), HERE)
    assert "private" not in str(caught.value)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "either 'command' or 'url'"),
        ({"url": "localhost"}, "must start with http"),
        ({"command": ["x"], "env": {"KEY": "{env:LLM_API_KEY}"}}, "never passed to a server"),
    ],
)
def test_bad_settings(table, message):
    with pytest.raises(UsageError, match=message):
        convert(table, LiveServer, "suite.toml")
