"""Whole findings, notices, baselines and refusals, as a user of the API gets them."""

import json
from pathlib import Path

import pytest
from msgspec.structs import asdict, replace

from conformance.checking import check_sources, load_settings
from conformance.checking.baseline import Baseline
from conformance.checking.config import load_config
from conformance.checking.manual import load_manual
from conformance.checking.profiles import Selection
from conformance.checking.rules import Catalogue, Rule
from conformance.checking.settings import Flags, settings_for
from conformance.checking.wording import Case
from conformance.model.errors import UsageError
from conformance.model.facts import Unknown
from conformance.model.results import Finding, Notice, Waived
from conformance.model.spans import Span
from conformance.model.subjects import Subject
from conformance.source.data import shipped
from tests.checking import support
from tests.checking.projects import HEAD, SNAKE, combined_settings, run, tool, write

pytestmark = pytest.mark.usefixtures("project")

CONFIG = "mcp-conformance.toml"
ONLY_NAMES = f'select = ["source-parses", "{SNAKE}"]\n'
SERVER = HEAD + tool("goFar") + tool("walk")
NAME = Span("server.py", 4, 5, 4, 10)
FINDING = Finding(
    server="shop",
    subject=Subject("tool", "tool#0", "goFar", NAME),
    rule=SNAKE,
    severity="error",
    status="fail",
    message="tool name 'goFar' is not snake_case",
    expected="a name that matches [a-z][a-z0-9_]*",
    found="'goFar'",
    fix="give the tool a name such as 'go_far'",
    location=NAME,
    source_line="def goFar() -> str:",
)


def refusal(action, *arguments, **options):
    """The message, with paths from the working folder."""
    with pytest.raises(UsageError) as raised:
        action(*arguments, **options)
    return str(raised.value).replace(f"{Path.cwd()}/", "")


def test_a_report():
    write({"server.py": SERVER})
    report = run(select=(SNAKE,))
    [server] = report.servers
    assert report.findings == (FINDING,)
    assert (server.name, server.language, server.framework) == ("shop", "python", "fastmcp")
    assert (server.location.line, server.passed, server.forfeited) == (2, {(SNAKE, "tool#1")}, ())
    for each in (report, server):
        assert (each.verdict, each.score, each.rules) == ("fail", 5, {SNAKE: "fail"})
    assert (report.profile, report.exit_status) == ("default", 1)


def test_an_undecided_finding_says_what_the_rule_wants():
    [found] = support.check(support.server(tools=(support.tool(Unknown("ask()")),))).findings
    assert (found.status, found.message, found.expected, found.found, found.fix, found.source_line) == (
        "unknown",
        "could not decide for 'handle'",
        "a tool's public name is in snake_case",
        "'ask()', which cannot be worked out without running the code",
        "write the value as a literal or a constant of the project",
        "",
    )


def test_the_score_is_a_weighted_share_less_what_is_forfeited():
    tools = (support.tool("goFar"), support.tool("a_b"), support.tool("c_d"))
    [server] = support.check(support.server(tools=tools, resources=())).servers
    assert server.forfeited == ("template-parameters", "template-description")
    assert server.score == round(10 * (8 - 0.5 - 0.5 - 0.5 - 1.5 / 3) / 8, 2)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.py": ""}, "no supported framework is used in its 1 source file"),
        ({"a.py": "", "B.java": ""}, "no supported framework is used in its 2 source files"),
        ({}, "it holds no Java or Python source outside tests and build output"),
        (
            {"a.py": "", "s.py": SERVER, CONFIG: 'exclude = ["s.py"]'},
            "no supported framework is used in its 1 source file, once the configured excludes are left out",
        ),
    ],
)
def test_a_folder_with_no_server(files, cause):
    write(files)
    assert refusal(run) == f".: no MCP server found: {cause}"


