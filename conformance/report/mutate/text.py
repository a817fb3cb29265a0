"""The terminal report of `mutate`: what went wrong, the matrix, then each rule's status."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from conformance.checking.translation import ENGLISH, Words
from conformance.mutation.proof import Proof, RuleProof
from conformance.mutation.trial import Trial
from conformance.report.mutate.summary import (
    MARKS,
    Row,
    cause,
    matrix_rows,
    notices,
    red_test_note,
    rule_note,
    surprises,
    totals,
    why_untried,
)
from conformance.report.terminal import STATUS_STYLES, console, place, safe
from conformance.source.tree import Tree

_GOOD, _BAD, _OPEN = STATUS_STYLES["pass"], STATUS_STYLES["fail"], STATUS_STYLES["unknown"]
_RULE_STYLES = {"proven": _GOOD, "blind": _BAD, "noisy": _BAD, "unproven": _OPEN}
_CELL_STYLES = {
    "caught": _GOOD,
    "missed": _BAD,
    "false_alarm": _BAD,
    "undecided": _OPEN,
    "untried": _OPEN,
    "beside": "",
    "silent": "dim",
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
_DIFF_LINES = 24
_NARROWEST_MARGIN = 28
_ROWS_PER_HEADER = 24


def print_proof(proof: Proof, tree: Tree, say: Words = ENGLISH) -> None:
    out = console()
    lines = [
        *(line for trial in surprises(proof) for line in _surprise(trial, tree, say)),
        *_matrix(proof, out.width, say, ascii_only=out.options.ascii_only),
        *_rule_table(proof.rules, say),
        *_catching_tests(proof, say),
        Text(),
        *(
            Text(line, STATUS_STYLES["warning"])
            for notice in notices(proof, say)
            for line in textwrap.wrap(safe(notice), max(out.width, 20), break_on_hyphens=False)
        ),
        _summary(proof, say),
    ]
    for line in lines:
        out.print(line, soft_wrap=True)


def _surprise(trial: Trial, tree: Tree, say: Words) -> Iterator[Text]:
    mutant, operator = trial.mutant, trial.mutant.operator
    yield Text.assemble(
        (say.term(trial.outcome.replace("_", " ")), _BAD), safe(f" [{operator.id}] {cause(trial, say)}")
    )
    yield Text(f"  {place(mutant.location)}: {safe(mutant.label)}")
    yield Text(f"  {say.label('expected')} {safe(say.term(operator.summary))}")
    for test in trial.red_tests:
        yield Text(f"  {say.label('turned red')} {safe(test.name)} ({red_test_note(test, trial, say)})")
    diff = mutant.diff(tree).split("\n")
    for line in diff[:_DIFF_LINES]:
        yield Text(f"  {safe(line.expandtabs(4))}", _DIFF_STYLES.get(line[:1], ""))
    if len(diff) > _DIFF_LINES:
        yield Text(
            "  " + say("and {n} more {n:line|lines}: see --format json", n=len(diff) - _DIFF_LINES), "dim"
        )
    yield Text()


def _matrix(proof: Proof, width: int, say: Words, *, ascii_only: bool) -> Iterator[Text]:
    """A row for each operator that was tried. Rules go by number, in as many bands as the width needs."""
    every_row = matrix_rows(proof)
    rows = [row for row in every_row if row.trials]
    if not rows:
        return
    tally = max(len(text) for text in (say("right"), *map(_tally, rows))) + 1
    longest = max(len(name) for name in (say("operator"), *(safe(row.operator.id) for row in rows)))
    count = len(proof.rules)
    cell = 3 if longest + 3 * count + tally <= width else 2
    margin = min(longest, max(width - tally - cell * count, _NARROWEST_MARGIN))
    per_band = max((width - margin - tally) // cell, 1)
    for first in range(0, max(count, 1), per_band):
        band = range(first, min(first + per_band, count))
        for index, row in enumerate(rows):
            if index % _ROWS_PER_HEADER == 0:
                yield from _header(band, margin, cell, tally, say)
            name = safe(row.operator.id)
            if len(name) > margin:  # on a line of its own, so that it can still be searched for
                yield Text(name)
                name = ""
            kinds = row.cells[band.start : band.stop]
            yield Text.assemble(
                name.ljust(margin),
                *((MARKS[kind][ascii_only].rjust(cell), _CELL_STYLES[kind]) for kind in kinds),
                (_tally(row).rjust(tally), "" if row.right == len(row.trials) else _BAD),
            )
        yield Text()
    used = {kind for row in rows for kind in row.cells}
    yield Text("  ").join(
        Text.assemble((mark[ascii_only], _CELL_STYLES[kind]), f" {say.term(mark[2])}")
        for kind, mark in MARKS.items()
        if kind in used
    )
    if idle := len(every_row) - len(rows):
        operators, reason = say.counted(idle, "operator"), why_untried(proof, say)
        yield Text(say("not shown: {operators} with {reason}", operators=operators, reason=reason), "dim")
    yield Text()


def _tally(row: Row) -> str:
    return f"{row.right}/{len(row.trials)}"


def _header(band: range, margin: int, cell: int, tally: int, say: Words) -> Iterator[Text]:
    """In narrow cells, a number reads downwards."""
    numbers = [str(index + 1) for index in band]
    if cell == 2 and band.stop > 9:
        yield Text(" " * margin + "".join(number[:-1].rjust(cell) for number in numbers), "bold")
        numbers = [number[-1] for number in numbers]
    columns = "".join(number.rjust(cell) for number in numbers)
    yield Text(f"{say('operator'):<{margin}}{columns}{say('right'):>{tally}}", "bold")


def _rule_table(rules: Sequence[RuleProof], say: Words) -> Iterator[Text]:
    width = max((len(safe(rule.id)) for rule in rules), default=0)
    room = max(len(say.term(status)) for status in _RULE_STYLES) + 2
    for number, rule in enumerate(rules, 1):
        status = (say.term(rule.status).ljust(room), _RULE_STYLES[rule.status])
        yield Text.assemble(f"{number:>2}  {safe(rule.id):<{width}}  ", status, rule_note(rule, say))


def _catching_tests(proof: Proof, say: Words) -> Iterator[Text]:
    """How often each test of an outside scorer turned red, and whether it was the one that had to."""
    counts = Counter((test.name, test.right) for trial in proof.trials for test in trial.red_tests)
    heads = {True: say("right"), False: say("wrong"), None: say("unmapped")}
    if counts:
        yield Text()
        yield Text("  ".join([*heads.values(), say("test that turned red")]), "bold")
    for name in sorted({name for name, _ in counts}):
        figures = (str(counts[name, right]).rjust(len(head)) for right, head in heads.items())
        yield Text("  ".join([*figures, safe(name)]))


def _summary(proof: Proof, say: Words) -> Text:
    figures = ", ".join(f"{right}/{total} {label}" for label, (right, total) in totals(proof, say).items())
    return Text.assemble(
        (say.term(proof.verdict), STATUS_STYLES[proof.verdict]),
        say(":") + " ",
        figures if proof.trials else say("no mutant could be made"),
    )
