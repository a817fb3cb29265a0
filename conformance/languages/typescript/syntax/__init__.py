"""Parsing, and what can be told from one file's text."""
