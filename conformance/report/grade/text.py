"""The marks of a class, for a terminal."""

from conformance.checking.columns import columns
from conformance.checking.translation import Words
from conformance.grade.results import Grades
from conformance.report.grade.summary import concerns, state, tally
from conformance.report.terminal import STATUS_STYLES, print_lines, safe

_NAME_COLUMNS = 40  # a longer name pushes its own mark aside, and no other


def print_grades(grades: Grades) -> None:
    from rich.text import Text

    say = Words(grades.lang)
    width = min(max((columns(safe(each.name)) for each in grades.submissions), default=0), _NAME_COLUMNS)
    lines = []
    for each in grades.submissions:
        line = Text(safe(each.name) + " " * (2 + max(0, width - columns(safe(each.name)))))
        if each.mark is None:
            line.append(say(state(each)), STATUS_STYLES["fail"])
        else:
            line.append(f"{say.number(each.mark):>5}/{say.number(grades.scale)}", "bold")
        lines += [line, *(Text(f"    {safe(each)}", STATUS_STYLES["warning"]) for each in concerns(each))]
    print_lines([*lines, Text(), Text(safe(tally(grades)))])
