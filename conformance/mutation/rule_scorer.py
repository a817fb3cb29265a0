"""The product's own rules, as a scorer."""

import json

from conformance.checking import Settings, check_sources
from conformance.model.results import Finding, Report
from conformance.model.scorer import Alarm, Evidence, Scoring
from conformance.source.tree import Tree


class RuleScorer:
    evidence: Evidence = "finding"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.rules = tuple(settings.rules)
        self.description = f"the rules of the {settings.profile} profile"

    def score(self, sources: Tree) -> Scoring:
        report = check_sources(sources, self._settings)
        servers = list(enumerate(report.servers))
        alarms = (
            *(_alarm(finding, None) for finding in report.stray_findings),
            *(_alarm(finding, rank) for rank, server in servers for finding in server.findings),
        )
        passed = frozenset(
            Alarm(rule=rule, server=rank, subject=subject)
            for rank, server in servers
            for rule, subject in server.passed
        )
        return Scoring(alarms, passed, {"check.json": _summary(report)})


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
