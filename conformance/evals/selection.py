"""A tool-selection case on a track: one request, and nothing executed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.evals.cases import Case, Critic, Rubric, WrittenCall
from conformance.evals.critics import moment, number
from conformance.evals.results import Attempt, Call
from conformance.evals.scoring import Definition, definition_of, score_calls
from conformance.llm import Message, Model, ModelError, Request, ToolCall, import_extra
from conformance.model.errors import unknown_choice


def calls_of(written: Sequence[WrittenCall] | None) -> tuple[Call, ...]:
    return tuple(Call(call.tool, call.arguments) for call in written or ())


def conversation(case: Case) -> Iterator[Message]:
    for position, turn in enumerate(case.context):
        calls = tuple(
            ToolCall(f"context_{position}_{index}", call.tool, call.arguments)
            for index, call in enumerate(turn.calls)
        )
        yield Message(turn.role, turn.text, calls)
        for call, past in zip(calls, turn.calls, strict=True):
            yield Message("tool", past.result, tool_call_id=call.id)
    yield Message("user", case.user)


def ask(model: Model, request: Request) -> Attempt:
    """What the model did, not yet scored."""
    try:
        reply = model.complete(request)
    except ModelError as error:
        return Attempt(status="error", reasons=(str(error),), error_kind=error.kind, usage=error.usage)
    calls = tuple(Call(call.name, call.arguments, call.malformed_arguments) for call in reply.tool_calls)
    return Attempt(status="pass", calls=calls, response=reply.text, usage=reply.usage)


def scored(made: Attempt, case: Case, track: str, tools: Sequence[Definition], rubric: Rubric) -> Attempt:
    if made.status == "error":
        return made
    expected, critics = case.expectation(track)
    marked = score_calls(calls_of(expected), made.calls, critics=critics, rubric=rubric, tools=tools)
    return replace(marked, response=made.response, usage=made.usage)


def mistakes(case: Case, track: str, tools: Sequence[Definition]) -> Iterator[tuple[str, str]]:
    """What would make the case judge nothing, or fail whatever the model does; each with its key."""
    expected, critics = case.expectation(track)
    if expected is None:
        yield "expected", "key 'expected' is missing: write `expected = []` for no call, or use --capture"
        return
    own = case.on_track.get(track)
    calls_key = f"on-track.{track}.expected" if own and own.expected is not None else "expected"
    critics_key = f"on-track.{track}.critics" if own and own.critics is not None else "critics"
    if len(expected) > 1:
        import_extra("scipy")
    for index, call in enumerate(expected):
        tool = definition_of(call.tool, tools)
        if tool is None:
            yield f"{calls_key}[{index}].tool", unknown_choice("tool", call.tool, [t["name"] for t in tools])
        elif (known := _arguments(tool)) is not None:
            for name in call.arguments.keys() - known:
                text = unknown_choice("argument", name, known) if known else f"{call.tool} takes no argument"
                yield f"{calls_key}[{index}].arguments", text
    for index, critic in enumerate(critics):
        for text in _critic_mistakes(critic, critics[:index], expected, tools):
            yield f"{critics_key}[{index}]", text


def _arguments(tool: Definition) -> set[str] | None:
    """None if the schema does not name them all."""
    schema = tool.get("inputSchema", {})
    others = schema.get("additionalProperties", False) is not False
    composed = schema.keys() & {"$ref", "allOf", "anyOf", "oneOf", "patternProperties"}
    return None if others or composed or "properties" not in schema else set(schema["properties"])


def _critic_mistakes(
    critic: Critic, earlier: Sequence[Critic], expected: Sequence[WrittenCall], tools: Sequence[Definition]
) -> Iterator[str]:
    def applies(each: Critic, call: WrittenCall) -> bool:
        return not each.tool or definition_of(each.tool, tools) is definition_of(call.tool, tools)

    calls = [call for call in expected if applies(critic, call)]
    if not calls:
        yield f"the critic of '{critic.argument}' applies to no expected call"
        return
    known = {name for call in calls for name in call.arguments}
    for call in calls:
        known |= set((definition_of(call.tool, tools) or {}).get("inputSchema", {}).get("properties", {}))
    if critic.argument not in known:
        yield unknown_choice("argument", critic.argument, known)
    if any(other.argument == critic.argument and applies(other, call) for other in earlier for call in calls):
        yield f"argument '{critic.argument}' already has a critic"
    for value in (call.arguments[critic.argument] for call in calls if critic.argument in call.arguments):
        if critic.kind == "numeric" and number(value) is None:
            yield f"the expected {critic.argument}, {value!r}, is not a number"
        if critic.kind == "datetime" and moment(value) is None:
            yield f"the expected {critic.argument}, {value!r}, is not a date or a time"
