"""A tool has a flaw exactly when a call of it goes wrong on the real SDK."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest

from tests.languages.python.support import server_of

HELPERS = """\
import functools, json
from pydantic import BaseModel
class Book(BaseModel):
    shelf: str
async def fetch(title): return "B4"
def bare(fn):
    def wrapper(*args, **kwargs): return fn(*args, **kwargs)
    return wrapper
def kept(fn):
    @functools.wraps(fn)
    def wrapper(*args, **kwargs): return fn(*args, **kwargs)
    return wrapper
def awaiting(fn):
    @functools.wraps(fn)
    async def wrapper(*args, **kwargs): return await fn(*args, **kwargs)
    return wrapper
"""
HEADS = {
    "official": "from mcp.server.mcpserver import MCPServer\nmcp = MCPServer('a')\n",
    "fastmcp": "from fastmcp import FastMCP\nmcp = FastMCP('a')\n",
}
# What follows `@mcp.tool(name="find")`, with the cause on the official SDK and on FastMCP (None: refused).
FUNCTIONS = [
    ("def f(title: str): return 'B4'", "", ""),
    ("def f(title: str, **more): return 'B4'", "variadic", None),
    ("def f(title: str, *more): return 'B4'", "variadic", None),
    ("@bare\ndef f(title: str): return 'B4'", "unwrapped", None),
    ("@kept\ndef f(title: str): return 'B4'", "", ""),
    ("@kept\nasync def f(title: str): return 'B4'", "not-awaited", ""),
    ("@awaiting\nasync def f(title: str): return 'B4'", "", ""),
    ("def f(self, title: str): return 'B4'", "receiver", None),
    ("def f(title: str): return fetch(title)", "not-awaited", ""),
    ("async def f(title: str): return fetch(title)", "not-awaited", "not-awaited"),
    ("async def f(title: str):\n  it = fetch(title)\n  return it", "not-awaited", "not-awaited"),
    ("async def f(title: str):\n  it = fetch(title)\n  return await it", "", ""),
    ("def f(title: str) -> str: return {'shelf': 'B4'}", "output-mismatch", "output-mismatch"),
    ("def f(title: str) -> str:\n  if title: return None\n  return 'B4'", *["output-mismatch"] * 2),
    ("def f(title: str) -> str | None:\n  if title: return None\n  return 'B4'", "", ""),
    ("def f(title: str) -> dict: return json.dumps({})", "", "output-mismatch"),
    ("def f(title: str) -> list[str]: return f'{title}'", "output-mismatch", "output-mismatch"),
    ("def f(title: str) -> Book: return {'row': 'B4'}", "output-mismatch", "output-mismatch"),
    ("def f(title: str) -> Book: return {'shelf': 'B4'}", "", ""),
    ("def f(title: str) -> dict[str, str]: return {'shelf': 'B4'}", "", ""),
    ("def f(title: str) -> float: return 1", "", ""),
]
LOW_LEVEL = """\
from mcp import types
from mcp.server import Server
SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}}
FIND = "find"
def text(value): return types.CallToolResult(content=[types.TextContent(type="text", text=value)])
async def by_title(given): return text(given["title"])
async def by_book(given): return text(given["book"])
def sort(name):
    if name == "a": return "first"
    return "other"
TABLE = {"search": by_title}
GROWN = {"search": by_title}
GROWN["find"] = by_title
async def listing(ctx, params):
    return types.ListToolsResult(tools=[types.Tool(name="find", input_schema=SCHEMA)])
async def call(ctx, params):
    name, args = params.name, params.arguments or {}
