"""What the text, JUnit and HTML reports of `eval` say."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conformance.checking.translation import Words
from conformance.evals.results import (
    STATUSES,
    Attempt,
    Call,
    CaseResult,
    Results,
    counts,
    mean_score,
    worst_status,
)
from conformance.report.figures import NO_FIGURE, TONES, Cell, Mark, Table, cells, figure

_VERDICTS = {0: "pass", 1: "fail", 2: "error"}


class Column(NamedTuple):
    """The cases that one model ran on one track."""

    label: str
    model: str
    track: str
    baseline: bool
    cases: list[CaseResult]


def verdict(results: Results) -> str:
    return _VERDICTS[results.exit_status]


def columns(results: Results) -> list[Column]:
    found = []
    for model, track in _pairs(results):
        label = model if len(results.tracks) == 1 else f"{model} / {track}"
        found.append(Column(label, model, track, track in results.baseline_tracks, results.of(model, track)))
    return found


def _pairs(results: Results) -> list[tuple[str, str]]:
    ran = dict.fromkeys((case.model, case.track) for case in results.cases)
    ordered = [(model.name, track) for model in results.models for track in results.tracks]
    return [pair for pair in dict.fromkeys([*ordered, *ran]) if pair in ran]


def scripted_notice(results: Results, say: Words) -> str | None:
    scripted = sum(case.scripted for case in results.cases)
    if not scripted:
        return None
    total = len(results.cases)
    share = "" if scripted == total else " " + say("in {n} of {total} results", n=scripted, total=total)
    return say(
        "The model was scripted{share}: fixed or recorded calls were played, and no model chose them.",
        share=share,
    )


def notes(results: Results, say: Words) -> list[str]:
    compared = [
        say("Track {track} is there for comparison: its failures do not fail the run.", track=track)
        for track in results.baseline_tracks
    ]
    hidden = sum(
        attempt.status == "error"
        for case in results.cases
        if case.status == "fail"
        for attempt in case.repeats
    )
    unscored = say("In failed cases, {n} {n:repeat|repeats} ended in an error, with no score.", n=hidden)
    return [*(say.message("eval", note) for note in results.notes), *compared, *[unscored] * bool(hidden)]


def tally(results: Results, say: Words) -> str:
    """Failures that do not fail the run are counted apart."""
    excused = sum(case.status == "fail" and case.track in results.baseline_tracks for case in results.cases)
    found = counts(results.cases)
    text = say(
        "{passed} passed, {warned} warned, {failed} failed",
        passed=found["pass"],
        warned=found["warn"],
        failed=found["fail"] - excused,
    )
    text += f", {say.counted(found['error'], 'error')}"
    return text + (say("; {n} failed on a track that is there for comparison", n=excused) if excused else "")


def totals(results: Results, say: Words) -> Table:
    rows = []
    for column in columns(results):
        used = [case.usage for case in column.cases]
        rows.append(
            [
                *cells(column.label, figure(mean_score(column.cases), say)),
                *(Cell(str(n), TONES[status] if n else "") for status, n in counts(column.cases).items()),
                *cells(say.number(sum(each.input_tokens for each in used), ",")),
                *cells(say.number(sum(each.output_tokens for each in used), ",")),
            ]
        )
    first = say("model") if len(results.tracks) == 1 else say("model / track")
    return Table(
        [first, say("mean score"), *map(say.term, STATUSES), say("tokens in"), say("tokens out")], rows
    )


def side_by_side(results: Results, say: Words) -> Table:
    shown = columns(results)
    by_name = [{case.case: case for case in column.cases} for column in shown]
    names = dict.fromkeys(case.case for case in results.cases)
    rows = [[Cell(name), *(outcome(cases.get(name), say) for cases in by_name)] for name in names]
    return Table([say("case"), *(column.label for column in shown)], rows)


def outcome(case: CaseResult | None, say: Words) -> Cell:
    if case is None:
        return Cell(NO_FIGURE)
    score = "" if case.score is None else f" {figure(case.score, say)}"
    spread = f" ±{figure(case.deviation, say)}" if len(case.scores) > 1 else ""
    return Cell(f"{say.term(case.status)}{score}{spread}", TONES[case.status])


def checks(results: Results, say: Words) -> Table:
    """The trajectory, the response and the effects, each with its worst status over the repeats."""
    names = list(dict.fromkeys(c.name for case in results.cases for a in case.repeats for c in a.checks))
    shown = columns(results)
    rows = [
        [
            Cell(case.case if len(shown) == 1 else f"{case.case} ({column.label})"),
            *(_check(case, name, say) for name in names),
        ]
        for column in shown
        for case in column.cases
        if any(attempt.checks for attempt in case.repeats)
    ]
    return Table([say("case"), *map(say.term, names)], rows)


def _check(case: CaseResult, name: str, say: Words) -> Cell:
    found = [check.status for attempt in case.repeats for check in attempt.checks if check.name == name]
    return Cell(say.term(worst_status(found)), TONES[worst_status(found)]) if found else Cell(NO_FIGURE)


def marks(results: Results, say: Words) -> list[Mark]:
    found = []
    for column in columns(results):
        scores = [score for case in column.cases if (score := case.score) is not None]
        mean = mean_score(column.cases)
        caption = (
            say("{figure} over {n} {n:case|cases}", figure=figure(mean, say), n=len(scores))
            if scores
            else say("no score")
        )
        found.append(Mark(column.label, caption, mean, min(scores, default=None), max(scores, default=None)))
    return found


def telling_attempts(case: CaseResult) -> list[Attempt]:
    """The worst repeat, and each other that ended in an error of its own."""
    errors = {each.reasons: each for each in case.repeats if each.status == "error"}
    errors.pop(case.worst.reasons, None)
    return [case.worst, *errors.values()]


def account(case: CaseResult, say: Words) -> Iterator[tuple[str, Cell]]:
    """Labelled lines that say what was asked, expected and done."""
    if case.user:
        yield say("user"), Cell(case.user)
    if len(case.repeats) > 1:
        each = ", ".join(say.term(attempt.status) for attempt in case.repeats)
        yield say("repeats"), Cell(say("{statuses} (the worst is shown)", statuses=each))
    if case.expected or case.kind == "selection":
        yield from _calls(say("expected"), case.expected, say)
    for attempt in telling_attempts(case):
        yield from attempt_account(attempt, say)


def attempt_account(attempt: Attempt, say: Words) -> Iterator[tuple[str, Cell]]:
    if attempt.calls or attempt.status != "error":
        yield from _calls(say("actual"), attempt.calls, say)
    if attempt.response:
        yield say("reply"), Cell(attempt.response)
    for term in attempt.details:
        if term.credit < 1 and term.argument is not None:
            values = say(
                "expected {wanted}, got {given}", wanted=_value(term.expected), given=_value(term.actual)
            )
            credit = say("{critic}: {credit:.2f} of 1", critic=term.critic, credit=term.credit)
            yield say("argument"), Cell(f"{term.tool}.{term.argument}{say(':')} {values} ({credit})")
    for check in attempt.checks:
        for reason in check.reasons or [""]:
            why = f"{say(':')} {say.message('eval', reason)}" if reason else ""
            yield say.term(check.name), Cell(say.term(check.status) + why, TONES[check.status])
    for reason in attempt.reasons:
        label, why = say("error" if attempt.status == "error" else "cause"), say.message("eval", reason)
        yield label, Cell(f"[{attempt.error_kind}] {why}" if attempt.error_kind else why)


def headline(case: CaseResult, say: Words) -> str:
    worst = case.worst
    failed = [
        f"{say.term(check.name)}{say(':')} {say.message('eval', reason)}"
        for check in worst.checks
        if check.status != "pass"
        for reason in check.reasons[:1] or [say.term(check.status)]
    ]
    reasons = (say.message("eval", reason) for reason in worst.reasons)
    return f"{say(';')} ".join([*failed, *reasons]) or outcome(case, say).text


def _calls(label: str, calls: Sequence[Call], say: Words) -> Iterator[tuple[str, Cell]]:
    if not calls:
        yield label, Cell(say("no call"))
    for call in calls:
        arguments = ", ".join(f"{name}={_value(value)}" for name, value in call.arguments.items())
        if call.malformed_arguments is not None:
            arguments = say("not a JSON object: {text}", text=call.malformed_arguments)
        yield label, Cell(f"{call.name}({arguments})")
        if call.result is not None:
            yield say("result"), Cell(call.result)


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
