"""Whole trials, proofs, kept evidence, warnings and refusals."""

import json
import re
from itertools import cycle
from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.languages import read
from conformance.model.errors import UsageError
from conformance.model.scorer import Alarm, ScorerError, ScorerTimeout, Scoring
from conformance.model.spans import Edit, Span
from conformance.mutation import claims
from conformance.mutation import operators as kinds
from conformance.mutation.outside.mapping import RuleMapping
from conformance.mutation.proof import RuleProof, Sample, prove
from conformance.mutation.rule_scorer import RuleScorer
from conformance.mutation.run import mutate_path
from conformance.mutation.sampling import split_sample
from conformance.mutation.trial import RedTest, Trial
from conformance.source.tree import Tree
from tests.mutation.running import DEFAULT, NAME_RULE, SERVER, TEXT_RULE, make_project, use_few_operators
from tests.mutation.support import OPERATORS, mutants_of

TREE = Tree.of({"server.py": SERVER})
NAMES_ONLY = replace(DEFAULT, rules={rule: DEFAULT.rules[rule] for rule in ("source-parses", NAME_RULE)})
DEFECT, HARMLESS = "tool-name-camel-case", "decoy-in-comment"
DIFF = """--- server.py
+++ server.py
@@ -5,3 +5,3 @@
\x20
-@mcp.tool(name="find_item", description="Finds one item of the shop.")
+@mcp.tool(name="findItem", description="Finds one item of the shop.")
 def first() -> str:"""


class Scripted:
    """Gives its answers in turn, round and round, and raises those that are errors."""

    description, rules = "a script", (NAME_RULE,)

    def __init__(self, *answers, evidence="rule"):
        self._answers, self.evidence = cycle(answers), evidence

    def score(self, sources):
        answer = next(self._answers)
        if isinstance(answer, Exception):
            raise answer
        return answer


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(make_project(tmp_path / "shop"))
    use_few_operators(monkeypatch)


def refusal(action, *arguments, **options):
    with pytest.raises(UsageError) as raised:
        action(*arguments, **options)
    return str(raised.value)


def document(**fields):
    return json.dumps({"schema_version": 1, **fields}, indent=2) + "\n"


def test_a_mutant():
    mutant = mutants_of(TREE, DEFECT)[0]
    assert (mutant.server, mutant.subject.key, mutant.label) == (0, "tool#0", "find_item")
    assert (mutant.location, mutant.diff(TREE)) == (Span("server.py", 6, 16, 6, 27), DIFF)


RIGHT, WRONG = Alarm(rule=NAME_RULE, test="names"), Alarm(rule=TEXT_RULE, test="texts")
RIGHT_TEST, WRONG_TEST = RedTest("names", (NAME_RULE,), True), RedTest("texts", (TEXT_RULE,), False)


@pytest.mark.parametrize(
    ("operator", "evidence", "answer", "expected"),
    [
        (
            DEFECT,
            "rule",
            Scoring((WRONG, RIGHT)),
            ("caught", (TEXT_RULE, NAME_RULE), "", (RIGHT_TEST, WRONG_TEST)),
        ),
        (DEFECT, "rule", Scoring((Alarm(test="t"),)), ("missed", (), "", (RedTest("t", (), False),))),
        (DEFECT, "report", Scoring((Alarm(test="t"),)), ("caught", (), "", (RedTest("t", (), None),))),
        (DEFECT, "finding", Scoring((Alarm(rule=TEXT_RULE),)), ("missed", (TEXT_RULE,))),
        (DEFECT, "finding", Scoring((Alarm(rule=NAME_RULE, server=1),)), ("missed", (NAME_RULE,))),
        (DEFECT, "rule", ScorerError("broke"), ("error", (), "broke")),
        (DEFECT, "rule", ScorerTimeout("slow"), ("timeout", (), "slow")),
        (HARMLESS, "rule", Scoring(), ("quiet",)),
        (HARMLESS, "rule", Scoring((WRONG,)), ("false_alarm", (TEXT_RULE,), "", (WRONG_TEST,))),
        (
            HARMLESS,
            "report",
            Scoring((Alarm(test="t"),)),
            ("false_alarm", (), "", (RedTest("t", (), False),)),
        ),
    ],
)
def test_a_trial(operator, evidence, answer, expected):
    mutant = mutants_of(TREE, operator)[0]
    proof = prove(TREE, Scripted(Scoring(), answer, evidence=evidence), [mutant.operator], [mutant])
    assert proof.trials == (Trial(mutant, *expected),)
    assert (proof.evidence, proof.operators, proof.tree, proof.scorer) == (
        evidence,
        (mutant.operator,),
        TREE,
        "a script",
    )


def test_losing_sight_of_a_subject_is_a_false_alarm():
    mutant = mutants_of(TREE, HARMLESS)[0]
    before = Scoring(passed=frozenset({RIGHT, Alarm(rule=TEXT_RULE), Alarm()}))
    proof = prove(TREE, Scripted(before, Scoring()), [], [mutant])
    detail = f"passed before, and no longer judged: a subject, names, {TEXT_RULE}"
    assert proof.trials == (Trial(mutant, "false_alarm", (TEXT_RULE, NAME_RULE), detail),)
    assert proof.rules == (RuleProof(id=NAME_RULE, status="noisy", mutants=0, caught=0, false_alarms=1),)


