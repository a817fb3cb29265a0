"""Each mutant in a copy of its own, in this process."""

from conformance.mutation.proof import conclude, score_baseline
from conformance.mutation.trial import try_mutant


def prove(tree, scorer, operators, mutants, *, strict=False):
    baseline = score_baseline(tree, scorer)
    trials = [try_mutant(mutant, tree, scorer, baseline)[0] for mutant in mutants]
    return conclude(tree, scorer, operators, trials, strict=strict)
