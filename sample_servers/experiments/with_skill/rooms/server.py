from typing import Annotated

from fastmcp import FastMCP

mcp = FastMCP("rooms")
ROOMS: dict[str, str] = {}


@mcp.tool
def find_room(code: Annotated[str, "Code of the room, such as B12"]) -> str:
    """Find a meeting room by its code."""
    return ROOMS.get(code, "No room was found.")
