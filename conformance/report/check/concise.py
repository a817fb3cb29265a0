"""The report of `check` with one line for each finding, in the form that editors and compilers use."""

from collections.abc import Iterator

from rich.text import Text

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report
from conformance.report.check.closing import total_lines, verdict_lines
from conformance.report.check.remarks import gravest_first, remarks
from conformance.report.terminal import STATUS_STYLES, inert, place, print_lines, safe


def print_report(report: Report, settings: Settings) -> None:
    print_lines(_lines(report, settings))


def render(report: Report, settings: Settings) -> str:
    return "".join(f"{inert(line).plain}\n" for line in _lines(report, settings))


def _lines(report: Report, settings: Settings) -> Iterator[Text]:
    say = Words(settings.lang)
    active = [each for each in gravest_first(remarks(report, settings), settings) if not each.waiver]
    for remark in active:
        heading = (f"{say(remark.level)}[{safe(remark.rule)}]", STATUS_STYLES[remark.level])
        yield Text.assemble(f"{place(remark.location)}: ", heading, f"{say(':')} {safe(remark.message)}")
    if active:
        yield Text()
    yield from total_lines(active, say)
    yield from verdict_lines(report, settings, folds=False)
