"""The official Java SDK."""
