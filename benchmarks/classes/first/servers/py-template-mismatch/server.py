from typing import Annotated

import fastmcp
from pydantic import Field

import logic

mcp = fastmcp.FastMCP("Catalog")


@mcp.tool()
async def find_service(term: Annotated[str, Field(description="Piece of the service name to match")]) -> list:
    """Return all catalog entries whose name contains the term."""
    return logic.matching(term)


@mcp.tool()
async def get_owner(service_name: Annotated[str, Field(description="Exact name, as listed by find_service")]) -> str:
    """Return the team that maintains one service."""
    return logic.record(service_name)["owner"]


@mcp.resource("service://{name}")
async def service_card(service_name: str) -> dict:
    """Catalog card of a service, with its purpose and team."""
    return logic.record(service_name)


@mcp.prompt()
def review(service_name: Annotated[str, Field(description="Service under review")]) -> str:
    """Start an ownership review of a service."""
    return f"Check that the owner of {service_name} is still right."


if __name__ == "__main__":
    mcp.run()
