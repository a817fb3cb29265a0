"""The one error that users are meant to see."""

from collections.abc import Iterable


class UsageError(Exception):
    """The job could not be done (exit status 2). The message names the cause."""


class NoServerError(UsageError):
    """The sources were read, and hold no MCP server."""


def unknown_choice(what: str, given: str, choices: Iterable[str]) -> str:
    """The message for a mistyped name, with the nearest valid one."""
    import difflib

    valid = sorted(choices)
    nearest = difflib.get_close_matches(given, valid, n=1)
    advice = f"did you mean '{nearest[0]}'?" if nearest else f"expected one of: {', '.join(valid)}"
    return f"unknown {what} '{given}'; {advice}"
