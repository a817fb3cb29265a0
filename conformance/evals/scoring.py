"""Scores the calls that a model made against those that a case expects."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from conformance.evals.cases import FUZZY_WEIGHTS, Critic, Rubric
from conformance.evals.critics import credit
from conformance.evals.results import Attempt, Call, CriticDetail, Status
from conformance.llm import import_extra

Definition = Mapping[str, Any]
_ROUNDING = 1e-9


def score_calls(
    expected: Sequence[Call],
    actual: Sequence[Call],
    *,
    critics: Sequence[Critic],
    rubric: Rubric,
    tools: Sequence[Definition],
) -> Attempt:
    wanted, made = ([_completed(call, tools) for call in calls] for calls in (expected, actual))
    names = _ToolNames(tools)
    if reason := _outright_failure(wanted, made, rubric, names):
        return Attempt(status="fail", score=0.0, calls=tuple(actual), reasons=(reason,))
    marker = _CallScorer(critics or _implied_critics(expected), rubric, names)
    details = [detail for pair in marker.pairs(wanted, made) for detail in marker.details(*pair)]
    score = _weighted_mean(details)
    critical = [
        each for each in details if marker.is_critical(each) and _below(each.credit, rubric.fail_threshold)
    ]
    status = "fail" if critical else _verdict(score, rubric)
    faults = [each for each in details if _below(each.credit, 1) and each.critic != "none"]
    reasons = [_reason(each) + (" (critical)" if each in critical else "") for each in faults]
    return Attempt(
        status=status,
        score=score,
        calls=tuple(actual),
        details=tuple(details),
        reasons=() if status == "pass" else tuple(reasons),
    )


def overall_status(repeats: Sequence[Attempt], rubric: Rubric) -> Status:
    """The verdict on the mean score, which cannot hide a repeat that failed or had no reply."""
    scores = [each.score for each in repeats if each.score is not None]
    if not scores:
        return "error"
    failed = sum(each.status == "fail" for each in repeats)
    status = _verdict(fmean(scores), rubric)
    if status == "fail" or 2 * failed >= len(scores):
        return "fail"
    if len(scores) < len(repeats):
        return "error"
    return "warn" if failed else status


def _verdict(score: float, rubric: Rubric) -> Status:
    if _below(score, rubric.fail_threshold):
        return "fail"
    return "warn" if _below(score, rubric.warn_threshold) else "pass"


def _below(value: float, limit: float) -> bool:
    return value < limit - _ROUNDING


def _weighted_mean(details: Sequence[CriticDetail]) -> float:
    if total := sum(each.weight for each in details):
        return sum(each.credit * each.weight for each in details) / total
    return float(all(each.credit for each in details if each.argument is None))


def _reason(detail: CriticDetail) -> str:
    if detail.argument is None:
        return _mismatch(*([name] if name else [] for name in (detail.expected, detail.actual)))
    wanted, given = ("nothing" if each is None else repr(each) for each in (detail.expected, detail.actual))
    return f"{detail.tool}.{detail.argument}: expected {wanted}, got {given}"


def _mismatch(wanted: Sequence[str], made: Sequence[str]) -> str:
    return f"expected {', '.join(wanted) or 'no call'}, got {', '.join(made) or 'no call'}"


class _ToolNames:
    """Case and the separators - _ . do not count, unless they tell two of the tools apart."""

    def __init__(self, tools: Sequence[Definition]) -> None:
        self._folded = Counter(_fold(tool["name"]) for tool in tools)

    def key(self, name: str) -> str:
        return name if self._folded[_fold(name)] > 1 else _fold(name)

    def same(self, one: str, other: str) -> bool:
        return self.key(one) == self.key(other)


def _fold(name: str) -> str:
    return re.sub(r"[-.]", "_", name).lower()


def definition_of(name: str, tools: Sequence[Definition]) -> Definition | None:
    names = _ToolNames(tools)
    return next((tool for tool in tools if names.same(tool["name"], name)), None)


def _completed(call: Call, tools: Sequence[Definition]) -> Call:
    """With its schema's defaults, and without nulls."""
    schema = (definition_of(call.name, tools) or {}).get("inputSchema", {})
    defaults = {
        name: each.get("default")
        for name, each in schema.get("properties", {}).items()
        if isinstance(each, dict)
    }
    layers = (*defaults.items(), *call.arguments.items())
    return replace(call, arguments={name: value for name, value in layers if value is not None})


