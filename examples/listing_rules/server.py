from fastmcp import FastMCP

mcp = FastMCP("teams")
TEAMS = {"billing": "Invoices and payments", "search": "The product index"}


@mcp.tool(annotations={"readOnlyHint": True})
def list_teams() -> list[str]:
    """List the name of every team."""
    return sorted(TEAMS)


@mcp.tool(annotations={"destructiveHint": True})
def delete_team(name: str) -> str:
    """Delete one team for good, and tell what it was in charge of.

    Args:
        name: The exact name of the team.
    """
    return TEAMS.pop(name)
