"""Frozen facts, findings and errors shared by every layer. No I/O."""
