"""What the formats of `diff` share."""

from msgspec.structs import replace

from conformance.checking.translation import Words
from conformance.contract.changes import KINDS, Change, Comparison


def tally(comparison: Comparison, say: Words) -> str:
    breaking, unknown, wording, compatible = map(comparison.count, KINDS)
    counts = [
        breaking and say("{n} breaking", n=breaking),
        unknown and say("{n} unknown", n=unknown),
        wording and say("{n} wording", n=wording),
        compatible and say("{n} compatible", n=compatible),
    ]
    return ", ".join(each for each in counts if each) or say("no change")


def titled(comparison: Comparison, say: Words) -> list[tuple[str, Change]]:
    """A title names the server only when there are several."""
    several = len({each.server for each in comparison.changes}) > 1
    changes = [replace(each, message=say.message("diff", each.message)) for each in comparison.changes]
    return [
        (
            f"{each.server}{say(':')} {each.subject}"
            if several and each.subject != each.server
            else each.subject,
            each,
        )
        for each in changes
    ]
