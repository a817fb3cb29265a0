from mcp.server.mcpserver import MCPServer

mcp = MCPServer("vitrine")


@mcp.tool()
def ping() -> str:
    """Indique si le serveur de catalogue est disponible."""
    return "pong"


if __name__ == "__main__":
    mcp.run()
