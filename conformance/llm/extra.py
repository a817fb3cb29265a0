"""Imports from the optional `llm` extra."""

import importlib
from types import ModuleType

from conformance.model.errors import UsageError


def import_extra(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise UsageError(
            f"this needs the optional 'llm' extra ({error}). In the folder of mcp-conformance, run "
            "`pip install '.[llm]'`, or `uv tool install --force '.[llm]'`"
        ) from None
