"""A small, bounded interpreter of the project's own code. It runs nothing: see docs/reference/reading.md.

Each module adds one layer to the one before: machine, objects, calls, expressions, statements, modules.
"""
