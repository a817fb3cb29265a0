"""Reports of many findings and many servers stay readable."""

import re
from functools import cache
from importlib import import_module

import pytest
from msgspec.structs import replace

from conformance.checking import check_sources, load_settings
from conformance.cli.outputs import FORMATS
from conformance.source.tree import Tree

SETTINGS = load_settings()


@cache
def checked(tools, name="find_{}"):
    """Each tool lacks an argument's description. The last line corrupts the protocol."""
    tool = '@mcp.tool(name="{}")\ndef f{}(code: str):\n    """Look an item up by its code."""\n'
    source = 'from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("shop")\n'
    source += "".join(tool.format(name.format(rank), rank) for rank in range(tools))
    source += (
        '@mcp.tool()\ndef ping():\n    """Tell whether the shop is open."""\n    print("up")\nmcp.run()\n'
    )
    return check_sources(Tree.of({"server.py": source, "requirements.txt": "mcp>=1.9,<2\n"}), SETTINGS)


def rendered(form, report):
    return import_module(f"conformance.report.check.{form.replace('-', '_')}").render(report, SETTINGS)


def test_concise_has_a_line_for_each_finding_and_a_total_for_each_rule():
    assert rendered("concise", checked(2)).splitlines()[:7] == [
        "server.py:12:5: error[stdout-on-stdio]: stdio server 'shop' writes to standard output",
        "server.py:4:8: error[argument-description]: argument 'find_0.code' has no description",
        "server.py:7:8: error[argument-description]: argument 'find_1.code' has no description",
        "",
        "  stdout-on-stdio       1 error",
        "  argument-description  2 errors",
        "",
    ]


@pytest.mark.parametrize("form", FORMATS)
def test_what_breaks_the_server_comes_first(form):
    text = rendered(form, checked(2))
    assert text.index("writes to standard output") < text.index("has no description")


def test_many_servers_get_a_line_each_and_a_short_summary():
    report = checked(2)
    servers = tuple(replace(report.servers[0], name=f"shop-{rank}") for rank in range(40))
    listed, totals, verdict = rendered("text", replace(report, servers=servers)).split("\n\n")[-3:]
    assert [line.split()[:2] for line in listed.splitlines()] == [["fail", each.name] for each in servers]
    assert totals.splitlines() == [
        "  stdout-on-stdio       40 errors in 40 servers",
        "  argument-description  80 errors in 40 servers",
    ]
    assert verdict.startswith("Servers: 40 fail\n")


def crowded():
    """The graver rule has enough findings to fill any report."""
    report = checked(2)
    *arguments, printing = report.findings
    return replace(report, servers=(replace(report.servers[0], findings=(*[printing] * 500, *arguments)),))


def test_shortened_markdown_keeps_every_rule_and_counts_the_rest():
    text = rendered("markdown", crowded())
    left = 500 - text.count("**error** `stdout-on-stdio`")
    assert 0 < left < 500
    assert text.count("**error** `argument-description`") == 2
    assert f"- `stdout-on-stdio`: 500 errors ({left} not shown)\n- `argument-description`: 2 errors\n" in text


def test_the_annotations_that_github_shows_cover_every_rule():
    text = rendered("github", crowded())
    titles = re.findall(r"^::error title=([\w-]+)", text, re.MULTILINE)
    assert (len(titles), titles[:10].count("argument-description")) == (502, 2)
    assert "- stdout-on-stdio: 500 errors (492 not shown)\n" in text


@pytest.mark.parametrize("form", FORMATS)
def test_namesakes_make_a_report_grow_in_proportion(form):
    few, many = (len(rendered(form, checked(count, "find"))) for count in (20, 100))
    assert many < 5.2 * few


def test_a_namesake_points_at_three_others_and_counts_the_rest():
    first = next(each for each in checked(20, "find").findings if each.rule == "tool-name-unique")
    assert re.search(r" server.py:\d+, server.py:\d+, server.py:\d+ \(\+16\)$", first.found)
