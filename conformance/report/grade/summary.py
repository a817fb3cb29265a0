"""The figures that every output of `grade` shares."""

import statistics
from collections import Counter
from typing import Literal

from msgspec import Struct

from conformance.checking.settings import Settings
from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.report.check.remarks import about
from conformance.report.terminal import place

BANDS = 10
PART_NAMES = {"rules": "Rules", "scorer": "Own scorer", "judge": "Model judge"}
STARTING_RULE = "server-starts"
_BUILD_RULES = ("source-parses", STARTING_RULE)
# The flags that a student may read. Any other names another student, or asks something of the trainer.
_OWN_FLAGS = (
    "does-not-build",
    "suite-failed",
    "undecided",
    "left-out",
    "hidden-code",
    "mutated-copy",
    "kept-reports",
    "scorer-alone",
)


class Standing(Struct, frozen=True):
    """How one submission did on one rule."""

    kind: Literal["pass", "partial", "fail", "unknown", "n/a"]
    passed: int = 0
    subjects: int = 0

    @property
    def share(self) -> float | None:
        if self.kind == "n/a":
            return None
        return self.passed / self.subjects if self.subjects else float(self.kind == "pass")


class Spread(Struct, frozen=True):
    marks: list[float]
    mean: float
    median: float
    bands: list[int]  # how many marks fall in each tenth of the scale


def state(submission: Submission) -> str:
    """The English word for it. Unlike `status`, it says "graded" only of one that has a mark."""
    return "no mark" if submission.status == "graded" and submission.mark is None else submission.status


def standings(submission: Submission) -> dict[str, Standing]:
    """By rule; empty when no server was checked."""
    report = submission.report
    if report is None or not report.servers:
        return {}
    passed = Counter(rule for server in report.servers for rule, _ in server.passed)
    failed = Counter(rule for rule, *_ in {(f.rule, f.server, f.subject.key) for f in report.findings})
    forfeited = {rule for server in report.servers for rule in server.forfeited}
    found = {}
    for rule, status in report.rules.items():
        counts = passed[rule], passed[rule] + failed[rule]
        if rule in forfeited:
            found[rule] = Standing("fail")
        elif status == "not_applicable":
            found[rule] = Standing("n/a")
        else:
            found[rule] = Standing("partial" if status == "fail" and passed[rule] else status, *counts)
    return found


def spread(grades: Grades) -> Spread | None:
    """A submission with no mark is left out: it is not a zero."""
    marks = sorted(each.mark for each in grades.submissions if each.mark is not None)
    if not marks:
        return None
    bands = Counter(min(int(round(BANDS * mark / grades.scale, 6)), BANDS - 1) for mark in marks)
    mean, median = round(statistics.fmean(marks), 2), round(statistics.median(marks), 2)
    return Spread(marks, float(mean), float(median), [bands[band] for band in range(BANDS)])


def tally(grades: Grades) -> str:
    say, figures = Words(grades.lang), spread(grades)
    marked = len(figures.marks) if figures else 0
    facts = [say("{marked} of {count} marked", marked=marked, count=len(grades.submissions))]
    if figures:
        values = {"mean": figures.mean, "median": figures.median, "scale": grades.scale}
        facts.append(say("mean {mean}/{scale}, median {median}", **values))
    return (say(";") + " ").join(facts) + f" ({say('profile {name}', name=grades.profile)})"


def concerns(submission: Submission) -> list[str]:
    """What the trainer should know about it."""
    said = [submission.cause, *(flag.message for flag in submission.flags)]
    return list(dict.fromkeys(filter(None, said)))


def own_concerns(submission: Submission, say: Words) -> list[str]:
    """What its author may read: nothing about another student, and nothing that only the trainer can do."""
    said = [submission.cause]
    for flag in submission.flags:
        if flag.kind in _OWN_FLAGS:
            said.append(flag.message)
        elif flag.kind == "several-servers":
            said.append(say("your submission holds several servers, and it is not clear which one to mark"))
    return list(dict.fromkeys(filter(None, said)))


def build_faults(submission: Submission) -> list[str]:
    """Why its server does not build or start: the build's own words first, then what reading found."""
    built = [run.error for run in submission.runs if run.kind == "build" and not run.passed]
    findings = submission.report.findings if submission.report else ()
    read = [
        f"{place(each.location)}: {each.found}"
        for each in findings
        if each.rule in _BUILD_RULES and each.status == "fail"
    ]
    return list(dict.fromkeys([*built, *read]))


def rule_title(rule_id: str, settings: Settings) -> str:
    """A rule with no title goes by its summary."""
    rule = settings.rules.get(rule_id)
    title = (rule and rule.wording(settings.lang).title) or about(rule_id, settings)[0]
    return title[:1].upper() + title[1:]


def student_reason(rule_id: str, settings: Settings) -> str:
    rule = settings.rules.get(rule_id)
    return (rule and rule.wording(settings.lang).student_reason) or about(rule_id, settings)[1]
