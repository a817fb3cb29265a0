"""One run over several paths, each under the configuration that is nearest to it."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking import scoring
from conformance.checking.baseline import Baseline
from conformance.checking.engine import Begun, Checked, begin_path, check_part, combine, finish_path
from conformance.checking.isolation import Progress, each_isolated
from conformance.checking.settings import Flags, Settings, resolve
from conformance.model.errors import UsageError
from conformance.model.results import Report


class Group(Struct, frozen=True):
    """The paths that share a configuration."""

    settings: Settings
    checked: list[Checked]


def read_groups(
    paths: Iterable[str | Path], flags: Flags, *, jobs: int | None = None, progress: Progress | None = None
) -> list[Group]:
    groups: dict[str | Path | None, Group] = {}
    homes: list[Group] = []
    tasks: list[tuple[str | Path, Settings]] = []
    for path in paths:
        key = flags.config_path(path)
        if key not in groups:
            groups[key] = Group(resolve(flags.config_for(path), flags), [])
        homes.append(groups[key])
        tasks.append((path, groups[key].settings))
    if not groups:
        raise UsageError("no path was given")
    for group, checked in zip(homes, _checked(tasks, jobs, progress), strict=True):
        group.checked.append(checked)
    return list(groups.values())


def _checked(
    tasks: Sequence[tuple[str | Path, Settings]], jobs: int | None, progress: Progress | None
) -> list[Checked]:
    """The paths, then the projects of those that hold many: both are shared out among the workers."""
    begun = _all(each_isolated(begin_path, tasks, jobs=jobs, progress=progress if len(tasks) > 1 else None))
    parts = [
        (part, settings) for (_, settings), each in zip(tasks, begun, strict=True) for part in each.parts
    ]
    done = iter(_all(each_isolated(check_part, parts, jobs=jobs, progress=progress)) if parts else ())
    return [
        finish_path(path, [first, *islice(done, len(first.parts))], settings)
        for (path, settings), first in zip(tasks, begun, strict=True)
    ]


def _all(results: Iterable[Begun | UsageError]) -> list[Begun]:
    done = []
    for result in results:
        if isinstance(result, UsageError):
            raise result
        done.append(result)
    return done


def check_groups(groups: Sequence[Group]) -> Report:
    reports = [combine(group.checked, group.settings) for group in groups]
    servers = tuple(server for report in reports for server in report.servers)
    rules = {rule: None for report in reports for rule in report.rules}
    return Report(
        profile=", ".join(dict.fromkeys(report.profile for report in reports)),
        verdict=scoring.worst_verdict(report.verdict for report in reports),
        score=scoring.mean_score([server.score for server in servers]),
        rules={
            rule: scoring.worst_status(report.rules[rule] for report in reports if rule in report.rules)
            for rule in rules
        },
        servers=servers,
        stray_findings=tuple(dict.fromkeys(found for report in reports for found in report.stray_findings)),
        notices=tuple(dict.fromkeys(notice for report in reports for notice in report.notices)),
        exit_status=1 if any(report.exit_status for report in reports) else 0,
    )


def shown_settings(groups: Sequence[Group]) -> Settings:
    """For a report on all the groups: every rule that ran, and only the limits that all share."""
    first, every = groups[0].settings, [group.settings for group in groups]
    rules = {rule_id: rule for each in reversed(every) for rule_id, rule in each.rules.items()}
    return replace(
        first,
        rules=first.rules | rules,
        zero_without={rule: kind for each in every for rule, kind in each.zero_without.items()},
        strict=all(each.strict for each in every),
        min_score=first.min_score if all(each.min_score == first.min_score for each in every) else None,
    )


def under_baseline(groups: Iterable[Group], path: Path | None) -> list[Group]:
    return [replace(group, settings=replace(group.settings, baseline=path)) for group in groups]


def baseline_text(groups: Sequence[Group], path: Path) -> str:
    """The baseline that accepts today's findings. A file that is there must be a baseline too."""
    baseline = Baseline.load(path) if os.path.lexists(path) else Baseline(path)
    for group in groups:
        baseline.forget([each.place for each in group.checked], group.settings)
    for group in under_baseline(groups, None):
        baseline.accept(combine(group.checked, group.settings).findings, group.settings)
    return baseline.text()
