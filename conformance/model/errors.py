"""The one error that users are meant to see."""

import os
from collections.abc import Iterable

DEBUG_VARIABLE = "MCP_CONFORMANCE_DEBUG"


class UsageError(Exception):
    """The job could not be done (exit status 2). The message names the cause."""


class NoServerError(UsageError):
    """The sources were read, and hold no MCP server."""


class UnfinishedError(UsageError):
    """The analysis of a path broke down, or was stopped."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def internal_fault(error: Exception) -> str:
    """The message for a bug of ours. It is raised again for whoever asked for the traceback."""
    if os.environ.get(DEBUG_VARIABLE) == "1":
        raise error
    return f"internal fault ({type(error).__name__}: {error}); set {DEBUG_VARIABLE}=1 for the traceback"


def unknown_choice(what: str, given: str, choices: Iterable[str]) -> str:
    """The message for a mistyped name, with the nearest valid one."""
    import difflib

    valid = sorted(choices)
    nearest = difflib.get_close_matches(given, valid, n=1)
    advice = f"did you mean '{nearest[0]}'?" if nearest else f"expected one of: {', '.join(valid)}"
    return f"unknown {what} '{given}'; {advice}"
