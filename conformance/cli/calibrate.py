"""`calibrate`: set the judge's marks against a person's."""

import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path

import click
import msgspec

from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli import COULD_NOT_RUN, options
from conformance.cli.judge import material_at, repeats_option, required_model, rubric_option
from conformance.cli.outputs import lang_option
from conformance.cli.progress import progress_bar
from conformance.judge import Rubric, load_rubric
from conformance.judge.calibration import Pair, calibrate
from conformance.judge.marks import Item, Marks, marks_of, read_marks, read_saved
from conformance.judge.material import Material
from conformance.judge.run import LASTING_FAULTS, check_size, judge_material
from conformance.llm import ModelError
from conformance.model.errors import UsageError
from conformance.report.calibrate.json import calibration_document
from conformance.report.json import json_text, print_json
from conformance.report.judge.json import judgement_document
from conformance.report.terminal import safe
from conformance.source.writing import check_destination, write_whole


@click.command("calibrate")
@click.argument("marks", type=options.FILE)
@rubric_option
@repeats_option
@click.option(
    "--keep", metavar="DIR", help="Keep the judge's reports here, and reuse those that still apply."
)
@click.option(
    "--min-kappa",
    type=click.FloatRange(-1, 1),
    metavar="K",
    help="Exit 1 unless kappa on pass or fail is at least K.",
)
@options.format_option
@lang_option
def command(
    *,
    marks: str,
    rubric_name: str,
    repeats: int,
    keep: str | None,
    min_kappa: float | None,
    output_format: str,
    lang: Lang | None,
) -> None:
    """Compare the judge's marks with your own, in the CSV file MARKS.

    Each row gives a `path`, from the file's own folder, then your points under each dimension's id, or your
    `score` out of 10. The path is a project to judge, or a saved report of `judge --format json`.
    """
    rubric, say = load_rubric(rubric_name), Words(lang or "en")
    items = read_marks(Path(marks), rubric, lambda message: _tell(say.message("judge", message)))
    judged = {item.name: read_saved(item.path, rubric) for item in items if _is_report(item)}
    materials, errors = {}, {}
    for item in items:
        try:
            if item.name not in judged:
                # A submission's own configuration must not choose what the judge sees.
                material = material_at(str(item.path), config=False)
                check_size(material, rubric)
                materials[item.name] = material
        except UsageError as error:
            errors[item.name] = str(error)
    if materials:
        asked, failed = _judge_all(materials, rubric, repeats, keep, say)
        judged, errors = judged | asked, errors | failed
    if not judged:
        name, cause = next(iter(errors.items()))
        raise UsageError(f"no item could be judged; {name}: {cause}")
    pairs = [Pair(item.name, item.person, judged[item.name]) for item in items if item.name in judged]
    calibration = calibrate(pairs, rubric, errors)
    if output_format == "json":
        print_json(calibration_document(calibration))
    else:
        from conformance.report.calibrate.text import print_calibration

        print_calibration(calibration, say)
    if errors:
        sys.exit(COULD_NOT_RUN)
    if min_kappa is not None and not (calibration.kappa is not None and calibration.kappa >= min_kappa):
        _tell(say("kappa does not reach {least:g}", least=min_kappa))
        sys.exit(1)


def _tell(message: str) -> None:
    click.echo(safe(message), err=True)


def _is_report(item: Item) -> bool:
    return item.path.suffix.lower() == ".json" and not item.path.is_dir()


def _judge_all(
    materials: Mapping[str, Material], rubric: Rubric, repeats: int, keep: str | None, say: Words
) -> tuple[dict[str, Marks], dict[str, str]]:
    """The marks, and the cause of each one that is missing."""
    model = required_model()
    language = () if say.lang == "en" else (say.lang,)  # reports kept in English keep their names
    files = {} if keep is None else _report_files(keep, materials, (rubric, model.name, repeats, *language))
    judged = {name: read_saved(file, rubric) for name, file in files.items() if file.exists()}
    pending = [name for name in materials if name not in judged]
    requests, projects = say.counted(len(pending) * repeats, "request"), say.counted(len(pending), "project")
    _tell(say("{requests} to make, for {projects}", requests=requests, projects=projects))
    errors: dict[str, str] = {}
    with progress_bar(say("projects")) as progress:
        for done, name in enumerate(pending):
            progress(done, len(pending))
            try:
                judgement = judge_material(materials[name], rubric, model, repeats, say.lang)
            except ModelError as error:
                if error.kind in LASTING_FAULTS:
                    return judged, errors | dict.fromkeys(pending[done:], str(error))
                errors[name] = str(error)
                continue
            judged[name] = marks_of(judgement)
            if files:
                write_whole(str(files[name]), json_text(judgement_document(judgement)))
    return judged, errors


def _report_files(folder: str, materials: Mapping[str, Material], question: object) -> dict[str, Path]:
    """Each is named after all that its mark depends on, so that a stale one is never taken."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"{folder}: cannot keep the reports there: {error.strerror}") from None
    files = {}
    for name, material in materials.items():
        key = hashlib.sha256(msgspec.json.encode((question, material.digest))).hexdigest()
        files[name] = Path(folder, f"{key[:24]}.json")
        check_destination(str(files[name]))
    return files
