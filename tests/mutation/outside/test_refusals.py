"""What users are told, word for word, when an outside scorer gives no verdict."""

import json

import pytest

from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.outside.mapping import RuleMapping, load_mapping
from conformance.mutation.outside.reports import Report, Result, read_report
from conformance.mutation.outside.scorer import Command, CommandScorer
from conformance.source.tree import Tree
from tests.mutation.running import junit, sarif

RED = "red baseline: the scorer must pass before any change; "


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def printing(report):
    return f"echo '{report}'"


@pytest.mark.parametrize(
    ("code", "reports", "message"),
    [
        ("exit 1", (), f"{RED}exit status 1"),
        ("printf first; printf '  last \\n\\n' >&2; exit 2", (), f"{RED}exit status 2: last"),
        ("printf 'a\\n[ERROR] why\\n[ERROR] advice'; exit 1", (), f"{RED}exit status 1: [ERROR] why"),
        ("printf '\\377'; exit 1", (), f"{RED}exit status 1: \ufffd"),
        (f"echo {'x' * 301}; exit 1", (), f"{RED}exit status 1: {'x' * 300}"),
        ("exit 126", (), "the scorer broke; exit status 126"),
        ("kill -9 $$", (), "the scorer broke; ended by signal 9"),
        (
            "",
            ("a.xml", "b.xml"),
            "no new report matches a.xml or b.xml, as after a broken build; exit status 0",
        ),
        ("echo", ("-",), "no report on the standard output; exit status 0"),
        (printing("<a/>"), ("-",), "the standard output is neither JUnit XML nor SARIF: its root is <a>"),
        (f"{printing('<a/>')} > a.xml", ("a.xml",), "a.xml is neither JUnit XML nor SARIF: its root is <a>"),
        (printing('{"version": 1, "runs": []}'), (), "the standard output holds no run"),
        (printing(junit(b="failure", a="error")), ("-",), f"{RED}a, b"),
        (printing(junit(b="error", a="error")), ("-",), "the tests could not run: a, b"),
        (printing(junit()), ("-",), "no test ran; exit status 0: <testsuite></testsuite>"),
        (printing(junit(b="", a="")), ("-",), "the mapping names none of its tests: a, b"),
        (
            f"{printing(sarif())} > a; exit 3",
            ("a",),
            "it failed, yet its reports show nothing red; exit status 3",
        ),
    ],
)
def test_a_baseline_that_gives_no_green(code, reports, message):
    scorer = CommandScorer(
        Command("sh {}/run.sh", reports), ["name"], RuleMapping(rules={"name": ("names",)})
    )
    with pytest.raises(ScorerError) as raised:
        scorer.score(Tree.of({"run.sh": code}))
    assert str(raised.value) == message


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (Command("true"), "the scorer's command must hold {}, which stands for the copy to score"),
        (Command("true '{}"), "the scorer's command cannot be read: no closing quotation"),
        (Command("true {}", timeout=0), "the time limit must be a positive number of seconds, not 0"),
        *(
            (
                Command(f"true {{}} #a {sign} b"),
                f"the scorer runs with no shell, so '{sign}' has no effect; use a script",
            )
            for sign in ("|", "||", "&&", ";", ">", ">>", "<", "2>&1")
        ),
    ],
)
def test_a_command_that_is_refused(command, message):
    with pytest.raises(UsageError) as raised:
        CommandScorer(command, [])
    assert str(raised.value) == message


def test_an_absent_mapping():
    with pytest.raises(UsageError, match=r"^ours: no such mapping; expected a TOML file, or workshop$"):
        load_mapping("ours")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is neither JUnit XML nor SARIF: no element found: line 1, column 0"),
        (json.dumps({"version": 1, "runs": [{}]}), "says that the tool did not finish"),
        (sarif(invocations=[{"executionSuccessful": False}]), "says that the tool did not finish"),
        (sarif({"ruleIndex": 0}), "is not valid SARIF: KeyError('tool')"),
    ],
)
def test_a_report_that_says_nothing(data, message):
    with pytest.raises(ScorerError) as raised:
        read_report("out", data.encode())
    assert str(raised.value) == f"out {message}"


def test_the_ways_in_which_sarif_names_a_rule():
    results = (
        {"ruleId": "a", "kind": "fail"},
        {"rule": {"id": "b"}, "suppressions": [{"status": "rejected"}]},
        {"ruleIndex": 0},
        {"rule": {"index": 1}},
        {},
        {"kind": "pass"},
        {"suppressions": [{}]},
        {"suppressions": [{"status": "accepted"}]},
    )
    data = sarif(*results, tool={"driver": {"rules": [{"id": "c"}, {"id": "d"}]}})
    failed = tuple(Result(name, "failed") for name in ("a", "b", "c", "d", "unnamed rule"))
    assert read_report("out", data.encode()) == Report(failed, lists_passes=False)


def test_a_test_case_may_lack_its_name_or_its_class():
    data = b'<testsuites><testcase name="a[1]"/><testcase classname="B"><error/></testcase></testsuites>'
    assert read_report("out", data) == Report(
        (Result("a", "passed"), Result("B", "crashed")), lists_passes=True
    )
