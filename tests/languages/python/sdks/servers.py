"""Small servers for each SDK: written forms, and seeded mixes of them."""

import random

IMPORTS = {
    "mcp1": "from mcp.server.fastmcp import Context, FastMCP as Server",
    "mcp2": "from mcp.server.mcpserver import Context, MCPServer as Server",
    "fastmcp": "from fastmcp import Context, FastMCP as Server",
    "arcade": "from arcade_mcp_server import Context, MCPApp as Server, tool",
    "adk": "from mcp.server.lowlevel import Server\nfrom mcp import types\n"
    "from google.adk.tools import FunctionTool, ToolContext as Context\n"
    "from google.adk.tools.mcp_tool.conversion_utils import adk_to_mcp_tool_type",
}
TYPES = '''
import datetime, enum, uuid
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Optional, Union
from typing_extensions import NotRequired, TypedDict
from pydantic import BaseModel, Field
class Colour(str, enum.Enum):
    """A colour."""
    RED = "red"
    BLUE = "blue"
class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2
class Point(BaseModel):
    """A place."""
    x: int = Field(description="Across.", ge=0)
    y: float = 1.5
class Shape(BaseModel):
    corners: list[Point]
    colour: Colour = Colour.RED
    label: Optional[str] = Field(None, max_length=9)
class Options(TypedDict):
    depth: int
    tag: NotRequired[str]
@dataclass
class Pair:
    left: int
    right: str = "r"
'''
SIMPLE = [("str", "'a'"), ("int", "3"), ("float", "0.5"), ("bool", "True"), ("list[str]", "['a']")]
SIMPLE += [("Optional[int]", "None"), ("str | None", "None"), ("Literal['a', 'b']", "'a'")]
SIMPLE += [("Colour", "Colour.RED")]
RICH = [("Level", "Level.LOW"), ("Point", None), ("Shape", None), ("Options", None), ("Pair", None)]
RICH += [("Point | None", "None"), ("list[Point]", None), ("dict[str, int]", "{}"), ("dict", None)]
RICH += [("dict[str, Any]", None), ("Any", "None"), ("tuple[int, str]", None), ("set[int]", None)]
RICH += [("Union[int, str]", "1"), ("None | int | str", "None"), ("Literal[1]", "1"), ("list", None)]
RICH += [("datetime.date", None), ("uuid.UUID", None), ("tuple[int, ...]", "(1, 2)"), ("bytes", None)]
RICH += [("Annotated[int, Field(gt=0, le=9)]", "1"), ("Annotated[list[int], Field(min_length=1)]", None)]
RICH += [("Optional[Annotated[str, Field(description='Inner.')]]", "None"), ("Literal['a', None]", "None")]
RICH += [("Annotated[str | None, Field(pattern='^a', max_length=4)]", "None"), ("str", "None")]
DOCSTRINGS = [
    "",
    "Does a thing.",
    "\n    Does a thing.\n\n    At length.\n    ",
    "Does a thing.\n\n    Args:\n        p0: The first,\n            wrapped.\n"
    "        p1 (int): The second.\n\n    Returns:\n        Text.\n    ",
    "Does a thing.\n\n    Parameters\n    ----------\n    p0 : str\n        The first.\n    ",
    "Does a thing.\n\n    :param p0: The first.\n    :returns: Text.\n    ",
    "Does a thing.\n\n    Returns:\n        Text.\n    ",
    "Does a thing.\n\n    Usage:\n        Call it.\n\n    Args:\n        p0: The first.\n\n    More.\n    ",
    "\n    Args:\n        p0: The first.\n    ",
]
TEMPLATES = [
    ("a://{x}", "x: str"),
    ("a://{x}", "y: str"),
    ("a://{x}", ""),
    ("a://{x}", "x: str, y: str"),
    ("a://{x}", "x: str, y: int = 1"),
    ("a://{x}", "x: str, ctx: Context"),
    ("a://{x}/{y}", "x: str"),
    ("a://{x}", "**rest"),
    ("a://{x*}", "x: str"),
    ("a://b{/x*}", "x: list[str]"),
    ("a://b{?x*}", "x: str = 'a'"),
    ("a://b{?x}", "x: str = 'a'"),
    ("a://{x}/{x}", "x: str"),
    ("a://{x,y}", "x: str, y: str"),
    ("a://{x}{y}", "x: str, y: str"),
    ("a://{+x}/{+y}", "x: str, y: str"),
    ("a://b{?x}{?y}", "x: str = 'a', y: str = 'b'"),
    ("a://{+x}", "x: str"),
    ("a://{x}{?y}", "x: str, y: int = 1"),
    ("a://{x}{?y}", "x: str, y: int"),
    ("a://{x-y}", "x_y: str"),
    ("a://fixed", ""),
    ("a://fixed", "x: str"),
    ("a://fixed", "x: str = 'a'"),
    ("a://fixed", "ctx: Context"),
]
RESULTS = [
    "int",
    "None",
    "dict",
    "list",
    "list[str]",
    "dict[str, Any]",
    "dict[str, int]",
    "str | None",
    "Any",
]
RESULTS += [
    "list[dict[str, Any]]",
    "list[dict]",
    "Literal['a', 'b']",
    "Point",
    "Shape",
    "list[Point]",
    "Colour",
]
RESULTS += [
    "Point | None",
    "dict[str, Point]",
    "Pair",
    "bytes",
    "Annotated[str, 'Text.']",
    "list[Colour]",
    "list[Any]",
]
DETAILS = """
from mcp.types import Annotations, Icon, ToolAnnotations
ICONS = [Icon(src="https://example.com/a.png", mimeType="image/png", sizes=["48x48"])]
@mcp.tool(annotations=ToolAnnotations(title="T", readOnlyHint=True), icons=ICONS, meta={"a": {"b": [1]}})
def hinted(): "Hinted."
@mcp.tool(annotations=ToolAnnotations(destructive_hint=False))
def snake(): "Snake."
@mcp.resource("a://b", annotations=Annotations(audience=["user"], priority=0.5), icons=ICONS, meta={"a": 1})
def item(): "Item."
@mcp.prompt(icons=ICONS)
def ask(): "Asks."
"""
OWN_DETAILS = {
    "fastmcp": """
@mcp.tool(annotations={"idempotentHint": True}, tags={"b", "a"}, output_schema={"type": "object"})
def given() -> int: "Given."
@mcp.tool(output_schema=None)
def bare() -> int: "Bare."
""",
    "arcade": """
from arcade_mcp_server.metadata import Behavior, ToolMetadata
@mcp.tool(metadata=ToolMetadata(behavior=Behavior(read_only=True, open_world=False)))
def hinted() -> str:
    "Hinted."
@mcp.tool(meta={"a": 1})
def marked():
    "Marked."
""",
    **dict.fromkeys(("mcp1", "mcp2"), "@mcp.tool(structured_output=False)\ndef bare() -> int: 'Bare.'\n"),
}
ADK_END = """
async def list_tools(ctx, params):
    return types.ListToolsResult(tools=[adk_to_mcp_tool_type(it) for it in tools])
mcp = Server("demo", on_list_tools=list_tools)
"""
LOW_LEVEL = """
from mcp import types
from mcp.server import Server
ASK = types.Prompt(name="ask", arguments=[types.PromptArgument(name="a", description="A.", required=True)])
LISTS = {
    "tools": [
        types.Tool(name=it.__name__.lower(), description=it.__doc__, inputSchema=it.model_json_schema())
        for it in (Point, Shape)
    ] + [
        types.Tool(
            name="full", inputSchema={"type": "object"}, outputSchema={"type": "object", "required": []},
            annotations=types.ToolAnnotations(readOnlyHint=True), _meta={"a": 1},
            icons=[types.Icon(src="a://b")],
        )
    ],
    "prompts": [ASK],
    "resources": [types.Resource(name="one", uri="a://b/c", description="One.")],
}
"""
LOW_LEVEL_ENDS = {
    "mcp1": """
mcp = Server("demo", instructions="Ask first.")
@mcp.list_tools()
async def tools(): return LISTS["tools"]
@mcp.list_prompts()
async def prompts(): return LISTS["prompts"]
@mcp.list_resources()
async def resources(): return LISTS["resources"]
""",
    "mcp2": """
async def tools(ctx, params): return types.ListToolsResult(tools=LISTS["tools"])
async def prompts(ctx, params): return types.ListPromptsResult(prompts=LISTS["prompts"])
async def resources(ctx, params): return types.ListResourcesResult(resources=LISTS["resources"])
mcp = Server("demo", on_list_tools=tools, on_list_prompts=prompts, on_list_resources=resources)
""",
}
FASTMCP_FORMS = {
    "mixin": '''
from fastmcp.contrib.mcp_mixin import MCPMixin, mcp_prompt, mcp_resource, mcp_tool
class Kit(MCPMixin):
    @mcp_tool(name="renamed", description="Given.")
    def first(self, a: int): ...
    @mcp_tool()
    def second(self, b: str = "b"):
        """Second."""
    @mcp_resource(uri="kit://one")
    def one(self):
        """One."""
    @mcp_prompt()
    def ask(self, topic: str):
        """Asks."""
    def helper(self): ...
Kit().register_all(mcp)
Kit().register_all(mcp, prefix="p")
Kit().register_tools(mcp, prefix="q", separator="-")
''',
    "copied": """
from fastmcp.tools import Tool
def base(a: int, b: str = "b"):
    "Base."
mcp.add_tool(Tool.from_tool(Tool.from_function(base), name="copy"))
mcp.add_tool(Tool.from_tool(Tool.from_function(base), description="Other."))
""",
    "subclass": """
from fastmcp.tools import Tool
class Echo(Tool):
    description: str = "Echoes."
    async def run(self, arguments): ...
mcp.add_tool(Echo(name="echo", parameters={"type": "object", "properties": {"a": {"type": "string"}}}))
""",
    "namespace": """
from fastmcp.server.transforms import Namespace
mcp.add_transform(Namespace("ns"))
@mcp.tool
def later(a: int): "Later."
@mcp.resource("a://b/{c}")
def item(c: str): "Item."
@mcp.prompt
def ask(): "Asks."
""",
}


