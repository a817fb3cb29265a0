"""Runs a command on a fresh copy of the project, and turns what it leaves into a verdict."""

import glob
import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct

from conformance.model.errors import UsageError
from conformance.model.scorer import Alarm, Evidence, ScorerError, ScorerTimeout, Scoring
from conformance.mutation.copies import scratch_copy
from conformance.mutation.interrupts import shielded
from conformance.mutation.outside.causes import quoted
from conformance.mutation.outside.commands import split_command
from conformance.mutation.outside.mapping import RuleMapping
from conformance.mutation.outside.process import Ended, run_command
from conformance.mutation.outside.report_watch import ReportWatch
from conformance.mutation.outside.reports import Report, Result, read_report, read_sarif
from conformance.source.tree import Tree

PLACEHOLDER = "{}"
STANDARD_OUTPUT = "-"
BASELINE_SECONDS = 900.0
LEAST_SECONDS = 10.0
BASELINE_FACTOR = 5

_NOT_RUN = (126, 127)  # what a wrapper script gives when it cannot start the real command
_RED = ("failed", "crashed")
_MOST_MESSAGES = 3


class Command(Struct, frozen=True):
    """An outside scorer, as the user spells it out."""

    line: str  # `{}` stands for the copy
    reports: tuple[str, ...] = ()  # glob patterns, which may hold `{}`; `-` is the standard output
    mapping: str | Path | None = None
    timeout: float | None = None  # seconds for each run; None: derived from the baseline


