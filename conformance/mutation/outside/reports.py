"""Reads what an outside scorer wrote: JUnit or Surefire XML, and SARIF."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal
from xml.etree import ElementTree

from msgspec import Struct

from conformance.model.scorer import ScorerError

State = Literal["passed", "failed", "crashed", "skipped"]

_STATES: dict[str, State] = {"failure": "failed", "error": "crashed", "skipped": "skipped"}
# Parameters often spell a tool's name, which a harmless change may alter.
_PARAMETERS = re.compile(r"(?<=\w)[(\[{].*", re.DOTALL)


class Result(Struct, frozen=True):
    name: str
    state: State
    group: str = ""  # a test's class
    message: str = ""  # of the assertion that failed, or of what was thrown

    @property
    def full_name(self) -> str:
        return f"{self.group}.{self.name}" if self.group else self.name


class Report(Struct, frozen=True):
    results: tuple[Result, ...]
    lists_passes: bool  # JUnit names every test that ran; SARIF names only what it found


def read_report(name: str, data: bytes) -> Report:
    """The content tells the format, whatever the file is called."""
    report = read_sarif(name, data)
    return _read_junit(name, data) if report is None else report


def _read_junit(name: str, data: bytes) -> Report:
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ScorerError(f"{name} is neither JUnit XML nor SARIF: {error}") from None
    if root.tag not in ("testsuite", "testsuites"):
        raise ScorerError(f"{name} is neither JUnit XML nor SARIF: its root is <{root.tag}>")
    return Report(tuple(map(_test_result, root.iter("testcase"))), lists_passes=True)


def _test_result(case: ElementTree.Element) -> Result:
    states = [state for tag, state in _STATES.items() if case.find(tag) is not None]
    group = case.get("classname", "")
    name = _PARAMETERS.sub("", case.get("name", ""))
    state = states[0] if states else "passed"
    faults = (*case.findall("failure"), *case.findall("error"))
    said = (each.get("message") or (each.text or "").strip().partition("\n")[0] for each in faults)
    message = next(said, "")
    return Result(name, state, group, message) if name else Result(group, state, message=message)


def read_sarif(name: str, data: bytes) -> Report | None:
    """None when the data does not claim to be SARIF."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(document, dict) or not {"version", "runs"} <= document.keys():
        return None
    try:
        if not document["runs"]:
            raise ScorerError(f"{name} holds no run")
        results = tuple(result for run in document["runs"] for result in _findings(name, run))
    except (AttributeError, LookupError, TypeError) as error:
        raise ScorerError(f"{name} is not valid SARIF: {error!r}") from None
    return Report(results, lists_passes=False)


def _findings(name: str, run: dict[str, Any]) -> Iterator[Result]:
    # SARIF tells "found nothing" (an empty list) from "did not look" (none).
    failed = any(call.get("executionSuccessful") is False for call in run.get("invocations") or ())
    if failed or run.get("results") is None:
        raise ScorerError(f"{name} says that the tool did not finish")
    for result in run["results"]:
        suppressions = result.get("suppressions") or ()
        suppressed = any(each.get("status", "accepted") == "accepted" for each in suppressions)
        if result.get("kind", "fail") == "fail" and not suppressed:
            yield Result(_rule_id(result, run), "failed")


def _rule_id(result: dict[str, Any], run: dict[str, Any]) -> str:
    reference = result.get("rule", {})
    if named := result.get("ruleId") or reference.get("id"):
        return str(named)
    index = result.get("ruleIndex", reference.get("index", -1))
    return str(run["tool"]["driver"]["rules"][index]["id"]) if index >= 0 else "unnamed rule"
