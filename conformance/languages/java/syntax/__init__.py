"""Parses Java, and lists what each file declares."""
