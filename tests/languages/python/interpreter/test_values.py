"""What the evaluator makes of expressions: Python's own result, or unknown."""

import pytest

from conformance.languages.python.interpreter.values import OPAQUE_TYPES, STRING_TYPES, Opaque, Traced
from tests.languages.python.support import HEAD, UNKNOWN, plain, server_of

PURE = [
    'X = "a" + "b" * 2',
    "X = f\"{3:02d}_{'x'!r}\"",
    'X = "%s_%d" % ("a", 1)',
    'X = "{}_{kind}".format("a", kind="b")',
    'X = "_".join(word.lower() for word in ["Find", "It"] if word)',
    'X = {"a": "one"}.get("b", "two")[::-1]',
    'first, *rest = "a b c".split(); X = rest[-1] + first',
    'import enum\nclass N(str, enum.Enum):\n    A = "from_enum"\nX = N.A.value',
    "import enum\nclass N(enum.StrEnum):\n    FIND_IT = enum.auto()\nX = f'{N.FIND_IT}'",
    'def name(kind, prefix="get"):\n    return f"{prefix}_{kind}"\nX = name("owner")',
    'class A:\n    p = "a"\n    def n(self): return self.p\nclass B(A):\n'
    '    def n(self): return super().n() + "b"\nX = B().n()',
    "from dataclasses import dataclass, field\n@dataclass\nclass C:\n    a: str\n"
    "    b: list = field(default_factory=list)\n"
    '    @property\n    def n(self): return self.a + str(len(self.b))\nX = C("x").n',
    'X = ""\nfor i, c in enumerate("abcd"):\n    if i == 1: continue\n    if i == 3: break\n    X += c',
    'X = "a"\nwhile len(X) < 4: X += "b"',
    'def f():\n    raise KeyError("k")\ntry:\n    f(); X = "no"\nexcept KeyError:\n    X = "caught"',
    'def g():\n    yield "a"\n    yield from ["b"]\nX = "".join(g())',
    'def count(n): return "" if n == 0 else count(n - 1) + "i"\nX = count(5)',
    'match "b":\n    case "a": X = "first"\n    case "b" | "c": X = "second"',
    'import re\nX = re.sub(r"(?<!^)(?=[A-Z])", "_", "FindIt").lower()',
    'import textwrap\nX = textwrap.dedent("  a\\n  b")',
    'def outer():\n    n = "a"\n    def bump():\n        nonlocal n\n        n += "b"\n    bump()\n'
    "    return n\nX = outer()",
    'X = sorted({"b": 1, "a": 2}.items(), key=lambda pair: pair[1])[0][0]',
]


def description(source, **files):
    return server_of(source + "\nmcp.tool(one, description=X)", **files).tools[0].description


@pytest.mark.parametrize("source", PURE)
def test_agrees_with_python(source):
    namespace = {}
    exec(source, namespace)
    assert description(source) == namespace["X"]


@pytest.mark.parametrize(
    "source",
    [
        'X = os.environ["TEXT"]',
        "X = f\"a {os.getenv('TEXT')}\"",
        'T = os.environ.get("TEXT")\nX = f"a {T!r}"',
        'X = "a " + str(os.getenv("TEXT"))',
        'X = "a {}".format(os.getenv("TEXT"))',
        'X = "a {t}".format(t=os.getenv("TEXT"))',
        'X = "a %s" % os.getenv("TEXT")',
        'X = "%s %s" % ("a", os.getenv("TEXT"))',
        'import lib\nX = "a " + lib.TEXT',
        'import lib\nX = "a" if lib.flag() else "b"',
        'import lib\nX = "a"\nif lib.flag():\n    X = "b"',
        'import lib\nX = "a"\nfor item in lib.items():\n    X += "b"',
        'import lib\nparts = ["a"]\nif lib.flag():\n    parts.append("b")\nX = " ".join(parts)',
        'import lib\nd = {"k": "a"}\nif lib.flag():\n    d["k"] = "b"\nX = d["k"]',
        'import lib\nd = {"k": "a"}\nd[lib.key()] = "b"\nX = d.get("other", "c")',
        'import lib\ndef f():\n    if lib.flag():\n        return "a"\n    return "b"\nX = f()',
        'import lib\nparts = ["a"]\nlib.fill(parts)\nX = " ".join(parts)',
        'X = os.getenv("TEXT")\nif not X:\n    raise SystemExit("TEXT is required")',
        'X = "a"\n' + "X = X + X\n" * 60,
        'X = "a" * 10**12',
        'X = f"{1:9999999999}"',
        'X = "a"\nwhile True:\n    X = "b" if X == "a" else "a"',
        "def f(n): return f(n + 1) + f(n + 2)\nX = f(0)",
        "from first import X",
    ],
)
def test_what_cannot_be_worked_out_is_unknown(source):
    cycle = {"first": "from second import Y as X", "second": "from first import X as Y"}
    assert plain(description(source, **cycle)) == UNKNOWN


