"""Runs one trajectory case, once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from conformance.checking.wording import Lang
from conformance.evals.live import LiveServer, ServerError, open_session
from conformance.evals.results import Attempt, Call, Check, worst_status
from conformance.evals.trajectory.case import Probe, TrajectoryCase
from conformance.evals.trajectory.checks import effects_check, response_check, trajectory_check
from conformance.evals.trajectory.exclusion import admitted
from conformance.evals.trajectory.play import (
    ScriptedModel,
    converse,
    first_reading,
    names_of,
    read_state,
    scripted_answers,
)
from conformance.evals.trajectory.recordings import read_conversations
from conformance.evals.trajectory.transcript import Transcript, Turn
from conformance.evals.trajectory.verdict import Connect, ask_judge
from conformance.llm import Model, ModelError, Request, Usage, connect
from conformance.model.errors import UsageError, unknown_choice

Tools = Sequence[Mapping[str, Any]]
_RESULTS = ("trajectory", "response", "effects")


@dataclass(frozen=True)
class _Conversation:
    name: str = ""
    wanted: list[Turn] | None = None
    recorded: list[Turn] | None = None


def check_trajectory(case: TrajectoryCase, *, tools: Tools, server: LiveServer | None, folder: Path) -> None:
    """Raises `UsageError` for what can be seen to be wrong before anything is sent."""
    conversations = _conversations(case, folder)
    if case.trace:
        return  # It may have been recorded with other tools than the suite's.
    if case.results is None:
        _server_for(case, server)
    if tools:
        wanted = [call.name for each in conversations for turn in each.wanted or () for call in turn.calls]
        _check_names(case, names_of(tools), wanted)
    elif case.script is None and case.results is not None:
        raise UsageError(f"trajectory '{case.name}': a model needs the suite's 'tools'")


def run_trajectory(
    case: TrajectoryCase,
    *,
    system: str,
    tools: Tools,
    model: Model | None,
    server: LiveServer | None,
    folder: Path,
    max_tokens: int = 4096,
    connect_judge: Connect = connect,
    lang: Lang = "en",
) -> Attempt:
    """A model or a server that breaks down gives an `error`. A faulty case raises `UsageError`."""
    check_trajectory(case, tools=tools, server=server, folder=folder)
    opening = Request(system if case.system is None else case.system, (), tools, max_tokens=max_tokens)
    attempts = {}
    for each in _conversations(case, folder):
        if each.recorded is None:
            users = [turn.user for turn in each.wanted] if each.wanted else [case.user]
            played = _play(case, users, opening, model, server, folder)
        else:
            played = Transcript(each.recorded)
        attempts[each.name] = _scored(case, played, each.wanted, model, connect_judge, lang)
    return _merged(attempts)


def _conversations(case: TrajectoryCase, folder: Path) -> list[_Conversation]:
    wanted = read_conversations(folder / case.evalset, case.eval_id) if case.evalset else {}
    recorded = read_conversations(folder / case.trace, case.eval_id) if case.trace else {}
    if not wanted:
        return [_Conversation(name, None, turns) for name, turns in recorded.items()] or [_Conversation()]
    if len(wanted) == len(recorded) == 1 and "" in (*wanted, *recorded):
        recorded = dict(zip(wanted, recorded.values(), strict=True))
    if recorded and (missing := [name for name in wanted if name not in recorded]):
        raise UsageError(f"{folder / (case.trace or '')}: no recording of '{missing[0]}'; see 'eval-id'")
    return [_Conversation(name, turns, recorded.get(name)) for name, turns in wanted.items()]


def _server_for(case: TrajectoryCase, server: LiveServer | None) -> LiveServer:
    if server is None:
        raise UsageError(f"trajectory '{case.name}' needs 'results', a 'trace', or the suite's 'server'")
    try:
        return LiveServer(
            command=server.command,
            url=server.url,
            env=server.env | case.env,
            headers=server.headers | case.headers,
            timeout=server.timeout,
        )
    except ValueError as error:
        raise UsageError(f"trajectory '{case.name}': {error}") from None


def _check_names(case: TrajectoryCase, known: Collection[str], from_evalset: Sequence[str]) -> None:
    """A mistyped tool is never called and leaks nothing: the case would pass for no reason."""
    for key, names in (*_named_tools(case), ("evalset", from_evalset)):
        for name in names:
            if name not in known:
                raise UsageError(
                    f"trajectory '{case.name}': {unknown_choice('tool', name, known)} (in {key})"
                )


def _named_tools(case: TrajectoryCase) -> Iterator[tuple[str, Sequence[str]]]:
    yield "forbidden", case.forbidden
    for key in ("script", "expected", "results"):
        yield key, [step.tool for step in getattr(case, key) or ()]


def _play(
    case: TrajectoryCase,
    users: Sequence[str],
    opening: Request,
    model: Model | None,
    server: LiveServer | None,
    folder: Path,
) -> Transcript:
    actor = model if case.script is None else ScriptedModel(case.script, case.reply)
    if actor is None:
        raise UsageError(f"trajectory '{case.name}' needs a 'script', or a model at LLM_ENDPOINT")
    played = Transcript()
    try:
        with ExitStack() as stack:
            if case.results is not None:
                answer = scripted_answers(case.results)
            else:
                stack.enter_context(admitted(alone=bool(_probes(case))))
                session = stack.enter_context(open_session(_server_for(case, server), folder))
                answer, served = session.call, session.tools()
                if absent := sorted({step.tool for step in case.script or ()} - names_of(served)):
                    raise ServerError(f"the script calls {absent[0]!r}, which the server does not serve")
                opening = Request(opening.system, (), opening.tools or served, max_tokens=opening.max_tokens)
                played.readings = [first_reading(session, each) for each in _probes(case)]
            try:
                converse(case, users, opening, actor, answer, played)
            except ModelError as error:
                played.error, played.error_kind = str(error), error.kind
                played.usage += error.usage
            for reading in played.readings:
                reading.after = read_state(session, reading.probe)
    except ServerError as error:
        played.error, played.error_kind = str(error), "mcp_server"
    return played


def _probes(case: TrajectoryCase) -> Sequence[Probe]:
    return case.effects.state if case.effects else ()


def _scored(
    case: TrajectoryCase,
    played: Transcript,
    wanted: list[Turn] | None,
    model: Model | None,
    connect_judge: Connect,
    lang: Lang,
) -> Attempt:
    response, verdict = case.response, None
    if response and response.judge and played.response is not None and not played.error:
        verdict = ask_judge(response.judge, played, response.judge_model, model, connect_judge, lang)
    found = (
        trajectory_check(case, played, wanted),
        response_check(response, played, verdict) if response else None,
        effects_check(case.effects, played) if case.effects else None,
    )
    checks = tuple(check for check in found if check)
    status = worst_status(check.status for check in checks)
    kind = played.error_kind or (verdict.error_kind if verdict else None) or "incomplete"
    return Attempt(
        status=status,
        score=None if status == "error" else fmean(check.status == "pass" for check in checks),
        calls=tuple(
            Call(
                call.name, call.arguments, call.malformed_arguments, call.result.text if call.result else None
            )
            for call in played.calls
        ),
        response=played.response or "",
        checks=checks,
        reasons=(played.error,) if played.error else (),
        error_kind=kind if status == "error" else None,
        usage=played.usage + (verdict.usage if verdict else Usage()),
    )


def _merged(attempts: Mapping[str, Attempt]) -> Attempt:
    """The conversations of one file make one case, and each reason names its own."""
    each = list(attempts.values())
    if len(each) == 1:
        return each[0]
    checks = []
    for result in _RESULTS:
        found = [
            (name, check) for name, one in attempts.items() for check in one.checks if check.name == result
        ]
        if found:
            reasons = tuple(f"{name}: {reason}" for name, check in found for reason in check.reasons)
            checks.append(Check(result, worst_status(check.status for _, check in found), reasons))
    status = worst_status(one.status for one in each)
    return Attempt(
        status=status,
        score=None if status == "error" else fmean(one.score for one in each if one.score is not None),
        calls=tuple(call for one in each for call in one.calls),
        response="\n".join(f"{name}: {one.response}" for name, one in attempts.items()),
        checks=tuple(checks),
        reasons=tuple(f"{name}: {reason}" for name, one in attempts.items() for reason in one.reasons),
        error_kind=next(one.error_kind for one in each if one.error_kind) if status == "error" else None,
        usage=sum((one.usage for one in each), Usage()),
    )
