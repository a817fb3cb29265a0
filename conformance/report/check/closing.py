"""The summary that ends a report of `check` on a terminal. Its length does not grow with the servers."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report
from conformance.report.check.remarks import Remark
from conformance.report.check.summary import caveat, tally, unchecked_safety
from conformance.report.check.totals import by_rule, level_counts
from conformance.report.terminal import STATUS_STYLES, safe


def total_lines(listed: list[Remark], say: Words) -> Iterator[Text]:
    groups = by_rule(listed)
    id_width = max((len(safe(rule_id)) for rule_id in groups), default=0) + 2
    for rule_id, group in groups.items():
        name = (safe(rule_id).ljust(id_width), STATUS_STYLES[group[0].level])
        line = Text.assemble("  ", name, level_counts(group, say))
        if (servers := len({id(each.server) for each in group if each.server})) > 1:
            line.append(" " + say("in {count} servers", count=servers), "dim")
        yield line
    if groups:
        yield Text()


def verdict_lines(report: Report, settings: Settings, *, folds: bool = True) -> Iterator[Text]:
    say = Words(settings.lang)
    if len(report.servers) > 1:
        verdicts = Counter(say(server.verdict) for server in report.servers)
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
        yield Text(f"{say.label('Servers')} {counts}")
    if note := unchecked_safety(report, settings):
        yield Text(note, "dim")
    verdict = (say(report.verdict), STATUS_STYLES[report.verdict])
    yield Text.assemble(verdict, f"{say(':')} {tally(report, settings, folds=folds)}")
    if warning := caveat(report, settings):
        yield Text(warning, "dim")
