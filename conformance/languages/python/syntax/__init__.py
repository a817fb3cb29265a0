"""Parses Python, and finds places in the parse."""
