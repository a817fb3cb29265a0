"""Requests and replies in the Chat Completions format."""

import json
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, field

from conformance.llm import replies
from conformance.llm.messages import Extras, Message, Reply, Request, Usage
from conformance.llm.names import WireNames, tool_names

# Compatible servers have words of their own for these. Any other reason is a failure.
_CALLED = ("tool_calls", "function_call", "tool_use")
_FINISHED = ("", "stop", "eos", "eos_token", "end_turn", "stop_sequence", *_CALLED)
_CUT_OFF = ("length", "model_length", "max_tokens")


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
    # A filtered or failed choice may have none.
    message: _Message = field(default_factory=_Message)
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


def encode(model: str, request: Request, limit_field: str) -> dict[str, Any]:
    names = tool_names(request)
    system = [{"role": "system", "content": request.system}] if request.system else []
    body: dict[str, Any] = {
        "model": model,
        "messages": [*system, *(_turn(message, names) for message in request.messages)],
        limit_field: request.max_tokens,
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
    extras = dict(message.extras or {})
    of_calls = extras.pop("tool_calls", None) or [{}] * len(message.tool_calls)
    if message.tool_calls:
        turn["content"] = message.text or None
        turn["tool_calls"] = [
            {
                **added,
                "id": call.id,
                "type": "function",
                # Malformed arguments are not sent back: some servers refuse the whole conversation.
                "function": {
                    "name": names.sent(call.name),
                    "arguments": json.dumps(call.arguments, ensure_ascii=False),
                },
            }
            for call, added in zip(message.tool_calls, of_calls, strict=True)
        ]
    return turn | extras


def _extras(message: dict[str, Any]) -> Extras:
    """Whatever `_turn` would not write again from the reply's text and calls."""
    extras = _without(message, "role", "content", "refusal", "tool_calls", "function_call")
    if isinstance(message.get("content"), list) and message["content"]:
        extras["content"] = message["content"]
    of_calls = [_without(call, "id", "type", "function", "index") for call in message.get("tool_calls") or ()]
    if any(of_calls):
        extras["tool_calls"] = of_calls
    return extras or UNSET


def _without(fields: dict[str, Any], *known: str) -> dict[str, Any]:
    # An empty text stays: DeepSeek wants even an empty `reasoning_content` back.
    return {key: value for key, value in fields.items() if key not in known and value not in (None, [])}


def decode(body: Any, request: Request) -> Reply:
    completion = replies.shaped(body, _Completion, "a Chat Completions reply")
    counts = completion.usage or _Usage()
    usage = Usage(counts.prompt_tokens or 0, counts.completion_tokens or 0)
    message, said = completion.choices[0].message, completion.choices[0].finish_reason or ""
    reason = said.lower()
    if message.refusal or reason.startswith("content_filter"):
        raise replies.refused(message.refusal or said, usage)
    if reason in _CUT_OFF:
        raise replies.truncated(request, usage)
    if reason not in _FINISHED:
        raise replies.unfinished(said, usage)
    made = message.tool_calls or ([_Call(message.function_call)] if message.function_call else [])
    if reason in _CALLED and not made:
        raise replies.unfinished(f"{said}, with no call", usage)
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
    return replies.usable(Reply(text, calls, usage, _extras(body["choices"][0].get("message", {}))))
