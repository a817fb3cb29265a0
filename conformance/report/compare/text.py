"""The terminal report of `compare`."""

from collections.abc import Iterator

from rich.text import Text

from conformance.checking.translation import Words
from conformance.compare.results import Results
from conformance.report.compare import summary
from conformance.report.figures import TONES, Cell, line, table_lines, tokens
from conformance.report.terminal import clipped

_WIDTH, _MOST_PROBLEMS = 600, 10


def lines(results: Results, say: Words) -> Iterator[Text]:
    yield line(results.name, style="bold")
    yield line(summary.method(results, say))
    yield line()
    moved = (summary.moved_rules(each, say) for each in results.comparisons)
    for table in (summary.variants(results, say), *summary.breakdowns(results, say), *moved):
        if table.rows:
            yield from table_lines(table)
            yield line()
    for title, problems in summary.problem_lists(results, say).items():
        yield line(title, style="bold")
        yield from (line(f"  {clipped(problem, _WIDTH)}") for problem in problems[:_MOST_PROBLEMS])
        if len(problems) > _MOST_PROBLEMS:
            yield line("  " + say("and {n} more: see --format json", n=len(problems) - _MOST_PROBLEMS))
        yield line()
    if results.note:
        yield line(Cell(say("note"), "warn"), f"{say(':')} {' '.join(results.note.split())}")
    for warning in results.warnings:
        yield line(Cell(say("warning"), "warn"), f"{say(':')} {say.message('compare', warning)}")
    yield line(tokens(summary.usage(results), say), style="dim")
    for each in results.comparisons:
        verdict = Cell(say.term(each.verdict), TONES[each.verdict])
        yield line(verdict, f"{say(':')} {summary.pair(each, say)}, {summary.evidence(each, say)}")
