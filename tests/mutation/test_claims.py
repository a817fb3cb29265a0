import pytest
from msgspec.structs import replace

from conformance.languages import read
from conformance.model.scorer import ScorerError
from conformance.mutation import claims
from conformance.mutation import operators as kinds
from conformance.mutation.outside.mapping import RuleMapping
from conformance.mutation.run import mutate_path
from conformance.source.tree import Tree
from tests.mutation.running import NAME_RULE, SERVER
from tests.mutation.scripted import DEFECT, HARMLESS, NAMES_ONLY, Scripted, refusal
from tests.mutation.support import OPERATORS


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample": 0}, "the sample's size must be at least 1, not 0"),
        ({"jobs": 0}, "the number of jobs must be at least 1, not 0"),
        ({"keep": "kept"}, "kept: inside the project, where the mutants would be read as its sources"),
        ({"operator_folders": ["ops"]}, "ops: no such folder of operators"),
        ({"operator_folders": ["."]}, ".: no operator found; expected defects/*.toml or harmless/*.toml"),
        (
            {"scorer": Scripted(ScorerError("it broke"))},
            "the unchanged sources could not be scored: it broke",
        ),
    ],
)
def test_a_run_that_is_refused(options, message):
    assert refusal(mutate_path, ".", NAMES_ONLY, **options) == message


@pytest.mark.usefixtures("shop")
def test_a_harmless_operator_can_be_left_out_but_no_defect():
    warnings = []
    proof = mutate_path(".", replace(NAMES_ONLY, ignored_operators=(HARMLESS,)), warn=warnings.append)
    assert [operator.id for operator in proof.operators] == [DEFECT]
    assert warnings == [f"not tried, as the configuration leaves them out: {HARMLESS}"]
    assert refusal(mutate_path, ".", replace(NAMES_ONLY, ignored_operators=(DEFECT,))) == (
        f"ignore-operators: unknown harmless operator '{DEFECT}'; expected one of: {HARMLESS}"
    )


def test_what_a_command_claims():
    warnings = []
    added = [replace(OPERATORS[DEFECT], rule=rule) for rule in ("ours", "tools-required", NAME_RULE, None)]

    def claimed(*rules):
        mapping = RuleMapping(rules=dict.fromkeys(rules, ("t",))) if rules else None
        return claims.claimed_by_command(NAMES_ONLY, mapping, added, warnings.append)

    assert claimed() == ["source-parses", NAME_RULE, "ours"]
    assert claimed("ours", "tools-required", "template-required", NAME_RULE) == [NAME_RULE, "ours"]
    assert warnings == [
        "not tried, as the default profile leaves them out: tools-required, template-required"
    ]
    assert refusal(claimed, "tools-required") == "the mapping names no rule of the default profile"
    assert refusal(claimed, "source-parse") == "unknown rule 'source-parse'; did you mean 'source-parses'?"


@pytest.mark.parametrize(
    ("subject", "field", "required"),
    [("template", "uri", {"templates": ("a://{b}",)}), ("prompt", "name", {"prompts": ("draft",)})],
)
def test_renaming_what_is_required_is_not_harmless(subject, field, required):
    tree = Tree.of(
        {"server.py": f"{SERVER}@mcp.resource('a://{{b}}')\ndef one(b): ...\n@mcp.prompt\ndef draft(): ..."}
    )
    demanding = replace(NAMES_ONLY, required=replace(NAMES_ONLY.required, **required))

    def count(settings, rule=None, **edit):
        operator = kinds.Operator(
            id="own", summary="", subject=subject, rule=rule, edit=kinds.SetText(field=field, **edit)
        )
        return len(claims.plan(tree, read(tree), settings, [operator]))

    assert (count(NAMES_ONLY, value="x$text"), count(demanding, value="x$text")) == (1, 0)
    assert (count(demanding, written="constant"), count(demanding, "ours", value="x$text")) == (1, 1)
