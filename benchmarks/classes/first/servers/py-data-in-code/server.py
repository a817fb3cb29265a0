from typing import Annotated
from fastmcp import FastMCP
from store import lookup, search

mcp = FastMCP("services")

@mcp.tool(description="Finds services by part of their name and returns their purpose and team.")
def find_service(text: Annotated[str, "Part of a service name, e.g. bill"]) -> dict:
    return search(text)

@mcp.tool(description="Says which team looks after the given service.")
def get_owner(name: Annotated[str, "Full service name, e.g. mailer"]) -> str:
    return lookup(name)["owner"]

@mcp.resource("service://{name}", description="Purpose and team of one service.")
def service(name: str) -> dict:
    return lookup(name)

@mcp.prompt(description="Asks for a short handover note about a service.")
def handover(name: Annotated[str, "Service being handed over"]) -> str:
    return "Write a handover note for " + name


if __name__ == "__main__":
    mcp.run()
