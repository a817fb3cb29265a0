"""What certainly raises as a server starts, and what only may."""

import pytest

from tests.languages.python.support import server_of

MANIFEST = {"requirements.txt": "fastmcp>=4,<5"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("print(nothing)", "unbound-name"),
        ("import psycopg", "unsupplied-module"),
        ("from store import lod", "missing-member"),
        ("from fastmcp import Contxt", "sdk-name"),
        ("mcp.tool(nmae='x')(one)", "keyword"),
        ("one(1)", "arguments"),
        ("@mcp.tool\ndef find(**filters): pass", "signature"),
    ],
)
def test_a_fault_counts_only_on_the_certain_way(source, cause):
    def causes(text):
        return [it.cause for it in server_of(text, store="def load(): pass", **MANIFEST).failures]

    inside = source.replace("\n", "\n  ")
    assert causes(source) == [cause]
    assert causes(f"try:\n  {inside}\nexcept Exception: pass") == []
    assert causes(f"if os.getenv('X'):\n  {inside}") == []
    assert causes(f"def unused():\n  {inside}") == []
    assert causes(f"mcp.run()\n{source}") == []


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("nothing or 1", 1),
        ("os.name or nothing", 0),
        ("1 if os.name else nothing", 0),
        ("lambda: nothing", 0),
    ],
)
def test_only_the_first_part_of_a_choice_surely_runs(source, count):
    assert len(server_of(source).failures) == count


@pytest.mark.parametrize(
    "source",
    [
        "def first[T](rows: list[T]) -> T: ...",
        "class Box[T: int, *Ts, **P](list[T]):\n  held: T\n  def get(self) -> tuple[*Ts]: ...",
        "type Rows[T] = list[T]",
    ],
)
def test_a_type_parameter_is_bound(source):
    assert [it.name for it in server_of(f"{source}\nmissing").failures] == ["missing"]


@pytest.mark.parametrize(
    "source", ["type Rows = list[Later]", "type Tree = list[Tree] | Leaf\nclass Leaf: ..."]
)
def test_an_alias_is_worked_out_only_when_it_is_used(source):
    assert not server_of(source).failures


@pytest.mark.parametrize(
    ("source", "causes"),
    [
        ("def f(a: Later) -> Later: pass\nclass Later: pass", []),
        ("def f(a=Later): pass\nclass Later: pass", ["unbound-name"]),
        ("def f(a: Nothing): pass", ["unbound-name"]),
        ("class A:\n  a: Nothing", ["unbound-name"]),
        ("def f():\n  a: Nothing = 1\nf()", []),
        ("import asyncio\nasync def f(): nothing\nasyncio.run(f())", ["unbound-name"]),
        ("async def f(): nothing\nprint(f())", []),
        ("from os import getenw", ["sdk-name"]),
        ("import fastmcp\nfastmcp.Contxt", ["sdk-name"]),
        ("import sys\nsys.meta_path.append(1)\nimport psycopg", []),
    ],
)
def test_what_is_evaluated_and_what_may_be_missing(source, causes):
    assert [it.cause for it in server_of(source, **MANIFEST).failures] == causes


SCAN = "for _, name, _ in pkgutil.iter_modules(tools.__path__):\n  "
LOAD = "importlib.import_module(f'tools.{name}')"


@pytest.mark.parametrize(
    ("source", "is_dead"),
    [
        ("importlib.import_module('tools.broken')", True),
        (SCAN + LOAD, True),
        (f"{SCAN}if name.startswith('_'): continue\n  {LOAD}", True),
        (f"[{LOAD} for name in ('fine', 'broken')]", True),
        (f"{SCAN}if name != 'broken': {LOAD}", False),
        (f"{SCAN}try: {LOAD}\n  except Exception: pass", False),
        (f"{SCAN}with contextlib.suppress(Exception): {LOAD}", False),
        (f"{SCAN}if os.getenv('SKIP'): continue\n  {LOAD}", False),
        (f"{SCAN}if importlib.util.find_spec(name): {LOAD}", False),
        (f"for name in os.getenv('TOOLS', 'broken').split(): {LOAD}", False),
        (f"def load(name): {LOAD}\nload('fine')\ntry: load('broken')\nexcept Exception: pass", False),
        (f"mcp.run()\n{SCAN}{LOAD}", False),
    ],
)
def test_a_module_that_is_surely_imported_by_name_is_on_the_way(source, is_dead):
    files = {"tools__init": "", "tools__fine": "", "tools__broken": "limit = nothing"}
    server = server_of(f"import contextlib, importlib, pkgutil, tools\n{source}", **files)
    assert [it.name for it in server.failures] == ["nothing"] * is_dead
