"""The best score of a server that lacks something, such that taking faulty work out never pays."""

from collections.abc import Collection, Mapping, Sequence

from conformance.checking import scoring
from conformance.checking.kinds.base import Gap, Observation, RuleSubject
from conformance.checking.kinds.project import Parses
from conformance.checking.settings import MAX_SCORE, Settings

_JUDGED_AS = {
    "tool": ("tool",),
    "prompt": ("prompt",),
    "template": ("template", "resource"),
    "resource": ("resource",),
}
# For each kind of primitive, the subjects that it would bring in unknown number, or could spoil.
_SPOILS: dict[str, tuple[RuleSubject, ...]] = {
    "tool": ("argument", "adapter"),
    "prompt": ("argument", "adapter"),
    "template": ("adapter",),
    "resource": ("adapter",),
}


def caps(
    observed: Mapping[str, Sequence[Observation]],
    shares: Mapping[str, float],
    settings: Settings,
) -> list[tuple[float, str]]:
    """Each cap that applies, with its rule.

    That of a gap is at most what the server would earn if all that it lacks were there, and failed.
    """
    failed = [(rule, seen) for rule, every in observed.items() for seen in every if seen.status == "fail"]
    # Breaking a file leaves every absence undecided, and must not pay either.
    if any(isinstance(settings.rules[rule].check, Parses) for rule, _ in failed):
        failed += [(rule, seen) for rule, every in observed.items() for seen in every if seen.gap]
    found = [
        (cap, rule, seen.gap)
        for rule, seen in failed
        if (cap := min(map(settings.rules[rule].cap_for, _cases(seen)))) < MAX_SCORE
    ]
    plain = [(cap, rule) for cap, rule, _ in found]
    if not (gaps := {gap for _, _, gap in found if gap}):
        return plain
    _, gravest = min((cap, rule) for cap, rule, gap in found if gap)
    worst = {**shares, **_worst_shares(observed, gaps, settings)}
    return [*plain, (scoring.exact_score(worst, settings), gravest)]


def _cases(seen: Observation) -> tuple[str, ...]:
    if not seen.gap:
        return (seen.case,)
    return (seen.gap.case, "all") if seen.gap.is_one_of_all else (seen.gap.case,)


def _worst_shares(
    observed: Mapping[str, Sequence[Observation]], gaps: Collection[Gap], settings: Settings
) -> dict[str, float]:
    spoilt = {subject for gap in gaps for subject in _SPOILS[gap.kind]}
    shares = {}
    for rule in settings.rules.values():
        if rule.subject in spoilt:
            shares[rule.id] = 0.0
        elif lacking := {gap.name for gap in gaps if rule.subject in (*_JUDGED_AS[gap.kind], "declaration")}:
            shares[rule.id] = _share_without(lacking, observed[rule.id])
    return shares


def _share_without(lacking: set[str], observations: Sequence[Observation]) -> float:
    """What is lacking fails, whether or not it is declared."""
    labels = {seen.subject.key: seen.subject.label for seen in observations}
    faulty = {seen.subject.key for seen in observations if seen.status != "pass"}
    passing = [key for key, label in labels.items() if key not in faulty and label not in lacking]
    return len(passing) / (len(labels) + len(lacking - set(labels.values())))
