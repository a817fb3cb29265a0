"""Anthropic's Message Batches: many requests at half price, answered within a day."""

import time
from collections.abc import Callable, Mapping
from typing import Any, Literal
from urllib.parse import quote

from msgspec import Struct

from conformance.llm import messages_api
from conformance.llm.endpoint import Endpoint
from conformance.llm.failures import failure
from conformance.llm.messages import ModelError, Reply, Request
from conformance.llm.names import standalone_name
from conformance.llm.replies import shaped
from conformance.llm.transport import Transport
from conformance.model.errors import UsageError

_FIRST_WAIT, _LONGEST_WAIT = 0.05, 60.0
_NO_BATCHES = "does not offer Message Batches: check LLM_ENDPOINT, or run without batches"
_NO_SUCH_BATCH = "does not know it: it may be too old, or belong to another key or endpoint"
_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "timeout_error": 504,
}


class _Batch(Struct):
    id: str
    processing_status: Literal["in_progress", "canceling", "ended"]


class _Error(Struct):
    type: str = ""
    message: str = ""


class _ErrorResponse(Struct):
    error: _Error


class _Result(Struct):
    type: str
    message: Any = None
    error: Any = None


class _Line(Struct):
    custom_id: str
    result: _Result


def run_batch(
    endpoint: Endpoint,
    requests: Mapping[str, Request],
    batch_id: str | None = None,
    on_submitted: Callable[[str], object] | None = None,
) -> dict[str, Reply | ModelError]:
    """Submit the requests, wait, and return an outcome for each, in their order.

    `on_submitted` gets the id of a new batch before the wait. Pass that id back, with the same
    requests or some of them, to resume without paying again.
    """
    if endpoint.provider != "anthropic":
        raise UsageError("batches need Anthropic's Messages API: LLM_ENDPOINT must end in /messages")
    if not requests:
        return {}
    transport = Transport(endpoint)
    ids = {custom_id: standalone_name(custom_id) for custom_id in requests}
    if batch_id is None:
        entries = [
            {"custom_id": ids[custom_id], "params": messages_api.encode(endpoint.model, request)}
            for custom_id, request in requests.items()
        ]
        # Not retried: a submission whose answer was lost would be paid twice.
        answer = transport.post("/batches", {"requests": entries}, retry=False, missing=_NO_BATCHES)
        batch_id = shaped(answer, _Batch, "a batch").id
        if on_submitted:
            on_submitted(batch_id)
    try:
        results = _results(transport, f"/batches/{quote(batch_id, safe='')}")
    except ModelError as error:
        raise ModelError(error.kind, f"cannot read batch {batch_id!r}: {error}") from None
    return {
        custom_id: _outcome(endpoint, results.get(ids[custom_id]), request)
        for custom_id, request in requests.items()
    }


def _has_ended(transport: Transport, path: str) -> bool:
    answer = transport.parse(transport.get(path, missing=_NO_SUCH_BATCH))
    return shaped(answer, _Batch, "a batch").processing_status == "ended"


def _results(transport: Transport, path: str) -> dict[str, _Result]:
    wait = _FIRST_WAIT
    while not _has_ended(transport, path):
        time.sleep(wait)
        wait = min(wait * 2, _LONGEST_WAIT)
    results = {}
    # The batch's `results_url` is not followed: it could take the key to another host.
    for text in transport.get(f"{path}/results", missing=_NO_SUCH_BATCH).split("\n"):
        try:
            line = shaped(transport.parse(text), _Line, "a batch result")
        except ModelError:
            continue  # Its request is reported as having no result; the others are kept.
        results[line.custom_id] = line.result
    return results


def _outcome(endpoint: Endpoint, result: _Result | None, request: Request) -> Reply | ModelError:
    if result is None:
        return ModelError("malformed", "the batch holds no readable result for this request")
    try:
        if result.type == "succeeded":
            return messages_api.decode(result.message, request)
        if result.type == "errored":
            error = shaped(result.error, _ErrorResponse, "an error").error
            return failure(endpoint, _STATUS_OF_ERROR.get(error.type, 500), result.error)
    except ModelError as unusable:
        return unusable
    if result.type == "expired":
        return ModelError("timeout", "the batch expired before this request was run")
    return ModelError("server", f"the batch did not run this request: {result.type[:40]!r}")
