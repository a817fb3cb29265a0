"""A defect has a site only where it is one, and is then caught."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.languages import read
from conformance.mutation.plan import plan_mutants
from tests.languages.python.support import tree_of
from tests.mutation.support import OPERATORS

ALL = load_settings("all")
LOW_LEVEL = """
from google.adk.tools import FunctionTool
from google.adk.tools.mcp_tool.conversion_utils import adk_to_mcp_tool_type
from mcp.server import Server
from mcp.types import Tool, ToolAnnotations
server = Server("shop")
def find(): "Finds a book."
later = Tool(name="later", inputSchema={})
later.annotations = ToolAnnotations(title="Later")
@server.list_tools()
async def tools():
    return [adk_to_mcp_tool_type(FunctionTool(find)), later, Tool(name="plain", inputSchema={})]
"""


def caught(operator_id, tree):
    """By the label of each site, whether the operator's rule fails its mutant."""
    operator = OPERATORS[operator_id]
    return {
        it.label: any(found.rule == operator.rule for found in check_sources(it.apply(tree), ALL).findings)
        for it in plan_mutants(tree, read(tree), ALL, [operator])
    }


@pytest.mark.parametrize("operator", ["annotation-hides-tags", "output-schema-misspelt"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("mcp.tool(name='find')(one)", {"find": True}),
        ("from fastmcp.tools import Tool\nmcp.add_tool(Tool.from_function(one))", {"one": True}),
        ("mcp.add_tool(one)", {}),
    ],
)
def test_a_keyword_goes_to_the_call_that_takes_it(operator, source, expected):
    assert caught(operator, tree_of(source)) == expected


def test_annotations_are_not_written_where_they_would_not_be_served():
    assert caught("annotation-hides-tags", tree_of(LOW_LEVEL, head="")) == {"plain": True}


def test_a_tool_does_not_take_the_name_of_its_own_alias():
    source = """
        def register(function, name):
            mcp.tool(function, name=name)
            mcp.tool(function, name=f"shop_{name}")
        register(one, "find")
        register(two, "lend")
    """
    assert caught("tool-name-taken", tree_of(source)) == {"find": True, "lend": True}


@pytest.mark.parametrize(("decorator", "expected"), [("", {"find": True}), ("@acme.get('/books')\n", {})])
def test_a_handler_is_emptied_only_if_nothing_may_answer_for_it(decorator, expected):
    tree = tree_of(f"import acme\n@mcp.tool\n{decorator}def find(): return 1")
    assert caught("handler-left-empty", tree) == expected


@pytest.mark.parametrize(("options", "expected"), [("", {"shop": True}), (", auth=acme.verifier", {})])
def test_an_open_address_is_a_defect_only_without_authentication(options, expected):
    source = f"import acme, fastmcp\nmcp = fastmcp.FastMCP('shop'{options})\n@mcp.tool\ndef find(): return 1"
    assert caught("listens-everywhere", tree_of(source, head="")) == expected


@pytest.mark.parametrize(
    ("wanted", "operators"),
    [
        ("==1.6.0", []),
        (">=1.2,<2", ["read-only-tool-deletes"]),
        (">=1.20,<2", ["read-only-tool-deletes", "read-only-tool-computes"]),
    ],
)
def test_annotations_are_given_only_where_the_sdk_takes_them(wanted, operators):
    source = (
        "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('shop')\n@mcp.tool()\ndef find(): return 1"
    )
    tree = tree_of(source, head="", **{"requirements.txt": f"mcp{wanted}"})
    tried = [OPERATORS[it] for it in ("read-only-tool-deletes", "read-only-tool-computes")]
    assert [it.operator.id for it in plan_mutants(tree, read(tree), ALL, tried)] == operators


def test_a_name_behind_a_prefix_cannot_start_with_a_digit():
    source = "shelf = FastMCP('shelf')\nshelf.tool(one)\nmcp.mount(shelf, 'shelf')\nmcp.tool(two)"
    assert caught("tool-name-starts-with-digit", tree_of(source)) == {"two": True}


@pytest.mark.parametrize(
    "source",
    [
        """
        import functools
        def guarded(handler):
            @functools.wraps(handler)
            async def wrapper(*given):
                try:
                    return await handler(*given)
                except OSError as error:
                    raise RuntimeError from error
            return wrapper
        @mcp.tool
        @guarded
        async def find(name: str) -> str: return name
        """,
        """
        def register():
            async def find(name: str) -> str:
                if name:
                    return name
                return "none"
            mcp.tool(find)
        register()
        """,
    ],
)
def test_a_lost_await_is_seen_under_a_wrapper_and_in_a_nested_function(source):
    assert caught("reply-not-awaited", tree_of(source)) == {"find": True}


def test_an_argument_that_may_be_a_program_by_design_is_not_the_one_evaluated():
    source = """
        @mcp.tool
        def move(source: str, target: str): return source
        @mcp.tool
        def run(script: str): return script
    """
    assert caught("argument-evaluated", tree_of(source)) == {"move": True}
