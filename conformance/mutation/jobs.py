"""Scores the mutants, one at a time or several, and gives the results in the mutants' order."""

from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from conformance.model.errors import UsageError
from conformance.model.scorer import Scorer, ScorerError, Scoring
from conformance.mutation.plan import Mutant
from conformance.mutation.sharing import Group, Sharing, Surprise
from conformance.mutation.trial import Outcome, Trial, try_mutant
from conformance.source.tree import Tree
from conformance.workers import pool as supervision
from conformance.workers.worker import Death

# The work that repays starting one process, in seconds. A spawned one imports and parses everything again.
_WORTH_A_FORK, _WORTH_A_SPAWN = 0.25, 1.5
_FEW = 4  # halving a group of this size would cost more readings than it saves


class Attempt(Struct, frozen=True):
    """A trial, and the scorer's own words when they are to be kept."""

    trial: Trial
    mutated: dict[str, bytes] = {}
    restored: dict[str, bytes] = {}


class Bench(Struct, frozen=True, kw_only=True, dict=True):
    tree: Tree
    scorer: Scorer[Tree]
    baseline: Scoring
    mutants: Sequence[Mutant]
    restores: bool = False  # score the unchanged sources again after each mutant
    sharing: Sharing | None = None  # None: each mutant has a copy of its own

    @cached_property
    def groups(self) -> list[Group]:
        if self.sharing:
            return self.sharing.groups(self.mutants)
        return [(index,) for index in range(len(self.mutants))]

    def settle(self, group: Group) -> tuple[dict[int, Attempt], list[Group]]:
        """What one copy settles, and the groups that must be tried next."""
        if len(group) == 1 or not self.sharing:
            return {index: self.attempt(index) for index in group}, []
        try:
            trials = self.sharing.trials([self.mutants[index] for index in group])
        except Surprise:
            return {}, _halves(group)
        settled = {index: Attempt(trial) for index, trial in zip(group, trials, strict=True) if trial}
        return settled, [(index,) for index in group if index not in settled]

    def attempt(self, index: int) -> Attempt:
        trial, files = try_mutant(self.mutants[index], self.tree, self.scorer, self.baseline)
        if not self.restores or trial.outcome == "invalid":
            return Attempt(trial)
        try:
            again = self.scorer.score(self.tree)
        except ScorerError as error:
            return Attempt(_doubted(trial, str(error)), files, error.files)
        if set(again.alarms) != set(self.baseline.alarms):
            trial = _doubted(trial, "the verdict was not the baseline's")
        return Attempt(trial, files, again.files)


def _halves(group: Group) -> list[Group]:
    middle = len(group) // 2
    return [group[:middle], group[middle:]] if len(group) > _FEW else [(index,) for index in group]


def _doubted(trial: Trial, cause: str) -> Trial:
    """A red that outlives the mutant was not about the mutant."""
    return replace(trial, outcome="error", detail=f"after restoring, {cause}")


def processes_worth_starting(seconds: float) -> int:
    """For work that would take so long in one process."""
    worth = _WORTH_A_FORK if supervision.can_fork() else _WORTH_A_SPAWN
    return max(1, min(supervision.cores(), int(seconds / worth)))


def attempts(bench: Bench, jobs: int, *, processes: bool) -> Generator[Attempt, None, None]:
    """Threads suit a scorer that waits, and processes one that computes. Close it to stop the workers."""
    indexes = range(len(bench.mutants))
    if processes:
        yield from _in_processes(bench, jobs)
    elif min(jobs, len(indexes)) <= 1:
        yield from map(bench.attempt, indexes)
    else:
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(jobs)
        try:
            yield from pool.map(bench.attempt, indexes)
        finally:
            pool.shutdown(cancel_futures=True)


def _in_processes(bench: Bench, jobs: int) -> Generator[Attempt, None, None]:
    early: dict[int, Attempt] = {}
    turn, pending = 0, deque(bench.groups)
    with closing(supervision.Pool(bench.settle, jobs).run(pending)) as answers:
        for group, answer in answers:
            if isinstance(answer, UsageError):
                raise answer
            settled, left = _after_death(bench, group, answer) if isinstance(answer, Death) else answer
            pending.extendleft(reversed(left))
            for index, attempt in settled.items():
                # What comes back from a process is a copy, and reports tell operators apart by identity.
                early[index] = replace(attempt, trial=replace(attempt.trial, mutant=bench.mutants[index]))
            while turn in early:
                yield early.pop(turn)
                turn += 1


def _after_death(bench: Bench, group: Group, death: Death) -> tuple[dict[int, Attempt], list[Group]]:
    if len(group) > 1:
        return {}, _halves(group)
    (index,) = group
    outcome: Outcome = "timeout" if death.stalled else "error"
    return {index: Attempt(Trial(bench.mutants[index], outcome, detail=f"the analysis {death.cause}"))}, []
