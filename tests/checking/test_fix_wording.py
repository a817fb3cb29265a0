"""A finding's fix is one that can be acted on."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree

SERVER = """
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("catalogue")
{decorator}
def find_service(name: str) -> str:
    '''Find one service by its exact name.

    Args:
        name: Exact name, such as billing.
    '''
"""


def fix(rule, decorator, lang):
    tree = Tree.of({"server.py": SERVER.format(decorator=decorator)})
    (finding,) = (it for it in check_sources(tree, load_settings(lang=lang)).findings if it.rule == rule)
    return finding.fix


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_a_missing_argument_description_says_where_to_write_it(lang):
    advice = fix("argument-description", "@mcp.tool()", lang)
    assert "Annotated[T, Field(description=...)]" in advice
    assert "@ToolArg" in advice


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_a_bare_decorator_is_told_to_add_parentheses(lang):
    assert "@mcp.tool()" in fix("tool-name-portable", "@mcp.tool", lang)
    assert "@mcp.tool()" not in fix("tool-name-portable", "@mcp.tool(name=input())", lang)
