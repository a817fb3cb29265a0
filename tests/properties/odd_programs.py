"""Valid programs that contain themselves, double at every line, or never end."""

HEAD = """
import copy, enum, functools, inspect, itertools, json, re, textwrap, typing, mcp.types, mcp.server
from fastmcp import FastMCP
from pydantic import BaseModel, Field
app = FastMCP("app")
def fn(a: int): "Looks one record up by its key."
"""
_LISTED = """
low = mcp.server.Server("low")
@low.list_tools()
def listing(): return [mcp.types.Tool(name="a", inputSchema=x)]
"""
_TYPED = "\n@app.tool\ndef typed(a: x): pass"


def _doubled(first, step, times=60):
    return f"x = {first}\nfor _ in range({times}):\n    {step}\n"


PYTHON = {
    "shared schema": _doubled("{}", "x = {'properties': {'a': x, 'b': x}, 'anyOf': [x, x]}") + _LISTED,
    "schema in itself": "x = {}\nx['properties'] = {'a': x, 'b': x}\nx['anyOf'] = [x, x]" + _LISTED,
    "shared union": _doubled("int", "x = x | x") + _TYPED,
    "shared tuple type": _doubled("int", "x = tuple[x, x]") + _TYPED,
    "shared class test": _doubled("int", "x = (x, x)") + "isinstance('', x)",
    "shared sort keys": _doubled("y = []", "x, y = [x, x], [y, y]") + "sorted([x, y])",
    "shared dictionaries": _doubled("y = {}", "x, y = {1: x, 2: x}, {1: y, 2: y}") + "x.get(y); x == y",
    "doubled mounts": _doubled(
        "FastMCP(); x.tool(fn)", "y = FastMCP(); y.mount(x, 'a'); y.mount(x, 'b'); x = y", 16
    )
    + "app.mount(x)",
    "mount cycle": "x = FastMCP('x')\nx.mount(app); app.mount(x); app.mount(app)",
    "doubled partial": _doubled("fn", "x = functools.partial(x, x, x)") + "app.tool(x)",
    "doubled arguments": _doubled("[1]", "x = (lambda *a: a)(*x, *x)"),
    "doubled union of sets": _doubled("[1]", "x = [b for a in (x, x) for b in a]"),
    "doubled yield": "def g(a):\n    yield from a\n    yield from a\n" + _doubled("[1]", "x = g(x)"),
    "doubled path": "import pathlib\n" + _doubled("pathlib.Path('a')", "x = x / x"),
    "wide text": "x = 'a' * 999999\n" + "y = f'" + "{x}" * 3000 + "'",
    "wide indent": "json.dumps([[1] * 9000], indent=' ' * 900000)",
    "wide fill": "textwrap.fill('a ' * 9000, width=1, subsequent_indent=' ' * 900000)",
    "huge power": "x = (2 ** 4000) ** 4000; range(10 ** 30); 'a'.center(10 ** 12)",
    "wrapper cycle": "fn.__wrapped__ = fn\napp.tool(fn)",
    "class as its own base": "class A: pass\n" + _doubled("A", "class x(x, x): pass") + _TYPED,
    "quoted cycle": "x = 'list[x]'" + _TYPED,
    "enum in itself": "class x(enum.Enum):\n    A = 1\nx.A.value = [x.A]" + _TYPED,
    "endless registration": "while True:\n    for n in range(9999):\n        app.tool(fn, name=f't{n}')",
    "endless servers": "for n in range(99999):\n    FastMCP(f's{n}').tool(fn)",
    "backtracking options": "re.sub('a?' * 40 + 'a' * 40, '', 'a' * 40)",
    "backtracking counts": "re.sub('.{0,99}' * 9 + 'b', '', 'a' * 400)",
    "backtracking by keyword": "re.sub('a*a*a*b', '', string='a' * 9000)",
    "backtracking branches": "re.sub('(a|a)' * 60 + 'b', '', 'a' * 400)",
    "long template": "app.resource('a://' + '{a}' * 30000)(fn)",
    "percent signs": "x = '%' + '0' * 4 + '{:' * 200000\nx % 1; x.format()",
    "search of a large set": "x = set(range(60000))\n[i for i in range(60000, 65000) if i in x]",
    "search of a mixed list": "x = [fn] * 90000\n" + "0 in x\n" * 400,
    "missing keys": "x = dict.fromkeys(range(90000))\n" + "x.get('a'); x.get(int); {**x}; x.items()\n" * 400,
    "repeated field": "x = '%(a)s' * 100000 % {'a': 'a' * 999999}",
    "repeated list field": "x = ('{0}' * 1900).format(['a' * 900000])",
    "repeated mapped field": "('{a}' * 1900).format_map({'a': 'a' * 900000})",
    "wide named field": "x = '%(a)999999999s' % {'a': 1}",
    "many ranges": "range(99999)\n" * 3000,
    "many lengths": "x = [0] * 99999\n" + "len(x); x[0]; x == x[:]; x.copy()\n" * 1000,
    "many sorts": "x = list(range(99999))\n" + "sorted(x); set(x)\n" * 300,
    "many wraps": "x = 'a ' * 40000\n" + "textwrap.fill(x); x.split()\n" * 1000,
    "long chain": "x = [0] * 99999\nitertools.chain.from_iterable([x] * 9999)",
    "list that may grow": "x = []\nfor n in range(9999):\n    if unknown: x += [n, [n]] * 9\n" * 10,
    "annotation in itself": "def x(a: inspect.signature(x)): pass\napp.tool(x)",
    "deep lists": _doubled("[]", "x = [x]", 9000) + "str(x); json.dumps(x); copy.deepcopy(x)",
}

