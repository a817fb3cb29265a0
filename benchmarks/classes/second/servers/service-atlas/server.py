from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from atlas import Atlas, UnknownService

atlas = Atlas.load()

mcp = MCPServer("service-atlas")


@mcp.tool()
def find_service(query: Annotated[str, Field(description="Part of a service name or description, e.g. invoice")]) -> list[dict]:
    """Search the catalogue by keyword and return the matching services with their purpose and owner."""
    return atlas.search(query)


@mcp.tool()
def get_owner(name: Annotated[str, Field(description="Exact service name, e.g. billing")]) -> str:
    """Return the team that owns a service, given its exact name."""
    try:
        return atlas.get(name)["owner"]
    except UnknownService as error:
        raise ToolError(f"No service {name!r}; try find_service.") from error


@mcp.resource("service://{name}")
def service(name: str) -> dict:
    """Full catalogue record of one service."""
    return atlas.get(name)


@mcp.prompt()
def incident(name: str) -> str:
    """Draft an incident notice for the owner of a service."""
    return f"Find the owner of {name} and draft an incident notice."


if __name__ == "__main__":
    mcp.run()
