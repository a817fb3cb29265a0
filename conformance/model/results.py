"""What checking gives."""

from typing import Literal

from msgspec import Struct

from conformance.model.spans import Span
from conformance.model.subjects import Subject

Severity = Literal["error", "warning"]
Verdict = Literal["pass", "incomplete", "fail"]
RuleStatus = Literal["pass", "fail", "unknown", "not_applicable"]


class Step(Struct, frozen=True):
    """One hop of a call path."""

    name: str
    location: Span


class Finding(Struct, frozen=True, kw_only=True):
    server: str | None  # None for a broken file that belongs to no readable server
    subject: Subject
    rule: str
    severity: Severity
    status: Literal["fail", "unknown"]
    message: str
    expected: str
    found: str
    fix: str
    location: Span
    source_line: str = ""  # the text of the location's first line
    call_path: tuple[Step, ...] = ()


class ServerReport(Struct, frozen=True, kw_only=True):
    name: str
    language: str
    framework: str
    location: Span
    verdict: Verdict
    score: float
    rules: dict[str, RuleStatus]
    findings: tuple[Finding, ...]
    passed: frozenset[tuple[str, str]]  # (rule id, subject key)
    forfeited: tuple[str, ...] = ()  # rules that earn nothing, for want of a tool or a template


class Report(Struct, frozen=True, kw_only=True):
    profile: str
    verdict: Verdict  # the worst over the servers
    score: float  # their mean
    rules: dict[str, RuleStatus]
    servers: tuple[ServerReport, ...]
    stray_findings: tuple[Finding, ...] = ()
    exit_status: Literal[0, 1]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.stray_findings, *(found for server in self.servers for found in server.findings))