@pytest.mark.parametrize(
    ("config", "flags", "message"),
    [
        ("", {"min_score": 10.5}, "the minimum score must be between 0 and 10, not 10.5"),
        ("", {"min_score": -1.0}, "the minimum score must be between 0 and 10, not -1"),
        ("", {"required_tools": (" ",)}, "the name of a required tool is empty"),
        (
            ONLY_NAMES,
            {"required_tools": ("a",)},
            "something is required, but the rule required-primitives is switched off",
        ),
        (
            ONLY_NAMES + 'require.prompts = ["a"]',
            {},
            "something is required, but the rule required-primitives is switched off",
        ),
        ("select = []", {}, "no rule is left to run"),
        ("", {"ignore": ("hiden-text",)}, "unknown rule 'hiden-text'; did you mean 'hidden-text'?"),
        ("", {"profile": "defaut"}, "unknown profile 'defaut'; did you mean 'default'?"),
        (
            'profile = "defaut"',
            {},
            f"{CONFIG}: unknown profile 'defaut'; did you mean 'default'? (in profile)",
        ),
        *(
            (
                f"{key} = {value}",
                {},
                f"{CONFIG}: unknown rule 'hiden-text'; did you mean 'hidden-text'? (in {key})",
            )
            for key, value in {
                "select": '["hiden-text"]',
                "extend-select": '["hiden-text"]',
                "ignore": '["hiden-text"]',
                "rules": "{hiden-text = {}}",
            }.items()
        ),
        ('rule-folders = ["own"]', {}, f"{CONFIG}: no such folder: own (in rule-folders)"),
        (f'rules.{SNAKE}.options.kind = "a"', {}, f"{CONFIG}: rules.{SNAKE}: 'kind' cannot be changed"),
        (
            f'rules.{SNAKE}.extend-options.options-from = "a"',
            {},
            f"{CONFIG}: rules.{SNAKE}: 'options-from' cannot be changed",
        ),
        (
            'rules.identity-argument.extend-options.vocabulary.people = "a"',
            {},
            f"{CONFIG}: rules.identity-argument: "
            "extend-options adds a list to a list; set 'people' in options",
        ),
    ],
)
def test_settings_that_are_refused(config, flags, message):
    write({CONFIG: config})
    assert refusal(settings_for, ".", Flags(**flags)) == message


def test_settings_carry_what_was_asked_for():
    asked = load_settings("minimal", required_tools=["a", "a"], strict=True, min_score=10, lang="fr")
    usual = load_settings(min_score=0)
    assert [
        (each.profile, each.required_tools, each.strict, each.min_score, each.lang) for each in (asked, usual)
    ] == [
        ("minimal", ("a",), True, 10, "fr"),
        ("default", (), False, 0, "en"),
    ]
    write({CONFIG: 'baseline = "b.json"\noperator-folders = ["ops"]\nignore-operators = ["a"]'})
    configured = settings_for(".", Flags(select=(SNAKE,)))
    assert (configured.baseline, configured.operator_folders, configured.ignored_operators) == (
        Path.cwd() / "b.json",
        (Path.cwd() / "ops",),
        ("a",),
    )
    wary = configured.distrusting()
    assert (wary.baseline, wary.suppressions, wary.skips) == (
        None,
        False,
        replace(configured.skips, ignore_files=False),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tool = 1", "there is no table [tool.mcp-conformance]"),
        ("tool.mcp-conformance = 1", "tool.mcp-conformance must be a table"),
    ],
)
def test_a_manifest_without_our_table(text, message):
    write({"pyproject.toml": text})
    assert refusal(load_config, "pyproject.toml") == f"pyproject.toml: {message}"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[check]", "[chick]", "table 'check' is missing"),
        ('"pattern"', '"patern"', "unknown kind 'patern'; did you mean 'pattern'?"),
        ('kind = "pattern"', "", "unknown kind ''; expected one of: at-least-one, "),
        (
            "[check]",
            f'[check]\noptions-from = "{SNAKE}s"',
            f"unknown rule '{SNAKE}s'; did you mean '{SNAKE}'?",
        ),
        ("[check]", f'[check]\noptions-from = "{SNAKE}"', "options-from goes round in a circle"),
        ("[text.fr]", "[text.en.cases.prefix]\n[text.fr]", "unknown case 'prefix'; did you mean 'prefixed'?"),
        ("$value", "$valeu", "unknown placeholder 'valeu'; did you mean 'value'?"),
    ],
)
def test_a_faulty_rule_is_blamed_on_its_file(old, new, message):
    name = f"{SNAKE}.toml"
    write({name: (shipped("rules") / name).read_text("utf-8").replace(old, new, 1)})
    assert refusal(Catalogue(Path()).rule, SNAKE).startswith(f"{name}: {message}")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('extends = "ours"', "extends goes round in a circle"),
        ('extends = "minimel"', "unknown profile 'minimel'; did you mean 'minimal'?"),
        ("rules.hiden-text = {}", "unknown rule 'hiden-text'; did you mean 'hidden-text'?"),
    ],
)
def test_a_faulty_profile_is_blamed_on_its_file(body, message):
    path = "own/profiles/ours.toml"
    write(
        {
            CONFIG: 'profile = "ours"\nrule-folders = ["own"]',
            path: f'format-version = 1\nsummary.en = "a"\n{body}',
        }
    )
    assert refusal(settings_for, ".", Flags()) == f"{path}: {message}"


