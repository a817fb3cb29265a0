"""Judges facts against declarative rules."""

from conformance.check.engine import check_paths, check_tree, read_path
from conformance.check.rules import Rule
from conformance.check.settings import Settings, load_settings

__all__ = ["Rule", "Settings", "check_paths", "check_tree", "load_settings", "read_path"]
