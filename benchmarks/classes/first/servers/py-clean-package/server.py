from dataclasses import asdict

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

from catalogue.domain import Service, UnknownService
from catalogue.storage import load_catalogue

mcp = FastMCP("service-catalogue")
catalogue = load_catalogue()


@mcp.tool(annotations={"readOnlyHint": True})
def find_service(keyword: str) -> list[Service]:
    """Search services by name or purpose. Returns every match, or an empty list.

    Args:
        keyword: Case-insensitive word to look for, such as "invoices".
    """
    return catalogue.search(keyword)


@mcp.tool(annotations={"readOnlyHint": True})
def get_owner(name: str) -> str:
    """Return the team that owns a service. Use find_service first if the name is uncertain.

    Args:
        name: Exact service name, such as "billing".
    """
    try:
        return catalogue.get(name).owner
    except UnknownService as error:
        raise ToolError(str(error)) from error


@mcp.resource("service://{name}", mime_type="application/json")
def service_record(name: str) -> dict:
    """Full record of one service: name, purpose and owning team."""
    return asdict(catalogue.get(name))


@mcp.prompt
def triage(symptom: str) -> str:
    """Work out which team should hear about a symptom.

    Args:
        symptom: What the user observed, in their own words.
    """
    return f"A user reports: {symptom}. Use find_service, then get_owner, and say whom to contact."


if __name__ == "__main__":
    mcp.run()
