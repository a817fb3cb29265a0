"""Check MCP servers from their sources, and prove each verdict by injecting defects.

The names in `__all__` are the public interface. Every module of the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = [
    "Argument",
    "Change",
    "CheckResult",
    "DiffResult",
    "Finding",
    "InspectResult",
    "Location",
    "Mutant",
    "MutateResult",
    "Primitive",
    "Server",
    "UsageError",
    "check",
    "diff",
    "inspect",
    "mutate",
]

if TYPE_CHECKING:
    from conformance.api import (
        Argument,
        Change,
        CheckResult,
        DiffResult,
        Finding,
        InspectResult,
        Location,
        Mutant,
        MutateResult,
        Primitive,
        Server,
        check,
        diff,
        inspect,
        mutate,
    )
    from conformance.model.errors import UsageError


def __getattr__(name: str) -> Any:
    """The interface is imported on first use, so that the command line starts without it."""
    if name in __all__:
        return getattr(import_module("conformance.api"), name)
    raise AttributeError(f"module 'conformance' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
