"""One submission as Gradescope's results.json."""

from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.report.check.remarks import about, remarks
from conformance.report.grade.summary import PART_NAMES, own_concerns, standings
from conformance.report.json import Json, dumps
from conformance.report.terminal import place, safe


def gradescope_results(submission: Submission, grades: Grades) -> str:
    """Gradescope refuses a file with no score. So no mark is a 0, with words that say it is not final."""
    say = Words(grades.lang)
    output = "\n".join(map(safe, own_concerns(submission, say)))
    if submission.mark is None:
        output = f"{say('Your submission has no mark yet. Speak to your trainer.')}\n{output}"
        if submission.status == "unreadable" and submission.report:
            for each in remarks(submission.report, grades.settings):
                output += f"\n\n{place(each.location)}: {each.text(say)}"
        waiting = _test(say("no mark"), [say("The 0 shown here only holds the place of your mark.")])
        tests = [waiting | {"status": "failed"}]
    else:
        tests = [*_rules(submission, grades), *_parts(submission, say)]
    return dumps({"score": submission.mark or 0, "output": output, "output_format": "text", "tests": tests})


def _rules(submission: Submission, grades: Grades) -> list[Json]:
    say = Words(grades.lang)
    found = remarks(submission.report, grades.settings) if submission.report else []
    tests = []
    for rule, standing in standings(submission).items():
        if standing.kind != "n/a":
            said = [f"{place(each.location)}: {each.text(say)}" for each in found if each.rule == rule]
            status = "passed" if standing.kind == "pass" else "failed"
            tests.append(_test(rule, [about(rule, grades.settings)[0], *said]) | {"status": status})
    return tests


def _parts(submission: Submission, say: Words) -> list[Json]:
    tests = []
    for part in submission.parts:
        if part.kind != "rules" and part.score is not None:
            lines = [
                f"{d.name} {say.number(d.earned)}/{say.number(d.possible)} {d.note}" for d in part.details
            ]
            name = f"{say(PART_NAMES[part.kind])} {say.number(part.score)}/10"
            tests.append(_test(name, [safe(line) for line in (part.note, *lines) if line]))
    return tests


def _test(name: str, paragraphs: list[str]) -> Json:
    return {"name": name, "name_format": "text", "output": "\n\n".join(paragraphs), "output_format": "text"}
