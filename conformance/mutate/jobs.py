"""Scores the mutants, one at a time or several, and gives the results in the mutants' order."""

import os
import signal
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from conformance.model.errors import UsageError
from conformance.model.scorer import Scorer, ScorerError, Scoring
from conformance.mutate.interrupts import SIGNALS
from conformance.mutate.plan import Mutant
from conformance.mutate.trial import Trial, try_mutant
from conformance.source.tree import Tree

if TYPE_CHECKING:
    from concurrent.futures import Executor

# The work that repays starting one process, in seconds. A spawned one imports and parses everything again.
_WORTH_A_FORK, _WORTH_A_SPAWN = 0.25, 1.5


class Attempt(Struct, frozen=True):
    """A trial, and the scorer's own words when they are to be kept."""

    trial: Trial
    mutated: dict[str, bytes] = {}
    restored: dict[str, bytes] = {}


class Bench(Struct, frozen=True, kw_only=True):
    tree: Tree
    scorer: Scorer[Tree]
    baseline: Scoring
    mutants: Sequence[Mutant]
    restores: bool = False  # score the unchanged sources again after each mutant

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


def _doubted(trial: Trial, cause: str) -> Trial:
    """A red that outlives the mutant was not about the mutant."""
    return replace(trial, outcome="error", detail=f"after restoring, {cause}")


def processes_worth_starting(seconds: float) -> int:
    """For work that would take so long in one process."""
    import multiprocessing

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    method = multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]
    return max(1, min(cores, int(seconds / (_WORTH_A_FORK if method == "fork" else _WORTH_A_SPAWN))))


def attempts(bench: Bench, jobs: int, *, processes: bool) -> Generator[Attempt, None, None]:
    """Threads suit a scorer that waits, and processes one that computes. Close it to stop the workers."""
    indexes = range(len(bench.mutants))
    jobs = min(jobs, len(indexes))
    if jobs <= 1:
        yield from map(bench.attempt, indexes)
        return
    from concurrent.futures import BrokenExecutor

    pool = _pool(bench, jobs, processes)
    try:
        done = pool.map(_attempt_in_worker if processes else bench.attempt, indexes)
        for mutant, attempt in zip(bench.mutants, done, strict=True):
            # What comes back from a process is a copy, and reports tell operators apart by identity.
            yield replace(attempt, trial=replace(attempt.trial, mutant=mutant))
    except BrokenExecutor:
        raise UsageError("a worker process died, perhaps for want of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _pool(bench: Bench, jobs: int, processes: bool) -> "Executor":
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

    if processes:
        return ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(bench,))
    return ThreadPoolExecutor(jobs)


_worker_bench: Bench


def _start_worker(bench: Bench) -> None:
    global _worker_bench
    _worker_bench = bench
    # Ctrl-C reaches the whole group, and it is for the parent to stop its workers.
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)


def _attempt_in_worker(index: int) -> Attempt:
    return _worker_bench.attempt(index)
