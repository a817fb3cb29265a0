"""The replies and errors of particular providers, in the forms that they are known to take."""

import time

import pytest

from conformance.judge.rubric import Dimension, Rubric
from conformance.judge.run import judge_text
from conformance.llm import Endpoint, Message, ModelError, Reply, Request, Usage, connect, endpoint_from_env
from conformance.llm.journal import Journal, reply_key
from conformance.model.errors import UsageError
from tests.model_server import KEY, Answer, Fault, chat_completion

HELLO = Request("", [Message("user", "Hello")])
NOT_PERMITTED = {
    "type": "extra_forbidden",
    "loc": ["body", "max_completion_tokens"],
    "msg": "Extra inputs are not permitted",
    "input": 4096,
}
MISTRAL = Fault(422, body={"object": "error", "message": {"detail": [NOT_PERMITTED]}, "code": None})
OLD_AZURE = Fault(400, "Unrecognized request argument supplied: max_completion_tokens")
RUBRIC = Rubric(
    task="Mark it.",
    threshold=5,
    dimensions=(Dimension(id="a", points=1, evidence="any", none="no", part="some", all="yes"),),
)


def error_of(model_server, *steps, provider="openai", **settings):
    model_server.script(*steps)
    with pytest.raises(ModelError) as caught:
        connect(model_server.endpoint(provider, **settings)).complete(HELLO)
    return caught.value


def limits(model_server):
    return [key for sent in model_server.requests for key in sent.body if key.startswith("max_")]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Answer(""), "is empty"),
        (Answer(" \n"), "is empty"),
        (Answer("", stop="function_call_filter: MALFORMED_FUNCTION_CALL"), "MALFORMED_FUNCTION_CALL"),
        (Answer("Half an ans", stop="insufficient_system_resource"), "insufficient_system_resource"),
        (Answer(calls=[("f", {})], stop="OTHER"), "OTHER"),
    ],
)
def test_an_empty_reply_or_an_unknown_ending_is_an_error(model_server, provider, answer, said):
    error = error_of(model_server, answer, provider=provider)
    assert (error.kind, error.usage) == ("malformed", Usage(10, 5))
    assert said in str(error)


@pytest.mark.parametrize(
    ("choice", "kind"),
    [
        ({"message": {"reasoning_content": "Hmm."}, "finish_reason": "stop"}, "malformed"),
        ({"finish_reason": "stop"}, "malformed"),
        ({"finish_reason": "content_filter"}, "refused"),
        ({"message": {"role": "assistant"}, "finish_reason": "content_filter: SAFETY"}, "refused"),
    ],
)
def test_a_choice_without_content(model_server, choice, kind):
    assert error_of(model_server, Fault(200, body={"choices": [choice]})).kind == kind


@pytest.mark.parametrize("stop", ["eos", "eos_token", "STOP", ""])
def test_other_words_for_a_normal_ending(model_server, stop):
    model_server.script(Answer("Hi", stop=stop))
    assert connect(model_server.endpoint()).complete(HELLO).text == "Hi"


def test_a_saved_empty_reply_is_asked_again(tmp_path):
    journal, key = Journal(tmp_path), reply_key("m", "", HELLO)
    journal.save(key, Reply(""))
    assert journal.replay(key) is None


@pytest.mark.parametrize("refusal", [MISTRAL, OLD_AZURE])
def test_a_refused_limit_falls_back_once(model_server, refusal):
    model_server.default = lambda body: refusal if "max_completion_tokens" in body else "Hi"
    model = connect(model_server.endpoint())
    assert [model.complete(HELLO).text for _ in range(2)] == ["Hi", "Hi"]
    assert limits(model_server) == ["max_completion_tokens", "max_tokens", "max_tokens"]


def test_no_fallback_for_a_limit_that_is_too_high_or_a_chosen_field(model_server):
    assert "too large" in str(error_of(model_server, Fault(400, "max_completion_tokens is too large")))
    error = error_of(model_server, MISTRAL, limit_field="max_completion_tokens")
    assert "body.max_completion_tokens: Extra inputs are not permitted" in str(error)
    assert limits(model_server) == ["max_completion_tokens"] * 2


def test_a_setting_names_the_limit_for_a_server_that_ignores_the_other(model_server):
    model_server.use(LLM_MAX_TOKENS_FIELD="max_tokens")
    model_server.script("Hi")
    connect(endpoint_from_env()).complete(HELLO)
    assert limits(model_server) == ["max_tokens"]


