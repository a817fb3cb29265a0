"""Picks a seeded sample of mutants that reaches every rule, then every operator, before it repeats one."""

import random
from collections import Counter
from collections.abc import Sequence

from conformance.mutation.plan import Mutant

# Harmless operators test every rule at once, so this many of them are taken for each one of a rule.
_HARMLESS_SHARE = 3


def split_sample(mutants: Sequence[Mutant], size: int, seed: int) -> tuple[list[Mutant], list[Mutant]]:
    """Those taken and those left out, each in their first order."""
    draw = random.Random(seed).random  # the one method that every Python version keeps the same
    shuffled = sorted(range(len(mutants)), key=lambda _: draw())
    of_operator: Counter[str] = Counter()
    of_rule: Counter[str | None] = Counter()
    turns = {}
    for index in shuffled:
        operator = mutants[index].operator
        repeat = of_operator[operator.id]
        of_operator[operator.id] += 1
        if repeat:
            turns[index] = (repeat, 0.0)
            continue
        rank = of_rule[operator.rule]
        of_rule[operator.rule] += 1
        turns[index] = (0, rank if operator.rule else (rank + 1) / _HARMLESS_SHARE)
    taken = set(sorted(shuffled, key=turns.__getitem__)[:size])
    return (
        [mutant for index, mutant in enumerate(mutants) if index in taken],
        [mutant for index, mutant in enumerate(mutants) if index not in taken],
    )
