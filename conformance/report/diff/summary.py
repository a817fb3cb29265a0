"""What the formats of `diff` share."""

from conformance.contract.changes import KINDS, Change, Comparison


def tally(comparison: Comparison) -> str:
    counts = [f"{comparison.count(kind)} {kind}" for kind in KINDS if comparison.count(kind)]
    return ", ".join(counts) or "no change"


def titled(comparison: Comparison) -> list[tuple[str, Change]]:
    """A title names the server only when there are several."""
    several = len({each.server for each in comparison.changes}) > 1
    return [
        (f"{each.server}: {each.subject}" if several and each.subject != each.server else each.subject, each)
        for each in comparison.changes
    ]
