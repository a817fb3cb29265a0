"""Requests and replies in the Chat Completions format."""

import json
from typing import Annotated, Any

from msgspec import Meta, Struct

from conformance.llm import replies
from conformance.llm.messages import Message, Reply, Request, Usage
from conformance.llm.names import WireNames, tool_names


class _Function(Struct):
    name: str
    arguments: Any = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Part(Struct):
    type: str
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    function_call: _Function | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


def encode(model: str, request: Request) -> dict[str, Any]:
    names = tool_names(request)
    system = [{"role": "system", "content": request.system}] if request.system else []
    body: dict[str, Any] = {
        "model": model,
        "messages": [*system, *(_turn(message, names) for message in request.messages)],
        "max_completion_tokens": request.max_tokens,
    }
    if request.tools:
        body["tools"] = [
            {"type": "function", "function": names.definition(tool, "parameters")} for tool in request.tools
        ]
    if request.json_schema is not None:
        schema = {"name": "reply", "schema": request.json_schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def _turn(message: Message, names: WireNames) -> dict[str, Any]:
    turn: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        turn["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        turn["content"] = message.text or None
        turn["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                # Malformed arguments are not sent back: some servers refuse the whole conversation.
                "function": {
                    "name": names.sent(call.name),
                    "arguments": json.dumps(call.arguments, ensure_ascii=False),
                },
            }
            for call in message.tool_calls
        ]
    return turn


def decode(body: Any, request: Request) -> Reply:
    completion = replies.shaped(body, _Completion, "a Chat Completions reply")
    counts = completion.usage or _Usage()
    usage = Usage(counts.prompt_tokens or 0, counts.completion_tokens or 0)
    message, reason = completion.choices[0].message, completion.choices[0].finish_reason
    if message.refusal or reason == "content_filter":
        raise replies.refused(message.refusal or "content_filter", usage)
    if reason in ("length", "model_length"):
        raise replies.truncated(request, usage)
    if reason in ("error", "abort"):
        raise replies.unfinished(reason, usage)
    made = message.tool_calls or ([_Call(message.function_call)] if message.function_call else [])
    if reason == "tool_calls" and not made:
        raise replies.unfinished("tool_calls, with no call", usage)
    names = tool_names(request)
    calls = tuple(
        replies.tool_call(
            call.id or f"call_{len(request.messages)}_{index}",
            names.given(call.function.name),
            call.function.arguments,
        )
        for index, call in enumerate(made)
    )
    text = message.content or ""
    if not isinstance(text, str):
        text = "".join(part.text for part in text if part.type == "text")
    return Reply(text, calls, usage)