@pytest.mark.parametrize(("strict", "exit_status"), [({}, 0), ({"strict": True}, 1)])
def test_a_mutant_that_does_not_parse_is_not_scored(strict, exit_status):
    mutant = replace(mutants_of(TREE, DEFECT)[0], edits=(Edit(Span("server.py"), "("),))
    proof = prove(TREE, Scripted(Scoring()), [], [mutant], **strict)
    assert proof.trials == (Trial(mutant, "invalid", detail="the changed source does not parse"),)
    assert (proof.verdict, proof.exit_status) == ("incomplete", exit_status)


def test_our_rules_as_a_scorer():
    scorer = RuleScorer(NAMES_ONLY)
    unsure = SERVER.replace('"list_items"', "ask()")
    scoring = scorer.score(Tree.of({"server.py": unsure, "broken.py": "("}))
    assert scorer.description == "the rules of the default profile"
    assert set(scoring.alarms) == {
        Alarm(rule="source-parses", subject="file:broken.py"),
        Alarm(rule=NAME_RULE, server=0, subject="tool#1", red=False),
    }
    assert scoring.passed == {
        Alarm(rule="source-parses", server=0, subject="file:server.py"),
        Alarm(rule=NAME_RULE, server=0, subject="tool#0"),
    }


@pytest.mark.usefixtures("shop")
def test_the_evidence_of_one_mutant():
    kept, told = Path("../deep/er/kept"), []
    names = replace(DEFAULT, rules={NAME_RULE: DEFAULT.rules[NAME_RULE]})
    proof = mutate_path(".", names, keep=kept, progress=lambda *counts: told.append(counts))
    assert told == [(done, 4) for done in range(5)]
    assert (proof.sample, proof.unclaimed) == (None, ())
    first = kept / f"0001-{DEFECT}"
    files = {path.relative_to(first).as_posix(): path.read_text() for path in first.rglob("*.*")}
    finding = {
        "rule": NAME_RULE,
        "status": "fail",
        "subject": "findItem",
        "message": "tool name 'findItem' is not snake_case",
        "location": {"path": "server.py", "line": 6},
    }
    assert files == {
        "change.diff": f"{DIFF}\n",
        "mutant/requirements.txt": "fastmcp>=2\n",
        "mutant/server.py": SERVER.replace("find_item", "findItem"),
        "mutated/check.json": document(verdict="fail", score=5.0, findings=[finding]),
        "restored/check.json": document(verdict="pass", score=10.0, findings=[]),
        "trial.json": document(
            operator=DEFECT,
            kind="defect",
            rule=NAME_RULE,
            summary=OPERATORS[DEFECT].summary,
            subject="find_item",
            outcome="caught",
            reacted=[NAME_RULE],
            red_tests=[],
            detail=None,
        ),
    }
    assert (kept / "baseline/check.json").read_text() == files["restored/check.json"]
    assert (
        refusal(mutate_path, ".", names, keep=kept)
        == f"{kept}: already exists; the evidence needs a new or empty folder"
    )


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize(
    ("restored", "cause"),
    [
        (Scoring((RIGHT,), files={"a/b/log": b"after"}), "the verdict was not the baseline's"),
        (ScorerError("it broke", {"a/b/log": b"after"}), "it broke"),
    ],
)
def test_a_red_that_outlives_its_mutant_is_kept_as_an_error(restored, cause):
    scorer = Scripted(Scoring(), Scoring((RIGHT,), files={"log": b"during"}), restored)
    proof = mutate_path(".", NAMES_ONLY, scorer=scorer, keep="../kept", sample=1, seed=7)
    assert (proof.sample, proof.unclaimed) == (Sample(size=1, total=4, seed=7), ("source-parses",))
    assert proof.rules == (
        RuleProof(id=NAME_RULE, status="unproven", mutants=1, caught=0, false_alarms=0, left_out=1),
    )
    folder = Path(f"../kept/0001-{DEFECT}")
    record = json.loads((folder / "trial.json").read_text())
    assert (record["outcome"], record["detail"]) == ("error", f"after restoring, {cause}")
    assert record["red_tests"] == [{"name": "names", "rules": [NAME_RULE], "right": True}]
    assert [(folder / name).read_text() for name in ("mutated/log", "restored/a/b/log")] == [
        "during",
        "after",
    ]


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


PLACEHOLDERS = "expected one of: camel, kebab, name, pascal, text, words"


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (
            kinds.SetText,
            {"field": "name", "value": "$"},
            "a dollar sign that starts no placeholder must be written $$",
        ),
        (kinds.RenameClass, {"value": "$sibling"}, f"unknown placeholder 'sibling'; {PLACEHOLDERS}"),
        (kinds.RenameHandler, {"value": "$sibling"}, f"unknown placeholder 'sibling'; {PLACEHOLDERS}"),
        (
            kinds.RespellImport,
            {"written": "full", "pattern": "*"},
            "pattern is not a regular expression: nothing to repeat at position 0",
        ),
        (kinds.Snippet, {"member": "$zz"}, "unknown placeholder 'zz'; expected one of: FRESH, fresh, name"),
        (
            kinds.Snippet,
            {"reply": "$zz"},
            "unknown placeholder 'zz'; expected one of: FRESH, fresh, name, value",
        ),
        (kinds.Snippet, {"reply": "$value$value"}, "reply must hold $value exactly once"),
        (
            kinds.Operator,
            {"id": "a", "summary": "", "subject": "tool", "edit": kinds.ExtractConstant(field="uri")},
            "this edit needs one of these subjects: all-templates, resource, template",
        ),
    ],
)
def test_a_faulty_operator(kind, fields, message):
    with pytest.raises(ValueError, match=f"^{re.escape(message)}$"):
        kind(**fields)
