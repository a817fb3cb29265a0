"""The report of `check` as GitHub workflow commands. The gravest come first, as few are shown."""

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report
from conformance.report.check.remarks import Remark, hosted_remarks
from conformance.report.check.summary import caveat, tally
from conformance.report.terminal import safe

_COMMANDS = {"error": "error", "warning": "warning", "unknown": "notice"}
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report, settings: Settings) -> str:
    say = Words(settings.lang)
    lines = [_annotation(each, say) for each in hosted_remarks(report, settings) if not each.waiver]
    lines += [f"{say.label(report.verdict)} {tally(report, settings, folds=False)}", caveat(report, settings)]
    return "".join(f"{line}\n" for line in lines if line)


def _annotation(remark: Remark, say: Words) -> str:
    span = remark.location
    properties = {"title": remark.rule, "file": span.path, "line": span.line, "endLine": span.end_line}
    if span.line == span.end_line:  # GitHub takes columns on one line only
        properties |= {"col": span.column, "endColumn": span.end_column}
    listed = ",".join(f"{key}={safe(str(value)).translate(_PROPERTY)}" for key, value in properties.items())
    command = "error" if remark.blocks else _COMMANDS[remark.level]
    return f"::{command} {listed}::{remark.text(say).translate(_MESSAGE)}"
