import json
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

import store

Keyword = Annotated[str, Field(description="Word to look for in names and descriptions")]
ServiceName = Annotated[str, Field(description="Service id as listed by find_service")]

app = MCPServer("ops-lookup")


@app.tool()
async def find_service(keyword: Keyword) -> str:
    """Look up services by keyword; returns one line per match."""
    return "\n".join(f"{s['name']}: {s['description']}" for s in store.search(keyword))


@app.tool()
async def get_owner(service: ServiceName) -> str:
    """Tell which team to page when a service is down."""
    return store.get(service)["owner"]


@app.resource("service://{name}")
async def card(name: str) -> str:
    """Everything we know about a service, as JSON."""
    return json.dumps(store.get(name))


@app.prompt()
def page_team(service: ServiceName) -> str:
    """Write a page for the on-call team of a service."""
    return f"{service} is down. Call get_owner, then write a two-line page for that team."


if __name__ == "__main__":
    app.run()
