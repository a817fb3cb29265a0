"""How many findings each rule has, and how a report that cannot show them all takes some of every rule."""

from collections import Counter
from collections.abc import Iterable

from conformance.checking.translation import Words
from conformance.report.check.remarks import LEVELS, Remark


def by_rule(listed: Iterable[Remark]) -> dict[str, list[Remark]]:
    """What is not waived. Rules stand in the order of their first findings."""
    groups: dict[str, list[Remark]] = {}
    for remark in listed:
        if not remark.waiver:
            groups.setdefault(remark.rule, []).append(remark)
    return groups


def level_counts(listed: Iterable[Remark], say: Words) -> str:
    """Such as `2 errors, 1 warning`."""
    levels = Counter(remark.level for remark in listed if not remark.waiver)
    return ", ".join(say.counted(levels[level], level) for level in LEVELS if levels[level])


def in_turns(listed: list[Remark]) -> list[int]:
    """Their ranks: the first finding of each rule, then the second of each, and so on."""
    seen: Counter[str] = Counter()
    turns = []
    for remark in listed:
        turns.append(seen[remark.rule])
        seen[remark.rule] += 1
    return sorted(range(len(listed)), key=turns.__getitem__)
