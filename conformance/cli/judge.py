"""`judge`: have a model mark a server against a rubric."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from conformance.checking import Settings
from conformance.checking.engine import read_path
from conformance.checking.isolation import isolated
from conformance.checking.settings import Flags, settings_for
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli import COULD_NOT_RUN, options
from conformance.cli.outputs import lang_option
from conformance.judge import load_rubric
from conformance.judge.material import Material
from conformance.judge.run import judge_material
from conformance.judge.scorer import JudgeScorer
from conformance.judge.sources import main_sources
from conformance.llm import Model, connect, endpoint_from_env
from conformance.model.errors import UsageError
from conformance.report.json import json_text, print_json
from conformance.report.judge.json import judgement_document, skipped_document

NO_MODEL = "no model is set up; set LLM_ENDPOINT and LLM_MODEL, and LLM_API_KEY if it needs a key"

rubric_option = click.option(
    "--rubric",
    "rubric_name",
    metavar="FILE",
    type=options.FILE,
    default="workshop",
    show_default=True,
    help="A TOML file, or the name of a shipped rubric.",
)
repeats_option = click.option(
    "--repeats",
    type=click.IntRange(min=1),
    metavar="N",
    default=1,
    show_default=True,
    help="Ask N times, and take the mean.",
)


@click.command("judge")
@click.argument("path")
@rubric_option
@repeats_option
@options.config_options
@options.format_option
@lang_option
def command(
    *,
    path: str,
    rubric_name: str,
    repeats: int,
    config: str | None,
    no_config: bool,
    output_format: str,
    lang: Lang | None,
) -> None:
    """Have a model mark the server under PATH against a rubric.

    Its main sources, without their comments, are sent to LLM_ENDPOINT (see also LLM_MODEL and LLM_API_KEY).
    With no endpoint the judge is skipped, and the exit status is 2.
    """
    rubric = load_rubric(rubric_name)
    settings = settings_for(path, Flags(config=options.file_choice("config", config, no_config), lang=lang))
    material, say = isolated(_material, path, settings), Words(settings.lang)
    endpoint = endpoint_from_env()
    if endpoint is None:
        if output_format == "json":
            print_json(skipped_document(rubric, NO_MODEL))
        else:
            click.echo(say("skipped: {cause}", cause=say.message("judge", NO_MODEL)))
        sys.exit(COULD_NOT_RUN)
    judgement = judge_material(material, rubric, connect(endpoint), repeats, say.lang)
    if output_format == "json":
        print_json(judgement_document(judgement))
    else:
        from conformance.report.judge.text import print_judgement

        print_judgement(judgement, say)
    sys.exit(0 if judgement.passed else 1)


def material_at(path: str, config: str | bool) -> Material:
    return isolated(_material, path, settings_for(path, Flags(config=config)))


def _material(path: str | Path, settings: Settings) -> Material:
    return main_sources(*read_path(path, settings))


def required_model() -> Model:
    endpoint = endpoint_from_env()
    if endpoint is None:
        raise UsageError(f"the judge was skipped: {NO_MODEL}")
    return connect(endpoint)


def scorer_for_trial(
    rubric_name: str, repeats: int, settings: Settings, warn: Callable[[str], None]
) -> JudgeScorer:
    """It answers for the rules that its rubric names, or else for all those of the profile."""
    from conformance.mutation.claims import warn_of_untried

    rubric = load_rubric(rubric_name)
    warn_of_untried(rubric.rules, settings.rules, f"the {settings.profile} profile", settings, warn)
    rules = [rule for rule in settings.rules if rule in rubric.rules or not rubric.rules]
    if not rules:
        raise UsageError(f"the rubric names no rule of the {settings.profile} profile")
    return JudgeScorer(
        rubric,
        required_model(),
        repeats,
        rules,
        lambda found: json_text(judgement_document(found)),
        settings.lang,
    )
