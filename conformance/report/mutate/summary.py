"""What every report of `mutate` says: the matrix, the cause of each surprise, the limits of the proof."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from conformance.model.scorer import Evidence
from conformance.mutation.operators import Operator
from conformance.mutation.proof import Proof, RuleProof
from conformance.mutation.trial import RedTest, Trial
from conformance.report.terminal import counted

Cell = Literal["caught", "missed", "false_alarm", "undecided", "untried", "beside", "silent"]

# For each kind of cell: its mark, the same in ASCII, and its meaning.
MARKS: dict[Cell, tuple[str, str, str]] = {
    "caught": ("✓", "o", "caught"),
    "missed": ("✗", "X", "missed"),
    "false_alarm": ("!", "!", "false alarm"),
    "undecided": ("?", "?", "no verdict"),
    "untried": ("-", "-", "not tried"),
    "beside": ("+", "+", "also red"),
    "silent": ("·", ".", "silent"),
}

STRENGTHS: dict[Evidence, int] = {"finding": 4, "rule": 3, "report": 2, "exit_status": 1, "mark": 1}
CATCHES: dict[Evidence, str] = {
    "finding": "The intended rule gave a new finding, about the very subject that was changed.",
    "rule": "A test mapped to the intended rule turned red. Nothing shows which subject it accused.",
    "report": "Some test turned red. Without a mapping, nothing shows that it was the right one.",
    "exit_status": "The scorer's exit status turned red. Nothing shows that it did for the right reason.",
    "mark": "The mark dropped by more than its own spread. Nothing shows that it did for the right reason.",
}

_URGENCY = ("missed", "false_alarm", "error", "timeout", "invalid")


class Row(Struct, frozen=True):
    operator: Operator
    trials: Sequence[Trial]
    cells: tuple[Cell, ...]  # one for each rule of the proof

    @property
    def right(self) -> int:
        return sum(trial.as_expected for trial in self.trials)


def matrix_rows(proof: Proof) -> list[Row]:
    """The operators of each rule in turn, then the harmless ones."""
    trials = defaultdict(list)
    for trial in proof.trials:
        trials[trial.mutant.operator.id].append(trial)
    ranks = {rule.id: rank for rank, rule in enumerate(proof.rules)}
    operators = sorted(proof.operators, key=lambda operator: ranks.get(operator.rule or "", len(ranks)))
    return [
        Row(each, trials[each.id], tuple(_cell(each, rule, trials[each.id]) for rule in ranks))
        for each in operators
    ]


def _cell(operator: Operator, rule: str, trials: Sequence[Trial]) -> Cell:
    if operator.rule == rule:
        outcomes = {trial.outcome for trial in trials}
        if "missed" in outcomes:
            return "missed"
        return "caught" if outcomes == {"caught"} else "undecided" if outcomes else "untried"
    if any(rule in trial.reacted for trial in trials):
        return "false_alarm" if operator.kind == "harmless" else "beside"
    return "silent"


def surprises(proof: Proof) -> list[Trial]:
    """Misses, then false alarms, then the trials that gave no verdict."""
    wrong = (trial for trial in proof.trials if not trial.as_expected)
    return sorted(wrong, key=lambda trial: _URGENCY.index(trial.outcome))


def cause(trial: Trial) -> str:
    """Why a trial did not go as expected."""
    if trial.outcome == "missed" and trial.mark is None:
        return f"{trial.mutant.operator.rule} did not turn red"
    if trial.detail:
        return trial.detail
    return f"findings changed: {', '.join(trial.reacted)}" if trial.reacted else "the scorer turned red"


def red_test_note(test: RedTest, trial: Trial) -> str:
    if trial.mutant.operator.kind == "harmless":
        return "it should have stayed green"
    if test.right is None:
        return "no mapping says whether it is the right test"
    return "the right test" if test.right else "not the right test"


def rule_note(rule: RuleProof) -> str:
    if rule.mutants:
        note = f"caught {rule.caught} of {rule.mutants}"
    else:
        note = "none in the sample" if rule.left_out else "no mutant fits this server"
    return f"{note}, {counted(rule.false_alarms, 'false alarm')}" if rule.false_alarms else note


def notices(proof: Proof) -> Iterator[str]:
    """What the verdict must be read with."""
    if proof.evidence in ("report", "exit_status"):
        remedy = "--mapping" if proof.evidence == "report" else "--reports and --mapping"
        yield f"Weaker proof. {CATCHES[proof.evidence]} Give {remedy} to find out."
    if mark := proof.mark:
        yield (
            f"The unchanged sources get {mark.mean:g}, with a spread of {mark.spread:g}. A defect is caught "
            "when the mark drops by more than that spread, whatever the reason."
        )
    if sample := proof.sample:
        yield f"Sample: {sample.size} of {sample.total} mutants, seed {sample.seed}. The rest were not tried."
    if proof.unclaimed:
        yield f"Not claimed by the scorer, so not tried: {', '.join(proof.unclaimed)}."


def totals(proof: Proof) -> dict[str, tuple[int, int]]:
    """Each headline figure: how many went right, and out of how many."""
    outcomes = Counter(trial.outcome for trial in proof.trials)
    kinds = Counter(trial.mutant.operator.kind for trial in proof.trials)
    return {
        "rules proven": (sum(rule.status == "proven" for rule in proof.rules), len(proof.rules)),
        "defects caught": (outcomes["caught"], kinds["defect"]),
        "harmless quiet": (outcomes["quiet"], kinds["harmless"]),
    }
