from pathlib import Path

import pytest

from conformance.checking.settings import Flags, settings_for
from tests.checking.projects import HEAD, SNAKE, labels, refusal, run, tool, write

pytestmark = pytest.mark.usefixtures("project")
FILE = "mcp-conformance.toml"
ONLY = f'select = ["{SNAKE}", "source-parses"]\n'
BAD, GOOD = HEAD + tool("findIt"), HEAD + tool("find_it")
OWN = Path(__file__).parents[2] / "examples/own_rule/rules/tool-name-verb.toml"


def notices(report):
    return [(each.kind, each.location.path) for each in report.notices]


def test_an_extending_file_overrides_values_and_adds_to_lists():
    policy = f'strict = true\nmin-score = 9\nignore = ["{SNAKE}", "tool-name-unique"]\n'
    policy += 'rules.tool-description = { severity = "warning", weight = 2 }'
    own = f'extend = "policy.toml"\nmin-score = 5\nextend-select = ["{SNAKE}"]\n'
    own += 'ignore = ["argument-description"]\nrules.tool-description.weight = 3'
    write({"policy.toml": policy, FILE: own})
    settings = settings_for(".", Flags())
    rule = settings.rules["tool-description"]
    assert (settings.strict, settings.min_score, rule.severity, rule.weight) == (True, 5, "warning", 3)
    assert SNAKE in settings.rules
    assert {"tool-name-unique", "argument-description"} <= set(settings.inactive)


def test_paths_start_from_the_folder_of_their_own_file(project):
    policy = 'rule-folders = ["rules"]\nbaseline = "old.json"'
    write({"policy/base.toml": policy, f"policy/rules/{OWN.name}": OWN.read_text("utf-8")})
    write({"a/pyproject.toml": '[tool.mcp-conformance]\nextend = "../policy/base.toml"'})
    settings = settings_for("a", Flags())
    assert "tool-name-verb" in settings.rules
    assert settings.baseline.resolve() == project / "policy/old.json"


def test_patterns_start_from_the_folder_of_their_own_file():
    write({FILE: ONLY + 'exclude = ["/a/old/", "/kept/"]'})
    write({f"a/{FILE}": f'extend = "../{FILE}"\nexclude = ["/new/"]'})
    write({f"a/{name}/server.py": HEAD + tool(f"{name}Tool") for name in ("old", "new", "kept")})
    assert labels(run("a")) == ["keptTool"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ('extend = "gone.toml"', "b.toml: no such file: gone.toml (in extend)"),
        (f'extend = "{FILE}"', f"b.toml: the files extend each other in a cycle: {FILE} -> b.toml -> {FILE}"),
        ("strct = true", "b.toml: unknown key 'strct'"),
        ('ignore = ["nope"]', "b.toml: unknown rule 'nope'"),
        ('per-path-ignores."a/" = ["nope"]', "b.toml: unknown rule 'nope'"),
        ('per-path-ignores."a/" = ["server-starts"]', "b.toml: a finding of server-starts cannot be ignored"),
        (f'per-path-ignores."!a/" = ["{SNAKE}"]', "b.toml: '!a/' is not a valid pattern"),
    ],
)
def test_a_fault_names_the_file_that_holds_it(other, message):
    write({FILE: 'extend = "b.toml"', "b.toml": other})
    assert refusal(settings_for, ".", Flags()).startswith(message)


def test_a_rule_is_ignored_under_a_path_only_and_still_costs_its_score(monkeypatch):
    write({FILE: ONLY + f'per-path-ignores."/old/" = ["{SNAKE}"]', "old/s.py": BAD, "new/s.py": BAD})
    report = run()
    assert [found.location.path for found in report.findings] == ["new/s.py"]
    assert [(each.by, each.reason) for each in report.waived] == [("configuration", "/old/")]
    monkeypatch.chdir("old")
    report = run("s.py")
    assert (report.exit_status, report.score < 10) == (0, True)


def test_an_unread_nested_file_is_named_and_does_not_fail_strict():
    write({FILE: ONLY, "a/s.py": GOOD, "a/pyproject.toml": "[tool.mcp-conformance]", "b/pyproject.toml": ""})
    report = run(strict=True)
    assert (notices(report), report.exit_status) == ([("unread-configuration", "a/pyproject.toml")], 0)
    assert notices(run(".", "a")) == notices(run(config=False)) == []


def test_nested_files_govern_their_folders_on_request():
    write({FILE: ONLY + "nested = true", f"a/{FILE}": f'extend = "../{FILE}"\nignore = ["{SNAKE}"]'})
    write({"a/s.py": BAD, f"library/{FILE}": "", "library/util.py": ""})
    report = run(strict=True)
    assert (report.exit_status, len(report.servers), notices(report)) == (0, 1, [])
    write({"b/s.py": BAD, f"a/deep/{FILE}": ONLY, "a/deep/s.py": BAD})
    assert [found.location.path for found in run().findings] == ["b/s.py", "a/deep/s.py"]


def test_nested_files_share_a_baseline():
    write({FILE: ONLY + "nested = true", f"a/{FILE}": ONLY, "a/s.py": BAD, "b/s.py": BAD})
    run(write_baseline="old.json")
    report = run(baseline="old.json")
    assert (report.exit_status, len(report.waived), notices(report)) == (0, 2, [])


def test_nested_files_without_any_server_are_refused():
    write({FILE: "nested = true", f"a/{FILE}": "", "a/util.py": ""})
    assert refusal(run).startswith(".: no MCP server found")


def test_comments_waive_nothing_on_request():
    write({FILE: ONLY, "s.py": f"# mcp-conformance: ignore-file[{SNAKE}] an old name\n{BAD}"})
    assert (labels(run()), labels(run(suppressions=False))) == ([], ["findIt"])
