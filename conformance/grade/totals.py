"""From the parts of a submission to its mark. In decimals, so that adding up by hand gives the same."""

import math
from decimal import ROUND_HALF_UP, Decimal

from msgspec.structs import replace

from conformance.checking.settings import MAX_SCORE
from conformance.grade.results import Part, Submission
from conformance.model.errors import UsageError
from conformance.model.results import ServerReport

FINEST_STEP = 0.01


def check_scale(scale: float, step: float) -> None:
    if not 0 < scale < math.inf:
        raise UsageError(f"the scale must be a positive number, not {scale:g}")
    if step != FINEST_STEP and (not 0 < step <= scale or round(step, 2) != step):
        raise UsageError(f"the step must be a multiple of 0.01, from 0.01 to the scale, not {step:g}")


def totalled(entry: Submission, scale: float, step: float = FINEST_STEP) -> Submission:
    """The mark is rounded once, after scaling. Full marks are the scale, whatever the step."""
    if any(part.score is None for part in entry.parts):
        return entry
    total = sum((Decimal(str(part.weight)) * exact_score(part, entry) for part in entry.parts), Decimal())
    best = Decimal(str(scale))
    mark = best if total == MAX_SCORE else min(_rounded(total * best / MAX_SCORE, step), best)
    return replace(entry, score=float(_rounded(total, FINEST_STEP)), mark=float(mark))


def unrounded_score(server: ServerReport) -> Decimal:
    """Without the noise of binary fractions. A score that was kept under 10 stays so."""
    is_kept_under = server.score + server.rounded_off > MAX_SCORE - FINEST_STEP
    return Decimal(str(server.score if is_kept_under else round(server.score + server.rounded_off, 9)))


def exact_score(part: Part, entry: Submission) -> Decimal:
    servers = entry.report.servers if entry.report and part.kind == "rules" else ()
    is_the_servers = len(servers) == 1 and servers[0].score == part.score  # no build or suite capped it
    return unrounded_score(servers[0]) if is_the_servers else Decimal(str(part.score))


def _rounded(value: Decimal, step: float) -> Decimal:
    unit = Decimal(str(step))
    return (value / unit).to_integral_value(ROUND_HALF_UP) * unit
