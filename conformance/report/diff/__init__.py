"""The reports of `diff`, one module for each format."""
