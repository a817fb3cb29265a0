"""Listings that a server makes from records, by hand, or from an API description."""

import asyncio

import pytest

from tests.languages.python.support import UNKNOWN, server_of, standing

HEAD = """\
import abc, asyncio, collections, dataclasses, enum, inspect, itertools, typing
from mcp.server import Server
from mcp.server.fastmcp import FastMCP
from mcp.types import Tool
from pydantic import BaseModel, Field
def tool(name): return Tool(name=name, inputSchema={})
"""
RECORDS = """
Pair = collections.namedtuple("Pair", "name schema")
class Typed(typing.NamedTuple):
    name: str
    schema: dict
@dataclasses.dataclass
class Plain:
    name: str
class Model(BaseModel):
    name: str = Field("default", alias="id")
class Catalog(BaseModel):
    tools: list[Model]
class Fixed(Tool):
    name: str = "a"
class Names(enum.Enum):
    A = "a"
class Base(abc.ABC):
    @abc.abstractmethod
    def run(self): ...
class a(Base):
    def run(self): ...
async def later(): return [tool("a")]
server = Server("demo")
@server.list_tools()
async def listing():
    return """


@pytest.mark.parametrize(
    "tools",
    [
        "[tool(Pair('a', {}).name)]",
        "[tool(name) for name, _ in [Typed('a', {})]]",
        "[Tool(**dataclasses.asdict(Plain('a')))]",
        "[Tool(**Model(name='a').model_dump())]",
        "[tool(it.name) for it in Catalog.model_validate({'tools': [{'name': 'a'}]}).tools]",
        "[Tool(**tool('a').model_dump())]",
        "[Tool.model_construct(name='a')]",
        "[Fixed()]",
        "[tool(it.value) for it in Names.__members__.values()]",
        "[tool(it.__name__) for it in (Base, a) if not inspect.isabstract(it)]",
        "sum(await asyncio.gather(later()), [])",
        "await asyncio.wait_for(later(), 3)",
        "[tool(x + y) for x, y in itertools.product('a', [''])]",
    ],
)
def test_a_name_is_followed_through_records(tools):
    assert standing(server_of(RECORDS + tools, HEAD)) == ["a"]


def test_a_key_that_may_be_an_alias_leaves_the_field_unknown():
    assert standing(server_of(RECORDS + "[tool(Model.model_validate({'id': 'a'}).name)]", HEAD)) == [UNKNOWN]


def test_a_subclass_adds_to_its_declared_tools():
    source = """
        class Own(FastMCP):
            async def list_tools(self):
                return [*await super().list_tools(), tool("extra")]
        mcp = Own("demo")
        @mcp.tool()
        def declared(): ...
    """
    assert standing(server_of(source, HEAD)) == ["declared", "extra"]


def test_the_inner_server_may_be_given_the_listing():
    source = """
        mcp = FastMCP("demo")
        @mcp._mcp_server.list_tools()
        async def listing():
            return [tool("a")]
    """
    assert standing(server_of(source, HEAD)) == ["a"]


def operation(**fields):
    return {"responses": {"200": {"description": "Done."}}, **fields}


DOCUMENT = {
    "openapi": "3.1.0",
    "info": {"title": "Shop", "version": "1"},
    "servers": [{"url": "http://shop.invalid"}],
    "paths": {
        "/orders": {
            "post": operation(operationId="orders.add__v2"),
            "get": operation(operationId="orders-add"),
        },
        "/stock/all": {"get": operation(), "put": operation(summary="Set the (whole) stock.")},
        "/long": {"get": operation(operationId="x" * 70), "delete": operation(operationId="old")},
    },
}


def from_openapi(options):
    source = f"from fastmcp import FastMCP\nmcp = FastMCP.from_openapi({DOCUMENT}, {options})"
    return standing(server_of(source, head=""))


def test_operations_are_named_as_fastmcp_names_them():
    from fastmcp import FastMCP

    served = asyncio.run(FastMCP.from_openapi(DOCUMENT, mcp_names={"old": "new"}).list_tools())
    assert from_openapi("mcp_names={'old': 'new'}") == [it.name for it in served]


def test_mapped_routes_are_unknown():
    assert from_openapi("route_map_fn=lambda route, kind: kind") == [UNKNOWN]
