from conformance.model.scorer import Alarm
from conformance.mutation.rule_scorer import RuleScorer
from conformance.source.tree import Tree
from tests.mutation.running import NAME_RULE, SERVER
from tests.mutation.scripted import NAMES_ONLY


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
