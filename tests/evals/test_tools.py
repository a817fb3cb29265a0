from conformance.evals.suite import Tools, Track
from conformance.evals.tools import ToolReader

SERVER = """from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool(description="Finds an item.")
def find(name: str): ...
"""


def test_a_fastmcp_tool_is_sent_as_saved_runs_have_it(tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    [tool] = ToolReader(tmp_path / "suite.toml").of(Track(name="a", tools=Tools(sources=".")), "tools")
    assert list(tool["inputSchema"].items()) == [
        ("type", "object"),
        ("properties", {"name": {"type": "string"}}),
        ("required", ["name"]),
    ]
