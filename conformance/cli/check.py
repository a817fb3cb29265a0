"""`check`: judge servers against a profile."""

import sys

import click

from conformance.checking import check_sources
from conformance.checking.settings import Flags, SettingsByPath
from conformance.checking.wording import Lang
from conformance.cli import options
from conformance.cli.outputs import lang_option, output_options, plan_outputs, write_outputs
from conformance.cli.progress import progress_bar
from conformance.model.errors import UsageError
from conformance.report.terminal import safe
from conformance.source.writing import check_destination


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@options.profile_option
@options.selection_options
@options.require_tool_option
@options.strict_option
@click.option(
    "--min-score", type=float, metavar="N", help="Also fail a server that scores under N out of 10."
)
@options.config_options
@click.option("--baseline", metavar="FILE", type=options.FILE, help="Accept the findings that FILE lists.")
@click.option("--no-baseline", is_flag=True, help="Do not use the configured baseline.")
@click.option(
    "--write-baseline",
    metavar="FILE",
    type=options.FILE,
    help="Accept today's findings, and list them in FILE.",
)
@click.option("--no-suppressions", is_flag=True, help="Let no comment in the sources waive a finding.")
@click.option("--fix", is_flag=True, help="Make the safe fixes, then report what is left.")
@click.option(
    "--diff", is_flag=True, help="Show the fixes as a patch, in place of the report. Writes nothing."
)
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: also rename tools.")
@click.option("--jobs", type=int, metavar="N", help="Projects checked at once.  [default: one for each core]")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep the results of earlier runs.")
@lang_option
@output_options
def command(
    *,
    paths: tuple[str, ...],
    profile: str | None,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    required_tools: tuple[str, ...],
    strict: bool | None,
    min_score: float | None,
    config: str | None,
    no_config: bool,
    baseline: str | None,
    no_baseline: bool,
    no_suppressions: bool,
    write_baseline: str | None,
    fix: bool,
    diff: bool,
    unsafe_fixes: bool,
    jobs: int | None,
    no_cache: bool,
    lang: Lang | None,
    output_format: str,
    output: str | None,
    reports: tuple[str, ...],
) -> None:
    """Check the servers under each PATH, without running them."""
    outputs = plan_outputs(output_format, output, reports)
    if write_baseline is not None:
        if baseline is not None or no_baseline:
            raise UsageError("--write-baseline goes with neither --baseline nor --no-baseline")
        check_destination(write_baseline)
    if unsafe_fixes and not (fix or diff):
        raise UsageError("--unsafe-fixes needs --fix or --diff")
    if (fix or diff) and write_baseline is not None:
        raise UsageError(
            "--write-baseline goes with neither --fix nor --diff: fix first, then accept the rest"
        )
    if diff and (fix or output or reports or output_format != "text"):
        raise UsageError(
            "--diff prints only a patch: it goes with none of --fix, --format, --output and --report"
        )
    flags = Flags(
        config=options.file_choice("config", config, no_config),
        baseline=options.file_choice("baseline", baseline, no_baseline),
        profile=profile,
        select=select,
        ignore=ignore,
        required_tools=required_tools,
        strict=strict,
        min_score=min_score,
        lang=lang,
        suppressions=not no_suppressions,
        edits=any(each.format in ("json", "sarif", "code-scanning") for each in outputs),
    )
    settings = SettingsByPath(flags)
    cache = None
    if not no_cache:
        from conformance.workers.cache import Cache

        cache = Cache.for_paths(paths)
    with progress_bar("projects") as progress:
        report = check_sources(
            paths, settings, write_baseline=write_baseline, jobs=jobs, progress=progress, cache=cache
        )
    if write_baseline is not None:
        click.echo(safe(f"baseline written to {write_baseline}"), err=True)
    if fix or diff:
        from conformance.cli import fixing

        tasks = [task for path in paths for task in settings.places(path)]
        if diff:
            fixing.show_diff(tasks, report, unsafe=unsafe_fixes, jobs=jobs)
            outputs = []
        else:
            report = fixing.fix(
                tasks,
                report,
                lambda: check_sources(paths, settings, jobs=jobs, cache=cache),
                unsafe=unsafe_fixes,
                jobs=jobs,
            )
    write_outputs(outputs, report, settings.combined())
    for notice in report.notices:
        if notice.kind == "not-checked":
            click.echo(f"error: {safe(notice.message)}", err=True)
    sys.exit(report.exit_status)
