"""Judges facts against declarative rules."""

from conformance.checking.engine import check_sources, read_path
from conformance.checking.rules import Rule
from conformance.checking.settings import Settings, load_settings

__all__ = ["Rule", "Settings", "check_sources", "load_settings", "read_path"]
