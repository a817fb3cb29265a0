"""How the rules on handlers bear on the verdict, on other rules and on `inspect`."""

import pytest

from conformance.checking import check_sources
from conformance.checking.settings import Flags, settings_for
from conformance.languages import read
from conformance.report.inspect.json import inspect_document
from conformance.report.inspect.text import listing_lines
from conformance.source.tree import Tree

APP = "from mcp.server.mcpserver import MCPServer\nmcp = MCPServer('shelf')\n"
TOOL = "@mcp.tool()\ndef count_books(%s):\n    'Give the number of volumes on the shelves.'\n    return 1\n"
LATE = APP + "mcp.run()\n" + TOOL % ""


def failing(source, **flags):
    report = check_sources(Tree.of({"server.py": source}), settings_for(".", Flags(config=False, **flags)))
    return {rule for rule, status in report.rules.items() if status == "fail"}


@pytest.mark.parametrize(
    ("profile", "rule"), [("default", "argument-description"), ("recommended", "handler-signature")]
)
def test_the_advice_to_describe_gives_way_to_the_cause(profile, rule):
    assert failing(APP + TOOL % "**filters", profile=profile) == {rule}


def test_an_empty_server_fails_only_where_the_profile_asks():
    assert failing(APP + "mcp.run()", profile="recommended") == {"primitive-served"}
    assert "primitive-served" not in failing(APP + "mcp.run()", profile="workshop")


def test_a_tool_that_is_left_out_is_not_there_when_required():
    assert failing(LATE, required_tools=("count_books",)) == {"required-primitives"}


def test_inspect_gives_the_cause():
    reading = read(Tree.of({"server.py": LATE}))
    (tool,) = inspect_document(reading)["servers"][0]["not_served"]["tools"]
    assert (tool["reason"], tool["cause"]["kind"]) == ("off", "after-start")
    assert "below the call that starts the server" in "\n".join(it.plain for it in listing_lines(reading))
