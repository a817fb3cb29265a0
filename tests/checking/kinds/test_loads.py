"""Where data is loaded, under a small table of loaders."""

import pytest

from conformance.checking.kinds.base import Scope
from conformance.checking.kinds.data_access import LoadsNoData
from conformance.checking.kinds.delegation import Delegates
from conformance.checking.kinds.loaders import DataTable, Loader
from conformance.model.code import Call
from conformance.model.facts import Handler, Problem
from conformance.model.patterns import matches, refuse_malformed
from tests.checking.kinds.expecting import ASKED, asked, doubts, fails, line, on, passes, seen, unread
from tests.checking.kinds.observing import prompt
from tests.checking.support import AT, BROKEN, call, code, resource, server, tool

TABLE = DataTable(
    loaders=(
        Loader(category="file", callees=("io.{open,write}",)),
        Loader(category="sql", callees=("db.*",)),
        Loader(category="http", callees=("io.parse",), first_argument=("net.URL",)),
    ),
    unmistakable_methods=("read_text",),
)
OPEN = call("io.open")


def unresolved(name):
    return call(name, kind="unresolved")


# `code` gives each call the next line, from 1.
@pytest.mark.parametrize(
    ("functions", "expected"),
    [
        ({"adapter.handle": ["store.find"], "store.find": [OPEN]}, passes()),
        ({"adapter.handle": ["store.find"], "store.find": [], "store.init": [OPEN]}, passes()),
        (
            {"adapter.handle": ["a.find"], "a.find": [], "a.init": ["b.f"], "b.f": [], "b.init": [OPEN]},
            passes(),
        ),
        (
            {"adapter.handle": [OPEN, unresolved("strip")], "adapter.init": ["a.f"], "a.f": [OPEN]},
            fails(units=""),
        ),
        (
            {
                "adapter.handle": ["a.f", "b.f"],
                "a.f": ["a.f", call("json.loads"), call("calm.x")],
                "b.f": [unresolved("x")],
            },
            fails("no-data", units="'a', 'b'"),
        ),
        ({"adapter.handle": ["a.f"], "a.f": [call("far.x.y")]}, doubts("library", "'far.x.y'", 2)),
        (
            {"adapter.handle": ["a.f"], "a.f": [unresolved("read_text")]},
            doubts("unresolved", "'read_text'", 2),
        ),
        ({"adapter.handle": ["a.f"], "a.f": [unresolved("query")]}, doubts("unresolved", "'query'", 2)),
        ({"adapter.handle": [call("far.x"), unresolved("find")]}, doubts("unresolved", "'find'", 2)),
        ({"adapter.handle": ["gone.find"]}, doubts("unresolved", "'gone.find'", 1)),
        (
            {"adapter.handle": ["a.f"], "a.f": [], "adapter.init": ["b.f"], "b.f": [OPEN]},
            doubts("wired", "'io.open'", 3),
        ),
        (
            {"adapter.handle": ["a.f"], "a.f": [unresolved("x")], "adapter.init": [call("far.x")]},
            doubts("library", "'far.x'", 3),
        ),
        (
            {"adapter.handle": ["a.f"], "a.f": [call("os.path.join")], "adapter.init": [call("far.x")]},
            fails("no-data", units="'a'"),
        ),
    ],
)
def test_delegation(functions, expected):
    kind = Delegates(
        data=TABLE, inert_libraries=("calm.*",), storage_methods=("query",), value_methods=("strip",)
    )
    assert seen(kind, code=code(functions)) == [expected]


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"problems": (BROKEN,)}, unread()),
        ({"tools": (tool(), on(7, tool(ASKED, handler=None)))}, asked(7)),
        ({"tools": (on(7, tool("go", handler=None)),)}, doubts("no-handler", "'go'", 7)),
        (
            {"prompts": (on(7, prompt(handler=Handler("gone", "gone", AT))),)},
            doubts("no-handler", "'draft'", 7),
        ),
        ({"resources": (resource(handler=None),)}, fails(units="")),
        (
            {"language": "java", "code": code({"adapter.handle": ["a.f"], "a.f": [call("json.x")]})},
            doubts("library", "'json.x'", 2),
        ),
    ],
)
def test_what_may_hide_a_delegation(facts, expected):
    assert seen(Delegates(data=TABLE), **{"code": code({"adapter.handle": []})} | facts) == [expected]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([call("io.parse", "str"), call("io.parse"), unresolved("io.open")], [passes("adapter#0")]),
        ([call("io.parse", "net.URL", "str")], [fails("http", 1, "adapter#0", callee="io.parse")]),
        ([call("io.parse", "", "str")], [doubts("unresolved", "'io.parse'", 1, "adapter#0")]),
        (
            [call("io.other", ""), unresolved("read_text")],
            [doubts("unresolved", "'read_text'", 2, "adapter#0")],
        ),
        (
            [unresolved("read_text"), OPEN, call("db.run")],
            [fails("file", 2, "adapter#0", callee="io.open"), fails("sql", 3, "adapter#0", callee="db.run")],
        ),
    ],
)
def test_loads_in_an_adapter(calls, expected):
    assert seen(LoadsNoData(data=TABLE), code=code({"adapter.handle": calls})) == expected


def test_an_adapter_in_a_broken_file_does_not_pass():
    problems = (Problem("syntax", "", AT),)
    assert seen(LoadsNoData(data=TABLE), problems=problems) == [
        doubts("unread", "server.py", key="adapter#0")
    ]


@pytest.mark.parametrize("last", [OPEN, unresolved("read_text")])
def test_the_path_to_a_load(last):
    facts = server(code=code({"adapter.handle": ["adapter.help"], "adapter.help": [last]}))
    [found] = LoadsNoData(data=TABLE).observe(Scope(facts, "adapter"))
    assert [(step.name, step.location) for step in found.call_path] == [
        ("adapter.handle", AT),
        ("adapter.help", line(1)),
        (last[1], line(2)),
    ]


def test_of_the_calls_at_one_place_the_first_load_is_reported():
    suspect = Call("unresolved", "read_text", line(7))
    calls = (
        suspect,
        Call("external", "io.open", line(7)),
        Call("external", "db.run", line(7)),
        Call("external", "db.run", line(8)),
    )
    assert seen(LoadsNoData(data=TABLE), code=code({"adapter.handle": calls})) == [
        fails("file", 7, "adapter#0", callee="io.open"),
        fails("sql", 8, "adapter#0", callee="db.run"),
    ]


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("a.*", "a.b", "a.b.c"),
        ("a.**", "a", "ab"),
        ("**.c", "a.b.c", "a.bc"),
        ("a.{b,c}.d*", "a.c.de", "a.e.d"),
        ("a.b", "a.b", "a.bc"),
    ],
)
def test_name_patterns(pattern, inside, outside):
    refuse_malformed((pattern,))
    assert (matches(inside, (pattern,)), matches(outside, (pattern,))) == (True, False)


@pytest.mark.parametrize("pattern", ["a{", "a}", "a,b", "a b", "{a, b}", "{a{b}}"])
def test_a_malformed_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match="pattern") as refusal:
        Loader(category="file", callees=("ok",), first_argument=(pattern,))
    assert str(refusal.value) == f"'{pattern}' is not a valid name pattern"
