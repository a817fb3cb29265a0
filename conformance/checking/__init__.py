"""Judges facts against declarative rules."""

from conformance.checking.engine import check_sources, check_tree, read_path
from conformance.checking.rules import Rule
from conformance.checking.settings import Settings, load_settings

check_paths = check_sources  # a former name

__all__ = ["Rule", "Settings", "check_sources", "check_tree", "load_settings", "read_path"]
