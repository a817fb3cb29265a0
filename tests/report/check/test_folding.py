import json
import re

import pytest

from conformance.checking.engine import check_sources
from conformance.model.facts import Problem, Unknown
from conformance.model.spans import Span
from conformance.report.check import html, markdown, sarif, text
from conformance.source.tree import Tree
from tests.checking.support import check, server, settings, tool

START = "import os, lib\nfrom fastmcp import FastMCP\nmcp = FastMCP('shop')\n"
USING = settings("recommended")


def checked(code, using=USING):
    return check_sources(Tree.of({"server.py": START + code}), using)


def described(*values):
    return "".join(
        f"@mcp.tool(description={it})\ndef t{rank}(): return 1\n" for rank, it in enumerate(values)
    )


def test_one_value_is_one_entry_that_names_its_rules():
    report = checked("lib.register(mcp)")
    rules = {each.rule for each in report.findings}
    assert len(rules) > 5
    for form in (text, markdown, html):
        page = form.render(report, USING)
        assert page.count("could not decide") == 1
        assert "1 unknown (profile" in page
        assert set(re.search(r"undecided:(?:</dt><dd>)?[ `]*([\w, -]+)", page)[1].split(", ")) == rules
    assert len(json.loads(sarif.render(report, USING))["runs"][0]["results"]) == len(report.findings)


def test_each_undecided_rule_links_to_the_entry():
    page = html.render(checked("lib.register(mcp)"), USING)
    assert set(re.findall(r'href="#(finding-[^"]+)', page)) == {"finding-several-rules"}
    assert 'id="finding-several-rules"' in page


def test_tools_that_share_a_value_share_its_entry():
    page = text.render(checked(described(*["os.environ['A']"] * 13, "os.environ['B']")), USING)
    assert page.count("could not decide") == 2
    assert re.search(r"also for: +t1 \(server.py:7:5\), .*t10 \S+, and 2 more\n", page)


def test_failures_are_not_folded():
    assert text.render(checked(described("'TODO'", "'TODO'")), USING).count("error[tool-description]") == 2


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        (described("os.environ['A']"), "environment variable"),
        (described("lib.text()"), "comes from a library"),
        ("lib.register(mcp)", "registration was not followed"),
        ("for f in lib.tools(): mcp.add_tool(f)", "registration was not followed"),
    ],
)
def test_the_advice_fits_the_cause(code, advice):
    [fix] = {each.fix for each in checked(code).findings}
    assert advice in fix
    [in_french] = {each.fix for each in checked(code, settings("recommended", lang="fr")).findings}
    assert in_french != fix


@pytest.mark.parametrize(
    ("facts", "advice"),
    [
        ({}, "write the value as a literal"),
        ({"out_of_steps": True}, "budget of steps"),
        ({"problems": (Problem("limit", "too large", Span("server.py")),)}, "max-file-size"),
    ],
)
def test_the_advice_names_a_limit_that_was_reached(facts, advice):
    report = check(server(tools=(tool(description=Unknown("text")),), **facts), using=USING)
    [fix] = {each.fix for each in report.findings if each.status == "unknown"}
    assert advice in fix
