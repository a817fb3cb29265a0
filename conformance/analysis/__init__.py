"""Joins function summaries over all their callers. It knows no language."""
