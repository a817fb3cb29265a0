"""A loopback stand-in for Chat Completions, Messages and Message Batches.

    def test_it(model_server):
        model_server.use()                       # sets LLM_ENDPOINT, LLM_MODEL, LLM_API_KEY
        model_server.script(Fault(429), "hello", Answer(calls=[("find", {"id": 1})]))
        model_server.default = lambda body: "computed from the request"
        ...
        assert model_server.requests[0].body["model"] == "stand-in"

Each request, and each entry of a batch, takes the next step of the script, then `default`.
A step is a text, an `Answer`, a `Fault`, or a function from the request's body to one of these.
"""

import json
import os
import re
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from conformance.llm import Endpoint

KEY = "sk-stand-in-0123456789"
MODEL = "stand-in"
PATHS = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}
BATCHES = "/v1/messages/batches"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
}


@dataclass
class Answer:
    text: str = ""
    # (name, arguments) pairs. Arguments given as text are sent as they are, valid JSON or not.
    calls: list = field(default_factory=list)
    # "refused", "truncated", or a stop reason in the API's own words.
    stop: str | None = None
    usage: tuple = (10, 5)
    delay: float = 0


@dataclass
class Fault:
    """An HTTP error; with `body`, any answer at all. Status 0 drops the connection."""

    status: int = 500
    message: str = "scripted fault"
    body: object = None
    headers: dict = field(default_factory=dict)
    # In a batch: "errored", "expired", "canceled", or "missing" for no line at all.
    result: str = "errored"
    # Seconds to wait before each byte of the body.
    trickle: float = 0

    def payload(self):
        error = {"type": ERROR_TYPES.get(self.status, "api_error"), "message": self.message}
        return {"type": "error", "error": error} if self.body is None else self.body


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: object


def chat_completion(answer):
    calls = [
        {
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for index, (name, given) in enumerate(answer.calls)
    ]
    message = {"role": "assistant", "content": answer.text or None, "tool_calls": calls or None}
    if answer.stop == "refused":
        message = {"role": "assistant", "content": None, "refusal": answer.text or "I cannot help."}
    reasons = {None: "tool_calls" if calls else "stop", "refused": "stop", "truncated": "length"}
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": reasons.get(answer.stop, answer.stop)}],
        "usage": {"prompt_tokens": answer.usage[0], "completion_tokens": answer.usage[1]},
    }


def anthropic_message(answer):
    calls = [
        {"type": "tool_use", "id": f"call_{index}", "name": name, "input": given}
        for index, (name, given) in enumerate(answer.calls)
    ]
    reasons = {None: "tool_use" if calls else "end_turn", "refused": "refusal", "truncated": "max_tokens"}
    return {
        "type": "message",
        "role": "assistant",
        "content": ([{"type": "text", "text": answer.text}] if answer.text else []) + calls,
        "stop_reason": reasons.get(answer.stop, answer.stop),
        "usage": {"input_tokens": answer.usage[0], "output_tokens": answer.usage[1]},
    }


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.default = Fault(400, "the script has no step left")
        self.batches = {}
        self.polls_before_end = 1
        # Answered, in order, to the next requests under /batches.
        self.batch_faults = deque()
        self.closing = threading.Event()
        self._steps = deque()
        self._lock = threading.Lock()
        self._monkeypatch = monkeypatch

    def script(self, *steps):
        self._steps.extend(steps)

    def endpoint(self, provider="openai", **settings):
        defaults = {"url": self.url + PATHS[provider], "model": MODEL, "key": KEY, "retries": 0}
        return Endpoint(provider, **defaults | settings)

    def use(self, provider="openai", **variables):
        """Point the environment here, with no retries unless LLM_RETRIES is given."""
        url = self.url + PATHS[provider]
        defaults = {"LLM_ENDPOINT": url, "LLM_MODEL": MODEL, "LLM_API_KEY": KEY, "LLM_RETRIES": 0}
        for name, value in (defaults | variables).items():
            self._monkeypatch.setenv(name, str(value))

    def answer(self, request):
        self.requests.append(request)
        path = urlsplit(request.path).path
        if path.startswith(BATCHES):
            return self._batch(request, *path.removeprefix(BATCHES).split("/")[1:])
        path = re.sub(r"^/openai/deployments/[^/]+", "/v1", path)  # Azure's form
        if path not in PATHS.values():
            return Fault(404, "Not Found")
        step = self._next_step(request.body)
        if isinstance(step, Fault):
            return step
        self.closing.wait(step.delay)
        return chat_completion(step) if path == PATHS["openai"] else anthropic_message(step)

    def _next_step(self, body):
        with self._lock:
            step = self._steps.popleft() if self._steps else self.default
        step = step(body) if callable(step) else step
        return Answer(step) if isinstance(step, str) else step

    def _batch(self, request, batch_id=None, results=None):
        if self.batch_faults:
            return self.batch_faults.popleft()
        if batch_id is None:
            batch_id = f"msgbatch_{len(self.batches) + 1}"
            self.batches[batch_id] = [self._batch_line(entry) for entry in request.body["requests"]]
        if batch_id not in self.batches:
            return Fault(404, "no such batch")
        if results:
            # The real service keeps no order either.
            return "".join(f"{line}\n" for line in reversed(self.batches[batch_id]) if line)
        polls = sum(seen.path == f"{BATCHES}/{batch_id}" for seen in self.requests)
        ended = polls > self.polls_before_end
        return {
            "id": batch_id,
            "processing_status": "ended" if ended else "in_progress",
            "results_url": f"{self.url}/not-to-be-followed" if ended else None,
        }

    def _batch_line(self, entry):
        step = self._next_step(entry["params"])
        if isinstance(step, Answer):
            result = {"type": "succeeded", "message": anthropic_message(step)}
        elif step.result == "missing":
            return None
        else:
            result = {"type": step.result, "error": step.payload()}
        return json.dumps({"custom_id": entry["custom_id"], "result": result}, ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.answer(Received(self.command, self.path, headers, json.loads(sent or "null")))
        if not isinstance(answer, Fault):
            answer = Fault(200, body=answer)
        if answer.status == 0:
            return
        payload = answer.payload()
        data = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        # retry-after-ms spares the tests the SDKs' back-off.
        usual = {"Content-Type": "application/json", "Content-Length": len(data), "retry-after-ms": 1}
        with suppress(ConnectionError):  # The client may have timed out.
            self.send_response(answer.status)
            for name, value in (usual | answer.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            while answer.trickle and data and not self.server.closing.wait(answer.trickle):
                self.wfile.write(data[:1])
                data = data[1:]
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_ambient_model(request, monkeypatch):
    """Only tests marked `model` may reach, and pay for, the developer's own endpoint."""
    if not request.node.get_closest_marker("model"):
        for name in [name for name in os.environ if name.startswith("LLM_")]:
            monkeypatch.delenv(name)


@pytest.fixture
def model_server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ModelServer(monkeypatch) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
