"""Code on which every version of the SDK raises."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.languages import read
from tests.languages.python.support import UNKNOWN, standing, tree_of

OFFICIAL = "from mcp.server.fastmcp import FastMCP\napp = FastMCP('demo')\n"
LOW_LEVEL = "from mcp.server import Server\napp = Server('demo')\n"


def refused(source, **others):
    findings = check_sources(tree_of(source, "", **others), load_settings()).findings
    invalid = [it for it in findings if it.rule == "server-starts"]
    assert all(it.message == "the server cannot start" for it in invalid)
    return [(it.found.partition(":")[0], it.location.line) for it in invalid]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from mcp import FastMCP", [("ImportError", 1)]),
        ("from mcp import Server, Tool", [("ImportError", 1)]),
        ("from mcp import Tool, ServerSession", []),
        ("try: from mcp import FastMCP\nexcept ImportError: from fastmcp import FastMCP", []),
        (OFFICIAL + "@app.tool\ndef find(): pass", [("TypeError", 3)]),
        (OFFICIAL + "@app.tool()\ndef find(): pass", []),
        (OFFICIAL + "import other\nif other.NEW:\n  @app.tool\n  def find(): pass", []),
        (LOW_LEVEL + "@app.tool()\ndef find(): pass", [("AttributeError", 3)]),
        (OFFICIAL + "def find(): pass\ntry: app.tool(find)\nexcept TypeError: app.tool()(find)", []),
        (OFFICIAL + "def unused():\n  @app.tool\n  def find(): pass", []),
        (LOW_LEVEL + "app.tool = lambda: lambda f: f\n@app.tool()\ndef find(): pass", []),
        (
            LOW_LEVEL + "class Own(Server):\n  def tool(self): return lambda f: f\n"
            "own = Own('own')\n@own.tool()\ndef find(): pass",
            [],
        ),
    ],
)
def test_what_stops_the_start_up(source, expected):
    assert refused(source) == expected


def test_a_project_may_have_an_mcp_of_its_own():
    assert refused("from mcp import Server", mcp="class Server: pass") == []


@pytest.mark.parametrize("decorator", ["@app.tool()", "@app.tool"])
def test_a_tool_on_a_low_level_server_is_not_lost(decorator):
    (server,) = read(tree_of(f"{decorator}\ndef find(): pass", LOW_LEVEL)).servers
    assert standing(server) == [UNKNOWN]
