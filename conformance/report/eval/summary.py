"""What the text, JUnit and HTML reports of `eval` say."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
from conformance.report.terminal import counted

SCRIPTED = "The model was scripted"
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


def scripted_notice(results: Results) -> str | None:
    scripted = sum(case.scripted for case in results.cases)
    if not scripted:
        return None
    share = "" if scripted == len(results.cases) else f" in {scripted} of {len(results.cases)} results"
    return f"{SCRIPTED}{share}: fixed or recorded calls were played, and no model chose them."


def notes(results: Results) -> list[str]:
    compared = [
        f"Track {track} is there for comparison: its failures do not fail the run."
        for track in results.baseline_tracks
    ]
    hidden = sum(
        attempt.status == "error"
        for case in results.cases
        if case.status == "fail"
        for attempt in case.repeats
    )
    unscored = (
        [f"In failed cases, {counted(hidden, 'repeat')} ended in an error, with no score."] if hidden else []
    )
    return [*results.notes, *compared, *unscored]


def tally(results: Results) -> str:
    """Failures that do not fail the run are counted apart."""
    excused = sum(case.status == "fail" and case.track in results.baseline_tracks for case in results.cases)
    found = counts(results.cases)
    text = f"{found['pass']} passed, {found['warn']} warned, {found['fail'] - excused} failed"
    text += f", {counted(found['error'], 'error')}"
    return text + (f"; {excused} failed on a track that is there for comparison" if excused else "")


def totals(results: Results) -> Table:
    rows = []
    for column in columns(results):
        used = [case.usage for case in column.cases]
        rows.append(
            [
                *cells(column.label, figure(mean_score(column.cases))),
                *(Cell(str(n), TONES[status] if n else "") for status, n in counts(column.cases).items()),
                *cells(f"{sum(each.input_tokens for each in used):,}"),
                *cells(f"{sum(each.output_tokens for each in used):,}"),
            ]
        )
    first = "model" if len(results.tracks) == 1 else "model / track"
    return Table([first, "mean score", *STATUSES, "tokens in", "tokens out"], rows)


def side_by_side(results: Results) -> Table:
    shown = columns(results)
    by_name = [{case.case: case for case in column.cases} for column in shown]
    names = dict.fromkeys(case.case for case in results.cases)
    rows = [[Cell(name), *(outcome(cases.get(name)) for cases in by_name)] for name in names]
    return Table(["case", *(column.label for column in shown)], rows)


def outcome(case: CaseResult | None) -> Cell:
    if case is None:
        return Cell(NO_FIGURE)
    score = "" if case.score is None else f" {figure(case.score)}"
    spread = f" ±{figure(case.deviation)}" if len(case.scores) > 1 else ""
    return Cell(f"{case.status}{score}{spread}", TONES[case.status])


def checks(results: Results) -> Table:
    """The trajectory, the response and the effects, each with its worst status over the repeats."""
    names = list(dict.fromkeys(c.name for case in results.cases for a in case.repeats for c in a.checks))
    shown = columns(results)
    rows = [
        [
            Cell(case.case if len(shown) == 1 else f"{case.case} ({column.label})"),
            *(_check(case, name) for name in names),
        ]
        for column in shown
        for case in column.cases
        if any(attempt.checks for attempt in case.repeats)
    ]
    return Table(["case", *names], rows)


def _check(case: CaseResult, name: str) -> Cell:
    found = [check.status for attempt in case.repeats for check in attempt.checks if check.name == name]
    return Cell(worst_status(found), TONES[worst_status(found)]) if found else Cell(NO_FIGURE)


def marks(results: Results) -> list[Mark]:
    found = []
    for column in columns(results):
        scores = [score for case in column.cases if (score := case.score) is not None]
        mean = mean_score(column.cases)
        caption = f"{figure(mean)} over {counted(len(scores), 'case')}" if scores else "no score"
        found.append(Mark(column.label, caption, mean, min(scores, default=None), max(scores, default=None)))
    return found


def telling_attempts(case: CaseResult) -> list[Attempt]:
    """The worst repeat, and each other that ended in an error of its own."""
    errors = {each.reasons: each for each in case.repeats if each.status == "error"}
    errors.pop(case.worst.reasons, None)
    return [case.worst, *errors.values()]


def account(case: CaseResult) -> Iterator[tuple[str, Cell]]:
    """Labelled lines that say what was asked, expected and done."""
    if case.user:
        yield "user", Cell(case.user)
    if len(case.repeats) > 1:
        each = ", ".join(attempt.status for attempt in case.repeats)
        yield "repeats", Cell(f"{each} (the worst is shown)")
    if case.expected or case.kind == "selection":
        yield from _calls("expected", case.expected)
    for attempt in telling_attempts(case):
        yield from attempt_account(attempt)


def attempt_account(attempt: Attempt) -> Iterator[tuple[str, Cell]]:
    if attempt.calls or attempt.status != "error":
        yield from _calls("actual", attempt.calls)
    if attempt.response:
        yield "reply", Cell(attempt.response)
    for term in attempt.details:
        if term.credit < 1 and term.argument is not None:
            values = f"expected {_value(term.expected)}, got {_value(term.actual)}"
            credit = f"{term.critic}: {figure(term.credit)} of 1"
            yield "argument", Cell(f"{term.tool}.{term.argument}: {values} ({credit})")
    for check in attempt.checks:
        for reason in check.reasons or [""]:
            yield check.name, Cell(f"{check.status}: {reason}".removesuffix(": "), TONES[check.status])
    for reason in attempt.reasons:
        label = "error" if attempt.status == "error" else "cause"
        yield label, Cell(f"[{attempt.error_kind}] {reason}" if attempt.error_kind else reason)


def headline(case: CaseResult) -> str:
    worst = case.worst
    failed = [
        f"{check.name}: {reason}"
        for check in worst.checks
        if check.status != "pass"
        for reason in check.reasons[:1] or [check.status]
    ]
    return "; ".join([*failed, *worst.reasons]) or outcome(case).text


def _calls(label: str, calls: Sequence[Call]) -> Iterator[tuple[str, Cell]]:
    if not calls:
        yield label, Cell("no call")
    for call in calls:
        arguments = ", ".join(f"{name}={_value(value)}" for name, value in call.arguments.items())
        if call.malformed_arguments is not None:
            arguments = f"not a JSON object: {call.malformed_arguments}"
        yield label, Cell(f"{call.name}({arguments})")
        if call.result is not None:
            yield "result", Cell(call.result)


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
