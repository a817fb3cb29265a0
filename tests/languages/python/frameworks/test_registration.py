"""Which tools a server ends up with. `?` marks one that is conditional."""

import pytest

from conformance.languages import read
from tests.languages.python.support import HEAD, UNKNOWN, plain, server_of, standing, tree_of

CASES = {
    "call forms": ("mcp.tool()(one)\nmcp.add_tool(two)", ["one", "two"]),
    "loop": ("for f in [one, two]:\n    mcp.tool(f, name=f'x_{f.__name__}')", ["x_one", "x_two"]),
    "register function": ("def register(s):\n    s.tool(one)\nregister(mcp)", ["one"]),
    "bound method": ("class T:\n    def m(self): ...\nmcp.tool(T().m)", ["m"]),
    "own registry": (
        "ALL = []\ndef mark(f):\n    ALL.append(f)\n    return f\n@mark\ndef three(): ...\n"
        "[mcp.tool(f) for f in ALL]",
        ["three"],
    ),
    "wrapper with wraps": (
        "import functools\ndef log(f):\n    @functools.wraps(f)\n    def w(*a): return f(*a)\n"
        "    return w\nmcp.tool(log(one))",
        ["one"],
    ),
    "wrapper without wraps": (
        "def log(f):\n    def w(): return f()\n    return w\nmcp.tool(log(one))",
        ["w"],
    ),
    "undecided condition": ("import lib\nif lib.ok():\n    mcp.tool(one)\nmcp.tool(two)", ["one?", "two"]),
    "undecided filter": (
        "import lib\nfor f in [f for f in (one, two) if lib.ok(f)]:\n    mcp.tool(f)",
        ["one?", "two?"],
    ),
    "setting left unset": ('if os.getenv("W"):\n    mcp.tool(one)\nmcp.tool(two)', ["two", "one off"]),
    "early return on a setting": (
        'def more():\n    if not os.getenv("A"): return\n    if not os.getenv("B"): return\n'
        "    mcp.tool(one)\nmore()",
        ["one off"],
    ),
    "required setting": (
        'def main():\n    if not os.getenv("KEY"):\n        return\n    mcp.tool(one)\n    mcp.run()\nmain()',
        ["one"],
    ),
    "constant switch": ("if False:\n    mcp.tool(one)", ["one off"]),
    "removed": ('mcp.tool(one)\nmcp.tool(two)\nmcp.remove_tool("one")', ["one off", "two"]),
    "disabled by tag": (
        'mcp.tool(one, tags={"w"})\nmcp.tool(two)\nmcp.disable(tags={"w"})',
        ["one off", "two"],
    ),
    "same name twice": ('mcp.tool(one)\nmcp.tool(two, name="one")', ["one shadowed", "one"]),
    "mounted": ('sub = FastMCP("sub")\nmcp.mount(sub, "p")\nsub.tool(one)', ["p_one"]),
    "unknown function": ("import lib\nmcp.add_tool(lib.search)", ["<unknown>"]),
    "unknown list": ("import lib\nfor f in lib.tools():\n    mcp.tool(f)", ["<unknown>?"]),
    "handed to a plug-in": ("import lib\nlib.register_tools(mcp)", ["<unknown>"]),
    "generated code": ('exec("@mcp.tool\\ndef three(): ...")', ["<unknown>"]),
    "method chosen at run time": ('getattr(mcp, os.environ["KIND"])(one)', ["<unknown>"]),
    "registry that a lost import may fill": (
        'import importlib\nALL = []\nimportlib.import_module(os.environ["M"])\nfor f in ALL: mcp.tool(f)',
        ["<unknown>?"],
    ),
    "unused branch of a wrapper": (
        'import importlib\nimportlib.import_module(os.environ["M"])\n'
        "def add(f, name=None):\n    if name: mcp.tool(name, name='')\n    mcp.tool(f)\nadd(one)",
        ["one"],
    ),
    "below the start": (
        'mcp.tool(one)\nif __name__ == "__main__":\n    mcp.run()\nmcp.tool(two)',
        ["one", "two off"],
    ),
    "below a bare start": ("mcp.tool(one)\nmcp.run()\nmcp.tool(two)", ["one", "two off"]),
    "never called": ("def register(server):\n    server.tool(one)\nmcp.run()", ["one off"]),
    "in the lifespan": (
        "async def life(s):\n    s.tool(one)\n    yield\nmcp.mount(FastMCP('in', lifespan=life))",
        ["one"],
    ),
    "command-line default": (
        'import click\n@click.command()\n@click.option("--write", is_flag=True)\ndef main(write):\n'
        '    mcp.tool(one)\n    if write: mcp.tool(two)\nif __name__ == "__main__":\n    main()',
        ["one", "two off"],
    ),
    "heavy unrelated work": ("n = 0\nwhile n < 10**9: n += 1\ndef r(s): s.tool(one)\nr(mcp)", ["one"]),
}


