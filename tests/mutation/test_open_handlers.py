"""Servers whose handlers are given the whole request."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree
from tests.mutation.support import mutants_of

LOW_LEVEL = """
from mcp.server import Server
from mcp.types import ResourceTemplate, Tool

def tool(name): return Tool(name=name, description="Does one thing on the shelf.", inputSchema={})

def build():
    server = Server("shelf")

    @server.list_tools()
    async def tools(): return [tool("find_book"), tool("%s")]

    @server.list_resource_templates()
    async def templates(): return [ResourceTemplate(uriTemplate="book://{title}", name="book")]

    return server

first, second = build(), build()
"""
ANY_KEYWORD = """
from fastmcp import FastMCP
mcp = FastMCP("shelf")

@mcp.resource("book://{title}")
def book(**variables): return ""
"""
JAVA_SDK = """
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.spec.McpSchema.*;
class Shelf { void start() {
    McpServer.sync(null)
        .resourceTemplates(new ResourceTemplate("book://{title}", "book", "One book.", "text/plain", null))
        .build();
} }
"""


@pytest.mark.parametrize(
    "files", [{"server.py": LOW_LEVEL % "lend_book"}, {"server.py": ANY_KEYWORD}, {"Shelf.java": JAVA_SDK}]
)
def test_one_more_variable_is_no_defect(files):
    mutants = mutants_of(Tree.of(files), "template-variable-added", "template-variables-dropped")
    assert [each.operator.id for each in mutants] == ["template-variables-dropped"]


@pytest.mark.parametrize(("second", "status"), [("lend_book", "pass"), ("find_book", "fail")])
def test_a_helper_may_make_two_namesakes(second, status):
    report = check_sources(Tree.of({"server.py": LOW_LEVEL % second}), load_settings())
    assert report.rules["tool-name-unique"] == status