class CommandScorer:
    """Serves for one project: its first run is the baseline."""

    def __init__(
        self, command: Command, rules: Sequence[str], mapping: RuleMapping | None = None, jobs: int = 1
    ) -> None:
        if command.timeout is not None and not 0 < command.timeout < math.inf:
            raise UsageError(f"the time limit must be a positive number of seconds, not {command.timeout:g}")
        self.description = command.line
        self.rules = tuple(rules)
        self.evidence: Evidence = "exit_status"
        self.limit = command.timeout or BASELINE_SECONDS
        self._command = command
        self._arguments = _split(command.line)
        self._mapping = mapping
        self._patterns = [pattern for pattern in command.reports if pattern != STANDARD_OUTPUT]
        self._reads_output = STANDARD_OUTPUT in command.reports
        self._known_tests: set[str] | None = None  # those of the baseline
        self.jobs = jobs if all(PLACEHOLDER in pattern for pattern in self._patterns) else 1

    def score(self, sources: Tree) -> Scoring:
        ended, written, copy = self._run(sources)
        files = {"stdout.txt": ended.stdout, "stderr.txt": ended.stderr}
        files["exit-status.txt"] = f"{'timeout' if ended.status is None else ended.status}\n".encode()
        files |= {f"reports/{name}": data for name, data in written.items()}
        try:
            scoring = (
                self._baseline(ended, written) if self._known_tests is None else self._verdict(ended, written)
            )
        except ScorerError as error:
            error.files, error.args = files, (str(error).replace(str(copy), PLACEHOLDER),)
            raise
        return Scoring(scoring.alarms, scoring.passed, files)

    def _run(self, sources: Tree) -> tuple[Ended, dict[str, bytes], Path]:
        with shielded(), ExitStack() as stack:
            copy = enter_copy(stack, sources)
            watch = ReportWatch(
                [each.replace(PLACEHOLDER, glob.escape(str(copy))) for each in self._patterns]
            )
            ended = run_command(
                [each.replace(PLACEHOLDER, str(copy)) for each in self._arguments], self.limit
            )
            written = watch.fresh()
        return ended.with_path_as(copy, PLACEHOLDER), written, copy

    def _baseline(self, ended: Ended, written: dict[str, bytes]) -> Scoring:
        """Learns what the command can tell, and how long it takes."""
        if not self._command.reports:
            self._reads_output = read_sarif("the standard output", ended.stdout) is not None
        if self._patterns or self._reads_output:
            self.evidence = "rule" if self._mapping else "report"
        scoring = self._verdict(ended, written)
        if scoring.alarms:
            reports = [] if self.evidence == "exit_status" else self._reports(ended, written)
            red = _named([each for report in reports for each in report.results if each.state in _RED])
            raise ScorerError(f"red baseline: the scorer must pass before any change; {red or ended.summary}")
        self._known_tests = {alarm.test for alarm in scoring.passed if alarm.test}
        if self._mapping and scoring.passed and not any(alarm.rule for alarm in scoring.passed):
            raise ScorerError(f"the mapping names none of its tests: {', '.join(sorted(self._known_tests))}")
        if self._command.timeout is None:
            self.limit = max(LEAST_SECONDS, BASELINE_FACTOR * ended.seconds) * self.jobs
        return scoring

    def _verdict(self, ended: Ended, written: dict[str, bytes]) -> Scoring:
        if ended.status is None:
            raise ScorerTimeout(f"stopped after {self.limit:.3g} s; --timeout sets the limit")
        if ended.status < 0 or ended.status in _NOT_RUN:
            raise ScorerError(f"the scorer broke; {ended.summary}")
        if self.evidence == "exit_status":
            return Scoring((Alarm(),) if ended.status else ())
        results = self._results(self._reports(ended, written), ended)
        red = [result for result in results if result.state in _RED]
        if ended.status and not red:
            raise ScorerError(f"it failed, yet its reports show nothing red; {ended.summary}")
        passed = (result for result in results if result.state == "passed")
        return Scoring(
            tuple(alarm for result in red for alarm in self._alarms(result)),
            frozenset(alarm for result in passed for alarm in self._alarms(result)),
        )

    def _reports(self, ended: Ended, written: dict[str, bytes]) -> list[Report]:
        if self._patterns and not written:
            wanted = " or ".join(self._patterns)
            raise ScorerError(f"no new report matches {wanted}, as after a broken build; {ended.summary}")
        reports = [read_report(name, data) for name, data in written.items()]
        if self._reads_output:
            if not ended.stdout.strip():
                raise ScorerError(f"no report on the standard output; {ended.summary}")
            reports.append(read_report("the standard output", ended.stdout))
        return reports

    def _results(self, reports: Sequence[Report], ended: Ended) -> list[Result]:
        """A test that throws is red, unless the suite itself broke: then it judged nothing."""
        results = [result for report in reports for result in report.results]
        states = {result.state for result in results}
        crashed = sorted({result.name for result in results if result.state == "crashed"})
        judged = bool(states & {"passed", "failed"})
        # A class that cannot be set up, or a module that cannot be imported, is reported as a new test.
        strangers = self._known_tests is not None and not self._known_tests.issuperset(crashed)
        if crashed and (strangers or not judged):
            thrown = [result for result in results if result.state == "crashed"]
            raise ScorerError(f"the tests could not run: {_named(thrown)}")
        if not judged and any(report.lists_passes for report in reports):
            raise ScorerError(f"no test ran; {ended.summary}")
        return results

    def _alarms(self, result: Result) -> list[Alarm]:
        rules = self._mapping.rules_of(result.full_name) if self._mapping else []
        return [Alarm(rule=rule, test=result.name) for rule in rules] or [Alarm(test=result.name)]


def enter_copy(stack: ExitStack, sources: Tree) -> Path:
    """A copy that cannot be written, as on a full disk, says nothing about a command or its author."""
    try:
        return stack.enter_context(scratch_copy(sources))
    except ScorerError as error:
        raise UsageError(str(error)) from None


def _split(line: str) -> list[str]:
    arguments = split_command(line, "the scorer")
    if not any(PLACEHOLDER in argument for argument in arguments):
        raise UsageError("the scorer's command must hold {}, which stands for the copy to score")
    return arguments


def _named(red: Sequence[Result]) -> str:
    """Each test once, and the first few with their messages."""
    messages = {result.name: result.message for result in reversed(red)}
    return ", ".join(
        f"{name} ({quoted(message)})" if message and rank < _MOST_MESSAGES else name
        for rank, (name, message) in enumerate(sorted(messages.items()))
    )
