"""Says whether the test reports that a student kept show the right test red, then green. Nothing is run."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.grade.results import KeptReports, KeptState
from conformance.model.scorer import ScorerError
from conformance.mutation.outside.mapping import RuleMapping
from conformance.mutation.outside.reports import Result, read_report

_LARGEST_FILE = 20_000_000
_STARTED = re.compile(rb'<testsuite\b[^>]*?\stimestamp="([^"]+)"')
MESSAGES: dict[KeptState, str] = {
    "red-then-green": "The kept reports show {test} red ({red}), then green ({green}).",
    "never-green": "A kept report shows {test} red ({red}), but none shows the suite green afterwards.",
    "wrong-test": "A kept report shows {test} red ({red}), but that is not the test for the mutation.",
    "never-red": "No kept report shows a test that fails on the mutation.",
    "no-mutation": "A kept report shows {test} red ({red}), but no mutated copy says which test should be.",
    "no-report": "There is a mutated copy, but no XML test report was kept.",
}


class _Run(NamedTuple):
    path: str
    started: bytes  # in ISO 8601; empty where the report does not say
    results: tuple[Result, ...]

    def is_green_after(self, red: "_Run", test: Result) -> bool:
        states = {each.state for each in self.results}
        passed = any(each.full_name == test.full_name and each.state == "passed" for each in self.results)
        earlier = self.started and self.started < red.started
        return passed and not states & {"failed", "crashed"} and not earlier


def kept_reports(top: Path, broken: Iterable[str], mapping: RuleMapping, lang: Lang) -> KeptReports | None:
    """`broken` are the rules that the mutated copies break. None if there is no sign of the exercise."""
    rules, runs = {*broken, *_rules_of_kept_mutants(top)}, list(_runs(top))
    reds = [(run, test) for run in runs for test in run.results if test.state == "failed"]
    right = [(run, test) for run, test in reds if rules.intersection(mapping.rules_of(test.full_name))]

    def found(state: KeptState, red: _Run | None = None, test: str = "", green: str = "") -> KeptReports:
        parts = {"test": test, "red": red.path if red else "", "green": green}
        return KeptReports(state=state, message=Words(lang)(MESSAGES[state], **parts), **parts)

    for (red, test), green in product(right, runs):
        if green.is_green_after(red, test):
            return found("red-then-green", red, test.name, green.path)
    if reds:
        red, test = (right or reds)[0]
        return found("never-green" if right else "wrong-test" if rules else "no-mutation", red, test.name)
    return found("never-red" if runs else "no-report") if rules else None


def _contents(top: Path, pattern: str) -> Iterator[tuple[Path, bytes]]:
    for path in sorted(top.rglob(pattern)):
        if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
            yield path, path.read_bytes()


def _runs(top: Path) -> Iterator[_Run]:
    for path, data in _contents(top, "*.xml"):
        with suppress(ScorerError):  # some other XML file
            started = _STARTED.search(data)
            results = read_report(path.name, data).results
            yield _Run(path.relative_to(top).as_posix(), started[1] if started else b"", results)


def _rules_of_kept_mutants(top: Path) -> Iterator[str]:
    for _, data in _contents(top, "trial.json"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if isinstance(rule := json.loads(data)["rule"], str):
                yield rule
