"""Applies the active rules to every server that was read."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance import languages
from conformance.checking import scoring
from conformance.checking.baseline import Baseline
from conformance.checking.kinds.base import Observation, Scope
from conformance.checking.kinds.project import Parses
from conformance.checking.rules import Rule
from conformance.checking.settings import Settings
from conformance.checking.suppressions import Suppressions
from conformance.checking.wording import unknown_cases
from conformance.languages.parts import Part, parts
from conformance.model.code import Code
from conformance.model.errors import NoServerError
from conformance.model.facts import Reading, Server
from conformance.model.results import Finding, Notice, Report, RuleStatus, ServerReport, Waived
from conformance.model.spans import Span
from conformance.source.tree import Tree


class Checked(Struct, frozen=True):
    """What one path gave, before any baseline. It holds no source and no parse."""

    place: Tree  # without its files
    servers: tuple[ServerReport, ...]
    stray: tuple[Finding, ...]
    notices: tuple[Notice, ...]
    refuted: frozenset[Notice]


class Begun(Struct, frozen=True):
    """A path that was opened. A folder of many projects leaves them for `check_part`."""

    checked: Checked
    sources: int
    found: bool  # a server, or a broken file that may be one
    parts: Sequence[Part] = ()


def read_path(path: str | Path, settings: Settings | None = None) -> tuple[Tree, Reading]:
    """Refuses a path that holds neither a server nor a broken file that may be one."""
    tree = languages.open_tree(path, settings.skips if settings else None)
    reading = languages.read(tree)
    if not reading.servers and not reading.stray_problems:
        raise _no_server(path, _count_sources(tree), settings)
    return tree, reading


def _count_sources(tree: Tree) -> int:
    return sum(tree.in_focus(file.name) for file in tree.ending(".java", ".py"))


def _no_server(path: str | Path, sources: int, settings: Settings | None) -> NoServerError:
    cause = (
        f"no supported framework is used in its {sources} source file{'s' * (sources > 1)}"
        if sources
        else "it holds no Java or Python source outside tests and build output"
    )
    if settings and settings.skips.exclude:
        cause += ", once the configured excludes are left out"
    return NoServerError(f"{path}: no MCP server found: {cause}")


def read_listing(path: str | Path, settings: Settings) -> Reading:
    """The reading without the code behind it, which is worked out lazily and cannot leave its process."""
    _, reading = read_path(path, settings)
    return replace(
        reading, servers=tuple(replace(each, code=Code(), source_texts=()) for each in reading.servers)
    )


def check_paths(paths: Iterable[str | Path], settings: Settings) -> Report:
    """In this process. For sources that are not trusted, see `runs.read_groups`."""
    return combine([check_path(path, settings) for path in paths], settings)


def check_path(path: str | Path, settings: Settings) -> Checked:
    begun = begin_path(path, settings)
    return finish_path(path, [begun, *(check_part(part, settings) for part in begun.parts)], settings)


def begin_path(path: str | Path, settings: Settings) -> Begun:
    tree = languages.open_tree(path, settings.skips)
    left = parts(tree)
    return replace(_begun(tree.holding([]) if left else tree, settings), parts=left)


def check_part(part: Part, settings: Settings) -> Begun:
    return _begun(part.open(settings.skips), settings)


def _begun(tree: Tree, settings: Settings) -> Begun:
    reading = languages.read(tree)
    found = bool(reading.servers or reading.stray_problems)
    return Begun(_check_reading(tree, reading, settings), _count_sources(tree), found)


def finish_path(path: str | Path, pieces: Sequence[Begun], settings: Settings) -> Checked:
    if not any(each.found for each in pieces):
        raise _no_server(path, sum(each.sources for each in pieces), settings)
    done = [each.checked for each in pieces]
    return Checked(
        done[0].place,
        tuple(server for each in done for server in each.servers),
        tuple(dict.fromkeys(stray for each in done for stray in each.stray)),
        tuple(notice for each in done for notice in each.notices),
        frozenset(notice for each in done for notice in each.refuted),
    )


def check_tree(tree: Tree, settings: Settings) -> Report:
    """A tree with no server gives a failing report with no servers."""
    return check_readings([(tree, languages.read(tree))], settings)


def check_readings(readings: Iterable[tuple[Tree, Reading]], settings: Settings) -> Report:
    return combine([_check_reading(tree, reading, settings) for tree, reading in readings], settings)


def _check_reading(tree: Tree, reading: Reading, settings: Settings) -> Checked:
    comments = Suppressions(settings)
    comments.read(tree)
    servers = tuple(
        _waiving(
            _check_server(each, tree, settings), partial(comments.waive, server=each, tree=tree), settings
        )
        for each in reading.servers
    )
    stray = tuple(
        _finding(None, rule, seen, tree, settings)
        for rule in settings.rules.values()
        if isinstance(rule.check, Parses)
        for seen in rule.check.observe_problems(reading.stray_problems)
    )
    return Checked(
        Tree(tree.root, [], tree.focus), servers, stray, tuple(comments.notices()), comments.refuted()
    )


def combine(paths: Sequence[Checked], settings: Settings) -> Report:
    # Paths may overlap: what two of them hold counts once.
    servers: list[ServerReport] = []
    earlier: dict[Span, list[ServerReport]] = {}
    for path in paths:
        new = [report for report in path.servers if report not in earlier.get(report.location, ())]
        servers += new
        for report in new:
            earlier.setdefault(report.location, []).append(report)
    stray = dict.fromkeys(found for path in paths for found in path.stray)
    refuted = {notice for path in paths for notice in path.refuted}
    told = dict.fromkeys(notice for path in paths for notice in path.notices if notice not in refuted)
    notices = sorted(told, key=lambda notice: notice.location)
    if settings.baseline is not None:
        baseline = Baseline.load(settings.baseline)
        servers = [_waiving(each, partial(baseline.waive, settings=settings), settings) for each in servers]
        notices += baseline.notices([path.place for path in paths], settings)
    return _report(tuple(servers), tuple(stray), tuple(notices), settings)


def _waiving(
    server: ServerReport, waive: Callable[[Finding], Waived | None], settings: Settings
) -> ServerReport:
    """The score stays as it is: accepting a fault does not mend it."""
    decisions = [(found, waive(found)) for found in server.findings]
    waived = [decision for _, decision in decisions if decision]
    left = tuple(found for found, decision in decisions if decision is None)
    statuses = dict(server.rules)
    for rule in {each.finding.rule for each in waived}:
        statuses[rule] = scoring.worst_status(
            ["pass", *(found.status for found in left if found.rule == rule)]
        )
    verdict = scoring.server_verdict(left, server.score, settings)
    return replace(server, findings=left, waived=(*server.waived, *waived), rules=statuses, verdict=verdict)


def _report(
    servers: tuple[ServerReport, ...],
    stray: tuple[Finding, ...],
    notices: tuple[Notice, ...],
    settings: Settings,
) -> Report:
    verdicts = [server.verdict for server in servers]
    if stray and servers:
        verdicts.append(scoring.verdict(stray, settings))
    if settings.strict and any(notice.kind != "stale-baseline" for notice in notices):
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
        notices=notices,
        exit_status=scoring.exit_status(verdict, findings, settings),
    )


def _check_server(server: Server, tree: Tree, settings: Settings) -> ServerReport:
    findings: list[Finding] = []
    passed: set[tuple[str, str]] = set()
    statuses: dict[str, RuleStatus] = {}
    shares: dict[str, float] = {}
    for rule in settings.rules.values():
        observations = list(
            rule.check.observe(Scope(server, rule.subject, settings.required_tools, settings.required))
        )
        faults = [seen for seen in observations if seen.status != "pass"]
        judged = {seen.subject.key for seen in observations}
        passing = judged - {seen.subject.key for seen in faults}
        findings += [_finding(server.name, rule, seen, tree, settings) for seen in faults]
        passed.update((rule.id, key) for key in passing)
        statuses[rule.id] = scoring.worst_status(seen.status for seen in observations)
        if judged:
            shares[rule.id] = len(passing) / len(judged)
    score = scoring.score(server, shares, settings)
    return ServerReport(
        name=server.name,
        language=server.language,
        framework=server.framework,
        location=server.location,
        verdict=scoring.server_verdict(findings, score, settings),
        score=score,
        rules=statuses,
        findings=tuple(sorted(findings, key=lambda found: found.location.start)),
        passed=frozenset(passed),
        forfeited=scoring.forfeited(server, settings),
    )


def _finding(server: str | None, rule: Rule, seen: Observation, tree: Tree, settings: Settings) -> Finding:
    wording = rule.wording(settings.lang)
    values = {"subject": seen.subject.label, "rule": rule.id, "summary": wording.summary} | seen.values
    if seen.status == "unknown":
        shared = unknown_cases(settings.lang)
        parts = wording.phrase(values, shared[seen.case], shared["unknown"])
    else:
        parts = wording.phrase(values, wording.cases.get(seen.case))
    location = seen.location or seen.subject.location
    return Finding(
        server=server,
        subject=seen.subject,
        rule=rule.id,
        severity=rule.severity,
        status="unknown" if seen.status == "unknown" else "fail",
        message=parts["message"],
        expected=parts["expected"],
        found=parts["found"],
        fix=parts["fix"],
        location=location,
        source_line=_source_line(tree, location),
        call_path=seen.call_path,
    )


def _source_line(tree: Tree, location: Span) -> str:
    try:
        return tree.at(location.path).line(location.line)
    except KeyError:  # a folder, or a manifest that is missing
        return ""
