"""`mutate`: prove that each rule turns red, and only when it should."""

import io
import json
import sys
from contextlib import redirect_stdout

import click

from conformance.checking.settings import Flags, settings_for
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli import options
from conformance.cli.outputs import lang_option
from conformance.cli.progress import progress_bar
from conformance.model.errors import UsageError
from conformance.model.scorer import Scorer
from conformance.mutation.outside.scorer import Command
from conformance.mutation.proof import Proof
from conformance.mutation.run import mutate_path
from conformance.report.json import print_json
from conformance.report.terminal import safe
from conformance.source.tree import Tree
from conformance.source.writing import check_destination, write_whole

_REPEATS = 3


@click.command("mutate")
@click.argument("path")
@options.profile_option
@options.selection_options
@options.require_tool_option
@options.strict_option
@options.config_options
@click.option(
    "--scorer",
    metavar="'COMMAND {}'",
    help="Put this command on trial instead of the rules. {} is a fresh copy of PATH; there is no shell.",
)
@click.option(
    "--reports",
    metavar="GLOB",
    multiple=True,
    help="JUnit XML or SARIF files that the scorer writes; - is its standard output. May be repeated.",
)
@click.option("--mapping", metavar="FILE", help="The scorer's tests for each rule: a TOML file, or workshop.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="Time limit of each run of the scorer.  [default: 5 times the baseline's, at least 10]",
)
@click.option("--judge", is_flag=True, help="Put the model judge on trial instead of the rules.")
@click.option("--rubric", metavar="FILE", type=options.FILE, help="The judge's rubric.  [default: workshop]")
@click.option(
    "--repeats",
    type=click.IntRange(min=2),
    metavar="N",
    help=f"Requests for each mark; the judge's spread is measured over them.  [default: {_REPEATS}]",
)
@click.option(
    "--operators",
    "operator_folders",
    metavar="DIR",
    multiple=True,
    help="Add the operators in DIR/defects and DIR/harmless. May be repeated.",
)
@click.option(
    "--operator",
    "operator_ids",
    metavar="ID",
    multiple=True,
    help="Try only this mutation, such as tool-name-camel-case. May be repeated.",
)
@click.option("--sample", type=int, metavar="N", help="Try only N mutants, spread over rules and operators.")
@click.option("--seed", type=int, metavar="S", help="Seed of the sample.  [default: 0]")
@click.option(
    "--jobs",
    type=int,
    metavar="N",
    help="Mutants scored at once.  [default: up to one for each core; 1 with --scorer or --judge]",
)
@click.option("--keep", metavar="DIR", help="Keep each mutant, its diff and its reports in this new folder.")
@options.formats_option("text", "json", "html", "stryker")
@options.output_option
@lang_option
def command(
    *,
    path: str,
    profile: str | None,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    required_tools: tuple[str, ...],
    strict: bool | None,
    config: str | None,
    no_config: bool,
    scorer: str | None,
    reports: tuple[str, ...],
    mapping: str | None,
    timeout: float | None,
    judge: bool,
    rubric: str | None,
    repeats: int | None,
    operator_folders: tuple[str, ...],
    operator_ids: tuple[str, ...],
    sample: int | None,
    seed: int | None,
    jobs: int | None,
    keep: str | None,
    output_format: str,
    output: str | None,
    lang: Lang | None,
) -> None:
    """Inject defects into copies of the servers under PATH, and show that each rule turns red."""
    for option, value in (("--reports", reports or None), ("--mapping", mapping), ("--timeout", timeout)):
        if scorer is None and value is not None:
            raise UsageError(f"{option} needs --scorer")
    for option, given in (("--rubric", rubric), ("--repeats", repeats)):
        if not judge and given is not None:
            raise UsageError(f"{option} needs --judge")
    if judge and scorer is not None:
        raise UsageError("--judge and --scorer do not go together")
    if sample is None and seed is not None:
        raise UsageError("--seed needs --sample")
    output = None if output == "-" else output
    if output is not None:
        check_destination(output)
    flags = Flags(
        config=options.file_choice("config", config, no_config),
        profile=profile,
        select=select,
        ignore=ignore,
        required_tools=required_tools,
        strict=strict,
        lang=lang,
    )
    settings = settings_for(path, flags)
    say = Words(settings.lang)

    def warn(message: str) -> None:
        click.echo(safe(say.message("mutate", message)), err=True)

    on_trial: Scorer[Tree] | Command | None = None
    if scorer is not None:
        on_trial = Command(scorer, reports, mapping, timeout)
    elif judge:
        from conformance.cli.judge import scorer_for_trial

        on_trial = scorer_for_trial(rubric or "workshop", repeats or _REPEATS, settings, warn)
    with progress_bar("mutants") as bar:

        def progress(done: int, total: int) -> None:
            if judge and not done:
                each = repeats or _REPEATS
                cost = say(
                    "up to {requests} requests: {each} for the unchanged sources and for each of "
                    "{mutants}; --sample N tries fewer",
                    requests=(total + 1) * each,
                    each=each,
                    mutants=say.counted(total, "mutant"),
                )
                click.echo(cost, err=True)
            bar(done, total)

        proof = mutate_path(
            path,
            settings,
            scorer=on_trial,
            operator_folders=operator_folders,
            operator_ids=operator_ids,
            sample=sample,
            seed=seed or 0,
            jobs=jobs,
            keep=keep,
            progress=progress,
            warn=warn,
        )
    if output is None:
        _print(proof, settings.profile, output_format, say)
    else:
        with redirect_stdout(io.StringIO()) as printed:
            _print(proof, settings.profile, output_format, say)
        write_whole(output, printed.getvalue())
    sys.exit(proof.exit_status)


def _print(proof: Proof, profile: str, output_format: str, say: Words) -> None:
    if output_format == "json":
        from conformance.report.mutate.json import mutation_document

        print_json(mutation_document(proof, proof.tree, profile))
    elif output_format == "stryker":
        from conformance.report.mutate.stryker import stryker_document

        print(json.dumps(stryker_document(proof, proof.tree), indent=2), flush=True)
    elif output_format == "html":
        from conformance.report.mutate.html import mutation_page

        if isinstance(sys.stdout, io.TextIOWrapper):  # the page says that it is UTF-8, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        print(mutation_page(proof, proof.tree, profile, say), end="", flush=True)
    else:
        from conformance.report.mutate.text import print_proof

        print_proof(proof, proof.tree, say)
