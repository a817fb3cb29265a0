"""Mends findings. The editors are imported only when a report has a finding that may have a fix."""

from collections.abc import Sequence
from pathlib import Path

from conformance.checking.settings import Settings
from conformance.model.results import Report
from conformance.workers.cache import Cache

Tasks = Sequence[tuple[str | Path, Settings]]
# The kinds of check that `proposals.py` has a fix for, each with the subject that it needs, if it needs one.
_FIXABLE = {
    "informative": "argument",
    "pattern": "tool",
    "quiet-stdout": "",
    "visible": "",
    "version-range": "",
}


def may_have_fixes(tasks: Tasks, report: Report) -> bool:
    failing = {found.rule for found in report.findings if found.status == "fail"}
    rules = (settings.rules[it] for _, settings in tasks for it in failing if it in settings.rules)
    return any(_FIXABLE.get(str(rule.check.__struct_config__.tag)) in ("", rule.subject) for rule in rules)


def with_edits(tasks: Tasks, report: Report, jobs: int | None = None, cache: Cache | None = None) -> Report:
    """The report, where each finding that has a fix carries it. No file is changed."""
    if not may_have_fixes(tasks, report):
        return report
    from conformance.checking.fixes.plans import plan_fixes

    return plan_fixes(tasks, report, unsafe=True, once=True, jobs=jobs, cache=cache).shown_in(report)
