"""The calls and checks of a function in the order of the code, each with the branches that it lies in."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from conformance.model.code import Call, Check, Summary


class Event(NamedTuple):
    made: Call | Check
    around: set[int]  # by their places among the summary's branches


def events_of(summary: Summary) -> list[Event]:
    made: list[Call | Check] = [*summary.checks, *(it for it in summary.calls if not it.earlier)]
    events = [Event(it, set()) for it in sorted(made, key=_moment)]
    by_line = sorted(events, key=_line)
    for index, branch in enumerate(summary.branches):
        first = bisect_left(by_line, branch.region.line, key=_line)
        for event in by_line[first : bisect_right(by_line, branch.region.end_line, key=_line)]:
            if branch.region.contains(event.made.location):
                event.around.add(index)
    return events


def _line(event: Event) -> int:
    return event.made.location.line


def _moment(made: Call | Check) -> tuple[int, int]:
    """A call runs after its arguments. A check counts from the start of its line, as in `a if b else c`."""
    place = made.location
    if isinstance(made, Check):
        return place.line, 0
    return place.end_line, place.end_column
