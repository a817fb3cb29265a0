"""The changes for a terminal, the gravest first."""

from collections.abc import Iterator

from rich.text import Text

from conformance.checking.translation import ENGLISH, Words
from conformance.contract.changes import Comparison
from conformance.report.diff.summary import tally, titled
from conformance.report.terminal import STATUS_STYLES, place, safe

_STYLES = {"breaking": "bold red", "unknown": "bold magenta", "wording": "bold yellow", "compatible": "green"}


def lines(comparison: Comparison, say: Words = ENGLISH) -> Iterator[Text]:
    for title, change in titled(comparison, say):
        message = Text(safe(change.message))
        if change.kind == "wording":
            message.highlight_regex(r"\[-.*?-\]", "red")
            message.highlight_regex(r"\{\+.*?\+\}", "green")
        kind = (say.term(change.kind), _STYLES[change.kind])
        yield Text.assemble(
            f"{place(change.location)}: ", kind, " ", (safe(title), "bold"), say(":") + " ", message
        )
    if comparison.changes:
        yield Text()
    yield Text.assemble(
        (say.term(comparison.verdict), STATUS_STYLES[comparison.verdict]),
        f"{say(':')} {tally(comparison, say)}",
    )
