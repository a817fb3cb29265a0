"""`grade`: mark a whole class."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.checking.config import ConfigFile, load_config
from conformance.checking.settings import Flags, Settings, resolve
from conformance.checking.wording import Lang
from conformance.cli import options
from conformance.cli.outputs import lang_option
from conformance.cli.progress import progress_bar
from conformance.grade.run import grade_class
from conformance.grade.totals import FINEST_STEP
from conformance.model.errors import UsageError
from conformance.report.json import print_json
from conformance.report.terminal import safe

if TYPE_CHECKING:
    from conformance.grade.judging import Judge
    from conformance.grade.own_scorer import ScorerTrial
    from conformance.grade.running import ServerTrial

PROFILE = "workshop"
SCORER_PERCENT = 30
SUITE_CAP = 7
_WARNING = "THIS RUNS STUDENT CODE, with your rights and no sandbox."
_PERCENT = click.IntRange(1, 100)
_COUNT = click.IntRange(min=1)


@click.command("grade")
@click.argument("submissions", type=options.FILE)
@click.option("--output", metavar="DIR", required=True, type=options.FILE, help="Write marks and pages here.")
@click.option("--profile", metavar="NAME", help=f"Set of rules.  [default: {PROFILE}]")
@options.require_tool_option
@click.option("--config", metavar="FILE", type=options.FILE, help="Your configuration. No other is read.")
@click.option("--scale", type=float, default=10, metavar="N", help="Marks are out of N.  [default: 10]")
@click.option(
    "--round-to",
    "step",
    type=float,
    default=FINEST_STEP,
    metavar="STEP",
    help=f"Round each mark to the nearest multiple of STEP, such as 0.5.  [default: {FINEST_STEP}]",
)
@click.option(
    "--server",
    "servers",
    metavar="PATTERN",
    multiple=True,
    help="Among several servers, mark the one with this name or path. May be repeated.",
)
@click.option("--worksheet", metavar="FILE", type=options.FILE, help="Fill in a copy of Moodle's worksheet.")
@click.option("--gradescope", is_flag=True, help="Also write Gradescope's results.json.")
@click.option(
    "--build",
    metavar="'COMMAND'",
    help=f"Build a copy of each server, and cap the score of one that does not build. {_WARNING}",
)
@click.option("--build-timeout", type=float, metavar="SECONDS", help="Limit of each build.  [default: 900]")
@click.option(
    "--suite",
    metavar="FILE",
    type=options.FILE,
    help=f"Play this scripted eval suite against a copy of each server. {_WARNING}",
)
@click.option(
    "--suite-cap",
    type=float,
    metavar="SCORE",
    help=f"A server that fails a case scores less than this, out of 10.  [default: {SUITE_CAP}]",
)
@click.option(
    "--run-scorers",
    metavar="'COMMAND {}'",
    help=f"Mark each student's own scorer. {_WARNING} "
    "The command starts in the student's project; {} is a changed copy of the reference server.",
)
@click.option("--reference", metavar="PATH", type=options.FILE, help="Your own server, for --run-scorers.")
@click.option(
    "--scorer-folder",
    metavar="PATTERN",
    help="Start each scorer in the folder that matches, or at the top where none does.",
)
@click.option(
    "--scorer-key",
    metavar="DIR",
    type=options.FILE,
    help="Your own scorer, the answer key. Students are tried only on the mutants that it gets right.",
)
@click.option("--scorer-operator", metavar="ID", multiple=True, help="As --operator of mutate.")
@click.option("--scorer-reports", metavar="GLOB", multiple=True, help="As --reports of mutate.")
@click.option("--scorer-mapping", metavar="FILE", help="As --mapping of mutate.")
@click.option("--scorer-timeout", type=float, metavar="SECONDS", help="As --timeout of mutate.")
@click.option("--scorer-sample", type=_COUNT, metavar="N", help="Try only N mutants, the same for everyone.")
@click.option(
    "--scorer-weight",
    type=_PERCENT,
    metavar="PERCENT",
    help=f"Share of the scorer in the mark.  [default: {SCORER_PERCENT}]",
)
@click.option(
    "--judge-weight",
    type=_PERCENT,
    metavar="PERCENT",
    help="Give the model judge this share of the mark. Sources are sent to LLM_ENDPOINT.",
)
@click.option("--rubric", metavar="FILE", help="The judge's rubric.  [default: workshop]")
@click.option("--repeats", type=_COUNT, metavar="N", help="Take the mean of N judgements.  [default: 1]")
@click.option("--jobs", type=_COUNT, metavar="N", help="Projects read at once.  [default: one for each core]")
@lang_option
@options.format_option
def command(
    *,
    submissions: str,
    output: str,
    profile: str | None,
    required_tools: tuple[str, ...],
    config: str | None,
    scale: float,
    step: float,
    servers: tuple[str, ...],
    worksheet: str | None,
    gradescope: bool,
    build: str | None,
    build_timeout: float | None,
    suite: str | None,
    suite_cap: float | None,
    run_scorers: str | None,
    reference: str | None,
    scorer_folder: str | None,
    scorer_key: str | None,
    scorer_operator: tuple[str, ...],
    scorer_reports: tuple[str, ...],
    scorer_mapping: str | None,
    scorer_timeout: float | None,
    scorer_sample: int | None,
    scorer_weight: int | None,
    judge_weight: int | None,
    rubric: str | None,
    repeats: int | None,
    jobs: int | None,
    lang: Lang | None,
    output_format: str,
) -> None:
    """Mark a class: a folder of projects or archives, or Moodle's zip of all submissions.

    Exit status: 0 when everyone has a mark, however low; 1 when someone has none; 2 when nothing was marked
    because the job could not be done.
    """
    _need("run_scorers", "reference", "scorer_reports", "scorer_mapping", "scorer_timeout", "scorer_sample")
    _need("run_scorers", "scorer_weight", "scorer_folder", "scorer_key", "scorer_operator")
    _need("reference", "run_scorers")
    _need("build", "build_timeout")
    _need("suite", "suite_cap")
    _need("judge_weight", "rubric", "repeats")
    settings = _settings(config, profile, required_tools, lang)
    _check_folder(Path(output), Path(submissions))
    sheet = None if worksheet is None else Path(worksheet)
    if sheet is not None:
        from conformance.report.grade.moodle import check_names, check_worksheet

        check_names(check_worksheet(sheet), Path(submissions), Path(output))
    scorers: ScorerTrial | None = None
    if run_scorers is not None and reference is not None:
        from conformance.grade import own_scorer
        from conformance.mutation.outside.scorer import Command

        scorers = own_scorer.ScorerTrial(
            command=Command(run_scorers, scorer_reports, scorer_mapping, scorer_timeout),
            reference=Path(reference),
            weight=(scorer_weight or SCORER_PERCENT) / 100,
            sample=scorer_sample,
            folder=scorer_folder,
            operators=scorer_operator,
            answer_key=None if scorer_key is None else Path(scorer_key),
        )
    trial: ServerTrial | None = None
    if build is not None or suite is not None:
        from conformance.grade import running

        trial = running.ServerTrial.prepared(
            settings,
            build=build,
            timeout=build_timeout,
            suite=None if suite is None else Path(suite),
            suite_cap=SUITE_CAP if suite_cap is None else suite_cap,
        )
    judge: Judge | None = None
    if judge_weight is not None:
        from conformance.grade import judging

        judge = judging.Judge.from_env(judge_weight / 100, rubric or "workshop", repeats or 1)
    with progress_bar("submissions") as progress:
        grades = grade_class(
            submissions,
            settings,
            scale=scale,
            step=step,
            servers=servers,
            scorers=scorers,
            judge=judge,
            trial=trial,
            output=Path(output),
            jobs=jobs,
            progress=progress,
            warn=lambda message: click.echo(safe(message), err=True),
        )
    from conformance.report.grade.outputs import write_grades

    write_grades(grades, Path(output), worksheet=sheet, gradescope=gradescope)
    if output_format == "json":
        from conformance.report.grade.json import grades_document

        print_json(grades_document(grades))
    else:
        from conformance.report.grade.text import print_grades

        print_grades(grades)
    sys.exit(grades.exit_status)


def _need(needed: str, *dependents: str) -> None:
    given = click.get_current_context().params
    for name in dependents:
        if given[needed] is None and given[name] not in (None, ()):
            raise UsageError(f"--{name} needs --{needed}".replace("_", "-"))


def _settings(config: str | None, profile: str | None, tools: tuple[str, ...], lang: Lang | None) -> Settings:
    file = ConfigFile() if config is None else load_config(config)
    if profile is None and "profile" not in file.keys:
        profile = PROFILE
    return resolve(file, Flags(profile=profile, required_tools=tools, lang=lang))


def _check_folder(output: Path, submissions: Path) -> None:
    """Before a long run, rather than after it."""
    target = Path(os.path.realpath(output))
    if target == Path(os.path.realpath(submissions)):
        raise UsageError(f"{output}: the output needs a folder of its own, apart from the submissions")
    nearest = next(each for each in (target, *target.parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise UsageError(f"{output}: the output is a folder, and {nearest.name} is a file")
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"{output}: permission denied")
