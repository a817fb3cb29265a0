"""Quarkus MCP Server."""
