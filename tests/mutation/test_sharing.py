"""A mutant's trial in a shared copy is the one that it has alone."""

import pytest
from msgspec.structs import replace

from conformance.checking.kinds.texts import Pattern
from conformance.mutation.rule_scorer import RuleScorer
from conformance.mutation.run import mutate_path
from tests.mutation.one_by_one import prove
from tests.mutation.running import DEFAULT
from tests.samples.locations import FASTMCP, QUARKUS, TYPESCRIPT


def shared_and_alone(sample, **options):
    proof = mutate_path(sample, DEFAULT, **options)
    alone = prove(proof.tree, RuleScorer(DEFAULT), [], [trial.mutant for trial in proof.trials])
    return proof.trials, alone.trials


@pytest.mark.parametrize("sample", [FASTMCP, QUARKUS, TYPESCRIPT])
def test_sharing_changes_no_trial(sample):
    shared, alone = shared_and_alone(sample)
    assert shared == alone


@pytest.mark.parametrize("unseen", ["tool#", "tool#1"])
def test_every_miss_of_a_blind_rule_is_reported(monkeypatch, unseen):
    observe = Pattern.observe

    def blind(kind, scope):
        for seen in observe(kind, scope):
            yield replace(seen, status="pass") if seen.subject.key.startswith(unseen) else seen

    monkeypatch.setattr(Pattern, "observe", blind)
    shared, alone = shared_and_alone(FASTMCP, operator_ids=["tool-name-capitalised"])
    assert shared == alone
    missed = [trial.outcome == "missed" for trial in shared]
    assert any(missed)
    assert missed == [trial.mutant.subject.key.startswith(unseen) for trial in shared]


WRAPPED = '''
from fastmcp import FastMCP

mcp = FastMCP("shop")


def tool(**options):
    def register(function):
        return mcp.tool(function, **options)

    return register


@tool()
def find_item(code: str) -> str:
    """Find one item of the shop by its code."""
    return code.upper()


@tool()
def list_shelves(aisle: str) -> str:
    """List the shelves that stand in one aisle."""
    return aisle.lower()
'''


def test_tools_that_one_wrapper_registers_are_shared(tmp_path):
    (tmp_path / "server.py").write_text(WRAPPED)
    shared, alone = shared_and_alone(tmp_path)
    assert shared == alone
    assert {trial.mutant.reach for trial in shared} >= {("tool#0",), ("tool#1",)}
