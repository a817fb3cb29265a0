"""Programs that parse, but that nobody would write."""

import ast
import copy

from conformance.languages.python.frameworks import full_library

PRELUDE = """
import arcade_mcp_server, argparse, enum, functools, inspect, mcp.server.fastmcp, pathlib, typing
from fastmcp import FastMCP
from pydantic import BaseModel, Field
app = FastMCP("app")
official = mcp.server.fastmcp.FastMCP("official")
low = mcp.server.Server("low")
arcade = arcade_mcp_server.MCPApp(name="arcade")
def fn(a: int, b: str = "x"):
    "Looks one record up by its key."
class Model(BaseModel):
    a: "Model"
class Colour(str, enum.Enum):
    RED = "red"
loop = []; loop.append(loop)
ring = {}; ring["properties"] = ring["anyOf"] = ring["type"] = ring["items"] = ring
"""
_SHORT_VALUES = """
app official low arcade fn Model Model() Colour Colour.RED loop ring unknown None ... 1j -1 10**30 1e999
True b'x' '' 'a' '.' '__file__' __file__ 'a://{a}' '\\ud800' '\\0' [] () {} {1} [fn] [[1]] {1:2} {'a':[]}
{'properties':1} {'properties':{'a':1},'required':1} int list[int] typing.Annotated[()] typing.Union[()]
typing.Literal[()] Field() Field(**unknown) (lambda:0) pathlib.Path(__file__) pathlib.Path('/')
inspect.signature(fn) argparse.ArgumentParser() functools.partial(fn,1) app.tool official._tool_manager
globals() locals() vars(Model) Model.__dict__ {**unknown} [*unknown]
open(__file__) fastmcp.tools.Tool.from_function(fn)
"""
VALUES = [
    *_SHORT_VALUES.split(),
    "(fn if unknown else 'a')",
    "Field(json_schema_extra={'anyOf': 1, 'enum': 1, 'required': 1}, max_length=1, default=None)",
]
KEYWORDS = """
name description uri title annotations tags names keys inputSchema parameters fn prefix tools tool_names
lifespan default key update uriTemplate arguments exclude_args enabled version
"""
ATTRIBUTES = """
__doc__ __name__ __annotations__ __signature__ __wrapped__ value model_config name uri tags description
parameters annotations enabled inputSchema
"""
RECEIVERS = {
    "fastmcp.FastMCP": "app",
    "builtins.str": "'a{}'",
    "builtins.list": "[1]",
    "builtins.dict": "{1:2}",
}


def modelled():
    library = full_library()
    return sorted({*library.models, *library.properties})


def misuse(name, random):
    """A server that calls a modelled function with any arguments, and serves whatever comes back."""

    def arguments():
        given = random.choices(VALUES, k=random.randrange(3))
        given += [
            f"{key}={random.choice(VALUES)}" for key in random.sample(KEYWORDS.split(), random.randrange(3))
        ]
        return ", ".join(given + ["**unknown"] * (random.random() < 0.1))

    owner, _, method = name.rpartition(".")
    receiver = RECEIVERS.get(owner, f"{owner}({arguments()})")
    callee = random.choice([name, owner if method == "__init__" else f"{receiver}.{method}"])
    attribute = random.choice(ATTRIBUTES.split())
    use = random.choice(
        [
            "result(fn)",
            f"fn.{attribute} = {random.choice(VALUES)}\napp.tool(fn); official.resource('a://{{a}}')(fn)",
            f"Model.{attribute} = Colour.RED.{attribute} = result\n@app.tool\ndef t(a: Model, b: Colour): 0",
            f"tool = fastmcp.tools.Tool.from_function(fn)\ntool.{attribute} = {random.choice(VALUES)}\n"
            "app.add_tool(tool); app.disable(tags={'a'}); FastMCP('top').mount(app, result)",
            f"result({arguments()})",
            "app.add_tool(result)",
            "app.tool(fn, name=result, description=result)",
            "official.resource(result)(fn)",
            "@app.tool\ndef typed(a: result = result): pass",
            f"@official.tool()\ndef typed(a: {random.choice(VALUES)} = {random.choice(VALUES)}): pass",
            "@low.list_tools()\ndef listing(): return [result]",
            "@low.list_tools()\ndef listing(): return [mcp.types.Tool(name='a', inputSchema=result)]",
        ]
    )
    package = name.partition(".")[0]
    if not all(part.isidentifier() for part in name.split(".")):
        return PRELUDE
    return f"{PRELUDE}import fastmcp, {package}\nresult = {callee}({arguments()})\n{use}\n"


def scrambled_python(text, random):
    """Expressions and statements are put in each other's places."""
    tree = ast.parse(text)
    places = [
        (values, position)
        for node in ast.walk(tree)
        for field, value in ast.iter_fields(node)
        for values, position in (
            [(value, at) for at in range(len(value))] if isinstance(value, list) else [(vars(node), field)]
        )
    ]
    for kind in random.choices([ast.expr, ast.expr, ast.stmt], k=6):
        alike = [(values, at) for values, at in places if isinstance(values[at], kind)]
        (target, to), (source, at) = random.choice(alike), random.choice(alike)
        before, target[to] = target[to], copy.deepcopy(source[at])
        try:
            text = ast.unparse(ast.parse(ast.unparse(tree)))
        except (SyntaxError, ValueError):
            target[to] = before
    return text
