"""Reads conversations from files: Chat Completions messages, and ADK's evalsets in all their forms."""

import json
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from conformance.evals.live import ToolResult
from conformance.evals.trajectory.transcript import Exchange, Turn
from conformance.llm.json_reply import strict_json
from conformance.llm.replies import tool_call
from conformance.model.errors import UsageError, unknown_choice
from conformance.source.decoding import DecodingError, decode
from conformance.source.records import convert

# ADK's own plumbing, which it leaves out of trajectories too.
_PLUMBING = ("adk_request_confirmation", "adk_request_credential")
_USERS_DATA = ("args", "response", "tool_input", "mock_tool_output")


class _Function(Struct):
    """A call, or the response to one."""

    name: str
    id: str | None = None
    args: dict[str, Any] | None = None
    response: Any = None


class _Part(Struct):
    text: str | None = None
    thought: bool | None = None
    function_call: _Function | None = None
    function_response: _Function | None = None


class _Content(Struct):
    parts: list[_Part] | None = None


class _Event(Struct):
    content: _Content | None = None


class _Intermediate(Struct, forbid_unknown_fields=True):
    """Closed, as in ADK: calls under a mistyped key would otherwise read as no call."""

    tool_uses: list[_Function] | None = None
    tool_responses: list[_Function] | None = None
    intermediate_responses: Any = None
    invocation_events: list[_Event] | None = None


class _Invocation(Struct):
    user_content: _Content
    final_response: _Content | None = None
    intermediate_data: _Intermediate | None = None


class _EvalCase(Struct):
    eval_id: str
    conversation: list[_Invocation] | None = None


class _EvalSet(Struct):
    eval_cases: list[_EvalCase]


class _LegacyUse(Struct):
    tool_name: str
    tool_input: dict[str, Any] | None = None
    mock_tool_output: Any = None


class _LegacyTurn(Struct):
    query: str
    expected_tool_use: list[_LegacyUse] | None = None
    reference: str | None = None


class _LegacyCase(Struct):
    name: str
    data: list[_LegacyTurn]


class _ChatFunction(Struct):
    name: str
    arguments: Any = None


class _ChatCall(Struct):
    function: _ChatFunction
    id: str | None = None


class _ChatPart(Struct):
    type: str = "text"
    text: str = ""


class _ChatMessage(Struct):
    role: str
    content: str | list[_ChatPart] | None = None
    tool_calls: list[_ChatCall] | None = None
    function_call: _ChatFunction | None = None
    tool_call_id: str | None = None


