import pytest

from conformance.model.facts import Unknown
from tests.languages.python.support import server_of, standing

LOW_LEVEL = "import os\nfrom mcp.server import Server, types\nserver = Server('demo')\n"


def test_a_tool_listed_in_two_variants_is_one_tool_and_their_differences_are_unknown():
    source = """
        @server.list_tools()
        async def listing():
            if os.cpu_count() > 2:
                return [types.Tool(name="find", description="Fast.", inputSchema={"type": "object"})]
            return [types.Tool(name="find", description="Slow.", inputSchema={"type": "object"})]
    """
    (tool,) = server_of(source, LOW_LEVEL).tools
    assert tool.name == "find"
    assert isinstance(tool.description, Unknown)


@pytest.mark.parametrize(
    ("registration", "expected"),
    [
        ("mcp.tool(make(table))", ["query shadowed", "query"]),
        ("mcp.tool(one, description=table)", ["one shadowed", "one"]),
        ("mcp.tool(make(table), name=table)", ["orders", "items"]),
        ("mcp.tool(one)", ["one"]),
    ],
)
def test_a_loop_that_registers_one_name_twice_loses_a_tool(registration, expected):
    source = f"""
        def make(table):
            def query(): return table
            return query
        for table in ["orders", "items"]:
            {registration}
    """
    assert standing(server_of(source)) == expected
