"""The first step: ask each model, and run each generator, for what the run does not hold yet."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from conformance.checking.isolation import Progress
from conformance.compare.experiment import Experiment, Job, check_program
from conformance.compare.generations import Generation, Generations, files_under
from conformance.llm import Endpoint, Model, ModelError, Reply, Request, connect, endpoint_from_env, run_batch
from conformance.llm.bounded import run_bounded
from conformance.llm.journal import Journal, reply_key
from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.interrupts import raise_if_interrupted, watching_signals
from conformance.mutation.outside.process import Ended, run_command

# Every later request would meet these too, so they stop the run.
SETUP_FAULTS = ("url", "model", "key")
_SHOWN_ERROR = 300


def required_endpoint(model: str | None, user: str) -> Endpoint:
    endpoint = endpoint_from_env(model)
    if endpoint is None:
        raise UsageError(
            f"{user} needs a model: set LLM_ENDPOINT and LLM_MODEL, and LLM_API_KEY if it needs a key"
        )
    return endpoint


def generate(
    experiment: Experiment, store: Generations, *, concurrency: int, batch: bool, progress: Progress
) -> None:
    prompts = [job for job in experiment.jobs if job.variant.kind == "prompt"]
    commands = [job for job in experiment.jobs if job.variant.kind == "command"]
    endpoints = {
        variant.name: required_endpoint(variant.model, f"variant '{variant.name}'")
        for variant in experiment.variants
        if variant.kind == "prompt"
    }
    if batch and not prompts:
        raise UsageError("--batch is for prompts, and no variant has one")
    for job in {job.variant.name: job for job in commands}.values():
        check_program(job.arguments("")[0], f"variant '{job.variant.name}'")
    models = {endpoint: connect(endpoint) for endpoint in set(endpoints.values())}
    answered: dict[str, Reply | ModelError] = {}
    for endpoint in dict.fromkeys(endpoints.values()):
        requests = {
            _key(job, endpoint): job.request() for job in prompts if endpoints[job.variant.name] == endpoint
        }
        answered |= _from_batches(store.journal, endpoint, requests, submit=batch)
    total = len(prompts) + len(commands)
    tasks = [
        partial(_ask, job, store, endpoint, models[endpoint], answered)
        for job in prompts
        for endpoint in [endpoints[job.variant.name]]
    ]
    run_bounded(tasks, concurrency, lambda done, _: progress(done, total))
    generators = [partial(_run_generator, job, store) for job in commands]
    run_commands(generators, concurrency, lambda done, _: progress(len(prompts) + done, total))


def _key(job: Job, endpoint: Endpoint) -> str:
    return reply_key(
        endpoint.model, endpoint.address, job.request(), job.repeat, repr((job.variant.name, job.case.id))
    )


def _ask(
    job: Job, store: Generations, endpoint: Endpoint, model: Model, answered: dict[str, Reply | ModelError]
) -> None:
    key = _key(job, endpoint)
    outcome = answered.get(key) or store.journal.ask(key, model, job.request())
    if isinstance(outcome, Reply):
        store.put_reply(job, outcome.text, model.name, outcome.usage)
    elif outcome.kind in SETUP_FAULTS:
        raise outcome
    else:
        store.put(job, Generation(failure=str(outcome), model=model.name, usage=outcome.usage))


def _from_batches(
    journal: Journal, endpoint: Endpoint, requests: dict[str, Request], *, submit: bool
) -> dict[str, Reply | ModelError]:
    """A batch that was submitted is paid for, so it is collected even by a run that submits none."""
    known = {key: outcome for key in requests if (outcome := journal.replay(key)) is not None}
    waiting: dict[str, str] = journal.get("batches", endpoint.model) or {}
    batches: dict[str | None, dict[str, Request]] = defaultdict(dict)
    for key, request in requests.items():
        if key not in known and (submit or key in waiting):
            batches[waiting.get(key)][key] = request

    def remember(keys: Sequence[str], batch_id: str) -> None:
        waiting.update(dict.fromkeys(keys, batch_id))
        journal.put("batches", endpoint.model, waiting)

    for batch_id, part in batches.items():
        for key, outcome in run_batch(endpoint, part, batch_id, partial(remember, list(part))).items():
            journal.save(key, outcome)
            known[key] = outcome
            del waiting[key]
        journal.put("batches", endpoint.model, waiting)
    return known


def run_commands(tasks: Sequence[Callable[[], None]], concurrency: int, progress: Progress) -> None:
    """For tasks that each start a process."""
    slots = threading.Semaphore(concurrency)

    def run(task: Callable[[], None]) -> None:
        with slots:
            raise_if_interrupted()
            task()

    with watching_signals():
        try:
            run_bounded([partial(run, task) for task in tasks], concurrency, progress)
        finally:
            # After Ctrl-C, each worker stops its command. Leaving first would let them run on.
            for _ in range(concurrency):
                slots.acquire()


def _run_generator(job: Job, store: Generations) -> None:
    if (saved := store.get(job)) and not saved.failure:
        return
    store.put(job, Generation(failure="the generator was interrupted"))
    folder = store.emptied(job).absolute()
    try:
        ended = run_command(job.arguments(str(folder)), job.variant.seconds, folder)
    except ScorerError as error:
        store.put(job, Generation(failure=str(error)))
        return
    if ended.status != 0:
        store.put(job, Generation(failure=_failure(ended, job)))
    elif files_under(folder):
        store.put(job, Generation())
    else:
        store.put_reply(job, ended.stdout.decode(errors="replace"))


def _failure(ended: Ended, job: Job) -> str:
    if ended.status is None:
        return f"the generator was stopped after {job.variant.seconds:g} s"
    said = " ".join(ended.stderr.decode(errors="replace").split())[-_SHOWN_ERROR:]
    return f"the generator ended with status {ended.status}" + (f": {said}" if said else "")