def _outright_failure(wanted: list[Call], made: list[Call], rubric: Rubric, names: _ToolNames) -> str | None:
    for call in made:
        if call.malformed_arguments is not None:
            return f"the arguments of {call.name} are not a JSON object: {call.malformed_arguments[:200]!r}"
    one, other = (Counter(names.key(call.name) for call in calls) for calls in (wanted, made))
    wrong_count = rubric.fail_on_tool_call_quantity and len(wanted) != len(made)
    wrong_tool = rubric.fail_on_tool_selection and not (one <= other or other <= one)
    if wrong_count or wrong_tool:
        return _mismatch([call.name for call in wanted], [call.name for call in made])
    return None


def _implied_critics(expected: Sequence[Call]) -> list[Critic]:
    written = dict.fromkeys((call.name, argument) for call in expected for argument in call.arguments)
    return [Critic(argument=argument, tool=tool) for tool, argument in written]


class _CallScorer:
    def __init__(self, critics: Sequence[Critic], rubric: Rubric, names: _ToolNames) -> None:
        self._rubric, self._names = rubric, names
        weights = [_weight(critic) for critic in critics]
        fuzzy = any(isinstance(critic.weight, str) for critic in critics)
        total = (sum(weights) if fuzzy else 0) or 1
        self._critics = [(critic, weight / total) for critic, weight in zip(critics, weights, strict=True)]

    def _critics_of(self, tool: str) -> Iterator[tuple[Critic, float]]:
        return (each for each in self._critics if self._names.same(each[0].tool or tool, tool))

    def is_critical(self, detail: CriticDetail) -> bool:
        return any(
            (critic.argument, critic.weight) == (detail.argument, "critical") and critic.kind != "none"
            for critic, _ in self._critics_of(detail.tool)
        )

    def details(self, wanted: Call | None, made: Call | None) -> Iterator[CriticDetail]:
        """A call without a partner earns nothing, and still weighs."""
        tool = wanted.name if wanted else made.name if made else ""
        weight = self._rubric.tool_selection_weight
        yield CriticDetail(
            tool=tool,
            argument=None,
            critic="tool",
            expected=wanted and wanted.name,
            actual=made and made.name,
            credit=float(bool(wanted and made and self._names.same(wanted.name, made.name))),
            weight=weight if wanted and made else weight or 1.0,
        )
        if wanted is None:
            return
        for critic, weight in self._critics_of(tool):
            expected = wanted.arguments.get(critic.argument)
            actual = made.arguments.get(critic.argument) if made else None
            if expected is not None or actual is not None:
                yield CriticDetail(
                    tool=tool,
                    argument=critic.argument,
                    critic=critic.kind,
                    expected=expected,
                    actual=actual,
                    credit=credit(critic, expected, actual),
                    weight=weight,
                )

    def pairs(self, wanted: list[Call], made: list[Call]) -> list[tuple[Call | None, Call | None]]:
        """One to one, in any order: as many pairs of the same tool as possible, then the least loss."""
        size = max(len(wanted), len(made))
        rows, columns = ([*calls, *[None] * (size - len(calls))] for calls in (wanted, made))
        order: Sequence[int] = range(size)
        if size > 1:
            other_tool = size * (self._rubric.tool_selection_weight + sum(w for _, w in self._critics) + 1)
            losses = [[self._loss(row, column, other_tool) for column in columns] for row in rows]
            order = import_extra("scipy.optimize").linear_sum_assignment(losses)[1]
        return [(row, columns[index]) for row, index in zip(rows, order, strict=True)]

    def _loss(self, wanted: Call | None, made: Call | None, other_tool: float) -> float:
        choice, *arguments = self.details(wanted, made)
        return (1 - choice.credit) * other_tool + sum((1 - each.credit) * each.weight for each in arguments)


def _weight(critic: Critic) -> float:
    if critic.kind == "none":
        return 0.0
    return FUZZY_WEIGHTS[critic.weight] if isinstance(critic.weight, str) else critic.weight
