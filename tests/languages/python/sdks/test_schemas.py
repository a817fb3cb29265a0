"""Whole schemas and MIME types, as `inspect --format mcp` gives them, against what the real SDK serves."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.languages import read
from conformance.model.protocol import UNKNOWN, resource_shape, tool_shape
from conformance.source.tree import Tree
from tests.languages.python.sdks.servers import IMPORTS, TYPES

MODELS = '''
from dataclasses import field
from decimal import Decimal
from pathlib import Path
from typing import ClassVar, Dict, Generic, List, Sequence, TypeVar
import annotated_types as at
import pydantic as p
from mcp.types import CallToolResult, TextContent
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema, WithJsonSchema
class Closed(BaseModel):
    model_config = p.ConfigDict(extra="forbid", json_schema_extra={"examples": [{"a": 1}]})
    a: int
    LIMIT: ClassVar[int] = 3
    def double(self): return 2 * self.a
class Child(Closed):
    model_config = p.ConfigDict(frozen=True)
    tags: list[str] = Field(default_factory=list)
class Heir(Point, extra="allow"):
    secret: str = Field("", exclude=True)
class Old(BaseModel):
    a: int = Field(alias="A")
    b: int = Field(1, serialization_alias="B", validation_alias=p.AliasChoices("bb", "b"))
    class Config:
        extra = "allow"
class Camel(BaseModel):
    model_config = p.ConfigDict(alias_generator=to_camel)
    first_name: str
class Node(BaseModel):
    children: list["Node"] = []
@dataclass
class Row:
    """A row."""
    at: Annotated[Point, Field(description="Where.")]
    cells: list[int] = field(default_factory=list)
    width: int = field(default=3)
class Loose(TypedDict, total=False):
    """Any of these."""
    a: Annotated[int, Field(description="A.")]
class Sum(BaseModel):
    a: int
    @p.computed_field
    @property
    def b(self) -> int: return 1
class Hidden(BaseModel):
    a: int
    b: SkipJsonSchema[int] = 1
class Cat(BaseModel):
    kind: Literal["cat"]
class Dog(BaseModel):
    kind: Literal["dog"]
T = TypeVar("T")
class Page(BaseModel, Generic[T]):
    items: list[T]
class Names(p.RootModel[list[str]]): pass
'''
BOTH = """str; int | None; bytes; Any; dict; list; Dict; List; Dict[str, Any]; dict[str, Any]; dict[int, str]
dict[Colour, int]; dict[Literal['a', 'b'], int]; list[Any]; List[Dict[str, Any]]; Sequence[str]; set[int]
tuple[int, str]; tuple[Any, ...]; Literal['a', 'b']; Colour; Point; Shape; Options; Pair; Row; Loose; Closed
Child; Heir; Old; Camel; Node; list[Node]; tuple[Node, Point]
list[Row]; Point | None; Point | Pair | str; dict[str, Point]
Optional[Dict[str, Any]]; str | Path; list[int] | List[int]; datetime.datetime; list[p.PositiveInt]
Annotated[str, Field(description='Text.')]; Annotated[int, at.Gt(0), at.Le(9)]; p.conint(ge=1)"""
INPUTS = """p.confloat(gt=0, lt=1) | None; p.constr(min_length=1, pattern='^a', strip_whitespace=True)
p.conlist(int, min_length=1); p.NonNegativeFloat; p.StrictBool; p.SecretStr; p.AnyHttpUrl; p.HttpUrl
p.FilePath; p.UUID4; p.AwareDatetime; Annotated[str, p.StringConstraints(max_length=3, to_lower=True)]
Annotated[list[int], at.Len(0, 3)]; Annotated[str, at.MinLen(2)]; Annotated[int, at.Interval(ge=1, le=2)]
Annotated[str, WithJsonSchema({'type': 'string', 'description': 'Given.'})]; int | SkipJsonSchema[None]
Hidden
Annotated[int, WithJsonSchema({'type': 'string'}, mode='serialization')]; Sum
Annotated[int, Field(deprecated=True)]; Annotated[int, p.BeforeValidator(int), Field(ge=1)]
Annotated[list[str] | None, p.BeforeValidator(list)]
Annotated[int | None, p.AfterValidator(int), Field(le=1)]; Annotated[int, Field(le=1), p.AfterValidator(int)]
Annotated[int, p.BeforeValidator(int)] = Field(3, ge=1); Point = Field(description='Here.')
Colour = Field(Colour.RED, description='Which.'); Shape | None = None; float = 1
str = Field(default=None); list[Colour] = [Colour.RED]; dict = Field(default_factory=dict)
Annotated[str, p.AfterValidator(str), Field(max_length=2)]"""
# These may be unknown, but not wrong.
HARD = """Annotated[int, Field(description='Kept.'), WithJsonSchema({'type': 'number'})]
Decimal; Page[int]; Names; Sum; list[TextContent]; Annotated[Cat | Dog, Field(discriminator='kind')]
Annotated[int, p.PlainValidator(int)]; Annotated[Point, Field(description='Here.')]
Annotated[int | float, Field(ge=0)]; Annotated[str | list[str], Field(min_length=1)]"""
OTHERS = """
import inspect, typing
def original(a: Annotated[int, "Dropped."], hidden: str = "") -> Point: ...
def adapted(**given): ...
hints, signature = typing.get_type_hints(original), inspect.signature(original)
adapted.__annotations__ = {"a": Annotated[hints["a"], Field(description="Added.")]}
adapted.__signature__ = signature.replace(
    parameters=[signature.parameters["a"].replace(annotation=adapted.__annotations__["a"])]
)
mcp.tool()(adapted)
@mcp.resource("data://plain")
def plain() -> dict: ...
@mcp.resource("ui://page")
def page() -> str: ...
@mcp.resource("data://given", mime_type="text/csv")
def given() -> str: ...
@mcp.resource("data://rows/{key}")
def rows(key: str) -> bytes: ...
"""


def forms(*texts):
    return [form for text in texts for line in text.splitlines() for form in line.split("; ")]


SIGNATURES = {
    "(value)": True,
    **{f"(value: {it})": False for it in forms(HARD)},
    **{f"() -> {it}": False for it in forms(HARD, "CallToolResult; Annotated[CallToolResult, Point]")},
    **{f"(value: {it})": True for it in forms(BOTH, INPUTS)},
    **{f"() -> {it}": True for it in forms(BOTH, "None")},
}


def untitled(schema):
    if isinstance(schema, dict):
        return {key: untitled(it) for key, it in schema.items() if key != "title"}
    return [untitled(it) for it in schema] if isinstance(schema, list) else schema


def differences(python, family, pin, folder):
    # That release cannot list a model that contains itself.
    usable = [it for it in SIGNATURES if "Node" not in it or pin != "fastmcp==2.14.7"]
    signatures = {f"t{rank}": signature for rank, signature in enumerate(usable)}
    tools = [f"@mcp.tool()\ndef {name}{signature}: ..." for name, signature in signatures.items()]
    source = "\n".join([IMPORTS[family], TYPES, MODELS, "mcp = Server('s')", *tools, OTHERS])
    (folder / "server.py").write_text(source)
    subprocess.run([python, "-P", Path(__file__).with_name("lister.py"), folder], check=True, timeout=300)
    served = json.loads((folder / "served.json").read_text())["server"]
    assert "refused" not in served, served
    (server,) = read(Tree.of({"server.py": source, "requirements.txt": pin})).servers
    ours = {it.name: tool_shape(it) for it in server.tools}
    ours |= {it.name: resource_shape(it) for it in server.resources}
    found = []
    for theirs in (*served["tools"], *served["resources"], *served["resource_templates"]):
        shape, form = ours[theirs["name"]], signatures.get(theirs["name"], theirs["name"])
        if shape.get("_meta", {}).get(UNKNOWN) and not SIGNATURES.get(form, True):
            continue
        found += [
            f"{form}: {key}: read {shape.get(key)}, served {untitled(theirs.get(key))}"
            for key in ("inputSchema", "outputSchema", "mimeType")
            if untitled(shape.get(key)) != untitled(theirs.get(key))
        ]
    return found


@pytest.mark.parametrize(("family", "pin"), [("mcp2", "mcp"), ("fastmcp", "fastmcp")])
def test_the_installed_sdks(family, pin, tmp_path):
    assert differences(sys.executable, family, pin, tmp_path) == []


@pytest.mark.download
@pytest.mark.parametrize(
    ("family", "pin"),
    [("mcp1", "mcp==1.30.0"), ("fastmcp", "fastmcp==2.14.7"), ("fastmcp", "fastmcp==3.4.16")],
)
def test_other_sdks(family, pin, tmp_path):
    uv, python = Path(sys.executable).with_name("uv"), tmp_path / "env/bin/python"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, tmp_path / "env"], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", python, pin], check=True)
    assert differences(python, family, pin, tmp_path) == []
