"""Runs a plan: each step, on each model, as many times as asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from conformance.evals.cases import Case
from conformance.evals.plan import Plan, Step
from conformance.evals.results import Attempt, Call, CaseResult, ModelInfo, Results, worst_status
from conformance.evals.saving import SavedRun
from conformance.evals.scoring import overall_status
from conformance.evals.selection import ask, calls_of, conversation, scored
from conformance.evals.trajectory import run_trajectory
from conformance.llm import Endpoint, Model, Reply, Request, connect, endpoint_from_env
from conformance.llm.bounded import run_bounded
from conformance.llm.journal import digest
from conformance.llm.messages import ModelError
from conformance.model.errors import UsageError

SCRIPTED = "scripted"
_WRONG_SETUP = ("url", "model", "key")  # every other case would fail the same way


@dataclass(frozen=True)
class Connection:
    model: Model
    endpoint: Endpoint


@dataclass(frozen=True)
class _Job:
    step: Step
    # For a scripted step, the judge of its response, if it has one.
    connection: Connection | None
    repeats: int

    @property
    def model(self) -> ModelInfo:
        if self.step.case.scripted or self.connection is None:
            return ModelInfo(SCRIPTED, scripted=True)
        return ModelInfo(self.connection.model.name)


class _CountingModel:
    """Counts the requests that pass, and remembers a wrong setup, which a case takes for its own error."""

    def __init__(self, model: Model) -> None:
        self.name = model.name
        self.requests = 0
        self.wrong_setup: ModelError | None = None
        self._model = model

    def complete(self, request: Request) -> Reply:
        self.requests += 1
        try:
            return self._model.complete(request)
        except ModelError as error:
            if error.kind in _WRONG_SETUP:
                self.wrong_setup = error
            raise


def connections(plan: Plan, names: Sequence[str]) -> list[Connection]:
    """To the models of these names, or else the suite's, or else the environment's, if any is needed."""
    needing = [step.case.name for step in plan.steps if not step.case.scripted]
    if not needing and not any(map(_needs_judge, plan.steps)):
        return []
    found = []
    for name in dict.fromkeys(names or plan.suite.models or [""]):
        endpoint = endpoint_from_env(name)
        if endpoint is None and not needing:
            return []  # The judge is reported as skipped, and the other results stand.
        if endpoint is None:
            raise UsageError(
                f"case '{needing[0]}' needs a model: set LLM_ENDPOINT and LLM_MODEL, "
                "and LLM_API_KEY if it needs a key"
            )
        if endpoint.model == SCRIPTED:
            raise UsageError(f"'{SCRIPTED}' is not a model to name: give each case a 'script'")
        found.append(Connection(connect(endpoint), endpoint))
    return found


def _needs_judge(step: Step) -> bool:
    response = None if isinstance(step.case, Case) else step.case.response
    return bool(response and response.judge and not response.judge_model)


def run_plan(
    plan: Plan,
    models: Sequence[Connection],
    *,
    repeats: int,
    concurrency: int,
    saved: SavedRun | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Results:
    jobs = [_Job(step, each, repeats) for each in models for step in plan.steps if not step.case.scripted]
    jobs += [_Job(step, models[0] if models else None, 1) for step in plan.steps if step.case.scripted]
    if saved:
        saved.start((job.model.name, job.step.track.name, job.step.case.name) for job in jobs)
    tasks = [partial(_attempt, plan, job, repeat, saved) for job in jobs for repeat in range(job.repeats)]
    attempts = iter(run_bounded(tasks, concurrency, progress))
    notes = [*plan.notes, *(saved.notes if saved else ())]
    baselines = tuple(track.name for track in plan.tracks if track.is_baseline)
    return Results(
        suite=plan.suite.name,
        models=tuple(dict.fromkeys(job.model for job in jobs)),
        tracks=tuple(track.name for track in plan.tracks),
        cases=tuple(_result(plan, job, [next(attempts) for _ in range(job.repeats)]) for job in jobs),
        notes=tuple(dict.fromkeys(notes)),
        baseline_tracks=baselines if len(baselines) < len(plan.tracks) else (),
    )


def _attempt(plan: Plan, job: _Job, repeat: int, saved: SavedRun | None) -> Attempt:
    def connect_judge(endpoint: Endpoint) -> Model:
        if saved is None:
            return connect(endpoint)
        scope = saved.scope(job.model.name, job.step.track.name, job.step.case.name)
        return saved.journal.model(connect(endpoint), endpoint, repeat, scope)

    play = partial(_play, plan, job.step, connect_judge)
    attempt = _play_connected(play, job, job.connection, repeat, saved) if job.connection else play(None)
    if saved:
        case = job.step.case
        record = {"model": job.model.name, "track": job.step.track.name, "case": case.name, "repeat": repeat}
        saved.journal.put("attempt", digest(record), record | {"user": case.user, "attempt": attempt})
    return attempt


def _play_connected(
    play: Callable[[Model], Attempt], job: _Job, connection: Connection, repeat: int, saved: SavedRun | None
) -> Attempt:
    asked = sent = _CountingModel(connection.model)
    if saved:
        scope = saved.scope(job.model.name, job.step.track.name, job.step.case.name)
        asked = _CountingModel(saved.journal.model(sent, connection.endpoint, repeat, scope))
    attempt = play(asked)
    if sent.wrong_setup:
        raise sent.wrong_setup
    if saved:
        saved.count_replays(asked.requests - sent.requests)
    return attempt


def _play(plan: Plan, step: Step, connect_judge: Callable[[Endpoint], Model], model: Model | None) -> Attempt:
    suite, case = plan.suite, step.case
    if not isinstance(case, Case):
        return run_trajectory(
            case,
            system=suite.system,
            tools=step.tools,
            model=model,
            server=step.track.server,
            folder=plan.folder,
            max_tokens=suite.max_tokens,
            connect_judge=connect_judge,
            lang=plan.lang,
        )
    if case.scripted or model is None:
        made = Attempt(status="pass", calls=calls_of(case.script))
    else:
        made = ask(
            model, Request(suite.system, [*conversation(case)], step.tools, max_tokens=suite.max_tokens)
        )
    return (
        made if plan.capture else scored(made, case, step.track.name, step.tools, case.rubric or suite.rubric)
    )


def _result(plan: Plan, job: _Job, attempts: Sequence[Attempt]) -> CaseResult:
    case, track = job.step.case, job.step.track.name
    # One leak in ten tries is a leak: the worst repeat of a trajectory decides.
    status = worst_status(attempt.status for attempt in attempts)
    if isinstance(case, Case):
        expected = calls_of(case.expectation(track)[0])
        if not plan.capture:
            status = overall_status(attempts, case.rubric or plan.suite.rubric)
    else:
        expected = tuple(Call(call.tool, call.values) for call in case.expected or ())
    return CaseResult(
        case=case.name,
        kind="selection" if isinstance(case, Case) else "trajectory",
        model=job.model.name,
        scripted=job.model.scripted,
        track=track,
        status=status,
        user=case.user,
        expected=expected,
        repeats=tuple(attempts),
    )
