"""Asks the judge whether a response meets a criterion."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from conformance.checking.wording import Lang
from conformance.evals.trajectory.transcript import Transcript
from conformance.llm import Endpoint, Model, ModelError, Usage, endpoint_from_env
from conformance.model.errors import UsageError

Connect = Callable[[Endpoint], Model]

_TASK = (
    "The work is a conversation between a user and an assistant that has tools. "
    "Mark only the assistant's last response, against this criterion: "
)


@dataclass(frozen=True)
class Verdict:
    met: bool | None  # None: the judge gave no verdict
    reason: str
    usage: Usage = field(default_factory=Usage)
    error_kind: str | None = None


def ask_judge(
    criterion: str, played: Transcript, name: str | None, tested: Model | None, connect: Connect, lang: Lang
) -> Verdict:
    from conformance.judge.rubric import SCALE, Dimension, Rubric
    from conformance.judge.run import judge_text

    dimension = Dimension(
        id="criterion",
        points=1,
        evidence="the words of the last response that bear on the criterion",
        none="the response does not meet the criterion",
        part="it meets only a part of it",
        all="it meets all of it",
    )
    try:
        judge = _judge(name, tested, connect)
        if judge is None:
            reason = "the judge was skipped, which is not a pass: set LLM_ENDPOINT and LLM_MODEL"
            return Verdict(None, reason, error_kind="judge_skipped")
        rubric = Rubric(task=_TASK + criterion, threshold=SCALE, dimensions=(dimension,))
        judgement = judge_text(_written(played), rubric, judge, lang=lang)
    except ModelError as error:
        return Verdict(None, f"the judge gave no verdict: {error}", error.usage, error.kind)
    except UsageError as error:
        return Verdict(None, f"the judge was skipped: {error}", error_kind="judge_skipped")
    mark, usage = judgement.dimensions[0], Usage(judgement.input_tokens, judgement.output_tokens)
    if mark.claimed == mark.maximum and not judgement.passed:
        return Verdict(None, "the judge approved, but quoted nothing that was said", usage, "malformed")
    return Verdict(judgement.passed, f"the judge finds {criterion!r} not met: {mark.reason}", usage)


def _judge(name: str | None, tested: Model | None, connect: Connect) -> Model | None:
    """One judge for all the models of a suite, where there is one: each would favour itself."""
    if tested and not (name or os.environ.get("LLM_MODEL", "").strip()):
        return tested
    endpoint = endpoint_from_env(name)
    return connect(endpoint) if endpoint else None


def _written(played: Transcript) -> str:
    lines = []
    for turn in played.turns:
        lines.append(f"User: {turn.user}")
        for call in turn.calls:
            lines.append(f"Tool call: {call.name} {json.dumps(call.arguments, ensure_ascii=False)}")
            lines += [f"Tool result: {call.result.text}"] if call.result else []
        lines.append(f"Response: {turn.response or ''}")
    return "\n".join(lines)
