"""Values followed over all the callers, from real Python sources."""

import msgspec
import pytest

from conformance.analysis.graph import everything
from conformance.analysis.texts import Openings
from conformance.analysis.values import Flow, Held
from conformance.languages.library import library_of
from conformance.model.code import Summary
from conformance.model.origins import Constant, Joined, Parameter
from tests.languages.python.support import server_of


def opened(body, setup=""):
    """How the first argument of `open` may begin. A text that goes on ends in an ellipsis."""
    server = server_of(f"from pathlib import Path\n{setup}\n@mcp.tool\ndef handler(name):\n    {body}\n")
    visits = list(everything(server))
    openings = Openings(Flow(server.code, library_of("python"), visits))
    return {
        each.text + "…" * (not each.is_whole)
        for visit in visits
        for call in visit.calls
        if call.callee == "builtins.open"
        for each in openings.of(Held(call.arguments[0].value, visit.key))
    }


@pytest.mark.parametrize(
    ("body", "setup", "expected"),
    [
        ("open('a' + 'b')", "", {"ab"}),
        ("open(f'/a/{name}.txt')", "", {"/a/…"}),
        ("open('/a/%s' % 'b')", "", {"/a/b"}),
        ("open('/{0}/{x}'.format('a', x='b'))", "", {"/a/b"}),
        ("open('/'.join(['', 'a', name]))", "", {"/a/…"}),
        ("open(os.path.join('/a', 'b', name))", "", {"/a/b/…"}),
        ("open(Path(name) / '/b')", "", {"/b"}),
        ("open(name + '/b')", "", {"…"}),
        ("open('/a/b'[3:])", "", {"…"}),
        ("p = '/a'\n    p = '/b'\n    open(p)", "", {"/b"}),
        ("p = '/a'\n    if name: p = '/b'\n    open(p)", "", {"/a", "/b"}),
        ("p = '/a'\n    if name:\n        p = '/b'\n        return\n    open(p)", "", {"/a"}),
        ("for p in ['/a', '/b']: open(p)", "", {"/a", "/b"}),
        ("paths = {'x': '/a', 'y': '/b'}\n    open(paths['y'])", "", {"/b"}),
        ("read('/a'); read('/b')", "def read(p): open(p)", {"/a", "/b"}),
        ("read()", "def read(p='/a'): open(p)", {"/a"}),
        ("read('/b')", "def read(p='/a'): open(p)", {"/b"}),
        ("same('/a'); open(same('/b'))", "def same(p): return p", {"/b"}),
        (
            "Shelf('/a').read()",
            "class Shelf:\n def __init__(s, p): s.p = p\n def read(s): open(s.p)",
            {"/a", "…"},
        ),
        ("p = '/a'\n    def inner(): open(p)\n    inner()", "", {"/a"}),
        ("open(P)", "P = os.getenv('P', '/a')", {"/a"}),
        ("asyncio.to_thread(read, '/a')", "import asyncio\ndef read(p): open(p)", {"/a"}),
        ("Thread(target=read, args=('/a',))", "from threading import Thread\ndef read(p): open(p)", {"/a"}),
        ("read(name)", "def read(p): open(p); read(p.parent)", {"…"}),
    ],
)
def test_how_a_path_begins(body, setup, expected):
    assert opened(body, setup) == expected


def test_a_value_that_doubles_for_ever_is_cut_short():
    assert opened("p = name\n" + "    p = p + p if name else [p, p]\n" * 200 + "    open(p)") == {"…"}


def test_a_summary_tells_an_argument_from_a_constant_and_can_be_stored():
    server = server_of("""
        import subprocess
        @mcp.tool
        def run(name: str):
            if name not in ("a", "b"):
                raise ValueError
            subprocess.run("ls " + name, shell=True)
    """)
    summary = server.code.summary(server.tools[0].handler.function)
    [call] = [each for each in summary.calls if each.callee == "subprocess.run"]
    assert [(each.name, each.value) for each in call.arguments] == [
        ("", Joined((Constant("ls "), Parameter("name")))),
        ("shell", Constant(True)),
    ]
    assert [each.value for each in summary.checks if each.test == "among"] == [Parameter("name")]
    assert msgspec.json.decode(msgspec.json.encode(summary), type=Summary) == summary
