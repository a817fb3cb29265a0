import os
import time

import pytest

from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.outside import report_watch
from conformance.mutation.outside.mapping import RuleMapping, load_mapping
from conformance.mutation.outside.report_watch import ReportWatch
from conformance.mutation.outside.reports import Report, Result, read_report, read_sarif
from tests.mutation.running import junit, sarif
from tests.mutation.support import WORKSHOP


def test_junit_gives_each_test_and_its_state():
    data = junit(a="", b="failure", c="error", d="skipped", e="flakyFailure")
    states = zip("abcde", ("passed", "failed", "crashed", "skipped", "passed"), strict=True)
    expected = Report(tuple(Result(name, state, "org.Suite") for name, state in states), True)
    assert read_report("r", data.encode()) == expected
    assert read_report("r", f"<testsuites>{data}</testsuites>".encode("utf-16")) == expected


@pytest.mark.parametrize(
    ("attributes", "full_name"),
    [
        ('classname="a.B" name="named(String)[1]"', "a.B.named"),
        ('name="test_name[find_item]"', "test_name"),
        ('name="names (all)"', "names (all)"),
        ('classname="a.B" name=""', "a.B"),
        ('classname="a.B"', "a.B"),
    ],
)
def test_a_name_loses_its_parameters(attributes, full_name):
    (result,) = read_report("r", f"<testsuite><testcase {attributes}/></testsuite>".encode()).results
    assert (result.full_name, result.state) == (full_name, "passed")


@pytest.mark.parametrize(
    ("result", "names"),
    [
        ({"ruleId": "x", "kind": "fail"}, ["x"]),
        ({"rule": {"id": "y"}}, ["y"]),
        ({"ruleIndex": 0}, ["first"]),
        ({"rule": {"index": 1}}, ["second"]),
        ({}, ["unnamed rule"]),
        ({"ruleId": "x", "kind": "pass"}, []),
        ({"ruleId": "x", "suppressions": [{"kind": "inSource"}]}, []),
        ({"ruleId": "x", "suppressions": [{"status": "rejected"}]}, ["x"]),
    ],
)
def test_sarif_gives_the_rule_of_each_finding(result, names):
    tool = {"driver": {"rules": [{"id": "first"}, {"id": "second"}]}}
    data = sarif(result, tool=tool, invocations=[{"executionSuccessful": True}])
    assert read_report("r", data.encode()) == Report(tuple(Result(name, "failed") for name in names), False)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("<testsuite><test", "r is neither JUnit XML nor SARIF: unclosed"),
        ("<project/>", "r is neither JUnit XML nor SARIF: its root is <project>"),
        ('{"version": "2.1.0", "runs": []}', "r holds no run"),
        ('{"version": "2.1.0", "runs": [{}]}', "r says that the tool did not finish"),
        ('{"version": "2.1.0", "runs": [3]}', "r is not valid SARIF"),
        (sarif(invocations=[{"executionSuccessful": False}]), "r says that the tool did not finish"),
    ],
)
def test_a_report_that_says_nothing_is_never_green(data, cause):
    with pytest.raises(ScorerError, match=f"^{cause}"):
        read_report("r", data.encode())


@pytest.mark.parametrize("data", [b"", b"\xff", b"[]", b'{"runs": []}', b'{"version": 1}'])
def test_other_output_is_not_sarif(data):
    assert read_sarif("r", data) is None


def test_only_what_was_written_since_is_read_and_nothing_is_deleted(tmp_path):
    for name in ("old.xml", "again.xml"):
        (tmp_path / name).write_text("same")
    (tmp_path / "broken.xml").symlink_to("nowhere")
    watch = ReportWatch([f"{tmp_path}/**/*.xml", f"{tmp_path}/again.xml"])
    assert watch.fresh() == {}
    (tmp_path / "again.xml").write_text("same")
    (tmp_path / "sub/folder.xml").mkdir(parents=True)
    (tmp_path / "sub/again.xml").write_text("other")
    (tmp_path / "sub/folder.xml/z.xml").write_text("deep")
    assert watch.fresh() == {"again.xml": b"same", "1/again.xml": b"other", "z.xml": b"deep"}
    assert (tmp_path / "old.xml").read_text() == "same"


@pytest.mark.parametrize(
    ("written", "now", "wait"),
    [
        (100_000, 100_500, 1.5),
        (100_000, 103_000, 0),
        (100_005, 100_010, 0.015),
        (100_005, 100_005, 0.02),
        (100_005, 99_000, 0),
    ],
)
def test_it_waits_until_the_clock_of_the_files_has_moved(tmp_path, monkeypatch, written, now, wait):
    (tmp_path / "r.xml").touch()
    os.utime(tmp_path / "r.xml", ns=(0, written * 10**6))
    slept = []
    monkeypatch.setattr(time, "time_ns", lambda: now * 10**6)
    monkeypatch.setattr(report_watch.time, "sleep", slept.append)
    ReportWatch([str(tmp_path / "r.xml")])
    ReportWatch([])
    assert slept == [pytest.approx(wait), 0]


@pytest.mark.parametrize(
    ("test", "rules"),
    [
        ("names", ["a", "b"]),
        ("org.Suite.names", ["a", "b"]),
        ("surnames", []),
        ("x.text-java", ["b"]),
        ("Names", []),
    ],
)
def test_a_mapping_matches_whole_names_and_patterns(test, rules):
    assert RuleMapping(rules={"a": ("names",), "b": ("text-*", "names")}).rules_of(test) == rules


def test_the_workshop_mapping_claims_its_weighted_rules_but_parsing():
    mapping = load_mapping("workshop")
    assert {name for name, rule in WORKSHOP.rules.items() if rule.points} ^ set(mapping.rules) == {
        "source-parses"
    }
    assert mapping.rules_of("ConformiteTest.tools_et_arguments_decrits") == [
        "tool-description",
        "argument-description",
    ]


@pytest.mark.parametrize("text", ["[rules]", "[rules]\na = []", "[rule]\na = ['b']", "[rules]\na = ['']"])
def test_an_empty_mapping_is_refused(tmp_path, text):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(UsageError, match=r"m\.toml: "):
        load_mapping(tmp_path / "m.toml")


def test_a_missing_mapping_names_those_that_ship():
    with pytest.raises(UsageError, match=r"^workshp: no such mapping; expected a TOML file, or workshop$"):
        load_mapping("workshp")
