"""The report of `check` for GitLab Code Quality, which has no place for waived findings."""

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report
from conformance.report.check.hosted import hosted_remarks
from conformance.report.check.remarks import Remark
from conformance.report.json import Json, dumps

_SEVERITIES = {"error": "major", "warning": "minor", "unknown": "info"}


def render(report: Report, settings: Settings) -> str:
    say = Words(settings.lang)
    return dumps([_issue(each, say) for each in hosted_remarks(report, settings) if not each.waiver])


def _issue(remark: Remark, say: Words) -> Json:
    span = remark.location
    path = span.path.encode(errors="backslashreplace").decode()  # Ruby refuses a lone surrogate
    return {
        "description": remark.headline(say),
        "check_name": remark.rule,
        "fingerprint": remark.fingerprint,
        "severity": "major" if remark.blocks else _SEVERITIES[remark.level],
        "location": {"path": path, "lines": {"begin": span.line, "end": span.end_line}},
    }
