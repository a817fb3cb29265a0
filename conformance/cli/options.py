"""Options that several commands share, as decorators."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def formats_option(*formats: str) -> Callable[[F], F]:
    """`--format`, passed as `output_format`. The first format is the default."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default=formats[0],
        show_default=True,
        help="Form of the output.",
    )


def format_option(command: F) -> F:
    return formats_option("text", "json")(command)


def profile_option(command: F) -> F:
    return click.option(
        "--profile",
        metavar="NAME",
        default="default",
        show_default=True,
        help="Set of rules: minimal, default or workshop.",
    )(command)


def require_tool_option(command: F) -> F:
    return click.option(
        "--require-tool",
        "required_tools",
        metavar="NAME",
        multiple=True,
        help="A tool that each server must serve. May be repeated.",
    )(command)


def strict_option(command: F) -> F:
    return click.option("--strict", is_flag=True, help="Exit 1 on warnings and on what is left undecided.")(
        command
    )
