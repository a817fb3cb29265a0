from fastmcp import FastMCP

mcp = FastMCP("trains")
TRAINS: dict[str, str] = {}


@mcp.tool
def list_trains(station: str) -> str:
    """List the trains that leave a station."""
    return TRAINS.get(station, "No train was found.")
