"""Declarations that the structure of a project leaves out, and what keeps that from being certain."""

import pytest

from conformance.languages import read
from conformance.source.tree import Tree

APP = "from fastmcp import FastMCP\nmcp = FastMCP('shelf')\n"
TOOL = "@mcp.tool\ndef count(): return 1\n"
RUN = "if __name__ == '__main__':\n    mcp.run()\n"
USES_APP = "from app import mcp\n"
SPLIT = {"app.py": APP, "stats.py": USES_APP + TOOL, "server.py": USES_APP + RUN}
REGISTER = "def register(mcp):\n    @mcp.tool\n    def count(): return 1\n"
BACK = {"server.py": APP + "import stats\n" + RUN, "stats.py": "from server import mcp\n" + TOOL}
PACKAGE = {"app.py": APP, "tools/__init__.py": "from . import stats", "tools/stats.py": USES_APP + TOOL}
COMMAND = {"pyproject.toml": "[project]\nname = 'a'\n[project.scripts]\nserve = 'server:mcp.run'"}


def servers(files):
    return read(Tree.of(files)).servers


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (SPLIT, "not-imported"),
        (SPLIT | {"stats.py": REGISTER}, "not-imported"),
        (PACKAGE | {"server.py": USES_APP + RUN}, "not-imported"),
        (PACKAGE | {"server.py": USES_APP + "import tools\n" + RUN}, None),
        (SPLIT | {"server.py": USES_APP + "import stats\n" + RUN}, None),
        (SPLIT | {"server.py": USES_APP + "def later():\n    import stats\n" + RUN}, None),
        (
            SPLIT | {"server.py": USES_APP + "import importlib\nimportlib.import_module(input())\n" + RUN},
            None,
        ),
        (SPLIT | {"everything.py": USES_APP + "import stats"}, None),
        (SPLIT | {"server.py": USES_APP}, None),
        ({"server.py": APP + REGISTER + RUN}, "not-called"),
        ({"server.py": APP + REGISTER + "import os\nif os.getenv('A'): register(mcp)\n" + RUN}, None),
        ({"server.py": APP + REGISTER + "__all__ = ['register']\n" + RUN}, None),
        (BACK, "imported-back"),
        (BACK | COMMAND, None),
        (BACK | {"fastmcp.json": "{}"}, None),
        ({"server.py": APP + RUN + TOOL}, "after-start"),
        ({"server.py": APP + "mcp.run()\n" + TOOL}, "after-start"),
        (SPLIT | {"server.py": USES_APP + RUN + "import stats"}, "after-start"),
        ({"server.py": APP + RUN + TOOL, "README.md": "fastmcp run server.py"}, None),
        ({"server.py": APP + TOOL + RUN}, None),
        ({"server.py": APP + TOOL + APP + RUN}, "other-server"),
        ({"server.py": APP + "import stats\n" + RUN, "stats.py": APP + TOOL}, "other-server"),
        ({"server.py": APP + "import stats\nmcp.mount(stats.mcp)\n" + RUN, "stats.py": APP + TOOL}, None),
        ({"server.py": APP + RUN, "stats.py": APP + TOOL}, None),
        ({"server.py": APP + TOOL + "mcp.disable(names={'count'})\n" + RUN}, None),
    ],
)
def test_the_cause(files, cause):
    (tool,) = [tool for server in servers(files) for tool in server.tools]
    assert (tool.unserved and tool.unserved.cause) == cause
    assert not cause or (tool.name, tool.presence) == ("count", "off")


@pytest.mark.parametrize(
    ("source", "is_empty"),
    [
        (APP + "def count(): return 1\n" + RUN, True),
        (APP + TOOL + RUN, False),
        (APP + "import acme\nacme.extend(mcp)\n" + RUN, False),
        (APP + "import acme\nmcp.add_middleware(acme.Proxy())\n" + RUN, False),
    ],
)
def test_a_server_that_surely_serves_nothing(source, is_empty):
    (server,) = servers({"server.py": source})
    assert server.surely_empty is is_empty


DECORATED = """\
from mcp.server import Server
from mcp.types import Tool
app = Server("shelf")
@app.list_tools()
async def first(): return [Tool(name="find", inputSchema={"type": "object", "properties": {"title": {}}})]
"""
SECOND = "@app.list_tools()\nasync def second(): return %s\n"
CALL = "@app.call_tool()\nasync def call(name, arguments):\n    if name == %r: return arguments[%r]\n"


@pytest.mark.parametrize(
    ("rest", "causes"),
    [
        (CALL % ("find", "title"), []),
        ("", ["no-call-handler"]),
        (CALL % ("find", "book"), ["undeclared-key"]),
        (CALL % ("find", "title") + CALL % ("count", "title"), ["not-dispatched"]),
        (CALL % ("find", "title") + SECOND % "[]", ["listing-replaced"]),
        (CALL % ("find", "title") + SECOND % "await first()", []),
    ],
)
def test_low_level_decorators(rest, causes):
    (server,) = servers({"server.py": DECORATED + rest})
    (tool,) = server.tools
    assert [it.cause for it in (tool.unserved, *tool.mismatches) if it] == causes
