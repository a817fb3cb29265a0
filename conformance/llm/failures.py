"""A server's error, turned into a message that says what to do."""

import re
from typing import Any

from conformance.llm.endpoint import Endpoint
from conformance.llm.messages import ErrorKind, ModelError

_UNKNOWN_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|\b(unknown|invalid|no such) model\b|not a valid model"
    r"|\bmodel\b.{0,120}(not found|does not exist)",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient_quota|billing|credit balance", re.I)
_BAD_KEY = re.compile(r"api[ _-]key", re.I)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long", re.I)


def failure(endpoint: Endpoint, status: int, body: Any) -> ModelError:
    """`body` is the parsed JSON or the text of the answer, already cleared of secrets."""
    said = " ".join(endpoint.redact(_server_words(body)).split())[:300]
    kind, advice = _diagnose(endpoint, status, said, str(body)[:2000])
    return ModelError(kind, f"{advice} (HTTP {status}{f': {said!r}' if said else ''})")


def _server_words(body: Any) -> str:
    if isinstance(body, list) and body:
        return _server_words(body[0])
    if isinstance(body, dict):
        return _server_words(body.get("error") or body.get("message") or body.get("detail"))
    return str(body or "")


def _diagnose(endpoint: Endpoint, status: int, said: str, whole: str) -> tuple[ErrorKind, str]:
    where = endpoint.address
    if 300 <= status < 400:
        return "url", f"{where} redirects, and redirects are not followed: put the final URL in LLM_ENDPOINT"
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(whole)):
        return "quota", "the account has no quota or credit left: top it up, or use another LLM_API_KEY"
    if status == 429:
        return "quota", "the rate limit was reached: wait, send fewer requests at once, or raise LLM_RETRIES"
    if status in (400, 403, 404, 422) and (_UNKNOWN_MODEL.search(whole) or said.startswith("model:")):
        return "model", f"{where} does not offer the model {endpoint.model!r}: check LLM_MODEL"
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(said)):
        if endpoint.key:
            return "key", f"{where} did not accept the key: check LLM_API_KEY and what it may access"
        return "key", f"{where} wants a key: set LLM_API_KEY"
    if status in (404, 405):
        return "url", (
            f"there is no model API at {where}: LLM_ENDPOINT may be incomplete; "
            "it usually ends in /v1/chat/completions or /v1/messages"
        )
    if status in (408, 504):
        return "timeout", f"{where} gave up waiting for the model: try again later"
    if status == 413 or _TOO_LONG.search(whole):
        return "server", f"the request is too large for {endpoint.model!r}: use a model with a longer context"
    if 400 <= status < 500:
        return "server", f"{where} rejected the request"
    return "server", f"{where} failed: try again later, or raise LLM_RETRIES"
