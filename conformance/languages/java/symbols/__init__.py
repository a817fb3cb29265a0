"""Resolves the names of types, fields and methods."""
