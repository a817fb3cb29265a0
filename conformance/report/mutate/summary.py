"""What every report of `mutate` says: the matrix, the cause of each surprise, the limits of the proof."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from conformance.checking.translation import ENGLISH, Words
from conformance.model.scorer import Evidence
from conformance.mutation.operators import Operator
from conformance.mutation.proof import Proof, RuleProof
from conformance.mutation.trial import RedTest, Trial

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


def cause(trial: Trial, say: Words = ENGLISH) -> str:
    """Why a trial did not go as expected."""
    if trial.outcome == "missed" and trial.mark is None:
        return say("{rule} did not turn red", rule=str(trial.mutant.operator.rule))
    if trial.detail:
        return say.message("mutate", trial.detail)
    if trial.reacted:
        return say("findings changed: {rules}", rules=", ".join(trial.reacted))
    return say("the scorer turned red")


def red_test_note(test: RedTest, trial: Trial, say: Words = ENGLISH) -> str:
    if trial.mutant.operator.kind == "harmless":
        return say("it should have stayed green")
    if test.right is None:
        return say("no mapping says whether it is the right test")
    return say("the right test" if test.right else "not the right test")


def rule_note(rule: RuleProof, say: Words = ENGLISH) -> str:
    if rule.mutants:
        note = say("caught {caught} of {total}", caught=rule.caught, total=rule.mutants)
    else:
        note = say("none in the sample" if rule.left_out else "no mutant fits this server")
    return f"{note}, {say.counted(rule.false_alarms, 'false alarm')}" if rule.false_alarms else note


def why_untried(proof: Proof, say: Words) -> str:
    return say("no mutant in the sample" if proof.sample else "no site in this server")


def notices(proof: Proof, say: Words = ENGLISH) -> Iterator[str]:
    """What the verdict must be read with."""
    if proof.evidence in ("report", "exit_status"):
        remedy = "--mapping" if proof.evidence == "report" else say("--reports and --mapping")
        catch = say.term(CATCHES[proof.evidence])
        yield say("Weaker proof. {catch} Give {remedy} to find out.", catch=catch, remedy=remedy)
    if mark := proof.mark:
        yield say(
            "The unchanged sources get {mean:g}, with a spread of {spread:g}. A defect is caught "
            "when the mark drops by more than that spread, whatever the reason.",
            mean=mark.mean,
            spread=mark.spread,
        )
    if sample := proof.sample:
        yield say(
            "Sample: {size} of {total} mutants, seed {seed}. The rest were not tried.",
            size=sample.size,
            total=sample.total,
            seed=sample.seed,
        )
    if proof.unclaimed:
        yield say("Not claimed by the scorer, so not tried: {rules}.", rules=", ".join(proof.unclaimed))


def totals(proof: Proof, say: Words = ENGLISH) -> dict[str, tuple[int, int]]:
    """Each headline figure: how many went right, and out of how many."""
    outcomes = Counter(trial.outcome for trial in proof.trials)
    kinds = Counter(trial.mutant.operator.kind for trial in proof.trials)
    return {
        say("rules proven"): (sum(rule.status == "proven" for rule in proof.rules), len(proof.rules)),
        say("defects caught"): (outcomes["caught"], kinds["defect"]),
        say("harmless quiet"): (outcomes["quiet"], kinds["harmless"]),
    }
