"""What a profile, or a scorer's claims, changes in the mutants that are tried."""

import pytest
from msgspec.structs import replace

from conformance.checking import load_settings
from conformance.checking.kinds.base import Requirements
from conformance.languages import open_tree, read
from conformance.model.errors import UsageError
from conformance.mutation import claims
from conformance.mutation.outside.mapping import RuleMapping, load_mapping
from conformance.mutation.plan import plan_mutants
from conformance.mutation.rule_scorer import RuleScorer
from conformance.source.tree import Tree
from tests.mutation.one_by_one import prove
from tests.mutation.own_operators import EDITS, operator_of
from tests.mutation.support import OPERATORS, WORKSHOP
from tests.samples.locations import FASTMCP, QUARKUS, SPRING

SERVER = """from typing import Annotated
from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool(description="Finds an article. `sku` is the code printed on the box.")
def find(sku: Annotated[str, "Code of the article"], shelf: Annotated[str, "Where it stands"]): ...
"""


def trials(tree, settings, rule):
    operators = [each for each in OPERATORS.values() if each.rule == rule]
    mutants = plan_mutants(tree, read(tree), settings, operators)
    return prove(tree, RuleScorer(settings), operators, mutants).trials


@pytest.mark.parametrize(("profile", "sites"), [("recommended", ["shelf"]), ("all", ["shelf", "sku"])])
def test_an_explained_argument_is_no_site_where_the_rule_accepts_it(profile, sites):
    found = trials(Tree.of({"server.py": SERVER}), load_settings(profile), "argument-description")
    assert {(each.mutant.label, each.outcome) for each in found} == {(f"find.{it}", "caught") for it in sites}


@pytest.mark.parametrize("sample", [FASTMCP, QUARKUS, SPRING], ids=lambda path: path.name)
def test_required_arguments_templates_and_prompts_are_proven(sample):
    required = Requirements(
        arguments={"get_owner": ("name",)},
        templates=("service://{name}",),
        prompts=("draft_incident_notice",),
    )
    found = trials(
        open_tree(sample), replace(load_settings("minimal"), required=required), "required-primitives"
    )
    assert {(each.mutant.operator.id, each.outcome) for each in found} == {
        (f"required-{kind}-{change}", "caught")
        for kind in ("argument", "template", "prompt")
        for change in ("removed", "renamed")
    }


@pytest.mark.parametrize("subject", ["tool", "argument"])
def test_renaming_a_required_argument_is_not_harmless(subject):
    tree = open_tree(QUARKUS)
    settings = replace(WORKSHOP, required=Requirements(arguments={"get_owner": ("name",)}))
    mutants = claims.plan(tree, read(tree), settings, [operator_of(EDITS["rename"], subject)])
    owners = {each.label.partition(".")[0] for each in mutants}
    assert ("find_service" in owners, "get_owner" in owners) == (True, False)


@pytest.mark.parametrize("sample", [FASTMCP, QUARKUS], ids=lambda path: path.name)
def test_a_defect_may_bring_its_subject_under_the_rule(sample):
    found = trials(open_tree(sample), load_settings("recommended"), "read-only-hint")
    assert {each.outcome for each in found} == {"caught"}


def test_a_scorer_answers_for_a_rule_with_no_weight_only_if_it_says_so():
    weighed = [name for name, rule in WORKSHOP.rules.items() if rule.weight]
    assert "server-starts" in WORKSHOP.rules.keys() - weighed
    assert claims.claimed_by_command(WORKSHOP, None, [], print) == weighed
    assert set(claims.claimed_by_command(WORKSHOP, load_mapping("workshop"), [], print)) < set(weighed)
    named = RuleMapping(rules={"server-starts": ("starts",)})
    assert claims.claimed_by_command(WORKSHOP, named, [], print) == ["server-starts"]


def test_a_harmless_operator_may_keep_to_the_rules_that_it_tempts():
    everywhere = OPERATORS["decoy-in-comment"]
    narrow = replace(everywhere, for_rules=("path-escape",))
    assert everywhere.concerns(["tool-description"])
    assert not narrow.concerns(["tool-description"])
    assert narrow.concerns(["tool-description", "path-escape"])


def test_the_harmless_edits_that_mark_a_student_stay_the_same():
    """One more would move every mark: a harmless operator for another rule must say so in `for-rules`."""
    claimed = load_mapping("workshop").rules
    assert sum(each.kind == "harmless" and each.concerns(claimed) for each in OPERATORS.values()) == 21


def test_every_rule_in_for_rules_exists():
    assert claims.refuse_unknown_rules(OPERATORS.values(), [], WORKSHOP) is None


def test_a_guarded_read_is_harmless_only_where_a_handler_may_read():
    guarded = OPERATORS["argument-kept-in-folder"]
    assert [guarded.concerns(load_settings(name).rules) for name in ("recommended", "all")] == [True, False]


def test_a_slip_in_for_rules_is_refused():
    slipped = replace(OPERATORS["decoy-in-comment"], for_rules=("server-start",))
    with pytest.raises(UsageError, match="did you mean 'server-starts'"):
        claims.refuse_unknown_rules([slipped], [], WORKSHOP)
