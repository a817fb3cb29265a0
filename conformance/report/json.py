"""JSON output: what all documents share, and the document of `check`."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from conformance.model.results import Finding, Report, RuleStatus, ServerReport
from conformance.model.spans import Span

SCHEMA_VERSION = 1
Json = dict[str, Any]


def dumps(value: object) -> str:
    # A CI runner takes `##[` for a command, anywhere in a line of its log.
    return json.dumps(value, indent=2).replace("##[", "#\\u0023[") + "\n"


def json_text(document: Json) -> str:
    """Adds `schema_version`. The output is ASCII, so it is safe on any terminal and in any encoding."""
    return dumps({"schema_version": SCHEMA_VERSION} | document)


def print_json(document: Json) -> None:
    sys.stdout.write(json_text(document))
    sys.stdout.flush()


def location_json(span: Span) -> Json:
    return {
        "path": span.path,
        "line": span.line,
        "column": span.column,
        "end_line": span.end_line,
        "end_column": span.end_column,
    }


def finding_json(finding: Finding) -> Json:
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
    }


def check_document(report: Report) -> Json:
    return {
        "profile": report.profile,
        "verdict": report.verdict,
        "score": report.score,
        "servers": [_server(server) for server in report.servers],
        "rules": _statuses(report.rules),
        "findings": [finding_json(finding) for finding in report.findings],
        "waived": [
            finding_json(each.finding) | {"by": each.by, "reason": each.reason} for each in report.waived
        ],
        "notices": [
            {"kind": notice.kind, "message": notice.message, "location": location_json(notice.location)}
            for notice in report.notices
        ],
    }


def _server(server: ServerReport) -> Json:
    return {
        "name": server.name,
        "language": server.language,
        "framework": server.framework,
        "location": location_json(server.location),
        "verdict": server.verdict,
        "score": server.score,
        "rules": _statuses(server.rules),
    }


def _statuses(rules: Mapping[str, RuleStatus]) -> list[Json]:
    return [{"id": rule_id, "status": status} for rule_id, status in rules.items()]
