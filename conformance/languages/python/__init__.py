"""Python: FastMCP, the official SDK, and the frameworks built on them."""
