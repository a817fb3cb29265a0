"""Python: FastMCP, the official SDK, and the frameworks built on them."""

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt")
