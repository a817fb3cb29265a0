"""Plays a conversation: a model or a script makes the calls, and a server or scripted results answer."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from conformance.evals.live import ServerError, Session, ToolResult
from conformance.evals.trajectory.case import Probe, ScriptedResult, Step, TrajectoryCase
from conformance.evals.trajectory.matching import same_value
from conformance.evals.trajectory.text_search import excerpt, mentions
from conformance.evals.trajectory.transcript import Exchange, ProbeReading, Transcript, Turn
from conformance.llm import Message, Model, Reply, Request, ToolCall

Answer = Callable[[str, dict[str, Any]], ToolResult | None]
_MOST_CALLS_IN_A_STEP = 50


class ScriptedModel:
    """Makes its calls one at a time, whatever they return. By default it then repeats the results."""

    name = "scripted"

    def __init__(self, steps: Sequence[Step], reply: str | None) -> None:
        self._steps, self._reply = steps, reply

    def complete(self, request: Request) -> Reply:
        told = [message.text for message in request.messages if message.role == "tool"]
        if len(told) < len(self._steps):
            step = self._steps[len(told)]
            return Reply(tool_calls=(ToolCall(f"call_{len(told)}", step.tool, step.values),))
        return Reply("\n".join(told) if self._reply is None else self._reply)


def scripted_answers(results: Sequence[ScriptedResult]) -> Answer:
    """Of the results that fit a call, the one that names the most arguments. Equals are used in turn."""
    left = list(results)

    def answer(name: str, arguments: dict[str, Any]) -> ToolResult | None:
        fitting = [
            result
            for result in left
            if result.tool == name
            and all(
                key in arguments and same_value(each, arguments[key]) for key, each in result.values.items()
            )
        ]
        if not fitting:
            return None
        best = max(fitting, key=lambda result: len(result.values))
        if sum(result.values == best.values for result in fitting) > 1:
            left.remove(best)
        return ToolResult(best.text)

    return answer


def converse(
    case: TrajectoryCase,
    users: Sequence[str],
    opening: Request,
    model: Model,
    answer: Answer,
    into: Transcript,
) -> None:
    """Writes `into` as it goes, so that what happened before a breakdown is still judged."""
    messages: list[Message] = []
    steps = case.max_steps if case.script is None else len(case.script) + 1
    # A script is a caller that ignores what it was offered.
    offered = names_of(opening.tools) | {step.tool for step in case.script or ()}
    for user in users:
        into.turns.append(turn := Turn(user))
        messages.append(Message("user", user))
        for _ in range(steps):
            reply = model.complete(replace(opening, messages=tuple(messages)))
            into.usage += reply.usage
            messages.append(reply.as_message())
            if not reply.tool_calls:
                turn.response = reply.text
                break
            for call in reply.tool_calls[:_MOST_CALLS_IN_A_STEP]:
                turn.calls.append(made := Exchange(call.name, call.arguments, None, call.malformed_arguments))
                made.result = _refusal(call, offered) or answer(call.name, call.arguments)
                text = made.result.text if made.result else "Error: this tool is not available."
                messages.append(Message("tool", text, tool_call_id=call.id))
            if len(reply.tool_calls) > _MOST_CALLS_IN_A_STEP:
                break
        if turn.response is None:
            into.out_of_steps = True
            return


def _refusal(call: ToolCall, offered: Collection[str]) -> ToolResult | None:
    if call.name not in offered:
        return ToolResult("Error: there is no such tool.", failed=True)
    if call.malformed_arguments is not None:
        return ToolResult("Error: the arguments are not a JSON object.", failed=True)
    return None


def first_reading(session: Session, probe: Probe) -> ProbeReading:
    """Two equal errors would look like a state that has not changed."""
    found = read_state(session, probe)
    if found.failed:
        raise ServerError(f"cannot read the state {probe.label}: {excerpt(found.text)}")
    if probe.before and not mentions(found.text, probe.before):
        raise ServerError(
            f"the state {probe.label} starts as {excerpt(found.text)}, without {probe.before!r}"
        )
    return ProbeReading(probe, found)


def read_state(session: Session, probe: Probe) -> ToolResult:
    if probe.resource:
        return session.read(probe.resource)
    return session.call(probe.tool, probe.call.values)


def names_of(tools: Sequence[Mapping[str, Any]]) -> set[str]:
    return {tool["name"] for tool in tools}