_JAVA_HEAD = "import io.quarkiverse.mcp.server.*;\n"
_TOOL = '@Tool(description = "Looks one record up.") String find(%s) { %s }'


def _java(members="", parameters="", body="return null;", heading="class A", others=""):
    return f"{_JAVA_HEAD}{heading} {{ {members} {_TOOL % (parameters, body)} }} {others}"


JAVA = {
    "inheritance cycle": _java("", "B b", "return b.x(y);", "class A extends B", "class B extends A {}"),
    "own member as base": _java("class B extends B.C {}", "B b", heading="class A extends A.B.C"),
    "type variable cycle": _java("", "T t", "return t.x();", "class A<T extends U, U extends T>"),
    "constant cycle": _java("static final String X = A.Y, Y = X; @Tool(name = X) void b() {}"),
    "shared records": _java(
        "".join(f"record R{n}(R{n + 1} a, R{n + 1} b) {{}}" for n in range(40)), parameters="R0 r"
    ),
    "diamonds": _java(
        "",
        "I0 i",
        "return i.x(y);",
        "class A implements I0",
        "".join(f"interface {it}{n} extends I{n + 1}, J{n + 1} {{}}" for n in range(40) for it in "IJ"),
    ),
    "long chain": _java(body="return this" + ".find()" * 3000 + ";"),
    "long call path": _java("".join(f"void m{n}() {{ m{n + 1}(); }}" for n in range(1100)), body="m0();"),
    "long inheritance": _java(
        heading="class A extends C0", others="".join(f"class C{n} extends C{n + 1} {{}}" for n in range(150))
    ),
    "deep blocks": _java(body="{" * 900 + "}" * 900),
    "deep types": _java(parameters="java.util.List<" * 300 + "A" + ">" * 300 + " a"),
    "odd annotations": _java(
        "@Tool(name = {}, description = @Tool, annotations = 1) @Resource({1}) void b() {}"
    ),
    "huge number": _java('@Tool(name = "" + ' + "9" * 5000 + " + 1e99999 + 0x + '\\u') void b() {}"),
}
