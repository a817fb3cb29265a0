"""The report of `check` as JUnit XML: a suite per server, a case per finding and per rule that has none.

A case fails when it makes the run exit 1. What neither passes nor does that is skipped.
"""

from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.check import Settings
from conformance.model.results import Report, ServerReport
from conformance.report.check_summary import forfeit, shown_statuses
from conformance.report.remarks import Remark, hosted_remarks
from conformance.report.terminal import place, safe
from conformance.report.words import Words


def render(report: Report, settings: Settings) -> str:
    say = Words(settings.lang)
    by_server: defaultdict[int, list[Remark]] = defaultdict(list)
    for remark in hosted_remarks(report, settings):
        by_server[id(remark.server)].append(remark)
    root = Element("testsuites", name="mcp-conformance")
    for server in report.servers:
        _add_server(root, server, by_server[id(server)], settings)
    if strays := by_server[id(None)]:
        suite = SubElement(root, "testsuite", name=say("Project"))
        for remark in strays:
            _add_remark(suite, remark, say)
    _number_repeats(root)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
        element.attrib.update(errors="0", time="0")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_server(root: Element, server: ServerReport, remarks: list[Remark], settings: Settings) -> None:
    say = Words(settings.lang)
    suite = SubElement(root, "testsuite", name=safe(server.name))
    properties = SubElement(suite, "properties")
    for name, value in (("verdict", server.verdict), ("score", f"{server.score:g}")):
        SubElement(properties, "property", name=name, value=value)
    for remark in remarks:
        _add_remark(suite, remark, say)
    remarked = {remark.rule for remark in remarks}
    for rule_id, status in shown_statuses(server, settings).items():
        if rule_id not in remarked:
            case = _add_case(suite, rule_id)
            if status != "pass":
                SubElement(case, "skipped", message=forfeit(rule_id, server, settings) or say(status))


def _add_remark(suite: Element, remark: Remark, say: Words) -> None:
    case = _add_case(suite, f"{remark.rule}: {remark.subject or remark.location.path}")
    case.set("file", safe(remark.location.path))
    if remark.blocks:
        outcome = SubElement(case, "failure", message=remark.headline(say), type=safe(remark.rule))
    else:
        label = say.label("waived" if remark.waiver else remark.level)
        outcome = SubElement(case, "skipped", message=f"{label} {safe(remark.message)}")
    outcome.text = f"{place(remark.location)}\n{remark.text(say)}"


def _add_case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=safe(name), time="0")


def _number_repeats(root: Element) -> None:
    """GitLab drops a case whose name it has seen."""
    seen: Counter[tuple[str, str]] = Counter()
    for case in root.iter("testcase"):
        while seen[key := (case.attrib["classname"], case.attrib["name"])]:
            seen[key] += 1
            case.set("name", f"{key[1]} ({seen[key]})")
        seen[key] = 1
