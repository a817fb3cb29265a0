"""Models of the MCP frameworks, which record what start-up code registers."""
