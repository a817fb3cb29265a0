"""A student's feedback page, and the trainer's page of the class."""

from collections.abc import Sequence

from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.report.check.html import page_values
from conformance.report.check.remarks import about
from conformance.report.grade import summary
from conformance.report.grade.summary import PART_NAMES
from conformance.report.html import render_page


def feedback_page(submission: Submission, grades: Grades) -> str:
    checked = page_values(submission.report, grades.settings) if submission.report else {}
    own = {
        "submission": submission,
        "standings": summary.standings(submission),
        "concerns": summary.own_concerns(submission),
        "part_names": PART_NAMES | {"scorer": "Your scorer"},
    }
    return render_page("grade/feedback.html", **{"active": {}, **checked, **_shared(grades), **own})


def class_page(grades: Grades, links: Sequence[str], notes: Sequence[str] = ()) -> str:
    """`links` lead to the feedback pages, in the order of the submissions."""
    standings = [summary.standings(each) for each in grades.submissions]
    kinds = {rule: [each[rule].kind for each in standings if rule in each] for rule in grades.settings.rules}
    return render_page(
        "grade/class.html",
        **_shared(grades),
        rows=list(zip(grades.submissions, links, standings, strict=True)),
        totals={rule: (seen.count("pass"), len(seen) - seen.count("n/a")) for rule, seen in kinds.items()},
        spread=summary.spread(grades),
        tally=summary.tally(grades),
        concerns=summary.concerns,
        state=summary.state,
        notes=notes,
    )


def _shared(grades: Grades) -> dict[str, object]:
    say = Words(grades.lang)
    return {
        "lang": grades.lang,
        "say": say,
        "settings": grades.settings,
        "scale": grades.scale,
        "about": about,
    }
