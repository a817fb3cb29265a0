"""`inspect`: list what servers would serve."""

import json
import sys

import click

from conformance.checking.engine import read_listing
from conformance.checking.isolation import isolated
from conformance.checking.settings import Flags, settings_for
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli.options import config_options, file_choice, formats_option
from conformance.cli.outputs import lang_option
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.facts import Reading
from conformance.report.inspect.json import inspect_document
from conformance.report.inspect.listing import problems
from conformance.report.json import print_json
from conformance.report.terminal import place, print_lines, safe


@click.command("inspect")
@click.argument("path")
@formats_option("text", "json", "mcp")
@click.option("--server", "server_name", metavar="NAME", help="List only the server of this name.")
@config_options
@lang_option
def command(
    path: str,
    output_format: str,
    server_name: str | None,
    config: str | None,
    no_config: bool,
    lang: Lang | None,
) -> None:
    """List what the servers under PATH would serve, without running them."""
    settings = settings_for(path, Flags(config=file_choice("config", config, no_config), lang=lang))
    reading = isolated(read_listing, path, settings)
    if server_name is not None:
        reading = _only(reading, server_name)
    if output_format == "mcp":
        _print_protocol(reading)
    elif output_format == "json":
        print_json(inspect_document(reading))
    else:
        from conformance.report.inspect.text import listing_lines

        print_lines(listing_lines(reading, Words(settings.lang)))
    sys.exit(1 if problems(reading) else 0)


def _only(reading: Reading, name: str) -> Reading:
    chosen = tuple(server for server in reading.servers if server.name == name)
    if reading.servers and not chosen:
        raise UsageError(unknown_choice("server", name, {server.name for server in reading.servers}))
    return Reading(chosen) if chosen else reading


def _print_protocol(reading: Reading) -> None:
    from conformance.report.inspect.mcp import gaps, mcp_document

    if len(reading.servers) > 1:
        found = ", ".join(f"{server.name} ({server.location.path})" for server in reading.servers)
        raise UsageError(f"--format mcp lists one server; give --server or a narrower path. Found: {found}")
    notes = [f"{place(problem.location)}: not read: {problem.detail}" for problem in problems(reading)]
    for document in map(mcp_document, reading.servers):
        click.echo(json.dumps(document, indent=2))
        notes += gaps(document)
    for note in notes:
        click.echo(safe(note), err=True)
