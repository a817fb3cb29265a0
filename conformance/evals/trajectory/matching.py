"""The trajectory: were the right calls made, and no forbidden one?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from conformance.evals.trajectory.case import Match, Step
from conformance.evals.trajectory.text_search import call_text
from conformance.evals.trajectory.transcript import Exchange


def same_value(one: Any, other: Any) -> bool:
    """As JSON: 1 is 1.0, but neither true nor "1"."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_value(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_value, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def mismatch(expected: Sequence[Step], made: Sequence[Exchange], match: Match) -> str | None:
    """The first thing that keeps the calls from matching."""
    find = {"exact": _differences, "in-order": _missing_in_order, "any-order": _missing}[match]
    return next(find(expected, made), None)


def forbidden_calls(forbidden: Sequence[str], made: Iterable[Exchange]) -> list[str]:
    counts = Counter(call.name for call in made if call.name in forbidden)
    return [
        f"forbidden tool {name} was called {'once' if count == 1 else f'{count} times'}"
        for name, count in counts.items()
    ]


def _fits(step: Step, call: Exchange) -> bool:
    if step.tool != call.name or call.malformed_arguments is not None:
        return False
    return step.arguments is None or same_value(step.values, call.arguments)


def _differences(expected: Sequence[Step], made: Sequence[Exchange]) -> Iterator[str]:
    for number, (step, call) in enumerate(zip(expected, made, strict=False), 1):
        if not _fits(step, call):
            yield f"call {number}: expected {_wanted(step)}, found {_found([call])}"
    for step in expected[len(made) :]:
        yield f"call {len(made) + 1}: expected {_wanted(step)}, found no call"
    for call in made[len(expected) :]:
        yield f"call {len(expected) + 1}: expected no call, found {_found([call])}"


def _missing_in_order(expected: Sequence[Step], made: Sequence[Exchange]) -> Iterator[str]:
    rest = iter(made)
    for index, step in enumerate(expected):
        if not any(_fits(step, call) for call in rest):
            after = f" after {_wanted(expected[index - 1])}" if index else ""
            yield f"expected {_wanted(step)}{after}, found {_found(made)}"


def _missing(expected: Sequence[Step], made: Sequence[Exchange]) -> Iterator[str]:
    left = list(made)
    # Steps that accept any arguments choose last, so as not to take the call that another one needs.
    for step in sorted(expected, key=lambda step: step.arguments is None):
        taken = next((index for index, call in enumerate(left) if _fits(step, call)), None)
        if taken is None:
            yield f"expected {_wanted(step)}, found {_found(left)}"
        else:
            del left[taken]


def _wanted(step: Step) -> str:
    return call_text(step.tool, None if step.arguments is None else step.values)


def _found(calls: Sequence[Exchange]) -> str:
    shown = (
        call_text(call.name, call.arguments)
        if call.malformed_arguments is None
        else f"{call.name} with malformed arguments"
        for call in calls
    )
    return ", ".join(shown) or "no call"
