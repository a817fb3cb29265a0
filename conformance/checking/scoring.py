"""From findings to a score, a verdict and an exit status."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from conformance.checking.kinds.presence import listed
from conformance.checking.settings import MAX_SCORE, Settings
from conformance.model.facts import Server
from conformance.model.results import Finding, Notice, RuleStatus, Verdict

_STATUSES: tuple[RuleStatus, ...] = ("not_applicable", "pass", "unknown", "fail")
_VERDICTS: tuple[Verdict, ...] = ("pass", "incomplete", "fail")


def worst_status(statuses: Iterable[RuleStatus]) -> RuleStatus:
    return max(statuses, key=_STATUSES.index, default=_STATUSES[0])


def worst_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    """Having judged nothing is no pass."""
    return max(verdicts, key=_VERDICTS.index, default=_VERDICTS[-1])


def forfeited(server: Server, settings: Settings) -> tuple[str, ...]:
    """The rules that earn nothing because the server has none of what they are about."""
    needs = settings.zero_without
    rules = (it.id for it in settings.rules.values() if it.applies_to(server))
    return tuple(rule for rule in rules if rule in needs and not listed(server, needs[rule]))


def exact_score(shares: Mapping[str, float], settings: Settings) -> float:
    """`shares` has the share of its weight that each rule earns, for the rules that count."""
    total = sum(settings.rules[rule_id].points for rule_id in shares)
    earned = sum(settings.rules[rule_id].points * share for rule_id, share in shares.items())
    return MAX_SCORE * (earned / total) if total else 0.0


def capped(points: float, caps: Iterable[tuple[float, str]]) -> tuple[float, str | None]:
    """The score under the caps, and the rule that lowers it most."""
    lowest = min(caps, default=None)
    return lowest if lowest and rounded(lowest[0]) < rounded(points) else (points, None)


def mean_score(scores: Sequence[float]) -> float:
    return rounded(sum(scores) / len(scores)) if scores else 0.0


def rounded(value: float) -> float:
    """Only a faultless server gets full marks."""
    return value if value == MAX_SCORE else min(round(value, 2), MAX_SCORE - 0.01)


def below_minimum(points: float, settings: Settings) -> bool:
    return settings.min_score is not None and points < settings.min_score


def verdict(findings: Sequence[Finding], settings: Settings) -> Verdict:
    if any(found.status == "fail" and (found.severity == "error" or settings.strict) for found in findings):
        return "fail"
    return "incomplete" if any(found.status == "unknown" for found in findings) else "pass"


def has_only_unnamed_tools(server: Server) -> bool:
    tools = server.tools
    return any(it.listed for it in tools) and not any(isinstance(it.name, str) for it in tools)


def server_verdict(
    findings: Sequence[Finding], points: float, settings: Settings, *, unnamed: bool
) -> Verdict:
    """`unnamed`: none of its tools could be named, which no waiver or choice of rules makes a pass."""
    if below_minimum(points, settings):
        return "fail"
    return worst_verdict([verdict(findings, settings), "incomplete" if unnamed else "pass"])


def blocks(notice: Notice, settings: Settings) -> bool:
    """Whether it is enough to make the run exit 1."""
    if notice.kind == "unread-sdk":
        return settings.strict and settings.strict_on_unread
    return settings.strict and notice.kind not in ("stale-baseline", "unread-configuration", "unread-bundle")


def exit_status(overall: Verdict, findings: Iterable[Finding], settings: Settings) -> Literal[0, 1]:
    unconfirmed = any(found.subject.kind == "required" and found.status == "unknown" for found in findings)
    return 1 if overall == "fail" or unconfirmed or (overall == "incomplete" and settings.strict) else 0
