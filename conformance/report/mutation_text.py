"""The terminal report of `mutate`: what went wrong, the matrix, then each rule's status."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from conformance.mutate.operators import Operator
from conformance.mutate.proof import Proof, RuleProof
from conformance.mutate.trial import Trial
from conformance.report.terminal import STATUS_STYLES, console, counted, place, safe
from conformance.source.tree import Tree

_GOOD, _BAD, _OPEN = STATUS_STYLES["pass"], STATUS_STYLES["fail"], STATUS_STYLES["unknown"]
_RULE_STYLES = {"proven": _GOOD, "blind": _BAD, "noisy": _BAD, "unproven": _OPEN}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
_DIFF_LINES = 24
_CELL = 3
_TALLY = 9

# For each kind of cell: its mark, the same in ASCII, its style and its meaning.
_MARKS = {
    "caught": ("✓", "o", _GOOD, "caught"),
    "missed": ("✗", "X", _BAD, "missed"),
    "false_alarm": ("!", "!", _BAD, "false alarm"),
    "undecided": ("?", "?", _OPEN, "no verdict"),
    "no_site": ("-", "-", _OPEN, "no site"),
    "beside": ("+", "+", "", "also red"),
    "silent": ("·", ".", "dim", "silent"),
}


def print_proof(proof: Proof, tree: Tree) -> None:
    out = console()
    lines = [
        *(line for trial in proof.trials if not trial.as_expected for line in _surprise(trial, tree)),
        *_matrix(proof, out.width, ascii_only=out.options.ascii_only),
        *_rule_table(proof.rules),
        Text(),
        _summary(proof),
    ]
    for line in lines:
        out.print(line, soft_wrap=True)


def _surprise(trial: Trial, tree: Tree) -> Iterator[Text]:
    mutant, operator = trial.mutant, trial.mutant.operator
    if trial.outcome == "missed":
        cause = f"{operator.rule} did not turn red"
    else:
        cause = trial.detail or f"findings changed: {', '.join(trial.reacted)}"
    yield Text.assemble((trial.outcome.replace("_", " "), _BAD), safe(f" [{operator.id}] {cause}"))
    yield Text(f"  {place(mutant.location)}: {safe(mutant.label)}")
    yield Text(f"  expected: {safe(operator.summary)}")
    diff = mutant.diff(tree).split("\n")
    for line in diff[:_DIFF_LINES]:
        yield Text(f"  {safe(line.expandtabs(4))}", _DIFF_STYLES.get(line[:1], ""))
    if len(diff) > _DIFF_LINES:
        yield Text(f"  and {counted(len(diff) - _DIFF_LINES, 'more line')}: see --format json", "dim")
    yield Text()


def _matrix(proof: Proof, width: int, *, ascii_only: bool) -> Iterator[Text]:
    """A row for each operator. Rules go by number, in as many bands as the width needs."""
    rules = [rule.id for rule in proof.rules]
    ranks = {rule: rank for rank, rule in enumerate(rules)}
    operators = sorted(proof.operators, key=lambda operator: ranks.get(operator.rule or "", len(ranks)))
    margin = max(len(name) for name in ("operator", *(safe(operator.id) for operator in operators))) + 1
    per_band = max((width - margin - _TALLY) // _CELL, 1)
    marks = {kind: (mark[ascii_only], mark[2]) for kind, mark in _MARKS.items()}
    used = set()
    for first in range(0, len(rules), per_band):
        band = rules[first : first + per_band]
        numbers = "".join(f"{ranks[rule] + 1:>{_CELL}}" for rule in band)
        yield Text(f"{'operator':<{margin}}{numbers}{'right':>{_TALLY}}", "bold")
        for operator in operators:
            trials = [trial for trial in proof.trials if trial.mutant.operator is operator]
            cells = [_cell(operator, rule, trials) for rule in band]
            used.update(cells)
            tally = f"{sum(trial.as_expected for trial in trials)}/{len(trials)}"
            yield Text.assemble(
                safe(operator.id).ljust(margin),
                *((marks[cell][0].rjust(_CELL), marks[cell][1]) for cell in cells),
                tally.rjust(_TALLY),
            )
        yield Text()
    legend = (Text.assemble(marks[kind], f" {mark[3]}") for kind, mark in _MARKS.items() if kind in used)
    yield Text("  ").join(legend)
    yield Text()


def _cell(operator: Operator, rule: str, trials: Sequence[Trial]) -> str:
    if operator.rule == rule:
        outcomes = {trial.outcome for trial in trials}
        if "missed" in outcomes:
            return "missed"
        return "caught" if outcomes == {"caught"} else "undecided" if outcomes else "no_site"
    if any(rule in trial.reacted for trial in trials):
        return "false_alarm" if operator.kind == "harmless" else "beside"
    return "silent"


def _rule_table(rules: Sequence[RuleProof]) -> Iterator[Text]:
    width = max((len(safe(rule.id)) for rule in rules), default=0)
    for number, rule in enumerate(rules, 1):
        note = f"caught {rule.caught} of {rule.mutants}" if rule.mutants else "no mutant fits this server"
        if rule.false_alarms:
            note += f", {counted(rule.false_alarms, 'false alarm')}"
        status = (f"{rule.status:<10}", _RULE_STYLES[rule.status])
        yield Text.assemble(f"{number:>2}  {safe(rule.id):<{width}}  ", status, note)


def _summary(proof: Proof) -> Text:
    outcomes = Counter(trial.outcome for trial in proof.trials)
    kinds = Counter(trial.mutant.operator.kind for trial in proof.trials)
    proven = sum(rule.status == "proven" for rule in proof.rules)
    figures = (
        f"{proven}/{len(proof.rules)} rules proven, {outcomes['caught']}/{kinds['defect']} defects caught, "
        f"{outcomes['quiet']}/{kinds['harmless']} harmless quiet"
    )
    return Text.assemble(
        (proof.verdict, STATUS_STYLES[proof.verdict]),
        ": ",
        figures if proof.trials else "no mutant could be made",
    )
