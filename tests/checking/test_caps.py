"""Caps, and what a profile may set for a rule."""

import pytest

from conformance.checking import check_sources
from conformance.checking.settings import Flags, settings_for
from conformance.model.errors import UsageError
from conformance.report.check import text
from conformance.source.data import shipped
from conformance.source.tree import Tree

SERVER = '''from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool
def {}():
    """Counts the items that are left on the shelves."""
    return 3
'''
BAD_NAME = {"server.py": SERVER.format("countItems")}


def checked(folder, files, config="", **stored):
    for name, content in {"mcp-conformance.toml": config, **stored}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    settings = settings_for(folder, Flags())
    report = check_sources(Tree.of(files), settings)
    return report, text.render(report, settings)


@pytest.mark.parametrize("profile", ["minimal", "default", "workshop", "recommended", "all"])
def test_a_file_that_does_not_parse_caps_the_score_in_every_profile(tmp_path, profile):
    files = {"server.py": SERVER.format("count_items"), "broken.py": "def"}
    report, shown = checked(tmp_path, files, f"profile = '{profile}'")
    assert report.score == 4
    assert "score 4/10, capped by source-parses" in shown


def test_the_lowest_cap_of_the_failing_rules_applies_even_to_a_suppressed_finding(tmp_path):
    config = "rules.tool-name-snake-case.cap = 3\nrules.tool-description.cap = 1"
    assert checked(tmp_path, BAD_NAME, config)[0].score == 3
    comment = "# mcp-conformance: ignore-file[tool-name-snake-case] kept for old clients\n"
    report, _ = checked(tmp_path, {"server.py": comment + BAD_NAME["server.py"]}, config)
    assert (report.verdict, report.score) == ("pass", 3)


def test_a_cap_never_raises_a_score(tmp_path):
    usual = checked(tmp_path, BAD_NAME)[0]
    report, _ = checked(tmp_path, BAD_NAME, "rules.tool-name-snake-case.cap = 10")
    assert (report.score, report.servers[0].capped_by) == (usual.score, None)
    with pytest.raises(UsageError, match="cap"):
        checked(tmp_path, BAD_NAME, "rules.tool-name-snake-case.cap = 11")


def test_a_profile_sets_options_and_the_configuration_has_the_last_word(tmp_path):
    profile = "summary.en = 's'\nrules.tool-name-snake-case.options.pattern = '\\w+'"
    config, stored = "profile = 'team'\nrule-folders = ['own']\n", {"own/profiles/team.toml": profile}
    assert checked(tmp_path, BAD_NAME, config, **stored)[0].verdict == "pass"
    stricter = config + "rules.tool-name-snake-case.options.pattern = '[a-z]+'"
    assert checked(tmp_path, BAD_NAME, stricter, **stored)[0].verdict == "fail"


@pytest.mark.parametrize(("profile", "is_told"), [("default", True), ("recommended", False)])
def test_the_default_profile_says_that_the_safety_rules_did_not_run(tmp_path, profile, is_told):
    _, shown = checked(tmp_path, BAD_NAME, f"profile = '{profile}'")
    assert ("The safety rules did not run" in shown) == is_told


@pytest.mark.parametrize(
    ("config", "failing"), [("", "tool-name-unique"), ("ignore = ['tool-name-unique']", "server-starts")]
)
def test_a_fault_that_stops_the_server_is_named_once_and_still_caps(tmp_path, config, failing):
    tool = (
        '@Tool(name = "count", description = "Counts the items on the shelves.") String {}() {{ return ""; }}'
    )
    source = f"import io.quarkiverse.mcp.server.Tool;\nclass Shop {{ {tool.format('a')} {tool.format('b')} }}"
    report, _ = checked(tmp_path, {"Shop.java": source}, config)
    assert ({each.rule for each in report.findings}, report.score) == ({failing}, 4)


def test_a_file_that_misuses_the_sdk_still_fails_without_server_starts(tmp_path):
    files = {"server.py": "from mcp import FastMCP\nmcp = FastMCP('shop')"}
    for config, failing in (("", "server-starts"), ("select = ['source-parses']", "source-parses")):
        assert {each.rule for each in checked(tmp_path, files, config)[0].findings} == {failing}


def test_an_own_rule_keeps_running_when_a_namesake_ships(tmp_path):
    own = (shipped("rules") / "tool-name-snake-case.toml").read_text("utf-8")
    stored = {"own/tool-count.toml": own.replace('"tool-name-snake-case"', '"tool-count"')}
    assert checked(tmp_path, BAD_NAME, "rule-folders = ['own']", **stored)[0].rules["tool-count"] == "fail"
