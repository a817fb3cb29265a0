from fastmcp import FastMCP

mcp = FastMCP("teams")
TEAMS = ["billing", "search"]


@mcp.tool
def list_teams() -> list[str]:
    """List the name of every team."""
    return TEAMS


if __name__ == "__main__":
    print("Starting the server")
    mcp.run()
