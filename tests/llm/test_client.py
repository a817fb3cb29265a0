import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest

from conformance.llm import Message, ModelError, Reply, Request, ToolCall, Usage, connect
from tests.model_server import KEY, PATHS, Answer, Fault

HELLO = Request("Be brief.", [Message("user", "Hello")])
SCHEMA = {
    "type": "object",
    "properties": {"day": {"$ref": "#/$defs/day"}, "count": {"enum": [1, 2], "default": 1}},
    "$defs": {"day": {"type": "string", "format": "date", "pattern": "^2"}},
}


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture
def ask(model_server, provider):
    def ask(*steps, request=HELLO, **settings):
        model_server.script(*steps)
        return connect(model_server.endpoint(provider, **settings)).complete(request)

    return ask


@pytest.fixture
def error_of(ask):
    def error_of(*steps, **settings):
        with pytest.raises(ModelError) as caught:
            ask(*steps, **settings)
        return caught.value

    return error_of


def sent_tools(body):
    return [tool.get("function", tool) for tool in body["tools"]]


def test_a_plain_request_sends_no_sampling_setting(ask, model_server, provider):
    assert ask("Hi") == Reply("Hi", (), Usage(10, 5))
    [sent] = model_server.requests
    expected = {
        "openai": {
            "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}],
            "max_completion_tokens": 4096,
        },
        "anthropic": {
            "system": "Be brief.",
            "messages": [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}],
            "max_tokens": 4096,
        },
    }
    assert sent.body == {"model": "stand-in", **expected[provider]}
    assert sent.headers["authorization"] == f"Bearer {KEY}"
    assert ("anthropic-version" in sent.headers) == (provider == "anthropic")


def test_schemas_go_unchanged(ask, model_server, provider):
    tool = {"name": "book", "description": "Books.", "inputSchema": deepcopy(SCHEMA), "annotations": {}}
    ask("{}", request=Request("", HELLO.messages, [tool], deepcopy(SCHEMA)))
    body = model_server.requests[0].body
    if provider == "openai":
        key, reply_format = "parameters", body["response_format"]["json_schema"]
    else:
        key, reply_format = "input_schema", body["output_config"]["format"]
    assert sent_tools(body) == [{"name": "book", "description": "Books.", key: SCHEMA}]
    assert reply_format["schema"] == SCHEMA


def test_refused_tool_names_are_mapped_and_mapped_back(ask, model_server):
    names = ["a.b", "a_b", "a/b", "café", "x" * 70, "x" * 71]
    reply = ask(
        lambda body: Answer(calls=[(tool["name"], {}) for tool in sent_tools(body)] + [("invented", {})]),
        request=Request("", HELLO.messages, [{"name": name} for name in names]),
    )
    assert [call.name for call in reply.tool_calls] == [*names, "invented"]
    sent = [tool["name"] for tool in sent_tools(model_server.requests[0].body)]
    assert sent[1] == "a_b"
    assert all(len(name) <= 64 and name.isascii() and name.isidentifier() for name in sent)


def test_tool_results_follow_their_calls(ask, model_server, provider):
    calls = (ToolCall("1", "a.b", {"n": 1}), ToolCall("2", "a.b"))
    results = [Message("tool", "one", tool_call_id="1"), Message("tool", "two", tool_call_id="2")]
    ask("Done", request=Request("", [*HELLO.messages, Message("assistant", "", calls), *results]))
    _, called, *answered = model_server.requests[0].body["messages"]
    if provider == "openai":
        assert called["tool_calls"][0]["function"] == {"name": "a_b", "arguments": '{"n": 1}'}
        assert [(turn["tool_call_id"], turn["content"]) for turn in answered] == [("1", "one"), ("2", "two")]
    else:
        assert called["content"][0] == {"type": "tool_use", "id": "1", "name": "a_b", "input": {"n": 1}}
        assert [[block["tool_use_id"] for block in turn["content"]] for turn in answered] == [["1", "2"]]


def test_malformed_arguments_are_kept_apart(ask):
    written = ['{"n": ', "[1]", '{"n": NaN}']
    reply = ask(Answer(calls=[("f", text) for text in [*written, "", {"n": 1}]]))
    assert [call.malformed_arguments for call in reply.tool_calls] == [*written, None, None]
    assert [call.arguments for call in reply.tool_calls] == [{}, {}, {}, {}, {"n": 1}]


@pytest.mark.parametrize(
    ("stop", "kind"), [("refused", "refused"), ("truncated", "truncated"), ("error", "malformed")]
)
def test_an_unusable_reply_raises_with_its_usage(error_of, stop, kind):
    error = error_of(Answer("{}", stop=stop, usage=(7, 3)))
    assert (error.kind, error.usage) == (kind, Usage(7, 3))


