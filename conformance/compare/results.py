"""What a comparison found. Scores are out of 10; a difference is the variant's minus the baseline's."""

from typing import Literal

from msgspec import Struct

from conformance.llm.messages import Usage

Verdict = Literal["better", "worse", "inconclusive"]
# `no_server` scores 0. `failed` (no reply, or no mark from a scorer) has no score and is counted apart.
Status = Literal["scored", "no_server", "failed"]

CONFIDENCE = 0.95
FULL_SCORE = 10.0


class Sample(Struct, frozen=True, kw_only=True):
    """One generation: a variant, a case and a repeat, counted from 1."""

    variant: str
    case: str
    repeat: int
    status: Status
    score: float | None = None
    rules_score: float | None = None
    judge_score: float | None = None
    syntax_score: float | None = None
    command_score: float | None = None
    # Whether each rule that applied passed.
    rules: dict[str, bool] = {}
    # Code alone was asked for, and it came in prose or fences.
    wrapped: bool = False
    # Why it failed, why it holds no server, or why a scorer gave it 0.
    problem: str | None = None
    # The generation's tokens and the judge's.
    usage: Usage = Usage()
    # What was generated, for the page: files by name, or the reply under the name "".
    texts: dict[str, str] = {}


class VariantResult(Struct, frozen=True, kw_only=True):
    name: str
    kind: Literal["prompt", "command", "folders"]
    model: str | None
    # The mean of the cases' means, and the range of single generations. None if nothing was scored.
    mean: float | None
    lowest: float | None
    highest: float | None
    generations: int
    failed: int
    no_server: int
    # None unless code alone was asked for.
    wrapped: int | None
    usage: Usage


class CaseResult(Struct, frozen=True, kw_only=True):
    id: str
    # By variant: the mean of its repeats, or None if all failed.
    means: dict[str, float | None]
    # By variant: each repeat's score, or None where it failed.
    scores: dict[str, tuple[float | None, ...]]


class Group(Struct, frozen=True, kw_only=True):
    """The cases that share a value of a field."""

    value: str
    cases: int
    means: dict[str, float | None]


class Breakdown(Struct, frozen=True, kw_only=True):
    field: str
    groups: tuple[Group, ...]


class MovedRule(Struct, frozen=True, kw_only=True):
    """The share of generations that pass the rule, from 0 to 1, on each side."""

    rule: str
    baseline: float
    variant: float


class Comparison(Struct, frozen=True, kw_only=True):
    """A variant against the baseline, over the cases that both have a score for."""

    baseline: str
    variant: str
    cases: int
    # None with no case in common.
    difference: float | None
    # None with fewer than two cases, or with a few that all moved by the same amount.
    interval: tuple[float, float] | None
    verdict: Verdict
    # Above CONFIDENCE when several variants share the risk of a false claim.
    confidence: float = CONFIDENCE
    moved_rules: tuple[MovedRule, ...] = ()


class Results(Struct, frozen=True, kw_only=True):
    name: str
    # The experiment's own words, to be shown with the figures.
    note: str | None
    # A scorer's name, several joined by "+", or "both" for the rules and the judge.
    scorer: str
    repeats: int
    # The first is the baseline.
    variants: tuple[VariantResult, ...]
    cases: tuple[CaseResult, ...]
    breakdowns: tuple[Breakdown, ...]
    comparisons: tuple[Comparison, ...]
    samples: tuple[Sample, ...]
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        """Worse if any variant is, else better if any is."""
        verdicts = {comparison.verdict for comparison in self.comparisons}
        return "worse" if "worse" in verdicts else "better" if "better" in verdicts else "inconclusive"

    @property
    def nothing_scored(self) -> bool:
        """Each generation failed, or held nothing for the scorer to read."""
        return all(each.failed + each.no_server == each.generations for each in self.variants)

    @property
    def exit_status(self) -> int:
        """1 if a variant is worse; else 2 if nothing was scored, or one shares no case with the baseline."""
        if self.verdict == "worse":
            return 1
        if self.nothing_scored:
            return 2
        return 0 if self.comparisons and all(each.cases for each in self.comparisons) else 2
