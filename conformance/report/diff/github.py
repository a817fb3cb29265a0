"""The changes as GitHub workflow commands. Compatible ones are only counted, as few annotations are shown."""

from conformance.contract.changes import Comparison
from conformance.report.check.repository import repository_path
from conformance.report.diff.summary import tally, titled
from conformance.report.terminal import safe

_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(comparison: Comparison) -> str:
    commands = {
        "breaking": "error",
        "unknown": "error" if comparison.strict else "warning",
        "wording": "notice",
    }
    lines = []
    for title, change in titled(comparison):
        if change.kind in commands:
            path, line = repository_path(change.location.path), change.location.line
            properties = f"title={change.kind} change,file={safe(path).translate(_PROPERTY)},line={line}"
            message = safe(f"{title}: {change.message}").replace("%", "%25")
            lines.append(f"::{commands[change.kind]} {properties}::{message}\n")
    return "".join(lines) + f"{comparison.verdict}: {tally(comparison)}\n"
