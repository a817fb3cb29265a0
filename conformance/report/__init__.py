"""Renders results, one module per output format."""
