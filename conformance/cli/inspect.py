"""`inspect`: list what servers would serve."""

import sys

import click

from conformance.check import read_path
from conformance.cli.options import format_option
from conformance.report.inspect_json import inspect_document
from conformance.report.json import print_json
from conformance.report.listing import problems
from conformance.report.terminal import print_lines


@click.command("inspect")
@click.argument("path")
@format_option
def command(path: str, output_format: str) -> None:
    """List what the servers under PATH would serve, without running them."""
    _, reading = read_path(path)
    if output_format == "json":
        print_json(inspect_document(reading))
    else:
        from conformance.report.inspect_text import listing_lines

        print_lines(listing_lines(reading))
    sys.exit(1 if problems(reading) else 0)
