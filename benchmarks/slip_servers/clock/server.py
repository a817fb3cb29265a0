import asyncio
import json
from datetime import UTC, datetime

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

server = Server("clock", version="1.0")
SCHEMA = {"type": "object", "properties": {}}


@server.list_tools()
async def list_tools() -> list[types.Tool]:
    return [types.Tool(name="get_time", description="Give the present time in UTC.", inputSchema=SCHEMA)]


@server.call_tool()
async def call_tool(name: str, arguments: dict) -> list[types.TextContent]:
    return [types.TextContent(type="text", text=json.dumps(datetime.now(UTC).isoformat()))]


async def main() -> None:
    options = server.create_initialization_options()
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, options, raise_exceptions=False)


if __name__ == "__main__":
    asyncio.run(main())
