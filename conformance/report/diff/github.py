"""The changes as GitHub workflow commands. Compatible ones are only counted, as few annotations are shown."""

from conformance.checking.translation import ENGLISH, Words
from conformance.contract.changes import Comparison
from conformance.report.check.repository import repository_path
from conformance.report.diff.summary import tally, titled
from conformance.report.terminal import safe

_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(comparison: Comparison, say: Words = ENGLISH) -> str:
    commands = {
        "breaking": "error",
        "unknown": "error" if comparison.strict else "warning",
        "wording": "notice",
    }
    lines = []
    for title, change in titled(comparison, say):
        if change.kind in commands:
            path, line = repository_path(change.location.path), change.location.line
            heading = say("{kind} change", kind=say.term(change.kind)).translate(_PROPERTY)
            properties = f"title={heading},file={safe(path).translate(_PROPERTY)},line={line}"
            message = safe(f"{title}{say(':')} {change.message}").replace("%", "%25")
            lines.append(f"::{commands[change.kind]} {properties}::{message}\n")
    return "".join(lines) + f"{say.term(comparison.verdict)}{say(':')} {tally(comparison, say)}\n"
