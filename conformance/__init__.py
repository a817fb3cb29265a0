"""Check MCP servers from their sources, and prove each verdict by injecting defects."""

__all__: list[str] = []
