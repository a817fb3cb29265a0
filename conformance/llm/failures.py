"""A server's error, turned into a message that says what to do."""

import json
import re
from typing import Any

from conformance.llm.endpoint import Endpoint
from conformance.llm.messages import ErrorKind, ModelError

_UNKNOWN_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|\b(unknown|invalid|no such) model\b|not a valid model"
    r"|\bmodel\b.{0,120}(not found|does not exist)",
    re.I,
)
# Not the bare word "billing": rate limits advertise paid plans, and a refused tool may have it in its name.
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|balance|credit|funds)|credit balance|billing_(error|hard_limit|not_active)", re.I
)
_BILLING_OFF = re.compile(
    r"billing_disabled|billing (hard limit|to be enabled|is (not|disabled))|enable billing", re.I
)
_FILTERED = re.compile(r"'code': 'content_(filter|policy_violation)'|ResponsibleAIPolicyViolation")
_WORDS = ("error", "message", "detail")
_LONGEST_QUOTE = 600
_BAD_KEY = re.compile(r"api[ _-]key", re.I)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long", re.I)


def failure(endpoint: Endpoint, status: int, body: Any) -> ModelError:
    """`body` is the parsed JSON or the text of the answer, already cleared of secrets."""
    words, details = _explanation(body)
    said = _quotable(endpoint, words)
    kind, advice = _diagnose(endpoint, status, said, str(body)[:2000])
    more = _quotable(endpoint, json.dumps(details, ensure_ascii=False)) if details else ""
    quoted = " ".join(repr(text) for text in (said, more) if text)
    return ModelError(kind, f"{advice} (HTTP {status}{f': {quoted}' if quoted else ''})")


def _quotable(endpoint: Endpoint, text: str) -> str:
    return " ".join(endpoint.redact(text).split())[:_LONGEST_QUOTE]


def _explanation(body: Any) -> tuple[str, dict[str, Any]]:
    """The server's sentences, and the fields that come with them."""
    if isinstance(body, dict) and "msg" in body and isinstance(body.get("loc"), list):
        # A validation error. Its `input` may repeat the whole request.
        return f"{'.'.join(map(str, body['loc']))}: {body['msg']}", {}
    if isinstance(body, dict):
        parts = [body.get(key) for key in _WORDS]
        details = {
            key: value for key, value in body.items() if key not in _WORDS and value and value != "error"
        }
    elif isinstance(body, list):
        parts, details = body, {}
    else:
        return str(body or ""), {}
    found = [_explanation(part) for part in parts]
    for _, inner in found:
        details |= inner
    return "; ".join(dict.fromkeys(words for words, _ in found if words)), details


def _diagnose(endpoint: Endpoint, status: int, said: str, whole: str) -> tuple[ErrorKind, str]:
    where = endpoint.address
    if 300 <= status < 400:
        return "url", f"{where} redirects, and redirects are not followed: put the final URL in LLM_ENDPOINT"
    if status < 500 and _FILTERED.search(whole):
        return "refused", "the provider's content filter refused the request"
    unpaid = _NO_CREDIT.search(whole) or (status != 429 and _BILLING_OFF.search(whole))
    if status == 402 or (status in (400, 403, 429) and unpaid):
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
