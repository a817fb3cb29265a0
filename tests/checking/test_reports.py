"""The findings and the score of a report, from one path or several."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.model.facts import Unknown
from tests.checking import support
from tests.checking.flawed_shop import CONFIG, FINDING, SERVER
from tests.checking.projects import HEAD, SNAKE, combined_settings, refusal, run, tool, write

pytestmark = pytest.mark.usefixtures("project")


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
        "it comes from a library, or from other code that was not followed: "
        "write the result as a constant of the project, or check it on the running server",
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
        ({}, "it holds no Java, Python, TypeScript or JavaScript source outside tests and build output"),
        (
            {"a.py": "", "s.py": SERVER, CONFIG: 'exclude = ["s.py"]'},
            "no supported framework is used in its 1 source file, once the configured excludes are left out",
        ),
    ],
)
def test_a_folder_with_no_server(files, cause):
    write(files)
    assert refusal(run) == f".: no MCP server found: {cause}"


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


def test_overlapping_paths_count_once():
    write({"server.py": SERVER})
    assert check_sources([".", "server.py"], support.settings()).findings == (FINDING,)
