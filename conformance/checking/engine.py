"""The way into checking: `check_sources`. Also reads a path for the commands that need its facts."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance import languages
from conformance.checking.findings import TreeFindings, apply_rules
from conformance.checking.isolation import Progress, each_isolated
from conformance.checking.merging import Group, baseline_text, merge
from conformance.checking.settings import Settings, SettingsByPath
from conformance.languages.parts import Part, parts
from conformance.languages.unread import UnreadSdk, unread_sdks
from conformance.model.code import StoredCode
from conformance.model.errors import NoServerError, UsageError
from conformance.model.facts import Reading
from conformance.model.results import Report
from conformance.source.tree import Tree
from conformance.source.writing import write_whole

_MOST_NAMED = 5


class _WorkerResult(Struct, frozen=True):
    findings: TreeFindings
    sources: int
    has_server: bool  # or a broken file that may be one
    parts: Sequence[Part]  # the projects of a folder that holds many, which are still to be checked
    unread: Sequence[UnreadSdk] = ()


def check_sources(
    sources: Tree | Iterable[str | Path],
    settings: Settings | SettingsByPath,
    *,
    reading: Reading | None = None,
    write_baseline: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Checks paths in worker processes, or a tree in this one. `reading` spares a tree from being read again.

    A path with no server is refused. A tree with no server gives a failing report.
    `write_baseline` first accepts the findings, and lists them in that file.
    """
    settings_of = settings.of if isinstance(settings, SettingsByPath) else lambda _: settings
    if isinstance(sources, Tree):
        own = settings_of(sources.root or ".")
        groups = [Group(own, [apply_rules(sources, reading or languages.read(sources), own)])]
    else:
        groups = _check_paths([(path, settings_of(path)) for path in sources], jobs, progress)
    if write_baseline is not None:
        file = Path(write_baseline)
        write_whole(write_baseline, baseline_text(groups, file))
        groups = [Group(replace(group.settings, baseline=file), group.trees) for group in groups]
    return merge(groups)


def _check_paths(
    tasks: Sequence[tuple[str | Path, Settings]], jobs: int | None, progress: Progress | None
) -> list[Group]:
    """The paths, then the projects of those that hold many: both are shared out among the workers."""
    if not tasks:
        raise UsageError("no path was given")
    of_paths = _in_workers(tasks, jobs, progress if len(tasks) > 1 else None)
    left = [
        (part, settings) for (_, settings), each in zip(tasks, of_paths, strict=True) for part in each.parts
    ]
    of_parts = iter(_in_workers(left, jobs, progress) if left else ())
    groups: dict[int, Group] = {}
    for (path, settings), first in zip(tasks, of_paths, strict=True):
        results = [first, *islice(of_parts, len(first.parts))]
        if not any(each.has_server for each in results):
            raise _no_server(path, sum(each.sources for each in results), first.unread, settings)
        groups.setdefault(id(settings), Group(settings, [])).trees.extend(each.findings for each in results)
    return list(groups.values())


def _in_workers(
    tasks: Sequence[tuple[str | Path | Part, Settings]], jobs: int | None, progress: Progress | None
) -> list[_WorkerResult]:
    results = []
    for result in each_isolated(_open_and_check, tasks, jobs=jobs, progress=progress):
        if isinstance(result, UsageError):
            raise result
        results.append(result)
    return results


def _open_and_check(place: str | Path | Part, settings: Settings) -> _WorkerResult:
    tree = (
        place.open(settings.skips) if isinstance(place, Part) else languages.open_tree(place, settings.skips)
    )
    if left := parts(tree):
        tree = tree.holding([])
    reading = languages.read(tree)
    has_server = bool(reading.servers or reading.stray_problems)
    return _WorkerResult(
        apply_rules(tree, reading, settings), _count_sources(tree), has_server, left, unread_sdks(tree)
    )


def read_path(path: str | Path, settings: Settings | None = None) -> tuple[Tree, Reading]:
    """Refuses a path that holds neither a server nor a broken file that may be one."""
    tree = languages.open_tree(path, settings.skips if settings else None)
    reading = languages.read(tree)
    if not reading.servers and not reading.stray_problems:
        raise _no_server(path, _count_sources(tree), unread_sdks(tree), settings)
    return tree, reading


def read_listing(path: str | Path, settings: Settings) -> Reading:
    """The reading without the code behind it, which is worked out lazily and cannot leave its process."""
    _, reading = read_path(path, settings)
    return replace(reading, servers=tuple(replace(each, code=StoredCode()) for each in reading.servers))


def _count_sources(tree: Tree) -> int:
    return sum(tree.in_focus(file.name) for file in tree.ending(*languages.SUFFIXES))


def _no_server(
    path: str | Path, sources: int, unread: Sequence[UnreadSdk], settings: Settings | None
) -> NoServerError:
    *others, last = (language.name.title() for language in languages.LANGUAGES)
    cause = (
        f"no supported framework is used in its {sources} source file{'s' * (sources > 1)}"
        if sources
        else f"it holds no {', '.join(others)} or {last} source outside tests and build output"
    )
    if settings and settings.skips.exclude:
        cause += ", once the configured excludes are left out"
    for sdk in unread[:_MOST_NAMED]:
        cause += (
            f"; {sdk.location.path} declares {sdk.package}, an MCP SDK for {sdk.language} that is not read"
        )
    if len(unread) > _MOST_NAMED:
        cause += f"; so do {len(unread) - _MOST_NAMED} more"
    return NoServerError(f"{path}: no MCP server found: {cause}")
