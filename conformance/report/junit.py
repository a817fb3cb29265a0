"""What all JUnit XML reports share."""

from collections import Counter
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.report.terminal import safe

_COUNTS = {"tests": "testcase", "failures": "failure", "skipped": "skipped", "errors": "error"}


def new_report() -> Element:
    return Element("testsuites", name="mcp-conformance")


def add_suite(root: Element, name: str, properties: Mapping[str, str]) -> Element:
    suite = SubElement(root, "testsuite", name=safe(name))
    listed = SubElement(suite, "properties")
    for key, value in properties.items():
        SubElement(listed, "property", name=key, value=safe(value))
    return suite


def add_case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=safe(name), time="0")


def add_lines(parent: Element, tag: str, lines: Iterable[str], **attributes: str) -> None:
    element = SubElement(parent, tag, {name: safe(value) for name, value in attributes.items()})
    # Jenkins and GitLab attach the file that such a mark names.
    element.text = "\n".join(map(safe, lines)).replace("[[ATTACHMENT|", "[[ATTACHMENT\\|")


def junit_text(root: Element) -> str:
    _number_repeats(root)
    for element in (root, *root):
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
        element.set("time", "0")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _number_repeats(root: Element) -> None:
    """GitLab drops a case whose name it has seen."""
    seen: Counter[tuple[str, str]] = Counter()
    for case in root.iter("testcase"):
        while seen[key := (case.attrib["classname"], case.attrib["name"])]:
            seen[key] += 1
            case.set("name", f"{key[1]} ({seen[key]})")
        seen[key] = 1
