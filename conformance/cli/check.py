"""`check`: judge servers against a profile."""

import sys

import click
from msgspec.structs import replace

from conformance.check import check_paths, load_settings
from conformance.check.wording import Lang
from conformance.cli.options import profile_option, require_tool_option, strict_option
from conformance.cli.outputs import lang_option, output_options, plan_outputs, write_outputs


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@profile_option
@require_tool_option
@strict_option
@click.option(
    "--min-score", type=float, metavar="N", help="Also fail a server that scores under N out of 10."
)
@lang_option
@output_options
def command(
    paths: tuple[str, ...],
    profile: str,
    required_tools: tuple[str, ...],
    strict: bool,
    min_score: float | None,
    lang: Lang | None,
    output_format: str,
    output: str | None,
    reports: tuple[str, ...],
) -> None:
    """Check the servers under each PATH, without running them."""
    outputs = plan_outputs(output_format, output, reports)
    settings = load_settings(profile, required_tools=required_tools, strict=strict, min_score=min_score)
    settings = replace(settings, lang=lang or settings.lang)
    report = check_paths(paths, settings)
    write_outputs(outputs, report, settings)
    sys.exit(report.exit_status)
