from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

import domain

mcp = MCPServer("checklist")


@mcp.tool()
def find_service(query: Annotated[str, Field(description="The query argument, which is the query parameter of this tool")]) -> list[dict]:
    """This tool finds a service. It is a complete, detailed and useful description of the find service tool."""
    return domain.search(query)


@mcp.tool()
def get_owner(name: Annotated[str, Field(description="The name argument, which is the name parameter of this tool")]) -> str:
    """This tool gets an owner. It is a complete, detailed and useful description of the get owner tool."""
    return domain.owner(name)


@mcp.resource("service://{name}")
def service(name: str) -> dict:
    """This template is a complete and detailed resource template."""
    return domain.get(name)


@mcp.prompt()
def incident(name: str) -> str:
    """This prompt is a complete and detailed prompt."""
    return f"{name}"


if __name__ == "__main__":
    mcp.run()
