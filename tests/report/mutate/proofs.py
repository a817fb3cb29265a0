"""Proofs with one trial of each outcome, over real mutants."""

from msgspec.structs import replace

from conformance.mutation.proof import Proof, RuleProof, Sample
from conformance.mutation.trial import RedTest, Trial
from conformance.source.tree import Tree
from tests.mutation.support import mutants_of

RULE = "tool-name-snake-case"
HOSTILE = "<img src=x>[red]\x1b[2J\u202e"
SOURCE = """from fastmcp import FastMCP
mcp = FastMCP("demo")

@mcp.tool(description="Find \U0001f50e a service </pre><b>now</b>", name="find_service")
def find() -> str:
    return "found"
"""
TREE = Tree.of({"server.py": SOURCE})


def mixed_proof(**changes):
    defect = mutants_of(TREE, "tool-name-camel-case")[0]
    harmless = mutants_of(TREE, "decoy-in-comment")[0]
    trials = (
        Trial(defect, "caught", (RULE,), red_tests=(RedTest("names", (RULE,), True),)),
        Trial(harmless, "quiet"),
        Trial(defect, "timeout", detail="took over 9 s"),
        Trial(harmless, "false_alarm", (RULE,), red_tests=(RedTest("names", (RULE,), False),)),
        Trial(defect, "missed", red_tests=(RedTest(HOSTILE, (), False),)),
        Trial(defect, "error", detail="the build broke"),
        Trial(defect, "invalid", detail="the changed source does not parse"),
    )
    proof = Proof(
        verdict="fail",
        exit_status=1,
        evidence="rule",
        operators=(defect.operator, harmless.operator),
        rules=(RuleProof(id=RULE, status="blind", mutants=5, caught=1, false_alarms=1),),
        trials=trials,
        tree=TREE,
        scorer=f"score {HOSTILE}",
        sample=Sample(size=7, total=90, seed=3),
    )
    return replace(proof, **changes)


def wide_proof(rules=20, operators=70, sites=1):
    mutant = mutants_of(TREE, "tool-name-camel-case")[0]
    made = [
        replace(mutant.operator, id=f"operator-{n:02}-{'x' * (n % 30)}", rule=f"rule-{n % rules}")
        for n in range(operators)
    ]
    return mixed_proof(
        operators=tuple(made),
        rules=tuple(
            RuleProof(id=f"rule-{n}", status="proven", mutants=1, caught=1, false_alarms=0)
            for n in range(rules)
        ),
        trials=tuple(Trial(replace(mutant, operator=each), "caught") for each in made for _ in range(sites)),
    )
