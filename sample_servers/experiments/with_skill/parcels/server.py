from typing import Annotated

from fastmcp import FastMCP

mcp = FastMCP("parcels")
PARCELS: dict[str, str] = {}


@mcp.tool
def track_parcel(number: Annotated[str, "Tracking number on the label"]) -> str:
    """Track a parcel by its number."""
    return PARCELS.get(number, "No parcel was found.")