def read_conversations(path: Path, only: str | None = None) -> dict[str, list[Turn]]:
    """By id, which is "" in a file that holds one conversation with no name."""
    try:
        found = _conversations(strict_json(decode(path.read_bytes()).text), str(path))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except (DecodingError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid JSON: {error}") from None
    conversations = dict(found)
    if not conversations:
        raise UsageError(f"{path}: holds no conversation")
    if len(conversations) < len(found):
        raise UsageError(f"{path}: two of its cases have the same id")
    if only is not None and "" not in conversations:
        if only not in conversations:
            raise UsageError(f"{path}: {unknown_choice('eval-id', only, conversations)}")
        conversations = {only: conversations[only]}
    for name, turns in conversations.items():
        if not turns:
            which = f"'{name}' has no recorded turn (a scenario cannot be scored)" if name else "has no turn"
            raise UsageError(f"{path}: {which}")
    return conversations


def _conversations(data: Any, origin: str) -> list[tuple[str, list[Turn]]]:
    if isinstance(data, dict) and "messages" in data:
        data = data["messages"]
    if isinstance(data, dict):
        cases = convert(_snake_case(data), _EvalSet, origin).eval_cases
        return [(case.eval_id, [*map(_adk_turn, case.conversation or ())]) for case in cases]
    first = data[0] if isinstance(data, list) and data and isinstance(data[0], dict) else {}
    if "role" in first:
        return [("", _chat_turns(convert(data, list[_ChatMessage], origin), origin))]
    if "data" in first:
        named = convert(_snake_case(data), list[_LegacyCase], origin)
        return [(case.name, [*map(_legacy_turn, case.data)]) for case in named]
    return [("", [*map(_legacy_turn, convert(_snake_case(data), list[_LegacyTurn], origin))])]


def _snake_case(value: Any) -> Any:
    """The format's keys only: those of arguments and results are the user's."""
    if isinstance(value, list):
        return [*map(_snake_case, value)]
    if not isinstance(value, dict):
        return value
    items = ((re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower(), item) for key, item in value.items())
    return {key: item if key in _USERS_DATA else _snake_case(item) for key, item in items}


def _adk_turn(invocation: _Invocation) -> Turn:
    data = invocation.intermediate_data or _Intermediate()
    parts = [
        part for event in data.invocation_events or () if event.content for part in event.content.parts or ()
    ]
    uses = [*(data.tool_uses or ()), *(part.function_call for part in parts if part.function_call)]
    answers = [
        *(data.tool_responses or ()),
        *(part.function_response for part in parts if part.function_response),
    ]
    calls = [(use.id, Exchange(use.name, use.args or {})) for use in uses]
    for answer in answers:
        named = [(id_, call) for id_, call in calls if call.name == answer.name]
        if not _attach(named, answer.id, _result(answer.response)):
            # A result shows that there was a call, and may hold what must never be returned.
            calls.append((answer.id, Exchange(answer.name, {}, _result(answer.response))))
    made = [call for _, call in calls if call.name not in _PLUMBING]
    return Turn(_said(invocation.user_content) or "", made, _said(invocation.final_response))


def _attach(calls: list[tuple[str | None, Exchange]], id_: str | None, result: ToolResult | None) -> bool:
    """To the first call with that id that waits for one. A long-running tool answers several times."""
    fitting = [call for its_id, call in calls if its_id == id_] or [call for _, call in calls]
    if not fitting:
        return False
    call = next((call for call in fitting if call.result is None), fitting[-1])
    if result:
        call.result = ToolResult(f"{call.result.text}\n{result.text}") if call.result else result
    return True


def _said(content: _Content | None) -> str | None:
    if content is None:
        return None
    return "\n".join(part.text for part in content.parts or () if part.text and not part.thought)


def _result(value: Any) -> ToolResult | None:
    if value is None:
        return None
    return ToolResult(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _legacy_turn(turn: _LegacyTurn) -> Turn:
    calls = [
        Exchange(use.tool_name, use.tool_input or {}, _result(use.mock_tool_output))
        for use in turn.expected_tool_use or ()
        if use.tool_name not in _PLUMBING
    ]
    return Turn(turn.query, calls, turn.reference)


def _chat_turns(messages: list[_ChatMessage], origin: str) -> list[Turn]:
    turns: list[Turn] = []
    calls: list[tuple[str | None, Exchange]] = []
    for index, message in enumerate(messages):
        text = _chat_text(message, f"{origin}: message {index + 1}")
        if message.role in ("system", "developer"):
            continue
        if message.role == "user" or not turns:
            turns.append(Turn(text if message.role == "user" else ""))
        if message.role == "assistant":
            asked = message.tool_calls or (
                [_ChatCall(message.function_call)] if message.function_call else []
            )
            for each in asked:
                call = tool_call("", each.function.name, each.function.arguments)
                calls.append((each.id, Exchange(call.name, call.arguments, None, call.malformed_arguments)))
                turns[-1].calls.append(calls[-1][1])
            turns[-1].response = None if asked else text
        elif message.role in ("tool", "function"):
            if not _attach(calls, message.tool_call_id, ToolResult(text)):
                raise UsageError(f"{origin}: message {index + 1} is a tool's result, but follows no call")
        elif message.role != "user":
            raise UsageError(f"{origin}: message {index + 1} has the unknown role {message.role!r}")
    return turns


def _chat_text(message: _ChatMessage, origin: str) -> str:
    if not isinstance(message.content, list):
        return message.content or ""
    if any(part.type in ("tool_use", "tool_result") for part in message.content):
        raise UsageError(f"{origin} is in Anthropic's format; a trace holds Chat Completions messages")
    return "\n".join(part.text for part in message.content)
