"""What the replies of the two APIs have in common."""

import json
from typing import Any, TypeVar

import msgspec

from conformance.llm.json_reply import strict_json
from conformance.llm.messages import ModelError, Reply, Request, ToolCall, Usage

Shape = TypeVar("Shape")


def shaped(body: Any, shape: type[Shape], what: str) -> Shape:
    try:
        return msgspec.convert(body, shape)
    except msgspec.ValidationError as error:
        raise ModelError("malformed", f"the server's answer is not {what}: {error}") from None


def tool_call(call_id: str, name: str, arguments: Any) -> ToolCall:
    """`arguments` is JSON text or a parsed value: servers differ."""
    if arguments is None or (isinstance(arguments, str) and not arguments.strip()):
        return ToolCall(call_id, name)
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    try:
        value = strict_json(written)
    except ValueError:
        value = None
    return ToolCall(call_id, name, value) if isinstance(value, dict) else ToolCall(call_id, name, {}, written)


def usable(reply: Reply) -> Reply:
    """Silence is not a choice to call no tool, nor a response that leaks nothing."""
    if reply.is_empty:
        raise ModelError("malformed", "the model's reply is empty: it has no text and no call", reply.usage)
    return reply


def refused(reason: str, usage: Usage) -> ModelError:
    return ModelError("refused", f"the model refused to answer: {reason[:200]!r}", usage)


def truncated(request: Request, usage: Usage) -> ModelError:
    return ModelError(
        "truncated",
        f"the reply was cut off after {usage.output_tokens} tokens: it reached the limit of "
        f"{request.max_tokens}, which counts reasoning, or the end of the model's context",
        usage,
    )


def unfinished(reason: str, usage: Usage) -> ModelError:
    return ModelError("malformed", f"the model stopped without a usable reply: {reason[:80]!r}", usage)
