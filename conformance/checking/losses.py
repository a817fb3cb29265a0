"""Where the points of a score went."""

from collections.abc import Mapping
from decimal import ROUND_DOWN, Decimal
from typing import Literal

from msgspec import Struct

from conformance.checking import scoring
from conformance.checking.settings import MAX_SCORE, Settings
from conformance.model.results import ServerReport

_HUNDREDTH = Decimal("0.01")


class Loss(Struct, frozen=True):
    rule: str
    kind: Literal["rule", "cap"]  # its share of the rule's weight, or what the rule's cap took on top
    points: Decimal


def losses(server: ServerReport, settings: Settings, lost: Decimal | None = None) -> tuple[Loss, ...]:
    """In the order of the rules, then the cap that is the score: a higher cap takes nothing.

    They add up exactly to what the score lacks of 10, or to `lost`: the same on another scale.
    """
    uncapped = Decimal(str(scoring.rounded(scoring.exact_score(server.shares, settings))))
    score = Decimal(str(server.score))
    causes = {
        "rule": {rule: settings.rules[rule].points * (1 - share) for rule, share in server.shares.items()},
        "cap": {server.capped_by: 1.0} if server.capped_by else {},
    }
    sizes = {"rule": float(MAX_SCORE - uncapped), "cap": float(uncapped - score)}
    if not any(causes["rule"].values()):  # no rule with a weight had a subject
        causes["rule"] = dict.fromkeys([it for it in settings.rules if it not in server.shares], 1.0)
    parts = _shared_out(MAX_SCORE - score if lost is None else lost, sizes)
    kinds: tuple[Literal["rule", "cap"], ...] = ("rule", "cap")
    return tuple(
        Loss(rule, kind, points)
        for kind in kinds
        for rule, points in _shared_out(parts.get(kind, Decimal()), causes[kind]).items()
    )


def _shared_out(total: Decimal, sizes: Mapping[str, float]) -> dict[str, Decimal]:
    """In proportion, in hundredths; what rounding leaves goes to the largest remainders. No part is 0."""
    whole = sum(sizes.values())
    exact = {name: total * Decimal(size / whole) for name, size in sizes.items() if size}
    parts = {name: part.quantize(_HUNDREDTH, ROUND_DOWN) for name, part in exact.items()}
    left = total - sum(parts.values())
    for name in sorted(parts, key=lambda name: parts[name] - exact[name]):
        parts[name] += min(left, _HUNDREDTH)
        left -= min(left, _HUNDREDTH)
    return {name: part for name, part in parts.items() if part}
