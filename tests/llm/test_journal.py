import json

import pytest

from conformance.llm import Endpoint, Message, ModelError, Reply, Request, ToolCall, Usage
from conformance.llm.bounded import run_bounded
from conformance.llm.journal import Journal
from conformance.model.errors import UsageError

ENDPOINT = Endpoint("openai", "http://127.0.0.1:1/v1?token=query-secret", "m", "sk-very-secret")
REQUEST = Request("Be brief.", [Message("user", "Hello")], [{"name": "t", "inputSchema": {}}])


class Counting:
    def __init__(self, name="m", failure=None):
        self.name, self.failure, self.asked = name, failure, 0

    def complete(self, request):
        self.asked += 1
        if self.failure:
            raise ModelError(self.failure, "no", Usage(3, 1))
        return Reply(f"reply {self.asked} \u2028é", (ToolCall("1", "t", {"a": [1.5]}),), Usage(10, 2))


def test_a_resumed_run_replays_and_pays_nothing(tmp_path):
    model, first = Counting(), Journal(tmp_path)
    reply = first.model(model, ENDPOINT).complete(REQUEST)
    second = Journal(tmp_path)
    assert second.model(model, ENDPOINT).complete(REQUEST) == reply
    assert model.asked == 1
    assert (first.paid, first.replayed) == (second.replayed, second.paid) == (Usage(10, 2), Usage())


def test_whatever_differs_is_asked_anew(tmp_path):
    journal, model = Journal(tmp_path), Counting()
    journal.model(model, ENDPOINT).complete(REQUEST)
    journal.model(model, ENDPOINT, repeat=1).complete(REQUEST)
    journal.model(model, ENDPOINT, scope="b").complete(REQUEST)
    journal.model(model, Endpoint("openai", "http://127.0.0.1:2", "m")).complete(REQUEST)
    journal.model(model, ENDPOINT).complete(Request("Be brief.", REQUEST.messages))
    model.name = "other"
    journal.model(model, ENDPOINT).complete(REQUEST)
    assert model.asked == 6


def test_a_request_sent_twice_by_one_task_has_two_replies(tmp_path):
    model = Counting()

    def run():
        saved = Journal(tmp_path).model(model, ENDPOINT)
        return [saved.complete(REQUEST).text[:7] for _ in range(2)]

    assert run() == run() == ["reply 1", "reply 2"]


@pytest.mark.parametrize(("kind", "asked"), [("refused", 1), ("truncated", 1), ("server", 2), ("quota", 2)])
def test_only_failures_that_were_answers_are_kept(tmp_path, kind, asked):
    model = Counting(failure=kind)
    for _ in range(2):
        with pytest.raises(ModelError) as caught:
            Journal(tmp_path).model(model, ENDPOINT).complete(REQUEST)
        assert (caught.value.kind, caught.value.usage) == (kind, Usage(3, 1))
    assert model.asked == asked


def test_a_journal_cut_anywhere_goes_on(tmp_path):
    Journal(tmp_path).put("score", "a", 1)
    path = tmp_path / "journal.jsonl"
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        Journal(tmp_path).put("score", "b", 2)
        journal = Journal(tmp_path)
        assert journal.get("score", "b") == 2
        assert journal.get("score", "a") == (1 if length == len(whole) - 1 else None)
        assert path.read_bytes().startswith(whole[:length])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("notes.txt", "mine", "not a saved run"),
        ("journal.jsonl", '{"day": 1}\n', "not the journal"),
        ("journal.jsonl", '{"format": "mcp-conformance run", "schema_version": 2}\n', "schema_version 2"),
    ],
)
def test_other_folders_are_refused_and_left_alone(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=cause):
        Journal(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


def test_no_key_is_stored(tmp_path):
    journal = Journal(tmp_path)
    journal.model(Counting(), ENDPOINT).complete(REQUEST)
    journal.put("case", "a", {"result": "sk-very-secret and query-secret"})
    assert "secret" not in (tmp_path / "journal.jsonl").read_text()


def test_the_key_of_the_environment_is_hidden_and_numbers_are_left(tmp_path, monkeypatch):
    monkeypatch.setenv("LLM_ENDPOINT", "http://127.0.0.1:1")
    monkeypatch.setenv("LLM_API_KEY", "12345678")
    Journal(tmp_path).put("generation", "a", {"failure": "bad key 12345678 \ud800", "size": 12345678})
    assert Journal(tmp_path).get("generation", "a") == {
        "failure": "bad key [hidden] \ud800",
        "size": 12345678,
    }


def test_threads_lose_no_line_and_pay_once(tmp_path):
    journal, model = Journal(tmp_path), Counting()

    def task(number):
        journal.model(model, ENDPOINT).complete(REQUEST)
        journal.put("score", str(number), {"text": "x" * 20_000})

    run_bounded([lambda number=number: task(number) for number in range(30)], 8)
    lines = [json.loads(line) for line in (tmp_path / "journal.jsonl").read_text().splitlines()]
    assert (len(lines), model.asked) == (32, 1)
