"""`compare`: does this prompt or skill generate better servers?"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli import COULD_NOT_RUN, options
from conformance.cli.destinations import protect_inputs
from conformance.cli.outputs import lang_option, reader_may_leave
from conformance.cli.progress import progress_bar
from conformance.compare.aggregate import aggregate
from conformance.compare.experiment import Experiment, load_experiment
from conformance.compare.generate import generate
from conformance.compare.generations import Generations
from conformance.compare.results import Results
from conformance.compare.score import check_scorers, saved_samples, score
from conformance.llm.journal import Journal
from conformance.model.errors import UsageError
from conformance.report.compare.outputs import FORMATS, print_results, render
from conformance.report.json import print_json
from conformance.report.terminal import safe
from conformance.source.writing import check_destination, write_whole

STEPS = ("generate", "score", "aggregate")
_RUNS = Path(".mcp-conformance", "compare")


@click.command("compare")
@click.argument("path", metavar="EXPERIMENT", type=options.FILE)
@click.option("--step", type=click.Choice(STEPS), help="Do this step only.  [default: all three]")
@click.option(
    "--run-dir",
    metavar="FOLDER",
    type=options.FILE,
    help=f"Save the run here, and resume what it holds.  [default: {_RUNS.as_posix()}/EXPERIMENT]",
)
@click.option(
    "--concurrency",
    type=click.IntRange(1, 256),
    metavar="N",
    default=4,
    show_default=True,
    help="Most requests or generators at once.",
)
@click.option("--batch", is_flag=True, help="Send the prompts through Anthropic's Message Batches.")
@options.formats_option(*FORMATS)
@options.output_option
@lang_option
def command(
    *,
    path: str,
    step: str | None,
    run_dir: str | None,
    concurrency: int,
    batch: bool,
    output_format: str,
    output: str | None,
    lang: Lang | None,
) -> None:
    """Compare ways to generate a server, as the TOML file EXPERIMENT describes them.

    Exit status: 1 if a variant is worse than the first, 2 if nothing could be scored or compared.
    """
    experiment, say = load_experiment(Path(path)), Words(lang or "en")
    steps = (step,) if step else STEPS
    output = None if output == "-" else output
    if output is not None:
        if "aggregate" not in steps:
            raise UsageError(f"--step {step} makes no report for --output; --step aggregate does")
        check_destination(output)
        protect_inputs(output, experiment.files)
    if "score" in steps:
        check_scorers(experiment)
    with ExitStack() as stack:
        if run_dir is None and step is None and _costs_nothing(experiment):
            store = Generations(Journal(stack.enter_context(tempfile.TemporaryDirectory())))
        else:
            store = Generations(Journal(run_dir or _RUNS / Path(path).stem))
            click.echo(say("The run is saved in {folder}", folder=safe(str(store.journal.folder))), err=True)
        if "generate" in steps:
            with progress_bar(say("Generating")) as progress:
                generate(experiment, store, concurrency=concurrency, batch=batch, progress=progress)
        if "score" in steps:
            with progress_bar(say("Scoring")) as progress:
                score(experiment, store, concurrency=concurrency, progress=progress)
        _tell_cost(store.journal, say)
        if "aggregate" not in steps:
            sys.exit(_tell_step(experiment, store, steps[0], output_format, say))
        results = aggregate(experiment, *saved_samples(experiment, store))
    _write(results, output_format, output, say)
    sys.exit(results.exit_status)


def _costs_nothing(experiment: Experiment) -> bool:
    return experiment.rubric is None and all(variant.kind == "folders" for variant in experiment.variants)


def _tell_cost(journal: Journal, say: Words) -> None:
    paid, replayed = (each.input_tokens + each.output_tokens for each in (journal.paid, journal.replayed))
    if paid or replayed:
        click.echo(
            say(
                "Tokens: {paid:,} spent now, {replayed:,} replayed from the saved run",
                paid=paid,
                replayed=replayed,
            ),
            err=True,
        )


def _tell_step(experiment: Experiment, store: Generations, step: str, output_format: str, say: Words) -> int:
    useful = True
    if step == "generate":
        failures = [each.failure for each in map(store.get, experiment.jobs) if each and each.failure]
    else:
        samples, _ = saved_samples(experiment, store)
        failures = [each.problem or "" for each in samples if each.status == "failed"]
        useful = any(each.status == "scored" for each in samples)
    done = len(experiment.jobs) - len(failures)
    if output_format == "json":
        print_json({"step": step, "done": done, "failed": len(failures)})
    else:
        click.echo(say("{step}: {done} done, {failed} failed", step=step, done=done, failed=len(failures)))
    if failures:
        click.echo(say("The first failure: {cause}", cause=safe(failures[0])), err=True)
    return 0 if done and useful else COULD_NOT_RUN


@reader_may_leave()
def _write(results: Results, output_format: str, output: str | None, say: Words) -> None:
    if output is not None:
        write_whole(output, render(results, output_format, say))
    elif output_format == "text":
        print_results(results, say)
    else:
        click.echo(render(results, output_format, say).encode(errors="backslashreplace"), nl=False)
