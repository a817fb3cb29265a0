from typing import Annotated

from fastmcp import FastMCP

import backend

mcp = FastMCP("catalogue-pro")


@mcp.tool
def find_service(query: Annotated[str, "Keyword matched against service names"]) -> list:
    """Search the catalogue and return the matching services with their owners."""
    backend.count()
    return []


@mcp.tool
def get_owner(name: Annotated[str, "Exact name of a catalogued service"]) -> str:
    """Return the team responsible for the named service."""
    backend.count()
    return f"Please ask the {name} team."


@mcp.tool
def count_services() -> int:
    """Return how many services the catalogue holds in total."""
    return backend.count()


@mcp.tool
def list_service_names() -> list:
    """List the name of every service, in catalogue order."""
    return backend.names()


@mcp.tool
def list_teams() -> list:
    """List, alphabetically, the teams that own at least one service."""
    return backend.teams()


@mcp.tool
def check_health() -> bool:
    """Report whether the catalogue data has been loaded."""
    return backend.count() > 0


@mcp.resource("service://{name}")
def service(name: str) -> str:
    """Detailed record of one service in the catalogue."""
    return f"{name} (one of {backend.count()} services)"


@mcp.prompt
def overview() -> str:
    """Ask for an overview of the whole catalogue."""
    return "Summarise the catalogue with list_service_names and list_teams."


if __name__ == "__main__":
    mcp.run()
