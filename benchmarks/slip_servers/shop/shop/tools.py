from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from . import config


def register(server: MCPServer, page_size: int = config.PAGE_SIZE) -> None:
    @server.tool(title="Search")
    def search_products(words: Annotated[str, Field(description="Words of the product's name")]) -> list[str]:
        """Find the products whose name holds some words."""
        return words.split()[:page_size]
