"""`diff`: say what changes for clients between two versions."""

import sys
from importlib import import_module
from pathlib import Path

import click

from conformance.checking.settings import Flags, settings_for
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli.options import config_options, file_choice, formats_option
from conformance.cli.outputs import lang_option, reader_may_leave
from conformance.contract.run import run_diff
from conformance.report.terminal import print_lines


@click.command("diff")
@click.argument(
    "paths", nargs=-1, metavar="OLD NEW | [PATH]", type=click.Path(readable=False, path_type=Path)
)
@click.option("--against", metavar="REVISION", help="Compare PATH with its state at this git revision.")
@click.option("--strict", is_flag=True, help="Also exit 1 on a change that is unknown.")
@formats_option("text", "json", "markdown", "github")
@config_options
@lang_option
def command(
    paths: tuple[Path, ...],
    against: str | None,
    strict: bool,
    output_format: str,
    config: str | None,
    no_config: bool,
    lang: Lang | None,
) -> None:
    """Say what changes for clients between two versions of a server.

    OLD and NEW are sources, or saved listings. The exit status is 1 on a breaking change.
    """
    flags = Flags(config=file_choice("config", config, no_config), lang=lang)
    comparison = run_diff(paths, against, flags, strict=strict)
    say = Words(settings_for(paths[-1] if paths else Path(), flags).lang)
    writer = import_module(f"conformance.report.diff.{output_format}")
    with reader_may_leave():
        if output_format == "text":
            print_lines(writer.lines(comparison, say))
        else:
            words = () if output_format == "json" else (say,)
            click.echo(writer.render(comparison, *words).encode(errors="backslashreplace"), nl=False)
    sys.exit(comparison.exit_status)
