"""The report of `check` for a terminal: each finding, each server's score, then a summary."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from conformance.checking import Settings
from conformance.checking.scoring import below_minimum
from conformance.checking.translation import Words
from conformance.model.results import Report, ServerReport
from conformance.report.check.closing import total_lines, verdict_lines
from conformance.report.check.excerpt import excerpt
from conformance.report.check.folding import folded
from conformance.report.check.remarks import Remark, gravest_first, remarks
from conformance.report.check.summary import forfeit, shown_statuses
from conformance.report.terminal import STATUS_STYLES, console, inert, place, print_lines, safe

_FRAME = "bold blue"
_PIPED_WIDTH = 120  # so that output in a file or a log does not depend on the terminal
_LEAST_WIDTH = 16
_MOST_TABLES = 3  # with more servers, each gets one line instead of its table of rules


def print_report(report: Report, settings: Settings) -> None:
    screen = console()
    print_lines(report_lines(report, settings, screen.width if screen.is_terminal else _PIPED_WIDTH))


def render(report: Report, settings: Settings) -> str:
    return "".join(f"{inert(line).plain}\n" for line in report_lines(report, settings, _PIPED_WIDTH))


def report_lines(report: Report, settings: Settings, width: int) -> Iterator[Text]:
    say = Words(settings.lang)
    entries = gravest_first(folded(remarks(report, settings), say), settings)
    for remark in entries:
        if not remark.waiver:
            yield from _remark_lines(remark, say, width)
            yield Text()
    if len(report.servers) > _MOST_TABLES:
        yield from _server_list(report, settings)
        yield Text()
    else:
        for server in report.servers:
            yield from _server_lines(server, settings)
            yield Text()
    if len(report.servers) > 1:  # the table of a lone server has its totals
        yield from total_lines(entries, say)
    yield from verdict_lines(report, settings)


def _remark_lines(remark: Remark, say: Words, width: int) -> Iterator[Text]:
    span = remark.location
    style, margin = STATUS_STYLES[remark.level], " " * len(str(span.line))
    heading = f"{say(remark.level)}[{safe(remark.rule)}]"
    yield Text.assemble((heading, style), (f"{say(':')} {safe(remark.message)}", "bold"))
    yield Text.assemble((f"{margin}--> ", _FRAME), place(span))
    if remark.source_line.strip():
        shown = excerpt(remark.source_line, span, max(_LEAST_WIDTH, width - len(margin) - 3))
        yield Text(f"{margin} |", _FRAME)
        yield Text.assemble((f"{span.line} | ", _FRAME), shown.text)
        yield Text.assemble((f"{margin} | ", _FRAME), " " * shown.indent, ("^" * shown.length, style))
    label_width = max((len(say.label(label)) + 1 for label, _ in remark.notes), default=0)
    for label, note in remark.notes:
        yield Text.assemble(
            (f"{margin} = ", _FRAME), (say.label(label).ljust(label_width), "bold"), safe(note)
        )
    if remark.call_path:
        yield Text.assemble((f"{margin} = ", _FRAME), (say.label("call path"), "bold"))
    for rank, step in enumerate(remark.call_path):
        arrow = "-> " if rank else ""
        yield Text.assemble(f"{margin}     {arrow}{safe(step.name)}  ", (place(step.location), "dim"))


def _server_lines(server: ServerReport, settings: Settings) -> Iterator[Text]:
    say = Words(settings.lang)
    origin = f"  {server.language}, {safe(server.framework)}, {safe(server.location.path)}"
    yield Text.assemble((safe(server.name), "bold"), (origin, "dim"))
    counts = Counter(finding.rule for finding in server.findings)
    id_width, label_width = max(map(len, server.rules), default=0), len(say("warning")) + 2
    for rule_id, status in shown_statuses(server, settings).items():
        label = (say(status).ljust(label_width), STATUS_STYLES.get(status, "dim"))
        line = Text.assemble("  ", label, safe(rule_id).ljust(id_width + 2))
        count = say.counted(counts[rule_id], "finding") if counts[rule_id] else ""
        line.append(forfeit(rule_id, server, settings) or count, "dim")
        line.rstrip()
        yield line
    yield Text("  ") + _score(server, settings)


def _server_list(report: Report, settings: Settings) -> Iterator[Text]:
    """The lowest score comes last, next to the summary."""
    say = Words(settings.lang)
    verdict_width = max(len(say(server.verdict)) for server in report.servers) + 2
    for server in sorted(report.servers, key=lambda each: -each.score):
        verdict = (say(server.verdict).ljust(verdict_width), STATUS_STYLES[server.verdict])
        origin = (f"  {safe(server.location.path)}", "dim")
        yield Text.assemble(verdict, safe(server.name), "  ", _score(server, settings), origin)


def _score(server: ServerReport, settings: Settings) -> Text:
    say = Words(settings.lang)
    line = Text(say("score {score}/10", score=server.score), "bold")
    if server.capped_by:
        line.append(", " + say("capped by {rule}", rule=safe(server.capped_by)))
    if below_minimum(server.score, settings):
        shortfall = say("under the minimum of {minimum}", minimum=settings.min_score or 0)
        line.append(f", {shortfall}", STATUS_STYLES["fail"])
    return line