%s
mcp = Server("a", on_list_tools=listing, on_call_tool=call)
"""
UNKNOWN = "\nraise ValueError(f'Unknown tool: {name}')"
DISPATCHERS = [
    ("if name == 'find': return text('B4')" + UNKNOWN, ""),
    ("if name == FIND: return text('B4')" + UNKNOWN, ""),
    ("if name == 'search': return text('B4')" + UNKNOWN, "not-dispatched"),
    ("if name == 'search': return text('B4')", "not-dispatched"),
    ("if name == 'search': return text('B4')\nreturn text('the last tool')", ""),
    ("if name != 'search': raise ValueError(name)\nreturn text('B4')", "not-dispatched"),
    ("if name in ('search', 'find'): return text('B4')" + UNKNOWN, ""),
    ("if name == 'a': return text('A')\nif name.startswith('f'): return text('B4')" + UNKNOWN, ""),
    ("name = name + 'er'\nif name == 'finder': return text('B4')" + UNKNOWN, ""),
    ("match name:\n  case 'a' | 'b': return text('B4')\n  case _: raise ValueError(name)", "not-dispatched"),
    ("match name:\n  case 'a' | 'find': return text('B4')\n  case _: raise ValueError(name)", ""),
    ("return await TABLE[name](args)", "not-dispatched"),
    ("run = TABLE.get(name)\nif not run: raise ValueError(name)\nreturn await run(args)", "not-dispatched"),
    ("run = TABLE.get(name) or by_title\nreturn await run(args)", ""),
    ("run = TABLE.get(name)\nif not run: run = by_title\nreturn await run(args)", ""),
    ("try:\n  return await TABLE[name](args)\nexcept KeyError:\n  return await by_title(args)", ""),
    (
        "try:\n  run = TABLE[name]\nexcept Exception:\n  run = by_title\nreturn await run(args)",
        "",
    ),
    ("try:\n  return await TABLE[name](args)\nexcept Exception:\n  return await by_title(args)", ""),
    ("if name == 'a': return text('A')\nreturn text(args['title'] or 'book not found')", ""),
    ("kind = sort(name)\nif kind == 'other': return text('B4')" + UNKNOWN, ""),
    (
        "if name == 'a': said = 'A'\nelse: said = f'Unknown tool: {name}'\n"
        "return types.CallToolResult(content=text(said).content, is_error=True)",
        "not-dispatched",
    ),
    ("return await GROWN[name](args)", ""),
    ("return text(args['book'])", "undeclared-key"),
    ("if name == 'find': return await by_book(args)" + UNKNOWN, "undeclared-key"),
    ("if name == 'find': return text(args.get('book'))" + UNKNOWN, "undeclared-key"),
    ("if name == 'a': return await by_book(args)\nreturn await by_title(args)", ""),
    ("if name == 'find': return text(args['title'] + args.get('note', ''))" + UNKNOWN, ""),
    ("if 'book' in args: return text(args['book'])\nreturn text('B4')", ""),
    ("args['book'] = 'Emma'\nreturn text(args['book'])", ""),
    ("args = {'book': 'Emma', **args}\nreturn text(args['book'])", ""),
    ("if name == 'find': return by_title(args)" + UNKNOWN, "not-awaited"),
]
PROMISING = LOW_LEVEL.replace("input_schema=SCHEMA", "input_schema=SCHEMA, output_schema=SCHEMA")
CASES = [
    *(
        (f"{HELPERS}{head}@mcp.tool(name='find')\n{code}\n", cause)
        for code, *causes in FUNCTIONS
        for head, cause in zip(HEADS.values(), causes, strict=True)
        if cause is not None
    ),
    *((LOW_LEVEL % indent(code, "    "), cause) for code, cause in DISPATCHERS),
    ((LOW_LEVEL % "").replace(", on_call_tool=call", ""), "no-call-handler"),
    (PROMISING % "    return text('B4')", "unstructured"),
    (PROMISING % "    return types.CallToolResult(content=[], structured_content=args)", ""),
]


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    for rank, (source, _) in enumerate(CASES):
        (folder / f"case{rank}.py").write_text(source)
    caller = Path(__file__).with_name("caller.py")
    subprocess.run([sys.executable, "-P", caller, folder], check=True, capture_output=True, timeout=300)
    return json.loads((folder / "called.json").read_text())


@pytest.mark.parametrize("rank", range(len(CASES)))
def test_a_flaw_is_a_call_that_goes_wrong(rank, works):
    source, cause = CASES[rank]
    (tool,) = server_of(source, head="").tools
    found = [it.cause for it in (tool.unserved, *tool.mismatches) if it]
    assert (found, works[f"case{rank}"]) == ([cause] if cause else [], not cause), source[-300:]
