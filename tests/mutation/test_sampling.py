import pytest
from msgspec.structs import replace

from conformance.mutation.sampling import split_sample
from tests.mutation.scripted import DEFECT, TREE
from tests.mutation.support import mutants_of


@pytest.mark.parametrize("seed", range(4))
def test_a_sample_reaches_every_rule_then_every_operator_before_it_repeats(seed):
    model = mutants_of(TREE, DEFECT)[0]
    rules = {"a1": "a", "a2": "a", "a3": "a", "b1": "b"} | {f"h{number}": None for number in range(4)}
    mutants = [
        replace(model, operator=replace(model.operator, id=name, rule=rule), server=copy)
        for name, rule in rules.items()
        for copy in range(3)
    ]

    def taken(size, length):
        return sorted(mutant.operator.id[:length] for mutant in split_sample(mutants, size, seed)[0])

    assert ["".join(taken(size, 1)) for size in (2, 3, 4, 6, 7)] == ["ab", "abh", "abhh", "aabhhh", "aabhhhh"]
    assert (taken(8, 2), taken(16, 2)) == (sorted(rules), sorted([*rules] * 2))