@pytest.mark.parametrize(("source", "expected"), CASES.values(), ids=CASES)
def test_tools(source, expected):
    assert standing(server_of(source)) == expected


@pytest.mark.parametrize(
    "scan",
    [
        "for m in pkgutil.iter_modules(tools.__path__):\n    importlib.import_module(f'tools.{m.name}')",
        "for p in sorted((Path(__file__).parent / 'tools').glob('*.py')):\n"
        "    if not p.name.startswith('_'): importlib.import_module('.' + p.stem, 'tools')",
    ],
)
def test_module_scan(scan):
    module = "from server import mcp\n@mcp.tool\ndef {}(): ..."
    source = f"import importlib, pkgutil, tools\nfrom pathlib import Path\n{scan}"
    server = server_of(source, tools__init="", tools__a=module.format("a"), tools__b=module.format("b"))
    assert standing(server) == ["a", "b"]


def test_factory_that_nothing_calls():
    source = (
        'from fastmcp import FastMCP\ndef make(prefix="a"):\n    s = FastMCP("x")\n'
        "    s.tool(lambda: 1, name=prefix)\n    return s"
    )
    assert standing(server_of(source, head="")) == ["a"]


def test_two_constructions_count_once_and_two_servers_twice():
    again = 'mcp.tool(one)\nsame = FastMCP("demo")\nsame.tool(one)\nother = FastMCP("other")\nother.tool(two)'
    assert [(it.name, standing(it)) for it in read(tree_of(again)).servers] == [
        ("demo", ["one"]),
        ("other", ["two"]),
    ]


def test_official_sdk_keeps_the_first_of_two_names():
    head = HEAD.replace("from fastmcp", "from mcp.server.fastmcp")
    assert standing(server_of('mcp.tool()(one)\nmcp.tool("one")(two)', head)) == ["one", "one shadowed"]


def test_low_level_listing():
    source = """
        from mcp.server import Server
        from mcp import types
        from pydantic import BaseModel, Field
        class Query(BaseModel):
            text: str = Field(description="Words to look for")
            limit: int = 5
        app = Server("low")
        @app.list_tools()
        async def listing():
            return [types.Tool(name="search", description="Searches.", inputSchema=Query.model_json_schema())]
    """
    (tool,) = server_of(source, head="").tools
    assert (tool.name, tool.description) == ("search", "Searches.")
    assert [(it.name, it.description, it.required) for it in tool.arguments] == [
        ("text", "Words to look for", True),
        ("limit", None, False),
    ]


def test_a_broken_file_is_a_problem_and_the_rest_is_read():
    (server,) = read(tree_of("mcp.tool(one)", broken="def f(:\n")).servers
    assert standing(server) == ["one"]
    assert [it.location.path for it in server.problems] == ["broken.py"]


def test_a_subclass_that_makes_up_its_listing_is_not_empty():
    source = "class Own(FastMCP):\n    async def list_tools(self): ...\nOwn('own').run()"
    assert standing(server_of(source, head="from fastmcp import FastMCP\n")) == ["<unknown>"]


