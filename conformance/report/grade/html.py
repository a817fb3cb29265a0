"""A student's feedback page, and the trainer's page of the class."""

from collections.abc import Sequence

from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.report.check import html as check_html
from conformance.report.check.remarks import about
from conformance.report.grade import summary as grade_summary
from conformance.report.grade.summary import PART_NAMES
from conformance.report.html import render_page


def feedback_page(submission: Submission, grades: Grades) -> str:
    checked = check_html.page_values(submission.report, grades.settings) if submission.report else {}
    own = {
        "submission": submission,
        "standings": grade_summary.standings(submission),
        "concerns": grade_summary.own_concerns(submission),
        "part_names": PART_NAMES | {"scorer": "Your scorer"},
    }
    return render_page("grade_feedback.html", **{"active": {}, **checked, **_shared(grades), **own})


def class_page(grades: Grades, links: Sequence[str], notes: Sequence[str] = ()) -> str:
    """`links` lead to the feedback pages, in the order of the submissions."""
    standings = [grade_summary.standings(each) for each in grades.submissions]
    kinds = {rule: [each[rule].kind for each in standings if rule in each] for rule in grades.settings.rules}
    return render_page(
        "grade_class.html",
        **_shared(grades),
        rows=list(zip(grades.submissions, links, standings, strict=True)),
        totals={rule: (seen.count("pass"), len(seen) - seen.count("n/a")) for rule, seen in kinds.items()},
        spread=grade_summary.spread(grades),
        tally=grade_summary.tally(grades),
        concerns=grade_summary.concerns,
        state=grade_summary.state,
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
