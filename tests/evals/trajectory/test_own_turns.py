"""A model gets its own turns back whole, from the server or from a saved run."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main
from conformance.llm import Endpoint
from tests.model_server import Answer, Fault, anthropic_message

# Its journal was written by the release d269874, against a server at this address.
SAVED = Path(__file__).parent / "saved_run"
SAVED_ADDRESS = "http://127.0.0.1:36071/v1/chat/completions"
CALL = {"id": "c1", "type": "function", "function": {"name": "owner", "arguments": '{"name": "billing"}'}}
SIGNED = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}
REST = ("It is payments.", Answer(calls=[("owner", {"name": "search"})]), "Also payments.")


@pytest.fixture
def run(tmp_path):
    def run_suite():
        arguments = ["eval", str(SAVED / "suite.toml"), "--run-dir", str(tmp_path), "--format", "json"]
        return json.loads(CliRunner().invoke(main, arguments).stdout)["cases"][0]["status"]

    return run_suite


@pytest.mark.parametrize(
    "added",
    [
        {"tool_calls": [CALL | SIGNED]},
        {"reasoning_content": "I should look it up."},
        {"reasoning_content": ""},
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": "c2lnbmVk"}]},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}]},
    ],
    ids=["Gemini", "DeepSeek", "DeepSeek with no reasoning", "OpenRouter", "Mistral"],
)
def test_a_chat_turn_comes_back_whole(model_server, run, added):
    turn = {"role": "assistant", "content": None, "tool_calls": [CALL]} | added
    choice = {"message": turn | {"refusal": None, "annotations": []}, "finish_reason": "tool_calls"}
    model_server.use()
    # The run breaks down once, so that the turn also has to come out of the journal.
    model_server.script(Fault(200, body={"choices": [choice]}), Fault(500), *REST)
    assert [run(), run(), run()] == ["error", "pass", "pass"]
    assert [sent.body["messages"][1] for sent in model_server.requests[1:]] == [turn] * 4


def test_thinking_blocks_come_back_in_their_places(model_server, run):
    blocks = [
        {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"},
        {"type": "text", "text": "Let me see."},
        {"type": "redacted_thinking", "data": "aGlkZGVu"},
        {"type": "tool_use", "id": "c1", "name": "owner", "input": {"name": "billing"}},
    ]
    first = anthropic_message(Answer(stop="tool_use")) | {"content": [*blocks, {"type": "text", "text": ""}]}
    model_server.use("anthropic")
    model_server.script(Fault(200, body=first), Fault(500), *REST)
    assert [run(), run(), run()] == ["error", "pass", "pass"]
    assert [sent.body["messages"][1]["content"] for sent in model_server.requests[1:]] == [blocks] * 4


def test_an_empty_last_reply_is_an_error(model_server, run):
    model_server.use()
    model_server.script(Answer(calls=[("owner", {"name": "billing"})]), *REST[:2], "")
    assert run() == "error"


def test_a_conversation_saved_by_the_release_replays(model_server, run, tmp_path, monkeypatch):
    shutil.copy(SAVED / "journal.jsonl", tmp_path)
    monkeypatch.setattr(Endpoint, "address", SAVED_ADDRESS)
    model_server.use()
    assert run() == "pass"
    assert not model_server.requests
