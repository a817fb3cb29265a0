from fastmcp import FastMCP

mcp = FastMCP("parcels")
PARCELS: dict[str, str] = {}


@mcp.tool(name="trackParcel")
def track_parcel(number: str) -> str:
    return PARCELS.get(number, "No parcel was found.")