def test_the_judges_limit_can_be_set(model_server):
    model_server.use(LLM_JUDGE_MAX_TOKENS=9000)
    model_server.script(Answer("{", stop="truncated"))
    with pytest.raises(ModelError, match=r"limit of 9000.*LLM_JUDGE_MAX_TOKENS"):
        judge_text("work", RUBRIC, connect(endpoint_from_env()))
    assert model_server.requests[0].body["max_completion_tokens"] == 9000


@pytest.mark.parametrize("name", ["LLM_JUDGE_MAX_TOKENS", "LLM_MAX_TOKENS_FIELD", "LLM_API_KEY_HEADER"])
def test_a_bad_setting_is_named_before_any_request(model_server, name):
    model_server.use(**{name: "a: b"})
    with pytest.raises(UsageError, match=name):
        judge_text("work", RUBRIC, connect(endpoint_from_env()))
    assert not model_server.requests


def test_azure_gets_its_key_header(model_server):
    model_server.use(LLM_ENDPOINT=f"{model_server.url}/openai/deployments/d?api-version=2024-10-21")
    model_server.script("Hi")
    connect(endpoint_from_env()).complete(HELLO)
    [sent] = model_server.requests
    assert sent.path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert sent.headers["api-key"] == KEY


@pytest.mark.parametrize(
    ("url", "key", "header", "expected"),
    [
        ("https://r.openai.azure.com/openai/v1", KEY, None, {"Authorization", "api-key"}),
        ("https://r.openai.azure.com/openai/v1", "eyJa.b.c", None, {"Authorization"}),
        ("https://r.openai.azure.com/openai/v1", KEY, "authorization", {"Authorization"}),
        ("https://gateway.example/v1", KEY, None, {"Authorization"}),
        ("https://gateway.example/v1", KEY, "api-key", {"api-key"}),
    ],
)
def test_which_headers_carry_the_key(url, key, header, expected):
    assert Endpoint("openai", url, "m", key, key_header=header).credential_headers.keys() == expected


FILTERED = {
    "message": "The response was filtered",
    "code": "content_filter",
    "innererror": {"content_filter_result": {"jailbreak": {"filtered": True}}},
}
GEMINI_LIMIT = {
    "code": 429,
    "message": "You exceeded your current quota, please check your plan and billing details.",
    "details": [{"retryDelay": "41s"}],
}
RELAYED = {"message": "Provider returned error", "metadata": {"raw": f"tools[0] is invalid for {KEY}"}}


@pytest.mark.parametrize(
    ("fault", "kind", "said"),
    [
        (Fault(400, body={"error": FILTERED}), "refused", ["content filter", "jailbreak"]),
        (Fault(429, body=[{"error": GEMINI_LIMIT}]), "quota", ["rate limit was reached", "41s"]),
        (Fault(429, "Slow down, or upgrade at /settings/billing"), "quota", ["rate limit was reached"]),
        (Fault(403, "This API requires billing to be enabled"), "quota", ["no quota or credit"]),
        (Fault(400, "Invalid schema for function 'billing'"), "server", ["rejected the request"]),
        (Fault(400, body={"error": RELAYED}), "server", ["tools[0] is invalid for [hidden]"]),
        (Fault(400, body={"error": "Bad Request", "message": "no tools here"}), "server", ["no tools here"]),
    ],
)
def test_an_error_keeps_the_servers_details(model_server, fault, kind, said):
    error = error_of(model_server, fault)
    assert error.kind == kind
    assert [words for words in said if words not in str(error)] == []


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("status", [200, 429])
def test_the_timeout_bounds_a_reply_that_trickles(model_server, provider, status):
    model = connect(model_server.endpoint(provider, timeout=0.2))
    model_server.script(Fault(status, body=" " * 600, trickle=0.05))
    start = time.monotonic()
    with pytest.raises(ModelError, match="LLM_TIMEOUT"):
        model.complete(HELLO)
    assert time.monotonic() - start < 5


def test_a_reply_that_trickled_is_tried_again(model_server):
    model_server.script(Fault(200, body=chat_completion(Answer("late")), trickle=0.1), "Hi")
    assert connect(model_server.endpoint(timeout=1, retries=1)).complete(HELLO).text == "Hi"