@pytest.mark.parametrize(
    ("fault", "kind", "advice"),
    [
        (Fault(401), "key", "check LLM_API_KEY"),
        (Fault(404, "The model `x` does not exist"), "model", "check LLM_MODEL"),
        (Fault(404, "model: x"), "model", "check LLM_MODEL"),
        (Fault(404, body="<h1>Not Found</h1>"), "url", "may be incomplete"),
        (Fault(307, headers={"Location": "/elsewhere"}), "url", "redirects"),
        (Fault(429), "quota", "rate limit"),
        (Fault(429, body={"error": {"code": "insufficient_quota"}}), "quota", "no quota or credit"),
        (Fault(400, "Your credit balance is too low"), "quota", "no quota or credit"),
        (Fault(400, "exceeds the available context size"), "server", "too large"),
        (Fault(400, "bad \x1b[31m schema"), "server", "rejected the request"),
        (Fault(500), "server", "scripted fault"),
        (Fault(0), "server", "broke off"),
        (Fault(200, body={"error": {"code": 429}}), "quota", "rate limit"),
        (Fault(200, body="<html>"), "malformed", "did not answer in JSON"),
        (Fault(200, body={"choices": []}), "malformed", "is not a"),
        (Fault(200, body=[1]), "malformed", "is not a"),
    ],
)
def test_each_failure_has_its_message(error_of, model_server, fault, kind, advice):
    error = error_of(fault)
    assert error.kind == kind
    assert advice in str(error)
    assert str(error).isprintable()
    assert len(model_server.requests) == 1


def test_passing_faults_are_retried(ask, error_of, model_server):
    assert ask(Fault(429), Fault(500), "Hi", retries=2).text == "Hi"
    assert error_of(Fault(500), Fault(500), retries=1).kind == "server"
    assert len(model_server.requests) == 5


def test_a_slow_server_times_out(error_of):
    error = error_of(Answer("late", delay=30), timeout=0.1)
    assert error.kind == "timeout"
    assert "LLM_TIMEOUT" in str(error)


def test_a_stopped_server_is_a_url_error(error_of, model_server):
    model_server.shutdown()
    model_server.server_close()
    assert error_of().kind == "url"


@pytest.mark.parametrize(
    "step",
    [
        Fault(401, f"Incorrect key {KEY}"),
        Fault(500, "x" * 290 + KEY),
        Fault(200, body="x" * 70 + KEY),
        Answer(KEY, stop="refused"),
    ],
)
def test_an_echoed_key_is_in_no_error(error_of, step):
    assert KEY[:8] not in "".join(traceback.format_exception(error_of(step)))


def test_an_echoed_key_is_in_no_reply(ask):
    assert KEY not in repr(ask(Answer(KEY, [(KEY, {KEY: [KEY]})])))


def test_a_dummy_key_does_not_alter_replies(ask):
    assert ask("none at all", key="none").text == "none at all"


def test_secrets_in_the_url_are_sent_but_never_shown(error_of, model_server, provider, caplog):
    for name in ("httpx2", provider):
        caplog.set_level(logging.DEBUG, name)
    url = model_server.url.replace("//", "//ann:password-1@") + f"/v1?key={KEY}"
    error = error_of(Fault(401, f"{KEY} password-1"), url=url, key=None)
    [sent] = model_server.requests
    assert sent.path == f"{PATHS[provider]}?key={KEY}"
    assert sent.headers["authorization"].startswith("Basic ")
    assert "HTTP Request" in caplog.text
    assert KEY not in f"{error} {caplog.text}"
    assert "password-1" not in f"{error} {caplog.text}"


@pytest.mark.parametrize("key", [None, KEY])
def test_the_variables_of_the_sdks_have_no_effect(ask, model_server, provider, monkeypatch, key):
    for sdk in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{sdk}_BASE_URL", f"{model_server.url}/ambient")
        monkeypatch.setenv(f"{sdk}_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Api-Key: ambient")
        for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "PROFILE"):
            monkeypatch.setenv(f"{sdk}_{name}", "ambient")
    ask("Hi", key=key)
    [sent] = model_server.requests
    assert "ambient" not in repr(sent)
    assert sent.headers.get("authorization") == (key and f"Bearer {key}")


def test_text_that_utf8_cannot_hold_is_replaced(ask):
    assert ask("a\ud800", request=Request("", [Message("user", "b\udcff")])).text == "a\ufffd"


def test_threads_get_their_own_replies(model_server, provider):
    model_server.default = lambda body: str(body.get("max_tokens") or body["max_completion_tokens"])
    model = connect(model_server.endpoint(provider))
    requests = [Request("", HELLO.messages, max_tokens=limit) for limit in range(1, 17)]
    with ThreadPoolExecutor(8) as pool:
        assert [int(reply.text) for reply in pool.map(model.complete, requests)] == list(range(1, 17))
