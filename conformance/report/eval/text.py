"""The terminal report of `eval`."""

from collections.abc import Iterator

from rich.text import Text

from conformance.checking.translation import Words
from conformance.evals.results import CaseResult, Results
from conformance.report.eval import summary
from conformance.report.figures import TONES, Cell, line, table_lines, tokens
from conformance.report.terminal import clipped

_WIDTH = 600


def lines(results: Results, say: Words) -> Iterator[Text]:
    yield line(results.suite, style="bold")
    yield line()
    columns = summary.columns(results)
    for statuses, title in (
        (("fail", "warn"), ""),
        (("error",), say("Errors (never counted as scores of 0)")),
    ):
        cases = [(case, each.label) for each in columns for case in each.cases if case.status in statuses]
        if cases and title:
            yield line(title, style="bold")
        for case, label in cases:
            yield from _case(case, label, say)
    for table in (
        summary.side_by_side(results, say),
        summary.checks(results, say),
        summary.totals(results, say),
    ):
        if table.rows:
            yield from table_lines(table)
            yield line()
    for note in filter(None, [summary.scripted_notice(results, say), *summary.notes(results, say)]):
        yield line(Cell(say("note"), "warn"), f"{say(':')} {note}")
    yield line(tokens(results.usage, say), style="dim")
    verdict = summary.verdict(results)
    yield line(Cell(say.term(verdict), TONES[verdict]), f"{say(':')} {summary.tally(results, say)}")


def _case(case: CaseResult, column: str, say: Words) -> Iterator[Text]:
    yield line(summary.outcome(case, say), f"  {case.case} ({column})")
    width = len(say.term("trajectory"))  # the longest label
    for label, cell in summary.account(case, say):
        yield line(f"  {label:<{width}}  ", Cell(clipped(cell.text, _WIDTH), cell.tone))
    yield line()
