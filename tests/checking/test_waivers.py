"""What comments and baselines leave in a report."""

import json
from pathlib import Path
from unittest.mock import ANY

import pytest

from conformance.checking.baseline import Baseline
from conformance.model.results import Notice, Waived
from conformance.model.spans import Span
from tests.checking.flawed_shop import CONFIG, FINDING, ONLY_NAMES, SERVER
from tests.checking.projects import HEAD, SNAKE, refusal, run, write

pytestmark = pytest.mark.usefixtures("project")


def test_a_comment_waives_a_finding_and_leaves_the_score():
    write(
        {"server.py": SERVER.replace("tool\n", f"tool  # mcp-conformance: ignore[{SNAKE}] an old name\n", 1)}
    )
    report = run(select=(SNAKE,))
    assert report.waived == (Waived(FINDING, "comment", "an old name"),)
    assert (report.verdict, report.score, report.rules, report.notices) == ("pass", 5, {SNAKE: "pass"}, ())


@pytest.mark.parametrize(
    ("directive", "kind", "message"),
    [
        ("ignore", "malformed", "a suppression is written 'mcp-conformance: ignore[rule-id] reason'"),
        ("ignore[,] why", "malformed", "a suppression is written 'mcp-conformance: ignore[rule-id] reason'"),
        (f"ignore[{SNAKE}] ...", "malformed", "this suppression gives no reason"),
        ("ignore[hiden-text] why", "malformed", "unknown rule 'hiden-text'; did you mean 'hidden-text'?"),
        ("ignore[source-parses] why", "malformed", "a finding of source-parses cannot be suppressed"),
        (f"ignore[hidden-text,{SNAKE}] why", "unused", f"this suppression of {SNAKE} matches no finding"),
    ],
)
def test_a_comment_that_waives_nothing(directive, kind, message):
    comment = f"# mcp-conformance: {directive}"
    write({"server.py": f"{SERVER}{comment}\n", CONFIG: ONLY_NAMES})
    report = run()
    assert report.notices == (
        Notice(f"{kind}-suppression", message, Span("server.py", 11, 1, 11, len(comment) + 1)),
    )
    assert report.findings == (FINDING,)


def test_a_baseline_counts_findings_that_look_alike():
    loader = "@mcp.tool\ndef load():\n    open('a')\n    open('b')\n"
    write({"server.py": SERVER + loader})
    rules = (SNAKE, "adapter-data-access", "template-required")
    entries = [
        ("adapter-data-access", "server", "builtins.open", 2),
        ("template-required", "", "", 1),
        (SNAKE, "goFar", "", 1),
    ]
    findings = [
        {
            "path": "../server.py",
            "rule": rule,
            "subject": subject,
            "status": "fail",
            "callee": callee,
            "count": count,
            "line_hashes": [ANY] * count,
        }
        for rule, subject, callee, count in entries
    ]
    Path("kept").mkdir()
    run(select=rules, write_baseline="kept/b.json")
    text = Path("kept/b.json").read_text()
    assert json.loads(text) == {"schema_version": 1, "findings": findings}
    assert text == json.dumps(json.loads(text), indent=2) + "\n"

    write({"server.py": SERVER + loader + "    open('c')\n"})
    report = run(select=rules, baseline="kept/b.json")
    assert [found.source_line for found in report.findings] == ["    open('c')"]
    assert Waived(FINDING, "baseline") in report.waived

    write({"server.py": HEAD + "@mcp.resource('a://{b}')\ndef one(b): ...\n"})
    gone = "the baseline accepts a finding of {} that is gone: ../server.py{}"
    report = run(select=rules[::2], baseline="kept/b.json", strict=True)
    assert report.verdict == "pass"
    assert report.notices == (
        Notice("stale-baseline", gone.format("template-required", ""), Span("kept/b.json")),
        Notice("stale-baseline", gone.format(SNAKE, " goFar"), Span("kept/b.json")),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file or directory; --write-baseline makes a baseline"),
        ("", "not a baseline: Expecting value: line 1 column 1 (char 0)"),
        ('{"schema_version": 2}', "schema_version 2 is not supported; this release reads 1"),
        ("{}", "not a baseline: "),
        ("[]", "not a baseline: "),
    ],
)
def test_a_file_that_is_no_baseline(text, message):
    write({} if text is None else {"b.json": text})
    assert refusal(Baseline.load, Path("b.json")).startswith(f"b.json: {message}")
