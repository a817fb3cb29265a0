import re

import pytest

from conformance.llm import Message, ModelError, Request, Usage, run_batch
from conformance.model.errors import UsageError
from tests.model_server import KEY, Answer, Fault


def requests(*ids):
    return {name: Request("", [Message("user", name)], [{"name": "a.b"}]) for name in ids}


def echo(body):
    return Answer(body["messages"][0]["content"][0]["text"], [(body["tools"][0]["name"], {})])


@pytest.fixture
def endpoint(model_server):
    model_server.default = echo
    return model_server.endpoint("anthropic", retries=1)


def test_results_are_joined_on_ids_of_any_spelling(endpoint, model_server):
    ids = ["one", "case/1", "case 1", "é\u2028", "x" * 80]
    outcomes = run_batch(endpoint, requests(*ids))
    assert list(outcomes) == [reply.text for reply in outcomes.values()] == ids
    assert outcomes["one"].tool_calls[0].name == "a.b"
    for entry in model_server.requests[0].body["requests"]:
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", entry["custom_id"])


def test_each_request_fails_alone(endpoint, model_server):
    model_server.script(
        Answer(stop="truncated"),
        Fault(404, "model: x"),
        Fault(500, KEY),
        *(Fault(result=result) for result in ("expired", "canceled", "missing")),
    )
    *errors, last = run_batch(endpoint, requests(*"abcdefg")).values()
    kinds = ["truncated", "model", "server", "timeout", "server", "malformed"]
    assert [error.kind for error in errors] == kinds
    assert errors[0].usage == Usage(10, 5)
    assert KEY not in repr(errors)
    assert last.text == "g"


def test_an_interrupted_batch_resumes_without_a_second_submission(endpoint, model_server):
    saved = []

    def save_then_stop(batch_id):
        saved.append(batch_id)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_batch(endpoint, requests("a/1", "a.1"), on_submitted=save_then_stop)
    model_server.batch_faults.append(Fault(500))
    assert run_batch(endpoint, requests("a/1"), saved[0], saved.append)["a/1"].text == "a/1"
    assert saved == list(model_server.batches) == ["msgbatch_1"]


@pytest.mark.parametrize(("status", "message"), [(500, "failed"), (404, "does not offer Message Batches")])
def test_a_failed_submission_is_not_repeated(endpoint, model_server, status, message):
    model_server.batch_faults.append(Fault(status))
    with pytest.raises(ModelError, match=message):
        run_batch(endpoint, requests("a"))
    assert len(model_server.requests) == 1


def test_an_unknown_batch_is_named(endpoint):
    with pytest.raises(ModelError, match=r"batch 'gone'.*does not know it"):
        run_batch(endpoint, requests("a"), "gone")


def test_nothing_is_sent_for_no_requests_or_the_other_api(endpoint, model_server):
    assert run_batch(endpoint, {}) == {}
    with pytest.raises(UsageError, match="Messages API"):
        run_batch(model_server.endpoint("openai"), requests("a"))
    assert model_server.requests == []
