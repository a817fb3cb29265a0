"""The report of `check` as GitHub workflow commands. Few are shown, so the rules take turns."""

from collections import Counter
from collections.abc import Iterator

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report
from conformance.report.check.hosted import hosted_remarks
from conformance.report.check.remarks import Remark
from conformance.report.check.summary import caveat, tally
from conformance.report.check.totals import by_rule, in_turns, level_counts
from conformance.report.terminal import safe

_COMMANDS = {"error": "error", "warning": "warning", "unknown": "notice"}
_MOST_SHOWN = 10  # by GitHub, for each command in one step
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report, settings: Settings) -> str:
    say = Words(settings.lang)
    active = [each for each in hosted_remarks(report, settings) if not each.waiver]
    by_command: dict[str, list[Remark]] = {}
    for remark in active:
        by_command.setdefault(_command(remark), []).append(remark)
    queues = [[group[rank] for rank in in_turns(group)] for group in by_command.values()]
    lines = [_annotation(remark, say) for queue in queues for remark in queue]
    if hidden := Counter(remark.rule for queue in queues for remark in queue[_MOST_SHOWN:]):
        lines += _totals(active, hidden, say)
    lines += [f"{say.label(report.verdict)} {tally(report, settings, folds=False)}", caveat(report, settings)]
    return "".join(f"{line}\n" for line in lines if line)


def _totals(active: list[Remark], hidden: Counter[str], say: Words) -> Iterator[str]:
    yield say("GitHub shows {count} annotations of each level; this log has them all.", count=_MOST_SHOWN)
    for rule_id, group in by_rule(active).items():
        note = f" ({say('{count} not shown', count=hidden[rule_id])})" if hidden[rule_id] else ""
        name = safe(rule_id).replace("##", "##\\")  # a runner obeys `##[` anywhere in a line
        yield f"- {name}{say(':')} {level_counts(group, say)}{note}"


def _command(remark: Remark) -> str:
    return "error" if remark.blocks else _COMMANDS[remark.level]


def _annotation(remark: Remark, say: Words) -> str:
    span = remark.location
    properties = {"title": remark.rule, "file": span.path, "line": span.line, "endLine": span.end_line}
    if span.line == span.end_line:  # GitHub takes columns on one line only
        properties |= {"col": span.column, "endColumn": span.end_column}
    listed = ",".join(f"{key}={safe(str(value)).translate(_PROPERTY)}" for key, value in properties.items())
    return f"::{_command(remark)} {listed}::{remark.text(say).translate(_MESSAGE)}"
