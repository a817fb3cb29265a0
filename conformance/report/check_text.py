"""The report of `check` for a terminal: each finding, then each server's score."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from conformance.check import Settings
from conformance.check.scoring import below_minimum
from conformance.model.results import Finding, Report, ServerReport
from conformance.report.excerpt import excerpt
from conformance.report.terminal import STATUS_STYLES, console, counted, place, print_lines, safe

_FRAME = "bold blue"
_PIPED_WIDTH = 120  # so that output in a file or a log does not depend on the terminal
_LEAST_WIDTH = 30


def print_report(report: Report, settings: Settings) -> None:
    screen = console()
    print_lines(report_lines(report, settings, screen.width if screen.is_terminal else _PIPED_WIDTH))


def report_lines(report: Report, settings: Settings, width: int) -> Iterator[Text]:
    for finding in report.findings:
        yield from finding_lines(finding, width)
        yield Text()
    for server in report.servers:
        yield from _server_lines(server, settings)
        yield Text()
    yield from _closing_lines(report, settings)


def _level(finding: Finding) -> str:
    return "unknown" if finding.status == "unknown" else finding.severity


def finding_lines(finding: Finding, width: int) -> Iterator[Text]:
    level, span = _level(finding), finding.location
    style, margin = STATUS_STYLES[level], " " * len(str(span.line))
    yield Text.assemble((f"{level}[{safe(finding.rule)}]", style), (f": {safe(finding.message)}", "bold"))
    yield Text.assemble((f"{margin}--> ", _FRAME), place(span))
    if finding.source_line.strip():
        shown = excerpt(finding.source_line, span, max(_LEAST_WIDTH, width - len(margin) - 3))
        yield Text(f"{margin} |", _FRAME)
        yield Text.assemble((f"{span.line} | ", _FRAME), shown.text)
        yield Text.assemble((f"{margin} | ", _FRAME), " " * shown.indent, ("^" * shown.length, style))
    notes = [("expected", finding.expected), ("found", finding.found), ("fix", finding.fix)]
    for label, note in notes:
        yield Text.assemble((f"{margin} = ", _FRAME), (f"{label}:".ljust(10), "bold"), safe(note))
    if finding.call_path:
        yield Text.assemble((f"{margin} = ", _FRAME), ("call path:", "bold"))
    for rank, step in enumerate(finding.call_path):
        arrow = "-> " if rank else ""
        yield Text.assemble(f"{margin}     {arrow}{safe(step.name)}  ", (place(step.location), "dim"))


def _server_lines(server: ServerReport, settings: Settings) -> Iterator[Text]:
    origin = f"  {server.language}, {safe(server.framework)}, {safe(server.location.path)}"
    yield Text.assemble((safe(server.name), "bold"), (origin, "dim"))
    counts = Counter(finding.rule for finding in server.findings)
    id_width = max(map(len, server.rules), default=0)
    for rule_id, status in server.rules.items():
        warns = status == "fail" and settings.rules[rule_id].severity == "warning"
        shown = "warning" if warns else status
        label = "n/a" if status == "not_applicable" else shown
        detail = counted(counts[rule_id], "finding") if counts[rule_id] else ""
        if status == "not_applicable" and rule_id in server.forfeited:
            detail = f"earns nothing without a {settings.zero_without[rule_id]}"
        line = Text.assemble("  ", (label.ljust(9), STATUS_STYLES[shown]), safe(rule_id).ljust(id_width + 2))
        line.append(detail, "dim")
        line.rstrip()
        yield line
    line = Text(f"  score {server.score:g}/10", "bold")
    if below_minimum(server.score, settings):
        line.append(f", under the minimum of {settings.min_score:g}", STATUS_STYLES["fail"])
    yield line


def _closing_lines(report: Report, settings: Settings) -> Iterator[Text]:
    facts = [_tally(report.findings)]
    if not report.servers:
        facts.append("no server could be read")
    elif len(report.servers) > 1:
        facts.append(f"mean score {report.score:g}/10 over {len(report.servers)} servers")
    summary = f": {'; '.join(facts)} (profile {safe(report.profile)})"
    yield Text.assemble((report.verdict, STATUS_STYLES[report.verdict]), summary)
    if report.verdict == "incomplete" and not settings.strict:
        outcome = "a required tool must be confirmed" if report.exit_status else "--strict makes it exit 1"
        yield Text(f"What is unknown has not passed; {outcome}.", "dim")


def _tally(findings: Sequence[Finding]) -> str:
    levels = Counter(map(_level, findings))
    counts = [counted(levels[level], level) for level in ("error", "warning", "unknown") if levels[level]]
    return ", ".join(counts) or "no finding"
