"""Everything that a report of `check` points at, in the one shape that all formats share."""

from collections.abc import Iterator
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking import Settings
from conformance.checking.rules import Impact
from conformance.checking.scoring import below_minimum, blocks, exit_status, verdict
from conformance.checking.translation import Words
from conformance.model.results import Finding, Report, ServerReport, Step, Waived
from conformance.model.spans import Edit, Span
from conformance.report.terminal import place, safe

Level = Literal["error", "warning", "unknown"]
LEVELS: tuple[Level, ...] = ("error", "warning", "unknown")
_IMPACTS = get_args(Impact)
MIN_SCORE = "min-score"
SEVERAL_RULES = "several-rules"
# What is reported under an id that no rule file has.
_OTHER_SUMMARIES = {
    MIN_SCORE: "a server reaches the minimum score",
    "unused-suppression": "a suppression comment waives a finding",
    "malformed-suppression": "a suppression comment names a rule and gives a reason",
    "not-checked": "the analysis of each project comes to its end",
    "stale-baseline": "a baseline entry waives a finding",
    "unread-configuration": "each configuration below the path is read",
    "unread-bundle": "no code is left out for being minified or very large",
    "unread-sdk": "each project that declares an MCP SDK is read",
    "unnamed-tools": "at least one tool of a server can be named",
}


class Remark(Struct, frozen=True, kw_only=True):
    """A finding, waived or not, a notice, or a score under the minimum."""

    rule: str
    level: Level
    message: str
    location: Span
    blocks: bool  # it is enough to make the run exit 1
    server: ServerReport | None = None
    subject: str = ""
    notes: tuple[tuple[str, str], ...] = ()  # English label, text
    source_line: str = ""
    call_path: tuple[Step, ...] = ()
    edits: tuple[Edit, ...] = ()
    safe: bool = False  # of the edits
    waiver: Waived | None = None
    fingerprint: str = ""
    cause: str = ""  # of an unknown: see Finding
    rules: tuple[str, ...] = ()  # once folded, the rules that it stands for

    def details(self, say: Words) -> list[tuple[str, str]]:
        """Labelled lines, safe to print."""
        lines = [(say.label(label), safe(text)) for label, text in self.notes]
        if self.call_path:
            hops = (f"{safe(step.name)} ({place(step.location)})" for step in self.call_path)
            lines.append((say.label("call path"), " -> ".join(hops)))
        if self.waiver:
            how = {
                "comment": say("suppressed by a comment"),
                "baseline": say("in the baseline"),
                "configuration": say("ignored by path"),
            }[self.waiver.by]
            reason = f" ({safe(self.waiver.reason)})" if self.waiver.reason else ""
            lines.append((say.label("waived"), how + reason))
        return lines

    def headline(self, say: Words) -> str:
        """An unknown says so, since few consumers have a level for it."""
        return (f"{say.label('unknown')} " if self.level == "unknown" else "") + safe(self.message)

    def text(self, say: Words) -> str:
        return "\n".join([self.headline(say), *map(" ".join, self.details(say))])


def remarks(report: Report, settings: Settings) -> list[Remark]:
    """In the order of the report, with paths from the working folder."""
    return list(_remarks(report, settings))


def gravest_first(listed: list[Remark], settings: Settings) -> list[Remark]:
    return sorted(listed, key=lambda each: gravity(each, settings))


def gravity(remark: Remark, settings: Settings) -> tuple[int, ...]:
    """Sorts by level, and within a level by what the rule's file says is at stake."""
    rule = settings.rules.get(remark.rule)
    impact = _IMPACTS.index(rule.impact) if rule else -1 if remark.rule == "not-checked" else len(_IMPACTS)
    return bool(remark.waiver), not remark.blocks, LEVELS.index(remark.level), impact


def about(rule_id: str, settings: Settings) -> tuple[str, str]:
    """The summary of a rule, and its reason if it has one."""
    if rule_id in settings.rules:
        wording = settings.rules[rule_id].wording(settings.lang)
        return wording.summary, wording.reason
    return Words(settings.lang)(_OTHER_SUMMARIES.get(rule_id, rule_id)), ""


def of_finding(finding: Finding, settings: Settings, server: ServerReport | None = None) -> Remark:
    return Remark(
        rule=finding.rule,
        level="unknown" if finding.status == "unknown" else finding.severity,
        message=finding.message,
        location=finding.location,
        blocks=exit_status(verdict([finding], settings), [finding], settings) == 1,
        server=server,
        subject="" if finding.subject.kind == "file" else finding.subject.label,
        notes=(("expected", finding.expected), ("found", finding.found), ("fix", finding.fix)),
        source_line=finding.source_line,
        call_path=finding.call_path,
        cause=finding.cause,
        edits=finding.edits,
        safe=finding.safe,
    )


def _remarks(report: Report, settings: Settings) -> Iterator[Remark]:
    yield from (of_finding(finding, settings) for finding in report.stray_findings)
    for server in report.servers:
        yield from (of_finding(finding, settings, server) for finding in server.findings)
        for waived in server.waived:
            yield replace(of_finding(waived.finding, settings, server), waiver=waived, blocks=False)
        if below_minimum(server.score, settings):
            yield _low_score(server, settings)
    for notice in report.notices:
        if notice.kind == "not-checked":
            yield Remark(
                rule=notice.kind, level="error", message=notice.message, location=notice.location, blocks=True
            )
            continue
        yield Remark(
            rule=notice.kind,
            level="unknown" if notice.kind == "unnamed-tools" else "warning",
            message=notice.message,
            location=notice.location,
            blocks=blocks(notice, settings),
        )


def _low_score(server: ServerReport, settings: Settings) -> Remark:
    say = Words(settings.lang)
    message = say(
        "server '{name}' scores {score}/10, under the minimum of {minimum}",
        name=server.name,
        score=server.score,
        minimum=settings.min_score or 0,
    )
    return Remark(
        rule=MIN_SCORE,
        level="error",
        message=message,
        location=server.location,
        blocks=True,
        server=server,
        subject=server.name,
    )
