"""Works on each path in a worker process, so that a file that kills a parser becomes a finding."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from conformance.checking.settings import Settings
from conformance.languages import LANGUAGES, is_source
from conformance.languages.parts import Part
from conformance.model.errors import UnfinishedError, UsageError, internal_fault
from conformance.source import disk
from conformance.source.activity import TooComplex
from conformance.source.walk import Skips, walk
from conformance.workers.pool import Pool, cores
from conformance.workers.worker import Death

if TYPE_CHECKING:
    from conformance.workers.cache import Memo

T = TypeVar("T")
Place = TypeVar("Place", bound=str | PathLike[str])
Progress = Callable[[int, int], None]
_Refused = tuple[tuple[str, str], ...]

MAX_RESTARTS = 20
_WEIGHED_FILES = 200  # enough to tell a large project from a small one


def each_isolated(
    job: Callable[[Place, Settings], T],
    tasks: Sequence[tuple[Place, Settings]],
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    memo: "Memo[T] | None" = None,
) -> list[T | UsageError]:
    """`job(path, settings)` for each task, in their order. The job and its results must pickle.

    A path that cannot be done gives its error, and the others go on. `jobs=None` uses every core.
    What `memo` still holds is not done again, and it is given only what no limit or crash has touched.
    """
    if jobs is not None and jobs < 1:
        raise UsageError(f"the number of jobs must be at least 1, not {jobs}")
    jobs = jobs or cores()
    names = [memo.name(*task) if memo else None for task in tasks]
    results: dict[int, T | UsageError] = {
        index: known
        for index, name in enumerate(names)
        if memo and name and (known := memo.recall(name)) is not None
    }
    order = [index for index in range(len(tasks)) if index not in results]
    if 1 < jobs < len(order):
        order.sort(key=lambda index: -_weight(tasks[index][0]))
    pending: deque[tuple[int, _Refused]] = deque((index, ()) for index in order)
    if progress:
        progress(len(results), len(tasks))
    with closing(Pool(partial(_run, job, tasks, memo is not None), jobs).run(pending)) as answers:
        for (index, refused), answer in answers:
            if isinstance(answer, UsageError):
                results[index] = answer
            elif not isinstance(answer, Death):
                results[index], looks = answer
                if memo and (name := names[index]) and not refused:
                    memo.keep(name, answer[0], looks)
            elif answer.path and answer.path not in dict(refused) and len(refused) < MAX_RESTARTS:
                pending.appendleft((index, (*refused, (answer.path, f"the parser {answer.cause}"))))
            else:
                where = f"; {len(refused) + 1} files stopped a parser" if answer.path else ""
                results[index] = UnfinishedError(str(tasks[index][0]), f"the analysis {answer.cause}{where}")
            if progress:
                progress(len(results), len(tasks))
    if memo and order:
        memo.cache.trim()
    return [results[index] for index in range(len(tasks))]


def isolated(job: Callable[[str | Path, Settings], T], path: str | Path, settings: Settings) -> T:
    [result] = each_isolated(job, [(path, settings)])
    if isinstance(result, UsageError):
        raise result
    return result


def _run(
    job: Callable[[Place, Settings], T],
    tasks: Sequence[tuple[Place, Settings]],
    records: bool,
    item: tuple[int, _Refused],
) -> tuple[T, disk.Looks] | UnfinishedError:
    index, refused = item
    path, settings = tasks[index]
    recorder: AbstractContextManager[disk.Looks] = disk.recording() if records else nullcontext([])
    try:
        with recorder as looks:
            result = job(path, replace(settings, skips=replace(settings.skips, refused=refused)))
    except (UsageError, TooComplex, MemoryError, RecursionError):
        raise  # the worker explains these
    except Exception as error:
        return UnfinishedError(str(path), internal_fault(error))
    return result, looks


def _weight(place: str | PathLike[str]) -> int:
    """The largest go first, so that none is left to run alone at the end. A part knows its files already."""
    path = place.root if isinstance(place, Part) else Path(place)
    try:
        found = (
            place.names if isinstance(place, Part) else walk(path, LANGUAGES, skips=Skips(ignore_files=False))
        )
        names = islice(found, _WEIGHED_FILES)
        return sum((path / name).lstat().st_size for name in names if is_source(name))
    except OSError:
        return 0
