"""Options that several commands share, as decorators."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from conformance.cli.destinations import guards_output
from conformance.model.errors import UsageError

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(readable=False)  # for shell completion; whoever opens it says what is wrong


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


def output_option(command: F) -> F:
    return click.option(
        "--output", metavar="FILE", type=FILE, help="Write the report to FILE instead of the standard output."
    )(guards_output(command))


def profile_option(command: F) -> F:
    return click.option(
        "--profile",
        metavar="NAME",
        help="Set of rules: minimal, default, recommended, all, workshop or one of your own.  "
        "[default: default]",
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
    """None when neither form is given."""
    return click.option(
        "--strict/--no-strict", default=None, help="Exit 1 on warnings and on what is left undecided."
    )(command)


def selection_options(command: F) -> F:
    for flag, text in (("--ignore", "Leave this rule out."), ("--select", "Run only this rule.")):
        command = click.option(
            flag, metavar="RULE", multiple=True, callback=_split, help=f"{text} May be repeated."
        )(command)
    return command


def _split(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part.strip() for value in values for part in value.split(","))


def config_options(command: F) -> F:
    """Passes `config` and `no_config`, which `file_choice` takes."""
    command = click.option("--no-config", is_flag=True, help="Read no configuration file.")(command)
    return click.option(
        "--config", metavar="FILE", type=FILE, help="Use this configuration instead of the nearest one."
    )(command)


def file_choice(name: str, given: str | None, refused: bool) -> str | bool:
    """From `--NAME FILE` and `--no-NAME`: the file, or whether to use the usual one."""
    if given is not None and refused:
        raise UsageError(f"--{name} and --no-{name} do not go together")
    return not refused if given is None else given
