"""Starts a project in the interpreter, and turns what its servers registered into facts."""
