"""The terminal report of `compare`."""

from collections.abc import Iterator

from rich.text import Text

from conformance.compare.results import Results
from conformance.report.compare import summary
from conformance.report.figures import TONES, Cell, line, table_lines, tokens
from conformance.report.terminal import clipped

_WIDTH, _MOST_PROBLEMS = 600, 10


def lines(results: Results) -> Iterator[Text]:
    yield line(results.name, style="bold")
    yield line(summary.method(results))
    yield line()
    moved = map(summary.moved_rules, results.comparisons)
    for table in (summary.variants(results), *summary.breakdowns(results), *moved):
        if table.rows:
            yield from table_lines(table)
            yield line()
    for title, problems in summary.problem_lists(results).items():
        yield line(title, style="bold")
        yield from (line(f"  {clipped(problem, _WIDTH)}") for problem in problems[:_MOST_PROBLEMS])
        if len(problems) > _MOST_PROBLEMS:
            yield line(f"  and {len(problems) - _MOST_PROBLEMS} more: see --format json")
        yield line()
    if results.note:
        yield line(Cell("note", "warn"), f": {' '.join(results.note.split())}")
    for warning in results.warnings:
        yield line(Cell("warning", "warn"), f": {warning}")
    yield line(tokens(summary.usage(results)), style="dim")
    for each in results.comparisons:
        verdict = Cell(each.verdict, TONES[each.verdict])
        yield line(verdict, f": {summary.pair(each)}, {summary.evidence(each)}")
