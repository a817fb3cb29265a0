"""The terminal report of `eval`."""

from collections.abc import Iterator

from rich.text import Text

from conformance.evals.results import CaseResult, Results
from conformance.report.eval import summary
from conformance.report.figures import TONES, Cell, line, table_lines, tokens
from conformance.report.terminal import clipped

_WIDTH = 600


def lines(results: Results) -> Iterator[Text]:
    yield line(results.suite, style="bold")
    yield line()
    columns = summary.columns(results)
    for statuses, title in ((("fail", "warn"), ""), (("error",), "Errors (never counted as scores of 0)")):
        cases = [(case, each.label) for each in columns for case in each.cases if case.status in statuses]
        if cases and title:
            yield line(title, style="bold")
        for case, label in cases:
            yield from _case(case, label)
    for table in (summary.side_by_side(results), summary.checks(results), summary.totals(results)):
        if table.rows:
            yield from table_lines(table)
            yield line()
    for note in filter(None, [summary.scripted_notice(results), *summary.notes(results)]):
        yield line(Cell("note", "warn"), f": {note}")
    yield line(tokens(results.usage), style="dim")
    verdict = summary.verdict(results)
    yield line(Cell(verdict, TONES[verdict]), f": {summary.tally(results)}")


def _case(case: CaseResult, column: str) -> Iterator[Text]:
    yield line(summary.outcome(case), f"  {case.case} ({column})")
    for label, cell in summary.account(case):
        yield line(f"  {label:<10}  ", Cell(clipped(cell.text, _WIDTH), cell.tone))
    yield line()
