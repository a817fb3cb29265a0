"""A paired t interval over per-case means. Repeats of one case are not independent, so they are averaged."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean, stdev

from msgspec import Struct

from conformance.compare.results import CONFIDENCE, Verdict

# One case: the baseline's scores, and the variant's.
Pair = tuple[Sequence[float], Sequence[float]]
ROUNDING_NOISE = 1e-9
_BISECTIONS = 60


class Difference(Struct, frozen=True):
    mean: float | None
    interval: tuple[float, float] | None

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval or (0, 0)
        return "better" if low > ROUNDING_NOISE else "worse" if high < -ROUNDING_NOISE else "inconclusive"


def paired_difference(pairs: Sequence[Pair], confidence: float = CONFIDENCE) -> Difference:
    differences = [fmean(variant) - fmean(baseline) for baseline, variant in pairs]
    if not differences:
        return Difference(None, None)
    mean, count = fmean(differences), len(differences)
    if count < 2:
        return Difference(mean, None)
    deviation = stdev(differences)
    if deviation > ROUNDING_NOISE:
        margin = t_critical(confidence, count - 1) * deviation / math.sqrt(count)
        return Difference(mean, (mean - margin, mean + margin))
    if abs(mean) <= ROUNDING_NOISE:
        return Difference(0.0, (0.0, 0.0))
    # Scores are coarse, so a few cases often move by the same amount by chance, which t takes for certainty.
    return Difference(mean, (mean, mean) if _chance_of_agreement(pairs) <= 1 - confidence else None)


def _chance_of_agreement(pairs: Sequence[Pair]) -> float:
    """That equal variants lean one way on every case: a sign test, sharper where repeats do not overlap."""
    chance = 2.0
    for first, second in pairs:
        apart = max(first) < min(second) or max(second) < min(first)
        chance *= 1 / (math.comb(len(first) + len(second), len(first)) if apart else 2)
    return chance


@cache
def t_critical(confidence: float, degrees: int) -> float:
    """The t such that Student's distribution holds `confidence` between -t and t."""
    low, high = 0.0, math.pi / 2
    for _ in range(_BISECTIONS):
        angle = (low + high) / 2
        low, high = (angle, high) if _central_mass(angle, degrees) < confidence else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _central_mass(angle: float, degrees: int) -> float:
    """With whole degrees of freedom this is a finite series in the angle atan(t / sqrt(degrees))."""
    odd, cosine = degrees % 2, math.cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total