def test_both_sides_that_agree_are_known():
    assert description('import lib\nif lib.flag():\n    X = "same"\nelse:\n    X = "same"') == "same"


def test_unknown_value_quotes_the_code_in_the_way():
    assert description('X = os.environ["TEXT"]').source == 'os.environ["TEXT"]'


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ('P = os.getenv("P", "a_")', "a_one"),
        ('P = os.environ.get("P") or "b_"', "b_one"),
        ('P = ""\nif os.getenv("P"):\n    P = "x_"\nelse:\n    P = "c_"', "c_one"),
        (
            "import argparse\np = argparse.ArgumentParser()\n"
            "p.add_argument('--pre-fix', default='d_')\nP = p.parse_args().pre_fix",
            "d_one",
        ),
        (
            "from pydantic_settings import BaseSettings\nclass S(BaseSettings):\n    p: str = 'e_'\n"
            "P = S().p",
            "e_one",
        ),
    ],
)
def test_optional_setting_is_taken_as_unset_and_listed(source, name):
    (tool,) = server_of(source + '\nmcp.tool(one, name=P + "one")').tools
    assert (tool.name, tool.assumed) == (name, ("name",))


def test_none_beside_a_setting_is_still_written_out():
    assert description('T = os.getenv("T", "a")\nX = f"{T} {None} " + str(None)') == "a None None"


def test_a_setting_read_nearby_is_not_blamed():
    (tool,) = server_of('URL = os.getenv("URL")\nmcp.tool(one, name="fixed")').tools
    assert tool.assumed == ()


@pytest.mark.parametrize(
    "files",
    [
        {"names": 'X = "found"'},
        {"names__init": "from .deep import *", "names__deep": 'X = "found"'},
        {"names__init": "from names.a import X", "names__a": 'import names\nX = "found"'},
        {"src__names": 'X = "found"'},
    ],
)
def test_follows_imports(files):
    assert description("from names import X", **files) == "found"


def test_a_module_in_a_package_does_not_hide_a_library():
    files = {"pkg__init": "", "pkg__textwrap": "def dedent(text): return 'wrong'"}
    files["pkg__texts"] = "import textwrap\nfrom . import textwrap as own\nX = textwrap.dedent(' right')"
    assert description("from pkg.texts import X", **files) == "right"


def test_names_resolve_through_imports_not_spelling():
    head = HEAD + "from other import FastMCP as Other\nagent = Other()\n"
    assert server_of("agent.tool(one)\n@agent.tool\ndef three(): ...", head).tools == ()


def test_several_star_imports():
    head = "from pydantic import *\nfrom fastmcp import *\nfrom typing import *\nmcp = FastMCP('a')\n"
    (tool,) = server_of("@mcp.tool\ndef f(x: Annotated[str, Field(description='An x')]): ...", head).tools
    assert tool.arguments[0].description == "An x"


def test_the_sets_of_types_hold_every_subclass():
    assert {Opaque, *(sub for it in OPAQUE_TYPES for sub in it.__subclasses__())} == OPAQUE_TYPES
    assert {str, Traced, *Traced.__subclasses__()} == STRING_TYPES
