import pytest
from msgspec.structs import replace

from conformance.checking import check_sources, load_settings
from conformance.model.facts import Binding, Problem, Unknown
from conformance.model.spans import Span
from conformance.source.tree import Tree
from tests.checking.support import BROKEN, check, resource, server, settings, tool

REQUIRED = {"required_tools": ("find_service",)}


def test_a_good_server_gets_full_marks():
    report = check(server(), **REQUIRED)
    assert (report.verdict, report.score, report.exit_status, report.findings) == ("pass", 10, 0, ())
    assert ("tool-description", "tool#0") in report.servers[0].passed


def test_the_score_weighs_the_share_of_passing_subjects():
    report = check(server(tools=(tool(), tool("getOwner"))), **REQUIRED)
    assert report.score == round(10 * (9 - 1.5 / 2) / 9, 2)  # no argument, so its rule is left out


def test_no_tool_forfeits_the_tool_rules():
    report = check(server(tools=()))
    assert report.rules["tool-description"] == "not_applicable"
    assert report.score == round(10 * 5 / 9, 2)


def test_one_fault_among_many_never_rounds_to_ten():
    assert check(server(tools=(tool("Bad"), *(tool(f"tool_{n}") for n in range(999))))).score == 9.99


@pytest.mark.parametrize(
    ("fields", "required", "any_tool"),
    [
        ({"tools": (tool("other"),)}, "fail", "pass"),
        ({"tools": (tool(presence="off"),)}, "fail", "fail"),
        ({"tools": (tool(presence="conditional"),)}, "unknown", "unknown"),
        ({"tools": (tool(Unknown("name()")),)}, "unknown", "pass"),
        ({"tools": (tool(Unknown(), handler=None),)}, "unknown", "unknown"),
        ({"tools": (), "problems": (BROKEN,)}, "unknown", "unknown"),
        ({"tools": (), "problems": (Problem("syntax", "", Span("pom.xml")),)}, "fail", "fail"),
    ],
)
def test_presence(fields, required, any_tool):
    report = check(server(**fields), **REQUIRED)
    assert (report.rules["required-primitives"], report.rules["tools-required"]) == (required, any_tool)
    assert report.exit_status == 1


@pytest.mark.parametrize(
    ("fields", "parameters", "required"),
    [
        ({"binding": Binding()}, "fail", "fail"),
        ({"binding": Binding(variables=("id",), unmatched_variables=("id",))}, "fail", "pass"),
        ({"binding": Binding(invalid_expressions=("{a:.*}",))}, "fail", "fail"),
        ({"binding": Binding(parameters=("name",)), "is_template": False}, "fail", "fail"),
        ({"binding": Binding(), "is_template": False}, "not_applicable", "fail"),
        ({"binding": Unknown(), "uri": Unknown(), "is_template": False}, "unknown", "unknown"),
    ],
)
def test_templates(fields, parameters, required):
    rules = check(server(resources=(resource(**fields),))).rules
    assert (rules["template-parameters"], rules["template-required"]) == (parameters, required)


@pytest.mark.parametrize("name", ["findService", "find_service\n", "", "é", "1st"])
def test_the_whole_name_of_even_an_unserved_tool_is_judged(name):
    assert check(server(tools=(tool(name, presence="off"),))).rules["tool-name-snake-case"] == "fail"


@pytest.mark.parametrize(("strict", "status"), [(False, 0), (True, 1)])
def test_an_unknown_earns_nothing(strict, status):
    report = check(server(tools=(tool(description=Unknown("text()")),)), strict=strict)
    assert (report.verdict, report.exit_status, report.score) == ("incomplete", status, 8.75)
    assert "'text()'" in report.findings[0].found


@pytest.mark.parametrize(("strict", "verdict"), [(False, "pass"), (True, "fail")])
def test_a_warning_fails_only_when_strict(strict, verdict):
    usual = settings("default", strict=strict)
    rules = {rule_id: replace(rule, severity="warning") for rule_id, rule in usual.rules.items()}
    assert check(server(tools=(tool("Bad"),)), using=replace(usual, rules=rules)).verdict == verdict


@pytest.mark.parametrize(("minimum", "verdict"), [(8.75, "incomplete"), (8.76, "fail")])
def test_minimum_score(minimum, verdict):
    assert check(server(tools=(tool(description=Unknown()),)), min_score=minimum).verdict == verdict


def test_several_servers_give_the_worst_verdict_and_the_mean_score():
    report = check(server(), server(name="other", tools=(tool(description=None),)))
    assert (report.verdict, report.score) == ("fail", 9.38)


def test_nothing_read_is_never_green():
    assert (check().verdict, check().exit_status) == ("fail", 1)
    report = check(server(), stray=(BROKEN,))
    assert (report.verdict, report.rules["source-parses"], report.findings[0].server) == (
        "fail",
        "fail",
        None,
    )


def test_a_description_that_is_only_the_method_name_is_trivial():
    source = """import org.springframework.ai.mcp.annotation.McpTool;
    class Tools {
        @McpTool(name = "find", description = "lookUpServiceRecord")
        String lookUpServiceRecord() { return ""; }
    }"""
    assert check_sources(Tree.of({"Tools.java": source}), load_settings()).rules["tool-description"] == "fail"
