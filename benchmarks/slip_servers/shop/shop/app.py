from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.mcpserver import MCPServer

from .config import HOME, NAME
from .tools import register


@asynccontextmanager
async def lifespan(server: MCPServer) -> AsyncIterator[dict]:
    state = {"home": HOME}
    yield state


def create_server() -> MCPServer:
    server = MCPServer(NAME, lifespan=lifespan)
    register(server, page_size=10)
    return server
