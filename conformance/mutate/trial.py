"""Scores one mutant, and says whether the scorer did right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from conformance.model.scorer import Alarm, Scorer, ScorerError, ScorerTimeout
from conformance.mutate.plan import Mutant
from conformance.source.tree import Tree

Outcome = Literal["caught", "missed", "quiet", "false_alarm", "invalid", "error", "timeout"]

_PARSING_RULE = "source-parses"


class Trial(Struct, frozen=True):
    mutant: Mutant
    outcome: Outcome
    reacted: tuple[str, ...] = ()  # the rules that turned red; for a harmless change, that changed at all
    detail: str = ""  # why there was no verdict

    @property
    def as_expected(self) -> bool:
        return self.outcome in ("caught", "quiet")


def try_mutant(mutant: Mutant, tree: Tree, scorer: Scorer[Tree], baseline: Sequence[Alarm]) -> Trial:
    copy = mutant.apply(tree)
    if mutant.operator.rule != _PARSING_RULE and not mutant.is_valid(copy):
        return Trial(mutant, "invalid", detail="the changed source does not parse")
    try:
        alarms = scorer.score(copy)
    except ScorerError as error:
        return Trial(mutant, "timeout" if isinstance(error, ScorerTimeout) else "error", detail=str(error))
    before, after = Counter(baseline), Counter(alarms)
    if mutant.operator.kind == "harmless":
        changed = (after - before) + (before - after)
        return Trial(mutant, "false_alarm" if changed else "quiet", _rules_of(changed))
    new = [alarm for alarm in after - before if alarm.red]
    caught = any(_accuses(alarm, mutant) for alarm in new)
    return Trial(mutant, "caught" if caught else "missed", _rules_of(new))


def _accuses(alarm: Alarm, mutant: Mutant) -> bool:
    """All that the alarm says must be right."""
    return (
        alarm.rule in (None, mutant.operator.rule)
        and alarm.server in (None, mutant.server)
        and alarm.subject in (None, mutant.subject.key)
    )


def _rules_of(alarms: Iterable[Alarm]) -> tuple[str, ...]:
    return tuple(sorted({alarm.rule for alarm in alarms if alarm.rule is not None}))
