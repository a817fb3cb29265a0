"""A student's feedback page, and the trainer's page of the class."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.grade.totals import exact_score
from conformance.report.check.html import page_values
from conformance.report.check.remarks import about
from conformance.report.grade import summary
from conformance.report.grade.breakdown import Deduction, deductions, on_scale
from conformance.report.grade.participants import Participant
from conformance.report.grade.summary import PART_NAMES
from conformance.report.html import render_page

# The pages give each of these a section of its own.
_RUN_FLAGS = ("does-not-build", "suite-failed")
_LISTED_FLAGS = ("does-not-build", "copy", "kept-reports")


class Row(Struct, frozen=True, kw_only=True):
    """A submission on the page of the class."""

    submission: Submission
    link: str
    lost: list[Deduction]
    standings: dict[str, summary.Standing]
    faults: list[str]
    copies: list[str]
    concerns: list[str]


class RuleRow(Struct, frozen=True):
    id: str
    checked: int
    failing: list[Row]


def feedback_page(submission: Submission, grades: Grades) -> str:
    say = Words(grades.lang)
    checked = page_values(submission.report, grades.settings) if submission.report else {}
    own = {
        "submission": submission,
        "standings": _standings(submission),
        "lost": deductions(submission, grades),
        "concerns": summary.own_concerns(_without(submission, _RUN_FLAGS), say),
        "on_scale": lambda part: on_scale(exact_score(part, submission), part.weight, grades),
        "student_reason": summary.student_reason,
        "part_names": PART_NAMES | {"rules": "Your server", "scorer": "Your scorer"},
    }
    values = {"active": {}, "group_of": {}, **checked, **_shared(grades), **own}
    return render_page("grade/feedback.html", **values)


def class_page(
    grades: Grades, links: Sequence[str], notes: Sequence[str] = (), absent: Sequence[Participant] = ()
) -> str:
    """`links` lead to the feedback pages, in the order of the submissions."""
    rows = [_row(each, link, grades) for each, link in zip(grades.submissions, links, strict=True)]
    rules = [_rule_row(rule_id, rows) for rule_id in grades.settings.rules]
    return render_page(
        "grade/class.html",
        **_shared(grades),
        rows=rows,
        rules=sorted(rules, key=lambda rule: (not rule.checked, -len(rule.failing))),
        spread=summary.spread(grades),
        tally=summary.tally(grades),
        state=summary.state,
        notes=notes,
        absent=absent,
    )


def _row(submission: Submission, link: str, grades: Grades) -> Row:
    return Row(
        submission=submission,
        link=link,
        lost=[each for each in deductions(submission, grades) if each.kind != "rounding"],
        standings=_standings(submission),
        faults=[Words(grades.lang).message("mutate", each) for each in summary.build_faults(submission)],
        copies=[flag.message for flag in submission.flags if flag.kind == "copy"],
        concerns=summary.concerns(_without(submission, _LISTED_FLAGS)),
    )


def _standings(submission: Submission) -> dict[str, summary.Standing]:
    """Reading may find no fault in the start-up of a server that does not even build. That is no pass."""
    found = summary.standings(submission)
    if summary.STARTING_RULE in found and summary.build_faults(submission):
        found[summary.STARTING_RULE] = summary.Standing("fail")
    return found


def _rule_row(rule_id: str, rows: Sequence[Row]) -> RuleRow:
    checked = [row for row in rows if rule_id in row.standings and row.standings[rule_id].kind != "n/a"]
    return RuleRow(rule_id, len(checked), [row for row in checked if row.standings[rule_id].kind != "pass"])


def _without(submission: Submission, kinds: Sequence[str]) -> Submission:
    return replace(submission, flags=tuple(flag for flag in submission.flags if flag.kind not in kinds))


def _shared(grades: Grades) -> dict[str, object]:
    say = Words(grades.lang)
    return {
        "lang": grades.lang,
        "say": say,
        "settings": grades.settings,
        "scale": grades.scale,
        "about": about,
        "rule_title": summary.rule_title,
    }