def _parameter(rng, family, name, types):
    annotation, default = rng.choice(types)
    default = default if rng.random() < 0.5 else None
    styles = ["text", "default"] if family == "arcade" else ["plain", "plain", "text", "field", "default"]
    style = rng.choice(styles)
    if style == "text":
        annotation = f"Annotated[{annotation}, 'Bare text.']"
    elif style == "field":
        annotation = f"Annotated[{annotation}, Field(description='From a field.')]"
    elif style == "default":
        default = f"Field({default or '...'}, description='From a default.')"
    return f"{name}: {annotation}" + (f" = {default}" if default else "")


def _function(rng, family, name, types):
    parameters = [_parameter(rng, family, f"p{n}", types) for n in range(rng.randrange(4))]
    parameters = ["ctx: Context"] * (rng.random() < 0.2) + sorted(
        parameters, key=lambda it: (" = " in it, " = Field(..." not in it)
    )
    doc = rng.choice(DOCSTRINGS[1:] if family == "arcade" else DOCSTRINGS)
    signature = ", ".join(["*"] * bool(parameters and rng.random() < 0.1) + parameters)
    body = f'    """{doc}"""\n' * bool(doc) + "    return ''\n"
    return f"{rng.choice(['', 'async '])}def {name}({signature}) -> str:\n{body}"


