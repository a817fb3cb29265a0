"""`eval`: see which calls a model makes with a server's tools."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli import COULD_NOT_RUN, options
from conformance.cli.destinations import protect_inputs
from conformance.cli.outputs import lang_option, reader_may_leave
from conformance.cli.progress import progress_bar
from conformance.model.errors import UsageError
from conformance.report.figures import FORMATS
from conformance.report.terminal import safe
from conformance.source.writing import check_destination, write_whole

if TYPE_CHECKING:
    from conformance.evals.results import Results

_RUNS = Path(".mcp-conformance", "eval")


@click.command("eval")
@click.argument("suite_path", metavar="SUITE", type=options.FILE)
@click.option("--model", "models", metavar="NAME", multiple=True, help="Ask this model. May be repeated.")
@click.option("--case", "cases", metavar="NAME", multiple=True, help="Run only this case. May be repeated.")
@click.option(
    "--track", "tracks", metavar="NAME", multiple=True, help="Run only this track. May be repeated."
)
@click.option("--repeats", type=click.IntRange(1, 1000), metavar="N", help="Ask each case N times.")
@click.option("--capture", is_flag=True, help="Score nothing, and write the calls as cases to paste.")
@click.option(
    "--concurrency",
    type=click.IntRange(min=1),
    metavar="N",
    default=4,
    show_default=True,
    help="Cases under way at once.",
)
@click.option(
    "--run-dir",
    metavar="FOLDER",
    type=options.FILE,
    help="Save the run here, and replay what it holds, even if it is finished.  "
    f"[default: {_RUNS.as_posix()}/SUITE, where only an unfinished run is resumed]",
)
@options.formats_option(*FORMATS)
@options.output_option
@lang_option
def command(
    *,
    suite_path: str,
    models: tuple[str, ...],
    cases: tuple[str, ...],
    tracks: tuple[str, ...],
    repeats: int | None,
    capture: bool,
    concurrency: int,
    run_dir: str | None,
    output_format: str,
    output: str | None,
    lang: Lang | None,
) -> None:
    """Score the calls that a model makes with a server's tools.

    SUITE is a TOML file. Its cases and tool definitions are sent to LLM_ENDPOINT, unless they are scripted.
    A server is started only if the suite gives its command.
    """
    from conformance.evals.capture import captured_cases, uncapturable
    from conformance.evals.plan import plan_suite
    from conformance.evals.run import connections, run_plan
    from conformance.evals.saving import SavedRun
    from conformance.evals.suite import load_suite
    from conformance.llm.journal import Journal

    path, output = Path(suite_path), None if output == "-" else output
    suite, say = load_suite(path), Words(lang or "en")
    if output is not None:
        check_destination(output)
        protect_inputs(output, (path.parent / name for name in suite.files))
    if capture:
        if len(models) > 1 or (repeats or 1) > 1 or output_format != "text":
            raise UsageError("--capture asks one --model once, and writes TOML: it takes no other --format")
        models, repeats = models or suite.models[:1], 1
    plan = plan_suite(suite, path, cases=cases, tracks=tracks, capture=capture, lang=say.lang)
    connected = connections(plan, models)
    if models and not capture and all(step.case.scripted for step in plan.steps):
        click.echo(
            say("warning: every case is scripted or recorded, so --model is not put to the test"), err=True
        )
    saved = None
    if connected or run_dir is not None:
        saved = SavedRun(Journal(run_dir or _RUNS / path.stem), renews=run_dir is None)
        click.echo(say("The run is saved in {folder}", folder=safe(str(saved.journal.folder))), err=True)
    with progress_bar(say("Cases")) as progress:
        results = run_plan(
            plan,
            connected,
            repeats=repeats or suite.repeats,
            concurrency=concurrency,
            saved=saved,
            progress=progress,
        )
    if saved and (capture or output is not None or output_format != "text"):
        for note in saved.notes:  # the report is not on the screen to say so
            click.echo(safe(say.message("eval", note)), err=True)
    with reader_may_leave():
        if capture:
            _write(captured_cases(suite, results), output)
        else:
            _report(results, output_format, output, say)
    if saved:
        saved.finish(results)
    if capture:
        sys.exit(COULD_NOT_RUN if any(uncapturable(case.repeats[0]) for case in results.cases) else 0)
    sys.exit(results.exit_status)


def _report(results: "Results", output_format: str, output: str | None, say: Words) -> None:
    from conformance.report.eval.outputs import print_results, render

    if output is None and output_format == "text":
        print_results(results, say)
    else:
        _write(render(results, output_format, say), output)


def _write(text: str, output: str | None) -> None:
    if output is None:
        # As bytes: these formats are UTF-8, whatever the terminal's encoding.
        click.echo(text.encode(errors="backslashreplace"), nl=False)
    else:
        write_whole(output, text)
