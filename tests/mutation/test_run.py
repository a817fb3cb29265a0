"""Whole runs on a tiny server."""

import json
import os
import threading
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from conformance.checking import load_settings
from conformance.model.errors import UsageError
from conformance.model.scorer import Alarm, ScorerError, Scoring
from conformance.mutation import jobs, run
from conformance.mutation.outside.scorer import Command
from conformance.mutation.proof import RuleProof, Sample
from conformance.mutation.run import mutate_path
from conformance.mutation.sampling import split_sample
from conformance.mutation.trial import RedTest
from conformance.workers import pool
from tests.mutation.running import (
    DEFAULT,
    NAME_RULE,
    SERVER,
    TEXT_RULE,
    junit,
    make_project,
    script,
    use_few_operators,
)

OWN_OPERATOR = """id = "shouted"
summary = "Shouting is refused."
rule = "{}"
subject = "tool"
[edit]
kind = "set-text"
field = "description"
value = "TODO"
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_few_operators(monkeypatch)
    return make_project(tmp_path / "shop")


def mutate(settings=DEFAULT, **options):
    return mutate_path("shop", settings, **options)


def outcomes(proof, kind="defect"):
    return [trial.outcome for trial in proof.trials if trial.mutant.operator.kind == kind]


def rule(proof, name=NAME_RULE):
    return next(each for each in proof.rules if each.id == name)


def mapping(**rules):
    lines = (f"{name} = {tests!r}" for name, tests in rules.items())
    Path("mapping.toml").write_text("\n".join(["[rules]", *lines]))
    return "mapping.toml"


def own_operators(rule, folder="mine"):
    Path(folder, "defects").mkdir(parents=True)
    Path(folder, "defects/shouted.toml").write_text(OWN_OPERATOR.format(rule))
    return folder


class Own:
    """A scorer object, such as a model judge."""

    description, rules, evidence = "mine", (NAME_RULE,), "rule"

    def __init__(self, score):
        self.score = score


def test_our_rules_are_tried_by_default():
    told = []
    proof = mutate(progress=lambda *step: told.append(step))
    assert rule(proof) == RuleProof(id=NAME_RULE, status="proven", mutants=2, caught=2, false_alarms=0)
    assert set(outcomes(proof, "harmless")) == {"quiet"}
    assert (proof.evidence, proof.scorer) == ("finding", "the rules of the default profile")
    assert (proof.sample, proof.unclaimed, proof.verdict, proof.exit_status) == (None, (), "incomplete", 0)
    assert [operator.id for operator in proof.operators] == ["tool-name-camel-case", "decoy-in-comment"]
    assert told == [(done, len(proof.trials)) for done in range(len(proof.trials) + 1)]
    assert proof.tree.files["server.py"].text == SERVER
    assert mutate(replace(DEFAULT, strict=True)).exit_status == 1


def test_a_file_that_does_not_parse_is_told(project):
    (project / "server.py").write_text("import fastmcp\n(\n")
    told = []
    mutate(warn=told.append)
    assert [line.split(": ")[:2] for line in told] == [
        ["shop/server.py:2:1", "not mutated, as it is not valid"]
    ]


def test_a_scorer_that_is_always_green_misses_everything():
    proof = mutate(scorer=Command("true {}"))
    assert (outcomes(proof), proof.exit_status, proof.evidence) == (["missed"] * 2, 1, "exit_status")
    assert (proof.scorer, proof.unclaimed) == ("true {}", ("server-starts", "schema-valid"))
    assert {each.id for each in proof.rules} == DEFAULT.rules.keys() - proof.unclaimed


def test_a_scorer_that_is_always_red_is_refused():
    with pytest.raises(UsageError, match="red baseline"):
        mutate(scorer=Command("false {}"), keep="kept")
    assert not Path("kept").exists()


def junit_command(folder, **options):
    """One bad name turns the right test red, and the other turns only the others red."""
    reports = junit(names="failure", texts=""), junit(names="", texts="failure", more="failure")
    body = f"""
        red = {reports[0]!r} if "findItem" in text else {reports[1]!r} if "listItems" in text else None
        open("TEST-a.xml", "w").write(red or {junit(names="", texts="")!r})
        sys.exit(bool(red))
    """
    return Command(script(folder, body), ("TEST-*.xml",), **options)


def test_only_the_right_test_catches(tmp_path):
    told = []
    rules = {NAME_RULE: ["names"], TEXT_RULE: ["texts"], "tools-required": ["x"], "template-required": ["x"]}
    proof = mutate(scorer=junit_command(tmp_path, mapping=mapping(**rules)), jobs=2, warn=told.append)
    assert (outcomes(proof), rule(proof).status) == (["caught", "missed"], "blind")
    assert proof.trials[0].red_tests == (RedTest("names", (NAME_RULE,), True),)
    assert proof.trials[1].red_tests == (RedTest("more", (), False), RedTest("texts", (TEXT_RULE,), False))
    assert [trial.reacted for trial in proof.trials[:2]] == [(NAME_RULE,), (TEXT_RULE,)]
    assert set(proof.unclaimed) == set(DEFAULT.rules) - {NAME_RULE, TEXT_RULE}
    assert told[0] == "not tried, as the default profile leaves them out: tools-required, template-required"
    assert told[1].startswith("one job at a time")


def test_with_no_mapping_any_red_test_catches(tmp_path):
    proof = mutate(scorer=junit_command(tmp_path))
    assert (outcomes(proof), proof.evidence) == (["caught"] * 2, "report")
    assert proof.trials[0].red_tests == (RedTest("names", (), None),)


def test_the_operators_of_unclaimed_rules_are_not_tried():
    proof = mutate(scorer=Command("true {}", mapping=mapping(**{TEXT_RULE: ["texts"]})))
    assert (outcomes(proof), [each.id for each in proof.operators]) == ([], ["decoy-in-comment"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("tool-descripton", "did you mean"), ("tools-required", "no rule of the default profile")],
)
def test_a_mapping_must_name_rules_of_the_profile(name, cause):
    with pytest.raises(UsageError, match=cause):
        mutate(scorer=Command("true {}", mapping=mapping(**{name: ["x"]})))


def test_added_operators_are_tried_after_ours():
    proof = mutate(operator_folders=[own_operators(TEXT_RULE), "mine/"])
    assert (rule(proof, TEXT_RULE).caught, proof.operators[-1].id) == (2, "shouted")


def test_an_added_operator_may_aim_at_a_rule_that_only_the_outside_scorer_has(tmp_path):
    command = Command(script(tmp_path, "sys.exit('TODO' in text)"), mapping=mapping(no_todo=["x"]))
    proof = mutate(scorer=command, operator_folders=[own_operators("no_todo")])
    assert proof.rules == (RuleProof(id="no_todo", status="proven", mutants=2, caught=2, false_alarms=0),)
    assert set(outcomes(proof, "harmless")) == {"quiet"}


@pytest.mark.parametrize("scorer", [None, Command("true {}")])
def test_an_added_operator_outside_the_profile_is_told(scorer):
    told = []
    proof = mutate(
        load_settings("minimal"), scorer=scorer, operator_folders=[own_operators(TEXT_RULE)], warn=told.append
    )
    assert (outcomes(proof), told) == ([], [f"not tried, as this scorer leaves them out: {TEXT_RULE}"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"operator_folders": ["absent"]}, "absent: no such folder"),
        ({"operator_folders": ["shop"]}, "shop: no operator found"),
        ({"operator_folders": ["mine", "twin"]}, "twin: another operator already has the id 'shouted'"),
        ({"operator_folders": ["mine"]}, "unknown rule 'nothing'"),
        ({"sample": 0}, "the sample's size must be at least 1, not 0"),
        ({"jobs": 0}, "the number of jobs must be at least 1, not 0"),
        ({"keep": "mine"}, "mine: already exists"),
        ({"keep": "shop/server.py"}, "already exists"),
        ({"keep": "shop/new/evidence"}, "inside the project"),
        ({"keep": "alias/evidence"}, "inside the project"),
        ({"keep": "mine/defects/shouted.toml/below"}, "the evidence could not be kept"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_touched(tmp_path, options, cause):
    own_operators("nothing"), own_operators("nothing", "twin"), Path("alias").symlink_to("shop")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match=cause):
        mutate(**options)
    assert set(tmp_path.rglob("*")) == before


def test_a_rule_that_the_sample_leaves_out_is_not_proven():
    proof = mutate(operator_folders=[own_operators(TEXT_RULE)], sample=1, seed=7)
    total = len(mutate(operator_folders=["mine"]).trials)
    found = sorted(
        (each.status, each.mutants, each.left_out) for each in (rule(proof), rule(proof, TEXT_RULE))
    )
    assert found == [("proven", 1, 1), ("unproven", 0, 2)]
    assert proof.sample == Sample(size=1, total=total, seed=7)
    assert mutate(operator_folders=["mine"], sample=999).sample == Sample(size=total, total=total, seed=0)
    assert len({mutate(sample=1, seed=seed).trials[0].mutant.label for seed in range(6)}) == 2


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_reaches_each_rule_then_each_operator(seed):
    sites = {"a1": 30, "a2": 2, "a3": 2, "b1": 2, "c1": 2, "h1": 30, "h2": 2, "h3": 2}
    mutants = [
        SimpleNamespace(
            site=site, operator=SimpleNamespace(id=name, rule=None if name[0] == "h" else name[0])
        )
        for name, count in sites.items()
        for site in range(count)
    ]

    def taken(size):
        return [mutant.operator for mutant in split_sample(mutants, size, seed)[0]]

    assert [operator.rule for operator in taken(3)] == ["a", "b", "c"]
    assert [operator.rule for operator in taken(5)] == ["a", "b", "c", None, None]
    assert [operator.id for operator in taken(8)] == list(sites)
    assert Counter(operator.id for operator in taken(16)) == dict.fromkeys(sites, 2)
    assert (
        split_sample(mutants, 9, seed) == split_sample(mutants, 9, seed) != split_sample(mutants, 9, seed + 1)
    )
    assert len(split_sample(mutants, 9, seed)[1]) == len(mutants) - 9


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_give_the_same_results(method, monkeypatch):
    alone = mutate().trials
    monkeypatch.setattr(pool, "can_fork", lambda: method == "fork")
    proof = mutate(jobs=2)
    assert proof.trials == alone
    assert proof.trials[0].mutant.operator is proof.operators[0]


def test_a_mutant_that_kills_its_worker_costs_only_itself(monkeypatch):
    first, *others = mutate().trials
    settle = jobs.Bench.settle
    monkeypatch.setattr(pool, "can_fork", lambda: True)
    monkeypatch.setattr(
        jobs.Bench, "settle", lambda bench, group: os._exit(9) if 0 in group else settle(bench, group)
    )
    killer, *rest = mutate().trials
    assert (killer.mutant, killer.outcome, rest) == (first.mutant, "error", others)
    assert killer.detail == "the analysis crashed or ran out of memory"


def test_only_our_rules_take_all_cores_unasked(monkeypatch):
    asked = []
    monkeypatch.setattr(run, "processes_worth_starting", lambda seconds: 4 if 0 < seconds < 60 else 0)

    def spy(bench, count, processes):
        asked.append((count, processes))
        return jobs.attempts(bench, 1, processes=False)

    monkeypatch.setattr(run, "attempts", spy)
    mutate(jobs=None), mutate(), mutate(jobs=None, scorer=Own(lambda _: Scoring()))
    mutate(jobs=None, scorer=Command("true {}")), mutate(jobs=3, scorer=Command("true {}"))
    assert asked == [(4, True), (1, True), (1, False), (1, False), (3, False)]


@pytest.mark.parametrize(
    ("method", "seconds", "count"),
    [("fork", 0.1, 1), ("fork", 0.8, 3), ("fork", 99, 8), ("spawn", 0.8, 1), ("spawn", 3, 2)],
)
def test_processes_are_started_only_when_they_pay(monkeypatch, method, seconds, count):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(pool, "can_fork", lambda: method == "fork")
    assert jobs.processes_worth_starting(seconds) == count


def test_other_scorers_run_side_by_side_when_asked():
    both = threading.Barrier(2)

    def score(tree):
        if "Item" not in tree.files["server.py"].text:
            return Scoring()
        both.wait(5)
        return Scoring((Alarm(rule=NAME_RULE),))

    proof = mutate(scorer=Own(score), jobs=2)
    assert (outcomes(proof), proof.verdict, proof.scorer) == (["caught"] * 2, "pass", "mine")


def test_the_evidence_holds_the_mutant_its_diff_and_both_reports(tmp_path, project):
    (project / "items.json").write_text("[]")
    proof = mutate(scorer=junit_command(tmp_path, mapping=mapping(**{NAME_RULE: ["names"]})), keep="a/b")
    first = Path("a/b/0001-tool-name-camel-case")
    assert len(list(first.parent.iterdir())) == len(proof.trials) + 1
    assert (first / "mutant/server.py").read_text() == SERVER.replace("find_item", "findItem")
    assert (first / "mutant/items.json").read_text() == "[]"
    assert (first / "change.diff").read_text() == proof.trials[0].mutant.diff(proof.tree) + "\n"
    assert (first / "mutated/reports/TEST-a.xml").read_text() == junit(names="failure", texts="")
    for green in (first / "restored", first.parent / "baseline"):
        assert (green / "reports/TEST-a.xml").read_text() == junit(names="", texts="")
    assert json.loads((first / "trial.json").read_text()) == {
        "schema_version": 1,
        "operator": "tool-name-camel-case",
        "kind": "defect",
        "rule": NAME_RULE,
        "summary": proof.operators[0].summary,
        "subject": "find_item",
        "outcome": "caught",
        "reacted": [NAME_RULE],
        "red_tests": [{"name": "names", "rules": [NAME_RULE], "right": True}],
        "detail": None,
    }


def test_our_own_reports_are_kept_and_build_output_may_hold_them(project):
    (project / "pom.xml").write_text("<project/>")
    mutate(keep="shop/target/kept", sample=1)
    (first,) = Path("shop/target/kept").glob("0001-*")
    red, green = (json.loads((first / f"{run}/check.json").read_text()) for run in ("mutated", "restored"))
    assert green == {"schema_version": 1, "verdict": "pass", "score": 10, "findings": []}
    (finding,) = red["findings"]
    assert (red["verdict"], finding["rule"], finding["status"]) == ("fail", NAME_RULE, "fail")
    assert finding["subject"] in finding["message"]
    assert finding["location"] in ({"path": "shop/server.py", "line": line} for line in (6, 11))
    assert not (first / "mutant/target").exists()


@pytest.mark.parametrize(
    ("again", "cause"),
    [
        (Scoring((Alarm(rule=NAME_RULE),), files={"r": b"again"}), "the verdict was not the baseline's"),
        (ScorerError("it broke", {"r": b"again"}), "it broke"),
    ],
)
def test_a_red_that_outlives_the_mutant_is_no_catch(again, cause):
    answers = iter([Scoring(), Scoring((Alarm(rule=NAME_RULE),), files={"r": b"red"}), again])

    def score(tree):
        if isinstance(answer := next(answers), Exception):
            raise answer
        return answer

    (trial,) = mutate(scorer=Own(score), sample=1, keep="kept").trials
    assert (trial.outcome, trial.detail) == ("error", f"after restoring, {cause}")
    assert [path.read_text() for path in sorted(Path("kept").glob("0001*/*/r"))] == ["red", "again"]


def test_an_unfinished_run_leaves_the_empty_folder_that_it_was_given():
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    Path("kept").mkdir()
    with pytest.raises(KeyboardInterrupt):
        mutate(keep="kept", progress=stop)
    assert list(Path("kept").iterdir()) == []
