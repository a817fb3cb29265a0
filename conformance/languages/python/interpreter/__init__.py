"""A small, bounded interpreter of the project's own code. It runs nothing: see docs/reference/reading.md."""