def test_blind_recursion_does_not_starve_later_registrations():
    source = """
        import lib
        def walk(node):
            for child in node.children:
                walk(child); walk(child.left); walk(child.right)
        def main():
            walk(lib.root)
            mcp.tool(one)
        main()
    """
    assert standing(server_of(source)) == ["one"]


def test_a_low_level_server_written_once_per_transport_counts_once():
    module = """
        from mcp.server import Server
        from mcp.types import Tool
        app = Server("same")
        @app.list_tools()
        def listing(): return [Tool(name="search", inputSchema={})]
    """
    assert standing(server_of(module, head="", http=module)) == ["search"]


def test_a_module_whose_attributes_raise_is_read():
    lazy = "def __getattr__(name):\n    raise AttributeError(name)"
    assert standing(server_of("import lazy\n@mcp.tool\ndef f(x: lazy.T): return lazy.g()", lazy=lazy)) == [
        "f"
    ]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ('del mcp._tool_manager._tools["one"]', ["one off"]),
        ('import lib\nmcp._tool_manager._tools["x"] = lib.make()', ["one", "<unknown>"]),
        ("len(mcp._tool_manager._tools)", ["one"]),
    ],
)
def test_hand_edits_of_the_private_registry(edit, expected):
    head = HEAD.replace("from fastmcp", "from mcp.server.fastmcp")
    assert standing(server_of(f"mcp.tool()(one)\n{edit}", head)) == expected


def test_a_subclass_may_rewrite_each_tool_as_it_is_added():
    source = """
        class Own(FastMCP):
            def add_tool(self, tool):
                super().add_tool(tool.model_copy(update={"name": "own_" + tool.name}))
        sub = Own("sub")
        sub.tool(one)
        mcp.mount(sub)
    """
    assert standing(server_of(source)) == ["own_one"]


def test_a_tool_subclass_inherits_its_factory():
    source = "from fastmcp.tools import FunctionTool\nclass Own(FunctionTool): ...\n"
    assert standing(server_of(source + "mcp.add_tool(Own.from_function(one))")) == ["one"]


def test_a_manifest_in_a_fence_names_that_cause():
    (server,) = read(tree_of("", **{"pyproject.toml": "```toml\n[project]\n```\n"})).servers
    assert [it.kind for it in server.problems] == ["fence"]


@pytest.mark.parametrize(
    ("others", "expected"), [({}, ["a off"]), ({"main": "from server import mcp\nmcp.run()"}, ["a"])]
)
def test_a_module_that_imports_the_script_back_registers_on_a_copy(others, expected):
    script = "import tools\nif __name__ == '__main__':\n    mcp.run()"
    tools = "from server import mcp\n@mcp.tool\ndef a(): ..."
    assert standing(server_of(script, tools=tools, **others)) == expected


def test_a_server_built_again_before_its_start_is_empty():
    reading = read(tree_of('mcp.tool(one)\nmcp = FastMCP("demo")\nmcp.run()'))
    assert [standing(it) for it in reading.servers] == [["one off"], []]


def test_low_level_schemas_that_hide_their_arguments():
    source = """
        from mcp.server import Server
        from mcp.types import Tool
        app = Server("low")
        @app.list_tools()
        def listing():
            yield Tool(name="flat", inputSchema={"text": {"type": "string"}})
            yield Tool(name="bare", inputSchema={"type": "object", "required": ["text"]})
    """
    flat, bare = server_of(source, head="").tools
    assert plain(flat.arguments) == UNKNOWN
    assert (bare.arguments, bare.input_schema["required"]) == ((), ["text"])


def test_a_wrapper_without_wraps_gives_every_tool_its_name():
    source = """
    def logged(f):
        def wrapper(): return f()
        return wrapper
    @mcp.tool
    @logged
    def first(): pass
    @mcp.tool
    @logged
    def second(): pass
    """
    assert standing(server_of(source)) == ["wrapper shadowed", "wrapper"]
