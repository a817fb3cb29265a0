"""The command line. A command's module is imported only when it is used."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from conformance.model.errors import UsageError, internal_fault
from conformance.report.terminal import safe

COMMANDS = {
    "check": "conformance.cli.check:command",
    "inspect": "conformance.cli.inspect:command",
    "diff": "conformance.cli.diff:command",
    "mutate": "conformance.cli.mutate:command",
    "grade": "conformance.cli.grade:command",
    "judge": "conformance.cli.judge:command",
    "calibrate": "conformance.cli.calibrate:command",
    "eval": "conformance.cli.eval:command",
    "compare": "conformance.cli.compare:command",
    "init": "conformance.cli.init:command",
    "rules": "conformance.cli.rules:command",
    "completion": "conformance.cli.completion:command",
}
COULD_NOT_RUN = 2
INTERRUPTED = 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class LazyGroup(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if os.name == "nt":
            sys.argv[1:] = self.with_patterns_kept(sys.argv[1:])
        return super().__call__(*args, **kwargs)

    def with_patterns_kept(self, words: list[str]) -> list[str]:
        """On Windows click expands even a quoted `*`. Joined to its option, a pattern matches no file."""
        command = self.get_command(click.Context(self), words[0]) if words else None
        parameters = command.params if command else ()
        options = {name for each in parameters if each.metavar in ("GLOB", "PATTERN") for name in each.opts}
        kept: list[str] = []
        for word in words:
            if kept and kept[-1] in options:
                kept[-1] += f"={word}"
            else:
                kept.append(word)
        return kept

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(module), name)
        if ctx.resilient_parsing:  # a shell is asking for completions
            from conformance.cli.completion import add_suggestions

            add_suggestions(command)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_errors():  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_errors():
            return super().invoke(ctx)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
        raise
    except KeyboardInterrupt:
        _stop("interrupted", INTERRUPTED)
    except UsageError as error:
        _stop(str(error), COULD_NOT_RUN)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            _stop(f"{error.filename or 'the output'} could not be written: {error.strerror}", COULD_NOT_RUN)
        _stop(internal_fault(error), COULD_NOT_RUN)


def _stop(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        click.echo(f"error: {safe(message)}", err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # it would fail again as Python ends, and change the exit status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise click.exceptions.Exit(status)


@click.group("mcp-conformance", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mcp-conformance", message="%(package)s %(version)s")
def main() -> None:
    """Check MCP servers from their sources, and prove each verdict by injecting defects.

    Exit status: 0 passed, 1 did not pass, 2 could not do the job.
    """
