"""The second step: mark each generation. The rules run afresh; the judge's replies are replayed."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from conformance.checking import Settings, read_path
from conformance.checking.engine import check_sources
from conformance.checking.isolation import Progress, each_isolated
from conformance.compare.experiment import Experiment, Job
from conformance.compare.generate import SETUP_FAULTS, required_endpoint
from conformance.compare.generations import Generation, Generations, files_under
from conformance.compare.results import Sample
from conformance.compare.templates import fill
from conformance.judge import Rubric
from conformance.judge.material import Material
from conformance.judge.run import judge_material
from conformance.judge.sources import main_sources
from conformance.llm import Model, ModelError, Usage, connect
from conformance.llm.bounded import run_bounded
from conformance.llm.journal import digest
from conformance.model.errors import NoServerError, UsageError
from conformance.model.results import Report
from conformance.source.files import MAX_FILE_SIZE


def score(experiment: Experiment, store: Generations, *, concurrency: int, progress: Progress) -> None:
    jobs = experiment.jobs
    made = [_generation(job, store) for job in jobs]
    samples = [_unmarked(job, generation, experiment) for job, generation in zip(jobs, made, strict=True)]

    def still_open() -> dict[int, tuple[Path, Settings]]:
        return {
            index: (store.place(job), experiment.settings[job.case.required_tools])
            for index, job in enumerate(jobs)
            if samples[index].status == "scored"
        }

    def save(index: int) -> None:
        store.journal.put("score", _key(jobs[index], made[index], experiment, store), samples[index])

    if experiment.scorer.use != "judge":
        tasks = still_open()
        for index, report in zip(
            tasks, each_isolated(_report, list(tasks.values()), progress=progress), strict=True
        ):
            samples[index] = _with_rules(samples[index], report)
    if rubric := experiment.rubric:
        endpoint = required_endpoint(experiment.scorer.model, "the judge")
        tasks = still_open()
        sources = dict(zip(tasks, each_isolated(_sources, list(tasks.values())), strict=True))
        model = connect(endpoint)

        def judge(index: int) -> None:
            job, shown = jobs[index], sources[index]
            if isinstance(shown, UsageError) and experiment.scorer.use == "judge":
                shown = _as_text(made[index], store.place(job))
            saving = store.journal.model(model, endpoint, job.repeat, repr((job.variant.name, job.case.id)))
            samples[index] = _with_judge(samples[index], shown, _briefed(rubric, job), saving)
            save(index)

        run_bounded([partial(judge, index) for index in tasks], concurrency, progress)
    for index in range(len(jobs)):
        save(index)


def saved_samples(experiment: Experiment, store: Generations) -> tuple[list[Sample], dict[str, str]]:
    """The scores, and the model of each variant that has one."""
    samples: list[Sample] = []
    models: dict[str, str] = {}
    made = [_generation(job, store) for job in experiment.jobs]
    for job, generation in zip(experiment.jobs, made, strict=True):
        try:
            samples.append(
                msgspec.convert(store.journal.get("score", _key(job, generation, experiment, store)), Sample)
            )
        except msgspec.ValidationError:
            raise _missing(job, store, "score") from None
        if generation.model and models.setdefault(job.variant.name, generation.model) != generation.model:
            raise _missing(job, store, "generate")
    return samples, models


def _generation(job: Job, store: Generations) -> Generation:
    if (generation := store.get(job)) is None:
        raise _missing(job, store, "generate")
    return generation


def _missing(job: Job, store: Generations, step: str) -> UsageError:
    return UsageError(
        f"{store.journal.folder}: variant '{job.variant.name}', case '{job.case.id}', repeat {job.repeat} "
        f"is missing or out of date: run --step {step} first"
    )


def _key(job: Job, generation: Generation, experiment: Experiment, store: Generations) -> str:
    rules = [(rule.id, rule.weight) for rule in experiment.settings[job.case.required_tools].rules.values()]
    how = (experiment.scorer, experiment.rubric, experiment.code_only, rules)
    return digest(store.key(job), generation, job.case.fields, how)


def _unmarked(job: Job, generation: Generation, experiment: Experiment) -> Sample:
    return Sample(
        variant=job.variant.name,
        case=job.case.id,
        repeat=job.repeat,
        status="failed" if generation.failure else "scored",
        problem=generation.failure,
        wrapped=experiment.code_only and generation.wrapped,
        usage=generation.usage,
    )


def _report(path: str | Path, settings: Settings) -> Report:
    tree, reading = read_path(path, settings)
    return check_sources(tree, settings, reading=reading)


def _sources(path: str | Path, settings: Settings) -> Material:
    return main_sources(*read_path(path, settings))


def _with_rules(sample: Sample, report: Report | UsageError) -> Sample:
    if isinstance(report, UsageError):
        # Any other error is the checker's trouble, which says nothing about the variant.
        if not isinstance(report, NoServerError):
            return replace(sample, status="failed", problem=str(report))
        return replace(sample, status="no_server", score=0.0, rules_score=0.0, problem="no MCP server found")
    rules = {rule: status == "pass" for rule, status in report.rules.items() if status != "not_applicable"}
    sample = replace(sample, score=report.score, rules_score=report.score, rules=rules)
    return (
        sample if report.servers else replace(sample, status="no_server", problem="its source is not valid")
    )


def _as_text(generation: Generation, place: Path) -> Material | UsageError:
    if generation.text is not None:
        return Material.of_text(generation.text)
    try:
        files = files_under(place)
        if sum(file.stat().st_size for file in files) > MAX_FILE_SIZE:
            return UsageError(f"{place}: too large to judge")
        return Material.of_text("\n\n".join(_texts(files)))
    except OSError as error:
        return UsageError(f"{error.filename}: {error.strerror}")


def _texts(files: Sequence[Path]) -> list[str]:
    texts = (file.read_text("utf-8-sig", "replace") for file in files)
    return [text for text in texts if "\0" not in text]


def _briefed(rubric: Rubric, job: Job) -> Rubric:
    """The rubric's task may name the case's fields, since a mark often depends on what was asked."""
    return replace(rubric, task=fill(rubric.task, job.case.fields))


def _with_judge(sample: Sample, shown: Material | UsageError, rubric: Rubric, model: Model) -> Sample:
    try:
        if isinstance(shown, UsageError):
            raise shown
        if not any(document.text.strip() for document in shown.documents):
            return replace(sample, status="no_server", score=0.0, problem="the generation is empty")
        judgement = judge_material(shown, rubric, model, 1)
    except UsageError as error:
        if isinstance(error, ModelError) and error.kind in SETUP_FAULTS:
            raise
        usage = sample.usage + (error.usage if isinstance(error, ModelError) else Usage())
        return replace(sample, status="failed", score=None, problem=f"the judge: {error}", usage=usage)
    return replace(
        sample,
        score=fmean(mark for mark in (sample.rules_score, judgement.score) if mark is not None),
        judge_score=judgement.score,
        usage=sample.usage + Usage(judgement.input_tokens, judgement.output_tokens),
    )
