"""A tiny server, three operators and ways to write scorers, so that whole runs take a moment."""

import json
import shlex
import sys
import textwrap
from pathlib import Path

from conformance.checking import load_settings
from conformance.mutation import run
from tests.mutation.support import OPERATORS

DEFAULT = load_settings("default")
NAME_RULE = "tool-name-snake-case"
TEXT_RULE = "tool-description"
SERVER = """from fastmcp import FastMCP

mcp = FastMCP("shop")


@mcp.tool(name="find_item", description="Finds one item of the shop.")
def first() -> str:
    return "item"


@mcp.tool(name="list_items", description="Lists every item of the shop.")
def second() -> str:
    return "items"
"""


def make_project(folder):
    folder.mkdir()
    (folder / "server.py").write_text(SERVER)
    (folder / "requirements.txt").write_text("fastmcp>=2\n")
    return folder


def use_few_operators(monkeypatch):
    """On the tiny server: two bad names, then two harmless comments."""
    few = [OPERATORS["tool-name-camel-case"], OPERATORS["decoy-in-comment"]]
    monkeypatch.setattr(run, "load_operators", lambda: few)


def script(folder, body):
    """A scorer's command. Its code finds the copy in `copy`, and the server's source in `text`."""
    head = "import os, sys, time\ncopy = sys.argv[1]\ntext = open(copy + '/server.py').read()\n"
    (folder / "scorer.py").write_text(head + textwrap.dedent(body))
    return shlex.join([sys.executable, "-S", str(folder / "scorer.py"), "{}"])


def junit(**states):
    cases = (
        f'<testcase classname="org.Suite" name="{name}">{f"<{tag}/>" if tag else ""}</testcase>'
        for name, tag in states.items()
    )
    return f"<testsuite>{''.join(cases)}</testsuite>"


def sarif(*results, **run):
    return json.dumps({"version": "2.1.0", "runs": [{"results": list(results), **run}]})


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
