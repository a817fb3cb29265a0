"""The second step: mark each generation. The judge's replies are replayed; other scorers run afresh."""

from functools import partial
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from conformance.checking import Settings, read_path
from conformance.checking.engine import check_sources
from conformance.checking.isolation import Progress, each_isolated
from conformance.compare.command_scorer import mark_with_command
from conformance.compare.experiment import Experiment, Job, check_program
from conformance.compare.generate import SETUP_FAULTS, required_endpoint, run_commands
from conformance.compare.generations import Generation, Generations, texts_under
from conformance.compare.replies import unpack
from conformance.compare.results import FULL_SCORE, Sample
from conformance.compare.syntax import Syntax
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

# Runs that were saved before these keys existed stay up to date.
_KEYS_COUNTED_IF_SET = ("syntax", "command", "prints-score", "timeout")


def check_scorers(experiment: Experiment) -> None:
    """Called before anything is generated, since generating costs."""
    if experiment.rubric:
        required_endpoint(experiment.scorer.model, "the judge")
    if experiment.scorer.command:
        check_program(experiment.jobs[0].scorer_arguments(experiment.scorer)[0], "scorer")


def score(experiment: Experiment, store: Generations, *, concurrency: int, progress: Progress) -> None:
    jobs, scorer = experiment.jobs, experiment.scorer
    made = [_generation(job, store) for job in jobs]
    samples = [_unmarked(job, generation) for job, generation in zip(jobs, made, strict=True)]

    def still_open() -> dict[int, tuple[Path, Settings]]:
        return {
            index: (store.place(job), experiment.settings[job.case.required_tools])
            for index, job in enumerate(jobs)
            if samples[index].status == "scored"
        }

    def save(index: int) -> None:
        store.journal.put("score", _key(jobs[index], made[index], experiment, store), samples[index])

    if "rules" in scorer.used:
        tasks = still_open()
        for index, report in zip(
            tasks, each_isolated(_report, list(tasks.values()), progress=progress), strict=True
        ):
            samples[index] = _with_rules(samples[index], report)
    if scorer.syntax:
        for index, (place, _) in still_open().items():
            samples[index] = _with_syntax(
                samples[index], scorer.syntax_for(jobs[index].case), made[index], place
            )
    if scorer.command:

        def run(index: int) -> None:
            mark = mark_with_command(scorer, jobs[index], made[index], store.place(jobs[index]))
            samples[index] = _marked(
                replace(samples[index], command_score=mark.score), mark.score, mark.problem
            )

        run_commands([partial(run, index) for index in still_open()], concurrency, progress)
    if rubric := experiment.rubric:
        endpoint = required_endpoint(experiment.scorer.model, "the judge")
        tasks = still_open()
        sources = dict(zip(tasks, each_isolated(_sources, list(tasks.values())), strict=True))
        model = connect(endpoint)

        def judge(index: int) -> None:
            job, shown = jobs[index], sources[index]
            if isinstance(shown, UsageError) and "rules" not in scorer.used:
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
            saved = store.journal.get("score", _key(job, generation, experiment, store))
            sample = msgspec.convert(saved, Sample)
        except msgspec.ValidationError:
            raise _missing(job, store, "score") from None
        wrapped = experiment.code_only and unpack(generation.text or "").wrapped
        samples.append(replace(sample, wrapped=wrapped, texts=_shown(generation, store.place(job))))
        if generation.model and models.setdefault(job.variant.name, generation.model) != generation.model:
            raise _missing(job, store, "generate")
    return samples, models


def _shown(generation: Generation, place: Path) -> dict[str, str]:
    if generation.text is not None:
        return {"": generation.text}
    try:
        return {} if generation.failure else texts_under(place)
    except UsageError:
        return {}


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
    keys = msgspec.to_builtins(experiment.scorer).items()
    scorer = {key: value for key, value in keys if value or key not in _KEYS_COUNTED_IF_SET}
    if experiment.scorer.command:
        scorer["command"] = store.inputs(job, job.scorer_arguments(experiment.scorer))
    how = (scorer, experiment.rubric, experiment.code_only, rules)
    return digest(store.key(job), generation, job.case.fields, how)


def _unmarked(job: Job, generation: Generation) -> Sample:
    return Sample(
        variant=job.variant.name,
        case=job.case.id,
        repeat=job.repeat,
        status="failed" if generation.failure else "scored",
        problem=generation.failure,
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


def _marked(sample: Sample, mark: float | None, problem: str | None = None) -> Sample:
    """After one more scorer gave `mark`. The scorers weigh the same, and all of them must answer."""
    if mark is None:
        return replace(sample, status="failed", score=None, problem=problem)
    marks = (sample.rules_score, sample.syntax_score, sample.command_score, sample.judge_score)
    mean = fmean(each for each in marks if each is not None)
    return replace(sample, score=mean, problem=sample.problem or problem)


def _with_syntax(sample: Sample, syntax: Syntax, generation: Generation, place: Path) -> Sample:
    try:
        text = generation.text
        pieces = syntax.code_in_files(texts_under(place)) if text is None else syntax.code_in_reply(text)
    except UsageError as error:
        return _marked(sample, None, str(error))
    if not (text or "".join(pieces)).strip():
        return replace(sample, status="no_server", score=0.0, problem="the generation is empty")
    if pieces and all(map(syntax.parses, pieces)):
        return _marked(replace(sample, syntax_score=FULL_SCORE), FULL_SCORE)
    return _marked(replace(sample, syntax_score=0.0), 0.0, f"not valid {syntax.name}")


def _as_text(generation: Generation, place: Path) -> Material | UsageError:
    if generation.text is not None:
        return Material.of_text(generation.text)
    try:
        return Material.of_text("\n\n".join(texts_under(place).values()))
    except UsageError as error:
        return error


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
    usage = sample.usage + Usage(judgement.input_tokens, judgement.output_tokens)
    return _marked(replace(sample, judge_score=judgement.score, usage=usage), judgement.score)