def _tool(rng, family, owner, name):
    function = _function(rng, family, name, SIMPLE if family == "arcade" else SIMPLE + RICH)
    if family == "adk":
        return f"{function}tools.append(FunctionTool({name}))\n"
    text = "desc" if family == "arcade" else "description"
    options = rng.choice(["", "", f"name='{name}_x'", f"{text}='Given.'", f"{text}=''"])
    forms = [f"@{owner}.tool({options})\n{function}", f"{function}{owner}.tool({options})({name})\n"]
    if family != "fastmcp":
        forms.append(f"{function}{owner}.add_tool({name}, {options})\n")
    if family in ("fastmcp", "arcade"):
        forms += [f"@{owner}.tool\n{function}", f"{function}{owner}.tool({name}, {options})\n"]
    if family == "arcade":
        forms.append(f"@tool({options})\n{function}{owner}.add_tool({name})\n")
    return rng.choice(forms)


def _head(family):
    start = "tools = []" if family == "adk" else "mcp = Server('my_demo', instructions='Ask first.')"
    return f"{IMPORTS[family]}{TYPES}{start}\n"


def generated(family, seed):
    rng = random.Random(seed)
    owners = ["mcp", "child"] if family == "fastmcp" else ["mcp"]
    parts = [_head(family), *["child = Server('child')\n"] * (len(owners) - 1)]
    names = ["get_item", "camelCase", "get_HTTP_thing", "Run", "list2", "a_b_c"]
    parts += [_tool(rng, family, rng.choice(owners), name) for name in names]
    if family == "adk":
        return "".join(parts) + ADK_END
    for uri, parameter in (("data://fixed", ""), ("data://items/{p0}", "p0: str")):
        options = rng.choice(["", "name='named'", "description='Given.'", "mime_type='text/csv'"])
        parts.append(f"@{rng.choice(owners)}.resource({uri!r}, {options})\n")
        parts.append(f'def read{len(parameter)}({parameter}):\n    """{rng.choice(DOCSTRINGS)}"""\n')
    if family != "arcade":
        options = rng.choice(["", "name='named'", "description='Given.'"])
        parts.append(f"@{rng.choice(owners)}.prompt({options})\n{_function(rng, family, 'ask', SIMPLE)}")
    if family == "fastmcp":
        parts.append(rng.choice(["mcp.mount(child)\n", "mcp.mount(child, 'sub')\n"]))
    return "".join(parts)


def batch(family, pin, count):
    sources = {f"generated_{seed}": generated(family, seed) for seed in range(count)}
    if family not in ("arcade", "adk"):
        for number, (uri, parameters) in enumerate(TEMPLATES):
            declared = f"@mcp.resource({uri!r})\ndef read({parameters}): 'Reads.'\n"
            sources[f"template_{number}"] = f"{IMPORTS[family]}\nmcp = Server('demo')\n{declared}"
    if family == "fastmcp":
        sources |= {f"form_{name}": _head(family) + text for name, text in FASTMCP_FORMS.items()}
    if family in OWN_DETAILS:
        results = ["int", "list[str]", "Annotated[str, 'Text.']", "dict"] if family == "arcade" else RESULTS
        tools = (f"@mcp.tool()\ndef get_{n}() -> {it}: 'Gets.'\n" for n, it in enumerate(results))
        sources["results"] = _head(family) + "".join(tools)
        sources["details"] = _head(family) + DETAILS * (family != "arcade") + OWN_DETAILS[family]
    if family in LOW_LEVEL_ENDS:
        sources["low_level"] = TYPES + LOW_LEVEL + LOW_LEVEL_ENDS[family]
    if pin.startswith("fastmcp==2"):
        del sources["form_namespace"]  # transforms came with version 3
    return sources
