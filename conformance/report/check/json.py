"""The report of `check` as JSON."""

from collections.abc import Mapping

from conformance.checking import Settings
from conformance.model.results import Finding, Report, RuleStatus, ServerReport
from conformance.report.check.remarks import gravity, of_finding
from conformance.report.json import Json, json_text, location_json


def render(report: Report, settings: Settings) -> str:
    document, findings = check_document(report), report.findings
    ranks = sorted(
        range(len(findings)), key=lambda rank: gravity(of_finding(findings[rank], settings), settings)
    )
    return json_text(document | {"findings": [document["findings"][rank] for rank in ranks]})


def check_document(report: Report) -> Json:
    return {
        "profile": report.profile,
        "verdict": report.verdict,
        "score": report.score,
        "servers": [_server(server) for server in report.servers],
        "rules": _statuses(report.rules),
        "findings": [_finding(finding) for finding in report.findings],
        "waived": [_finding(each.finding) | {"by": each.by, "reason": each.reason} for each in report.waived],
        "notices": [
            {"kind": notice.kind, "message": notice.message, "location": location_json(notice.location)}
            for notice in report.notices
        ],
    }


def _finding(finding: Finding) -> Json:
    return {
        "server": finding.server,
        "subject": finding.subject.label,
        "subject_kind": finding.subject.kind,
        "rule": finding.rule,
        "severity": finding.severity,
        "status": finding.status,
        "message": finding.message,
        "expected": finding.expected,
        "found": finding.found,
        "fix": finding.fix,
        "location": location_json(finding.location),
        "call_path": [
            {"name": step.name, "location": location_json(step.location)} for step in finding.call_path
        ],
        "edits": [{"location": location_json(edit.span), "text": edit.text} for edit in finding.edits],
        "safe": finding.safe,
    }


def _server(server: ServerReport) -> Json:
    return {
        "name": server.name,
        "language": server.language,
        "framework": server.framework,
        "location": location_json(server.location),
        "verdict": server.verdict,
        "score": server.score,
        "capped_by": server.capped_by,
        "rules": _statuses(server.rules),
    }


def _statuses(rules: Mapping[str, RuleStatus]) -> list[Json]:
    return [{"id": rule_id, "status": status} for rule_id, status in rules.items()]
