"""For the reports that people read: one entry for each unknown value, whatever it leaves undecided."""

from collections.abc import Iterable

from msgspec.structs import replace

from conformance.checking.translation import Words
from conformance.report.check.remarks import SEVERAL_RULES, Remark
from conformance.report.terminal import place

_MOST_PLACES = 10


def folded(remarks: Iterable[Remark], say: Words) -> list[Remark]:
    """Each entry stands where the first of its findings did."""
    groups: dict[object, list[Remark]] = {}
    for rank, remark in enumerate(remarks):
        waiver = remark.waiver and (remark.waiver.by, remark.waiver.reason)
        groups.setdefault((id(remark.server), remark.cause, waiver) if remark.cause else rank, []).append(
            remark
        )
    return [_entry(group, say) for group in groups.values()]


def _entry(group: list[Remark], say: Words) -> Remark:
    first = group[0]
    rules = tuple(dict.fromkeys(each.rule for each in group))
    notes = list(first.notes)
    if len(rules) > 1:  # what was expected is one rule's own
        notes = [("undecided", ", ".join(rules)), *(it for it in notes if it[0] != "expected")]
    others = list(
        dict.fromkeys(
            f"{each.subject} ({place(each.location)})".lstrip()
            for each in group
            if (each.subject, each.location) != (first.subject, first.location)
        )
    )
    if len(others) > _MOST_PLACES:
        others[_MOST_PLACES:] = [say("and {count} more", count=len(others) - _MOST_PLACES)]
    if others:
        notes.append(("also for", ", ".join(others)))
    return replace(
        first,
        rule=SEVERAL_RULES if len(rules) > 1 else first.rule,
        rules=rules,
        notes=tuple(notes),
        blocks=any(each.blocks for each in group),
    )
