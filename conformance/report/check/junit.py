"""The report of `check` as JUnit XML: a suite per server, a case per finding and per rule that has none.

A case fails when it makes the run exit 1. What neither passes nor does that is skipped.
"""

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report, ServerReport
from conformance.report.check.hosted import hosted_remarks
from conformance.report.check.remarks import Remark
from conformance.report.check.summary import forfeit, shown_statuses
from conformance.report.junit import add_case, add_suite, junit_text, new_report
from conformance.report.terminal import place, safe


def render(report: Report, settings: Settings) -> str:
    say = Words(settings.lang)
    by_server: defaultdict[int, list[Remark]] = defaultdict(list)
    for remark in hosted_remarks(report, settings):
        by_server[id(remark.server)].append(remark)
    root = new_report()
    for server in report.servers:
        _add_server(root, server, by_server[id(server)], settings)
    if strays := by_server[id(None)]:
        suite = SubElement(root, "testsuite", name=say("Project"))
        for remark in strays:
            _add_remark(suite, remark, say)
    return junit_text(root)


def _add_server(root: Element, server: ServerReport, remarks: list[Remark], settings: Settings) -> None:
    say = Words(settings.lang)
    suite = add_suite(root, server.name, {"verdict": server.verdict, "score": f"{server.score:g}"})
    for remark in remarks:
        _add_remark(suite, remark, say)
    remarked = {remark.rule for remark in remarks}
    for rule_id, status in shown_statuses(server, settings).items():
        if rule_id not in remarked:
            case = add_case(suite, rule_id)
            if status != "pass":
                SubElement(case, "skipped", message=forfeit(rule_id, server, settings) or say(status))


def _add_remark(suite: Element, remark: Remark, say: Words) -> None:
    case = add_case(suite, f"{remark.rule}: {remark.subject or remark.location.path}")
    case.set("file", safe(remark.location.path))
    if remark.blocks:
        outcome = SubElement(case, "failure", message=remark.headline(say), type=safe(remark.rule))
    else:
        label = say.label("waived" if remark.waiver else remark.level)
        outcome = SubElement(case, "skipped", message=f"{label} {safe(remark.message)}")
    outcome.text = f"{place(remark.location)}\n{remark.text(say)}"
