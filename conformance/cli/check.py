"""`check`: judge servers against a profile."""

import sys

import click

from conformance.check import check_paths, load_settings
from conformance.cli.options import format_option, profile_option, require_tool_option, strict_option
from conformance.report.json import check_document, print_json


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@profile_option
@require_tool_option
@strict_option
@click.option(
    "--min-score", type=float, metavar="N", help="Also fail a server that scores under N out of 10."
)
@format_option
def command(
    paths: tuple[str, ...],
    profile: str,
    required_tools: tuple[str, ...],
    strict: bool,
    min_score: float | None,
    output_format: str,
) -> None:
    """Check the servers under each PATH, without running them."""
    settings = load_settings(profile, required_tools=required_tools, strict=strict, min_score=min_score)
    report = check_paths(paths, settings)
    if output_format == "json":
        print_json(check_document(report))
    else:
        from conformance.report.check_text import print_report

        print_report(report, settings)
    sys.exit(report.exit_status)
