"""The product's own rules, as a scorer."""

import json

from msgspec import Struct

from conformance.checking import Settings, check_sources
from conformance.languages.fallbacks import read_open
from conformance.model.facts import Reading
from conformance.model.results import Finding, Report
from conformance.model.scorer import Alarm, Evidence, Scoring
from conformance.source.tree import Tree


class Examination(Struct, frozen=True):
    """A scoring, and what is behind it."""

    scoring: Scoring
    reading: Reading
    findings: tuple[tuple[Alarm, Finding], ...]


class RuleScorer:
    evidence: Evidence = "finding"

    def __init__(self, settings: Settings, *, summarises: bool = False) -> None:
        self._settings, self._summarises = settings, summarises
        self.rules = tuple(settings.rules)
        self.description = f"the rules of the {settings.profile} profile"

    def score(self, sources: Tree) -> Scoring:
        return self.examine(sources).scoring

    def examine(self, sources: Tree, reading: Reading | None = None) -> Examination:
        reading = reading or read_open(sources)
        report = check_sources(sources, self._settings, reading=reading)
        servers = list(enumerate(report.servers))
        findings = (
            *((_alarm(found, None), found) for found in report.stray_findings),
            *((_alarm(found, rank), found) for rank, server in servers for found in server.findings),
        )
        passed = frozenset(
            Alarm(rule=rule, server=rank, subject=subject)
            for rank, server in servers
            for rule, subject in server.passed
        )
        files = {"check.json": _summary(report)} if self._summarises else {}
        return Examination(Scoring(tuple(alarm for alarm, _ in findings), passed, files), reading, findings)

    def compares(self, finding: Finding) -> bool:
        """Whether the finding comes from comparing its subject with others."""
        return finding.case in self._settings.rules[finding.rule].check.comparing_cases

    def gives_way(self, rule: str | None, other: str | None) -> bool:
        """Whether the rule keeps silent on some faults once the other has failed."""
        return rule is not None and other in self._settings.rules[rule].gives_way_to.values()


def _alarm(finding: Finding, server: int | None) -> Alarm:
    return Alarm(
        rule=finding.rule,
        # A broken file may hide a server, and so shift the others' ranks. Its path is identity enough.
        server=None if finding.subject.kind == "file" else server,
        subject=finding.subject.key,
        red=finding.status == "fail",
    )


def _summary(report: Report) -> bytes:
    findings = [
        {
            "rule": finding.rule,
            "status": finding.status,
            "subject": finding.subject.label,
            "message": finding.message,
            "location": {"path": finding.location.path, "line": finding.location.line},
        }
        for finding in report.findings
    ]
    document = {"schema_version": 1, "verdict": report.verdict, "score": report.score, "findings": findings}
    return json.dumps(document, indent=2).encode() + b"\n"
