"""Edits to sources and manifests, for mutants and for fixes."""