def test_the_manual_lists_every_rule_in_the_order_of_the_largest_profile():
    manual = load_manual()
    ids = [entry.rule.id for entry in manual.entries]
    largest = list(manual.profiles["default"].rules)
    assert list(manual.profiles) == ["minimal", "workshop", "default"]
    assert (ids[: len(largest)], sorted(ids)) == (largest, Catalogue().ids)


def test_the_manual_of_one_rule_follows_the_configuration():
    profile = f'format-version = 1\nsummary.en = "a"\nrules.{SNAKE}.weight = 0'
    config = f'rule-folders = ["own"]\n[rules.{SNAKE}]\nseverity = "warning"\noptions.prefix = "x_"'
    write({CONFIG: config, "own/profiles/ours.toml": profile})
    [entry] = load_manual(SNAKE, load_config(CONFIG)).entries
    assert entry.options == {"kind": "pattern", "field": "name", "pattern": "[a-z][a-z0-9_]*", "prefix": "x_"}
    assert {name: (rule.severity, rule.points) for name, rule in entry.uses.items()} == {
        "ours": ("warning", 0),
        "workshop": ("warning", 1.5),
        "default": ("warning", 1),
    }


def test_paths_under_different_configurations_make_one_report():
    write(
        {
            "a/server.py": SERVER,
            f"a/{CONFIG}": f'select = ["{SNAKE}"]\nstrict = true\nmin-score = 1',
            "b/server.py": HEAD + tool("walk"),
            f"b/{CONFIG}": f'profile = "workshop"\nselect = ["tools-required", "{SNAKE}"]\n'
            f"rules.{SNAKE}.weight = 3",
        }
    )
    report = run("a", "b")
    assert (report.profile, report.verdict, report.score, report.exit_status) == (
        "default, workshop",
        "fail",
        7.5,
        1,
    )
    assert report.rules == {SNAKE: "fail", "tools-required": "pass"}
    both, alone = combined_settings("a", "b"), combined_settings("a")
    assert (list(both.rules), both.rules[SNAKE].points) == ([SNAKE, "tools-required"], 1)
    assert (both.strict, both.min_score, both.zero_without) == (False, None, {SNAKE: "tool"})
    assert (alone.strict, alone.min_score) == (True, 1)
    assert refusal(check_sources, [], load_settings()) == "no path was given"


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
        }
        for rule, subject, callee, count in entries
    ]
    Path("kept").mkdir()
    run(select=rules, write_baseline="kept/b.json")
    text = Path("kept/b.json").read_text()
    assert text == json.dumps({"schema_version": 1, "findings": findings}, indent=2) + "\n"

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


def test_overlapping_paths_count_once():
    write({"server.py": SERVER})
    assert check_sources([".", "server.py"], support.settings()).findings == (FINDING,)


@pytest.mark.parametrize(
    ("rule_id", "change", "message"),
    [
        (SNAKE, lambda rule: {"text": {"fr": rule.text["fr"]}}, "table 'text.en' is missing"),
        ("tool-name-unique", lambda rule: {"subject": "file"}, "this kind of check applies to: tool, prompt"),
        (
            "tool-name-unique",
            lambda rule: {"text": {"en": replace(rule.text["en"], cases={"a": Case()})}},
            "unknown case 'a'",
        ),
    ],
)
def test_a_rule_that_contradicts_its_kind(rule_id, change, message):
    rule = Catalogue().rule(rule_id)
    with pytest.raises(ValueError, match=f"^{message}$"):
        Rule(**asdict(rule) | change(rule))


def test_a_profile_changes_only_what_it_names():
    rule = Catalogue().rule(SNAKE)
    assert Selection().apply(rule) == rule
    assert Selection(severity="warning", weight=0).apply(rule) == replace(rule, severity="warning", weight=0)
