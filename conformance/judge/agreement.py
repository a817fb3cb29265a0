"""How far two markers agree. Each pair is the person's value, then the judge's."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, pvariance

from msgspec import Struct

_Z = NormalDist().inv_cdf(0.975)
SAME_MARK = (
    0.25  # a mean of repeats agrees when it is nearer to the person's mark than to the next half point
)


class Agreement(Struct, frozen=True, kw_only=True):
    items: int
    agreement: float  # the share of the items that got the same mark
    bias: float  # above 0, the judge is the more generous
    mean_absolute_error: float
    kappa: float | None


class Rate(Struct, frozen=True):
    """A share, with its 95% Wilson interval."""

    count: int
    total: int
    rate: float
    low: float
    high: float


def agreement(pairs: Sequence[tuple[float, float]]) -> Agreement | None:
    if not pairs:
        return None
    gaps = [judge - person for person, judge in pairs]
    return Agreement(
        items=len(pairs),
        agreement=round(fmean(abs(gap) < SAME_MARK for gap in gaps), 3),
        bias=round(fmean(gaps), 3) + 0.0,
        mean_absolute_error=round(fmean(map(abs, gaps)), 3),
        kappa=kappa(pairs),
    )


def kappa(pairs: Sequence[tuple[float, float]]) -> float | None:
    """Quadratic-weighted, which on pass and fail is Cohen's. None when every value is the same."""
    if len({value for pair in pairs for value in pair}) < 2:
        return None
    first, second = ([float(value) for value in side] for side in zip(*pairs, strict=True))
    by_chance = pvariance(first) + pvariance(second) + (fmean(first) - fmean(second)) ** 2
    return round(1 - fmean((one - other) ** 2 for one, other in pairs) / by_chance, 3) + 0.0


def rate(count: int, total: int) -> Rate | None:
    if not total:
        return None
    share, pull = count / total, _Z**2 / total
    centre = (share + pull / 2) / (1 + pull)
    half = _Z * sqrt(share * (1 - share) / total + pull / (4 * total)) / (1 + pull)
    return Rate(count, total, round(share, 3), round(max(0.0, centre - half), 3), round(centre + half, 3))
