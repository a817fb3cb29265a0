"""The way into checking: `check_sources`. Also reads a path for the commands that need its facts."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from conformance import languages
from conformance.checking.findings import TreeFindings, apply_rules
from conformance.checking.fixes import with_edits, with_offers
from conformance.checking.helper_files import with_its_servers
from conformance.checking.isolation import Progress, each_isolated
from conformance.checking.merging import Group, baseline_text, merge
from conformance.checking.nested import unread_notices
from conformance.checking.salvage import Remainder, salvage
from conformance.checking.settings import Settings, SettingsByPath
from conformance.languages import unread_sdks
from conformance.languages.fallbacks import FALLBACKS, OTHER_LANGUAGES, Held, read_open, read_whole
from conformance.languages.parts import Part, parts
from conformance.model.code import StoredCode
from conformance.model.errors import NoServerError, UnfinishedError, UsageError
from conformance.model.facts import Reading
from conformance.model.results import Report
from conformance.source.tree import Tree
from conformance.source.walk import Skips
from conformance.source.writing import write_whole

if TYPE_CHECKING:
    from conformance.workers.cache import Cache

_MOST_NAMED = 5

_Place = str | Path | Part | Remainder


class _WorkerResult(Struct, frozen=True):
    findings: TreeFindings
    sources: int
    held: Held
    parts: Sequence[Part]  # of a folder with unrelated projects, which are still to be checked
    unread: Sequence[str]  # what may hold a server and is not read, in words

    @property
    def has_server(self) -> bool:
        return self.held.servers or self.held.problems


_Outcomes = list[list[_WorkerResult | UnfinishedError]]
_Tasks = Sequence[tuple[str | Path, Settings]]


def check_sources(
    sources: Tree | Iterable[str | Path],
    settings: Settings | SettingsByPath,
    *,
    reading: Reading | None = None,
    write_baseline: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    cache: "Cache | None" = None,
) -> Report:
    """Checks paths in worker processes, or a tree in this one. `reading` spares a tree from being read again.

    A project whose analysis breaks down is named in the report, if there is another to report on.
    A path with no server is refused. A tree with no server gives a failing report.
    `write_baseline` first accepts the findings, and lists them in that file.
    `cache` holds what each project gave before any baseline: merging is always done afresh.
    """
    settings_of = settings.of if isinstance(settings, SettingsByPath) else lambda _: settings
    if isinstance(sources, Tree):
        own = settings_of(sources.root or ".")
        reading = reading or read_open(sources)
        groups = [Group(own, [apply_rules(sources, reading, own)])]
    else:
        places = settings.places if isinstance(settings, SettingsByPath) else lambda it: [(it, settings)]
        groups = _check_paths([places(path) for path in sources], jobs, progress, cache)
    if write_baseline is not None:
        if unfinished := [error for group in groups for error in group.unfinished]:
            raise UsageError(f"the baseline was not written: {unfinished[0]}")
        file = Path(write_baseline)
        write_whole(write_baseline, baseline_text(groups, file))
        groups = [Group(replace(group.settings, baseline=file), group.trees) for group in groups]
    report = with_edits(merge(groups), (tree for group in groups for tree in group.trees))
    unread = settings.unread() if isinstance(settings, SettingsByPath) else []
    return replace(report, notices=(*report.notices, *unread_notices(unread, groups[0].settings.lang)))


def _check_paths(
    given: Sequence[Sequence[tuple[str | Path, Settings]]],
    jobs: int | None,
    progress: Progress | None,
    cache: "Cache | None",
) -> list[Group]:
    """Each given path comes with the folders below it that have settings of their own."""
    if not given:
        raise UsageError("no path was given")
    groups: dict[int, Group] = {}
    has_server = False
    starts = [_settled(tasks) for tasks in given]
    answers = iter(_in_workers([task for tasks in starts for task in tasks], jobs, progress, cache))
    for tasks, start in zip(given, starts, strict=True):
        found = _with_fallbacks(start, list(islice(answers, len(tasks))), jobs, cache)
        results: list[_WorkerResult] = []
        unfinished = False
        for (_, settings), outcomes in zip(tasks, found, strict=True):
            group = groups.setdefault(id(settings), Group(settings, []))
            for each in outcomes:
                if isinstance(each, _WorkerResult):
                    results.append(each)
                    group.trees.append(each.findings)
                else:
                    unfinished = True
                    group.unfinished.append(each)
        if any(each.has_server for each in results):
            has_server = True
        elif not unfinished:
            path, settings = tasks[0]
            raise _no_server(path, sum(each.sources for each in results), results[0].unread, settings)
    if not has_server:
        raise UsageError("; ".join(str(error) for group in groups.values() for error in group.unfinished))
    return list(groups.values())


def _settled(tasks: _Tasks) -> _Tasks:
    """The whole path decides which languages are read, in whatever pieces it is then checked."""
    path, outer = tasks[0]
    start = languages.settled(path, replace(outer.skips, languages=None)).languages
    return _changed(tasks, lambda skips: replace(skips, languages=skips.languages or start))


def _changed(tasks: _Tasks, change: Callable[[Skips], Skips]) -> _Tasks:
    return [(path, replace(settings, skips=change(settings.skips))) for path, settings in tasks]


def _with_fallbacks(tasks: _Tasks, found: _Outcomes, jobs: int | None, cache: "Cache | None") -> _Outcomes:
    """Only the whole of a path can be known to hold no server."""
    for fallback in FALLBACKS:
        outcomes = [each for outcomes in found for each in outcomes]
        held = [each.held for each in outcomes if isinstance(each, _WorkerResult)]
        if len(held) < len(outcomes) or not fallback.follows(held):
            break
        if any(fallback.adds_to(path, settings.skips) for path, settings in tasks):
            tasks = _changed(tasks, fallback.skips)
            found = _in_workers(tasks, jobs, None, cache, fallback.read)
    return found


def _in_workers(
    tasks: Sequence[tuple[_Place, Settings]],
    jobs: int | None,
    progress: Progress | None,
    cache: "Cache | None",
    read: Callable[[Tree], Reading] | None = None,
) -> _Outcomes:
    """The places, then the parts of those that have some: both are shared out among the workers."""
    if not tasks:
        return []
    job = partial(_open_and_check, read=read)
    memo = cache.memo(("check", read and read.__name__), _WorkerResult) if cache else None
    firsts = each_isolated(job, tasks, jobs=jobs, progress=progress if len(tasks) > 1 else None, memo=memo)
    left: list[tuple[_Place, Settings]] = []
    for (_, settings), first in zip(tasks, firsts, strict=True):
        if isinstance(first, _WorkerResult):
            left += [(part, settings) for part in first.parts]
        elif not isinstance(first, UnfinishedError):
            raise first
    of_parts = iter(_in_workers(left, jobs, progress, cache, read))

    def again(settings: Settings, places: Sequence[_Place]) -> _Outcomes:
        return _in_workers([(place, settings) for place in places], jobs, None, cache, read)

    outcomes: _Outcomes = []
    for (place, settings), first in zip(tasks, firsts, strict=True):
        if isinstance(first, _WorkerResult):
            outcomes.append([first, *(it for each in islice(of_parts, len(first.parts)) for it in each)])
        elif isinstance(first, UnfinishedError):
            is_last_try = isinstance(place, Remainder)
            outcomes.append(
                [first] if is_last_try else salvage(first, settings.skips, partial(again, settings))
            )
    return outcomes


def _open_and_check(
    place: _Place, settings: Settings, read: Callable[[Tree], Reading] | None = None
) -> _WorkerResult:
    if isinstance(place, Part | Remainder):
        tree, left = place.open(settings.skips), []
    else:
        tree = languages.open_tree(place, settings.skips)
        if left := parts(tree):
            tree = tree.holding([])
    tree, reading = with_its_servers(tree, (read or languages.read)(tree), settings.skips)
    findings = with_offers(tree, reading, apply_rules(tree, reading, settings), settings)
    return _WorkerResult(findings, _count_sources(tree), Held.of(tree, reading), left, _unread(tree))


def read_path(
    path: str | Path, settings: Settings | None = None, *, agents: bool = False
) -> tuple[Tree, Reading]:
    """Refuses a path that holds neither a server nor a broken file that may be one, nor `agents`."""
    skips = settings.skips if settings else Skips()
    tree, reading = read_whole(path, skips, FALLBACKS if agents else [OTHER_LANGUAGES])
    if not reading.servers and not reading.stray_problems:
        raise _no_server(path, _count_sources(tree), _unread(tree), settings)
    return tree, reading


def read_listing(path: str | Path, settings: Settings) -> Reading:
    """The reading without the code behind it, which is worked out lazily and cannot leave its process."""
    _, reading = read_path(path, settings, agents=True)
    return replace(reading, servers=tuple(replace(each, code=StoredCode()) for each in reading.servers))


def _count_sources(tree: Tree) -> int:
    return sum(tree.in_focus(file.name) for file in tree.ending(*languages.SUFFIXES)) or tree.passed_over


def _unread(tree: Tree) -> list[str]:
    return [
        *(
            f"{sdk.location.path} declares {sdk.package}, an MCP SDK for {sdk.language} that is not read"
            for sdk in unread_sdks(tree)
        ),
        *(f"{file.path} is a minified or very large bundle, which is not read" for file in tree.bundles),
    ]


def _no_server(
    path: str | Path, sources: int, unread: Sequence[str], settings: Settings | None
) -> NoServerError:
    *others, last = (title for each in languages.LANGUAGES for title in each.titles or [each.name.title()])
    cause = (
        f"no supported framework is used in its {sources} source file{'s' * (sources > 1)}"
        if sources
        else f"it holds no {', '.join(others)} or {last} source outside tests and build output"
    )
    if settings and settings.skips.patterns:
        cause += ", once the configured excludes are left out"
    cause += "".join(f"; {each}" for each in unread[:_MOST_NAMED])
    if len(unread) > _MOST_NAMED:
        cause += f"; so do {len(unread) - _MOST_NAMED} more"
    return NoServerError(f"{path}: no MCP server found: {cause}")
