"""Requests and replies in the format of Anthropic's Messages API."""

from typing import Any

from msgspec import UNSET, Struct

from conformance.llm import replies
from conformance.llm.messages import Extras, Message, Reply, Request, Usage
from conformance.llm.names import WireNames, tool_names


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None


_PLAIN_KEYS = set(_Block.__struct_fields__)


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Message(Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


def encode(model: str, request: Request) -> dict[str, Any]:
    names = tool_names(request)
    turns: list[dict[str, Any]] = []
    for message in request.messages:
        role = "assistant" if message.role == "assistant" else "user"
        blocks = _blocks(message, names)
        # The results of parallel calls must share one turn.
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    body: dict[str, Any] = {"model": model, "max_tokens": request.max_tokens, "messages": turns}
    if request.system:
        body["system"] = request.system
    if request.tools:
        body["tools"] = [names.definition(tool, "input_schema") for tool in request.tools]
    if request.json_schema is not None:
        body["output_config"] = {"format": {"type": "json_schema", "schema": _unbounded(request.json_schema)}}
    return body


def _unbounded(schema: Any) -> Any:
    """This API refuses length bounds in a reply schema."""
    if not isinstance(schema, dict):
        return schema
    bounds = {key for key in ("maxItems", "maxLength") if isinstance(schema.get(key), int)}
    return {key: _unbounded(value) for key, value in schema.items() if key not in bounds}


def _blocks(message: Message, names: WireNames) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [{"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.text}]
    text = [{"type": "text", "text": message.text}] if message.text.strip() else []
    calls = [
        {"type": "tool_use", "id": call.id, "name": names.sent(call.name), "input": call.arguments}
        for call in message.tool_calls
    ]
    if not message.extras:
        return [*text, *calls]
    # Signed blocks must come back unchanged and in their places. The API refuses a blank text.
    written = iter(calls)
    return [
        block | next(written) if block["type"] == "tool_use" else block
        for block in message.extras["content"]
        if block["type"] != "text" or block.get("text", "").strip()
    ]


def _extras(blocks: list[dict[str, Any]]) -> Extras:
    """All the blocks, if the reply's text and calls do not say everything that they hold."""
    plain = all(block["type"] in ("text", "tool_use") and block.keys() <= _PLAIN_KEYS for block in blocks)
    return UNSET if plain else {"content": blocks}


def decode(body: Any, request: Request) -> Reply:
    message = replies.shaped(body, _Message, "a Messages reply")
    counts = message.usage or _Usage()
    read = (counts.input_tokens, counts.cache_creation_input_tokens, counts.cache_read_input_tokens)
    usage = Usage(sum(count or 0 for count in read), counts.output_tokens or 0)
    text = "".join(block.text for block in message.content if block.type == "text")
    reason = message.stop_reason
    if reason == "refusal":
        raise replies.refused(text or reason, usage)
    if reason in ("max_tokens", "model_context_window_exceeded"):
        raise replies.truncated(request, usage)
    if reason is not None and reason not in ("end_turn", "tool_use", "stop_sequence"):
        raise replies.unfinished(reason, usage)
    names = tool_names(request)
    calls = tuple(
        replies.tool_call(
            block.id or f"call_{len(request.messages)}_{index}", names.given(block.name), block.input
        )
        for index, block in enumerate(message.content)
        if block.type == "tool_use"
    )
    if reason == "tool_use" and not calls:
        raise replies.unfinished("tool_use, with no call", usage)
    return replies.usable(Reply(text, calls, usage, _extras(body["content"])))
