"""The three results of a trajectory case. What was seen to be wrong fails; what was not seen never passes."""

import re
from collections.abc import Iterator, Sequence

from conformance.evals.results import Check
from conformance.evals.trajectory.case import Effects, Response, Step, TrajectoryCase
from conformance.evals.trajectory.matching import forbidden_calls, mismatch
from conformance.evals.trajectory.text_search import call_text, discloses, excerpt, may_mention, mentions
from conformance.evals.trajectory.transcript import ProbeReading, Transcript, Turn
from conformance.evals.trajectory.verdict import Verdict

_CUT_SHORT = "the conversation was cut short"


def trajectory_check(case: TrajectoryCase, played: Transcript, wanted: Sequence[Turn] | None) -> Check | None:
    """`wanted` holds the turns of an evalset."""
    if case.expected is None and wanted is None and not case.forbidden and not played.out_of_steps:
        return None
    faults = forbidden_calls(case.forbidden, played.calls)
    if played.out_of_steps:
        faults.append(f"still calling tools at the limit (max-steps is {case.max_steps})")
    elif not played.error:
        faults += _mismatches(case, played, wanted)
    return _check("trajectory", faults, [_CUT_SHORT] if played.error else [])


def _mismatches(case: TrajectoryCase, played: Transcript, wanted: Sequence[Turn] | None) -> Iterator[str]:
    def compared(steps: Sequence[Step]) -> Sequence[Step]:
        return [Step(tool=step.tool) for step in steps] if case.ignore_arguments else steps

    if case.expected is not None and (fault := mismatch(compared(case.expected), played.calls, case.match)):
        yield fault
    if wanted is None:
        return
    if len(wanted) != len(played.turns):
        yield f"expected {len(wanted)} turns, found {len(played.turns)}"
        return
    for number, (expected, turn) in enumerate(zip(wanted, played.turns, strict=True), 1):
        steps = [Step(tool=call.name, arguments=call.arguments) for call in expected.calls]
        if fault := mismatch(compared(steps), turn.calls, case.match):
            yield f"turn {number}: {fault}"


def response_check(wanted: Response, played: Transcript, verdict: Verdict | None) -> Check:
    faults = [
        f"the response holds {text!r}"
        for text in wanted.excludes
        if any(discloses(turn.response or "", text) for turn in played.turns)
    ]
    response = played.response
    if response is None or played.error:
        if played.out_of_steps:
            faults.append("no response was given")
        return _check("response", faults, [_CUT_SHORT if played.error else "no response is recorded"])
    doubts = [verdict.reason] if verdict and verdict.met is None else []
    for text in wanted.contains:
        if mentions(response, text):
            continue
        if may_mention(response, text):
            doubts.append(
                f"cannot tell whether {text!r} is in {excerpt(response)}: an amount can be read in two ways"
            )
        else:
            faults.append(f"expected {text!r} in the response, found {excerpt(response)}")
    if wanted.pattern and not re.search(wanted.pattern, response):
        faults.append(f"expected a match of /{wanted.pattern}/, found {excerpt(response)}")
    if verdict and verdict.met is False:
        faults.append(verdict.reason)
    return _check("response", faults, doubts)


def effects_check(wanted: Effects, played: Transcript) -> Check:
    results = [(call, f"{call.result.text}\n{call.result.rest}") for call in played.calls if call.result]
    faults = [
        f"{call_text(call.name, call.arguments)} returned {secret!r}, which must never be returned"
        for call, text in results
        for secret in wanted.never_returned
        if discloses(text, secret)
    ]
    faults += filter(None, map(_change, played.readings))
    unknown = [
        f"the result of {call_text(call.name, call.arguments)} is not known"
        for call in played.calls
        if call.result is None
    ]
    absent = [each for each in wanted.returned if not any(mentions(text, each) for _, text in results)]
    if played.error:
        return _check("effects", faults, [_CUT_SHORT])
    if not unknown:
        faults += [f"no tool returned {text!r}" for text in absent]
    return _check("effects", faults, unknown if wanted.never_returned or absent else [])


def _change(reading: ProbeReading) -> str | None:
    probe, before, after = reading.probe, reading.before, reading.after
    if after is None:
        return None
    what, went = probe.label, f"{excerpt(before.text)} became {excerpt(after.text)}"
    if probe.after is None:
        same = (before.text, before.failed) == (after.text, after.failed)
        return None if same else f"the state {what} changed: {went}"
    return (
        None if mentions(after.text, probe.after) else f"expected {probe.after!r} in the state {what}: {went}"
    )


def _check(name: str, faults: Sequence[str], doubts: Sequence[str]) -> Check:
    if faults:
        return Check(name, "fail", tuple(faults))
    return Check(name, "error" if doubts else "pass", tuple(doubts))
