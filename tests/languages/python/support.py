from textwrap import dedent

from conformance.languages import read
from conformance.model.facts import Unknown
from conformance.source.tree import Tree

HEAD = """\
import os
from typing import Annotated
from fastmcp import FastMCP
from pydantic import Field
mcp = FastMCP("demo")
def one(): "First tool."
def two(): "Second tool."
"""
UNKNOWN = "<unknown>"


def tree_of(source, head=HEAD, **files):
    """Other files by keyword: `pkg__tools` is pkg/tools.py, `pkg__init` its `__init__.py`."""
    texts = {"server.py": head + dedent(source)}
    for name, text in files.items():
        name = name if "." in name else name.replace("__", "/").replace("/init", "/__init__") + ".py"
        texts[name] = dedent(text)
    return Tree.of(texts)


def server_of(source, head=HEAD, **files):
    reading = read(tree_of(source, head, **files))
    (server,) = reading.servers
    assert not server.problems
    return server


def plain(value):
    return UNKNOWN if isinstance(value, Unknown) else value


def standing(server):
    """Each tool's name, followed by its presence unless it is simply served."""
    marks = {"served": "", "conditional": "?", "off": " off", "shadowed": " shadowed"}
    return [f"{plain(tool.name)}{marks[tool.presence]}" for tool in server.tools]
