"""What checking gives."""

from typing import Literal

from msgspec import Struct

from conformance.model.spans import Edit, Span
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
    next_lines: str = ""  # and of its next few, which tell apart calls that begin alike
    call_path: tuple[Step, ...] = ()
    cause: str = ""  # of an unknown: equal for the findings on a server that one value leaves undecided
    case: str = ""  # which of its rule's cases it is
    edits: tuple[Edit, ...] = ()  # that mend it, where they were asked for
    safe: bool = False  # it has edits, and clients that worked go on working after them


class Waived(Struct, frozen=True):
    """A finding that is accepted: it leaves the verdict alone, and still costs its share of the score."""

    finding: Finding
    by: Literal["comment", "baseline", "configuration"]
    reason: str = ""  # the comment's, or the configuration's pattern


class Notice(Struct, frozen=True):
    """What belongs to no rule: a comment or a baseline entry that waives nothing, or what went unchecked."""

    kind: Literal[
        "unused-suppression",
        "malformed-suppression",
        "stale-baseline",
        "not-checked",
        "unread-sdk",
        "unread-bundle",
        "unread-configuration",
        "unnamed-tools",
    ]
    message: str
    location: Span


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
    rounded_off: float = 0  # what the score lost in being rounded
    shares: dict[str, float] = {}  # of its weight, that each rule earned; only those that count
    capped_by: str | None = None  # the failing rule whose cap is the score
    forfeited: tuple[str, ...] = ()  # rules that earn nothing, for want of a tool or a template
    waived: tuple[Waived, ...] = ()  # not among the findings
    unnamed: bool = False  # it has tools, and none of them could be named


class Report(Struct, frozen=True, kw_only=True):
    profile: str
    verdict: Verdict  # the worst over the servers
    score: float  # their mean
    rules: dict[str, RuleStatus]
    servers: tuple[ServerReport, ...]
    stray_findings: tuple[Finding, ...] = ()
    notices: tuple[Notice, ...] = ()
    exit_status: Literal[0, 1, 2]  # 2: some project could not be checked

    @property
    def waived(self) -> tuple[Waived, ...]:
        return tuple(each for server in self.servers for each in server.waived)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.stray_findings, *(found for server in self.servers for found in server.findings))
