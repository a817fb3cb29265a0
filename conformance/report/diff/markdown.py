"""The changes as Markdown for a pull request. A server's text is only ever in a code span."""

import re

from conformance.contract.changes import KINDS, Comparison
from conformance.report.diff.summary import tally, titled
from conformance.report.terminal import clipped, place, safe

_ROOM = 15_000  # bytes for each kind: together they fit a GitHub comment
_LONGEST_TEXT = 1_000


def render(comparison: Comparison) -> str:
    lines = [f"## MCP contract: {comparison.verdict}", "", tally(comparison)]
    for kind in KINDS:
        items = [
            f"- {_code(title)}, {_code(place(each.location))}: {_code(each.message)}"
            for title, each in titled(comparison)
            if each.kind == kind
        ]
        lines += ["", f"### {kind.title()}", ""] if items else []
        room = _ROOM
        for shown, item in enumerate(items):
            room -= len(item.encode()) + 1
            if room < 0:
                lines += ["", f"{len(items) - shown} more not shown; `--format json` has them all."]
                break
            lines.append(item)
    return "\n".join(lines) + "\n"


def _code(text: str) -> str:
    text = clipped(safe(text), _LONGEST_TEXT)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"
