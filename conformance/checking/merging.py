"""Merges the findings of several trees, each under its own settings and baseline, into one report."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking import scoring
from conformance.checking.findings import TreeFindings, with_waivers
from conformance.checking.kinds.project import Parses
from conformance.checking.settings import Settings
from conformance.checking.translation import Words
from conformance.model.errors import UnfinishedError
from conformance.model.results import Finding, Notice, Report, ServerReport
from conformance.model.spans import Span
from conformance.source.tree import Tree


class Group(Struct, frozen=True):
    """The trees that share their settings."""

    settings: Settings
    trees: list[TreeFindings]
    unfinished: list[UnfinishedError] = []


def merge(groups: Sequence[Group]) -> Report:
    reports = [_group_report(group.trees, group.settings) for group in groups]
    if any(report.servers for report in reports):
        reports = [_excused(report, group.settings) for report, group in zip(reports, groups, strict=True)]
    reports = [_with_unfinished(report, group) for report, group in zip(reports, groups, strict=True)]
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
        exit_status=max(report.exit_status for report in reports),
    )


def _excused(report: Report, settings: Settings) -> Report:
    """A configuration need have no server of its own, when those nested in it have."""
    if report.servers or report.stray_findings or any(scoring.blocks(it, settings) for it in report.notices):
        return report
    return replace(report, verdict="pass", exit_status=0)


def _with_unfinished(report: Report, group: Group) -> Report:
    if not group.unfinished:
        return report
    say = Words(group.settings.lang)
    notices = (
        Notice(
            "not-checked",
            say("{path} could not be checked: {cause}", path=it.path, cause=it.cause),
            Span(Path(it.path).as_posix()),
        )
        for it in group.unfinished
    )
    return replace(report, verdict="fail", notices=(*report.notices, *notices), exit_status=2)


def baseline_text(groups: Sequence[Group], path: Path) -> str:
    """The baseline that accepts today's findings. A file that is there must be a baseline too."""
    from conformance.checking.baseline import Baseline

    baseline = Baseline.load(path) if os.path.lexists(path) else Baseline(path)
    for group in groups:
        baseline.forget(_read_whole(group.trees, group.settings), group.settings)
    for group in groups:
        report = _group_report(group.trees, replace(group.settings, baseline=None))
        baseline.accept(report.findings, group.settings)
    return baseline.text()


def _group_report(trees: Sequence[TreeFindings], settings: Settings) -> Report:
    # Paths may overlap: what two of them hold counts once.
    kept: dict[Span, list[ServerReport]] = {}
    for tree in trees:
        new = [it for it in tree.servers if not any(_covers(old, it) for old in kept.get(it.location, ()))]
        for report in new:
            kept[report.location] = [old for old in kept.get(report.location, ()) if not _covers(report, old)]
        for report in new:
            kept[report.location].append(report)
    left = {id(report) for reports in kept.values() for report in reports}
    servers = [report for tree in trees for report in tree.servers if id(report) in left]
    stray = dict.fromkeys(found for tree in trees for found in tree.stray)
    refuted = {notice for tree in trees for notice in tree.refuted}
    told = dict.fromkeys(notice for tree in trees for notice in tree.notices if notice not in refuted)
    notices = sorted(told, key=lambda notice: notice.location)
    if settings.baseline is not None:
        from conformance.checking.baseline import Baseline

        baseline = Baseline.load(settings.baseline)
        baseline.reserve((found for each in servers for found in each.findings), settings)
        servers = [
            with_waivers(each, partial(baseline.waive, settings=settings), settings) for each in servers
        ]
        notices += baseline.notices(_read_whole(trees, settings), settings)
    return _report(tuple(servers), tuple(stray), tuple(notices), settings)


def _read_whole(trees: Sequence[TreeFindings], settings: Settings) -> list[Tree]:
    """Only in these is a finding known to be gone: a broken file may hide those of any file."""
    broken = {
        (tree.place.root, tree.place.focus)  # the parts of a folder all have its place
        for tree in trees
        for found in (*tree.stray, *(found for server in tree.servers for found in server.findings))
        if isinstance(settings.rules[found.rule].check, Parses)
    }
    return [tree.place for tree in trees if (tree.place.root, tree.place.focus) not in broken]


def _covers(wide: ServerReport, narrow: ServerReport) -> bool:
    """Of one server, read once with its project and once from one of its files."""
    return (
        wide.name == narrow.name
        and wide.passed >= narrow.passed
        and set(wide.findings) >= set(narrow.findings)
        and set(wide.waived) >= set(narrow.waived)
        and (narrow.verdict != "fail" or wide.verdict == "fail")
    )


def _unnamed_notices(servers: Sequence[ServerReport], settings: Settings) -> Iterator[Notice]:
    """Says why a server is incomplete when no finding is left to say so."""
    say = Words(settings.lang)
    for server in servers:
        if server.unnamed and scoring.verdict(server.findings, settings) == "pass":
            message = say(
                "none of the tools of server '{name}' in {path} could be named, so it cannot pass",
                name=server.name,
                path=server.location.path,
            )
            yield Notice("unnamed-tools", message, server.location)


def _report(
    servers: tuple[ServerReport, ...],
    stray: tuple[Finding, ...],
    notices: tuple[Notice, ...],
    settings: Settings,
) -> Report:
    verdicts = [server.verdict for server in servers]
    if stray and servers:
        verdicts.append(scoring.verdict(stray, settings))
    if any(scoring.blocks(notice, settings) for notice in notices):
        verdicts.append("fail")
    verdict = scoring.worst_verdict(verdicts)
    rules = {rule: scoring.worst_status(server.rules[rule] for server in servers) for rule in settings.rules}
    for found in stray:
        rules[found.rule] = "fail"
    findings = (found for server in servers for found in server.findings)
    return Report(
        profile=settings.profile,
        verdict=verdict,
        score=scoring.mean_score([server.score for server in servers]),
        rules=rules,
        servers=servers,
        stray_findings=stray,
        notices=(*notices, *_unnamed_notices(servers, settings)),
        exit_status=scoring.exit_status(verdict, findings, settings),
    )
