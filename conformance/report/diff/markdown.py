"""The changes as Markdown for a pull request. A server's text is only ever in a code span."""

from conformance.checking.translation import ENGLISH, Words
from conformance.contract.changes import KINDS, Comparison
from conformance.report.diff.summary import tally, titled
from conformance.report.markdown import code_span
from conformance.report.terminal import place

_ROOM = 15_000  # bytes for each kind: together they fit a GitHub comment
_LONGEST_MESSAGE = 1_000


def render(comparison: Comparison, say: Words = ENGLISH) -> str:
    lines = [f"## {say.label('MCP contract')} {say.term(comparison.verdict)}", "", tally(comparison, say)]
    for kind in KINDS:
        items = [
            f"- {code_span(title)}, {code_span(place(each.location))}{say(':')} "
            + code_span(each.message, _LONGEST_MESSAGE)
            for title, each in titled(comparison, say)
            if each.kind == kind
        ]
        lines += ["", f"### {say.term(kind).capitalize()}", ""] if items else []
        room = _ROOM
        for shown, item in enumerate(items):
            room -= len(item.encode()) + 1
            if room < 0:
                lines += [
                    "",
                    say("{count} more not shown; `--format json` has them all.", count=len(items) - shown),
                ]
                break
            lines.append(item)
    return "\n".join(lines) + "\n"
