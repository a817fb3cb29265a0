"""Applies the active rules, and the suppression comments, to what was read in one tree."""

from collections.abc import Callable, Iterable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking import gaps, scoring
from conformance.checking.kinds.base import Observation, Scope
from conformance.checking.kinds.handlers import NotStub, SignatureAgrees, phantom_arguments
from conformance.checking.kinds.project import Parses, Starts
from conformance.checking.kinds.texts import Informative
from conformance.checking.path_ignores import PathIgnores
from conformance.checking.rules import Rule
from conformance.checking.settings import Settings
from conformance.checking.suppressions import Suppressions
from conformance.checking.translation import Words
from conformance.checking.wording import Case, in_marks_of, unknown_cases
from conformance.languages import LANGUAGES, unread_sdks
from conformance.languages.unread import UnreadSdk
from conformance.model.facts import Failure, Reading, Server
from conformance.model.results import Finding, Notice, RuleStatus, ServerReport, Waived
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree


class TreeFindings(Struct, frozen=True):
    """What one tree gave, before any baseline. It holds no source and no parse, so it can leave a worker."""

    place: Tree  # without its files
    servers: tuple[ServerReport, ...]
    stray: tuple[Finding, ...]
    notices: tuple[Notice, ...]
    refuted: frozenset[Notice]  # what another tree, which shares a file, must not say
    offers: tuple[Finding, ...] = ()  # those of its findings that have a fix, with their edits


def apply_rules(tree: Tree, reading: Reading, settings: Settings) -> TreeFindings:
    comments = Suppressions(settings)
    comments.read(tree)
    servers = tuple(
        with_waivers(
            _check_server(each, tree, settings), partial(comments.waive, server=each, tree=tree), settings
        )
        for each in reading.servers
    )
    if settings.path_ignores:
        by_path = PathIgnores(settings.path_ignores, tree.root)
        servers = tuple(with_waivers(each, by_path.waive, settings) for each in servers)
    failures = [it.failure for it in reading.stray_problems if it.failure]
    stray = tuple(
        _finding(None, rule, seen, tree, settings)
        for rule in settings.rules.values()
        if isinstance(rule.check, Parses | Starts)
        for seen in (
            *rule.check.observe_problems(reading.stray_problems),
            *_taken_over(rule, failures, settings),
        )
    )
    notices = (
        *comments.notices(),
        *(_unread_notice(sdk, settings) for sdk in unread_sdks(tree)),
        *(_bundle_notice(file, settings) for file in tree.bundles),
    )
    return TreeFindings(Tree(tree.root, [], tree.focus), servers, stray, notices, comments.refuted())


def _unread_notice(sdk: UnreadSdk, settings: Settings) -> Notice:
    say = Words(settings.lang)
    message = say(
        "{path} declares {package}, an MCP SDK for {language} that is not read: that project is not checked",
        path=sdk.location.path,
        package=sdk.package,
        language=sdk.language,
    )
    return Notice("unread-sdk", message, sdk.location)


def _bundle_notice(file: SourceFile, settings: Settings) -> Notice:
    """One that speaks MCP may be a server, and so counts as an SDK that is not read."""
    say = Words(settings.lang)
    message = say("{path} is a minified or very large bundle: its code is not checked", path=file.path)
    sdks = [sdk for each in LANGUAGES for sdk in each.sdks]
    may_serve = file.problem or any(word in file.text for word in ("tools/list", *sdks))
    return Notice("unread-sdk" if may_serve else "unread-bundle", message, Span(file.path))


def _taken_over(rule: Rule, failures: Iterable[Failure], settings: Settings) -> Iterable[Observation]:
    """What the rule on parsing reports in place of the one on starting, when that one does not run."""
    if isinstance(rule.check, Parses) and not any(
        isinstance(it.check, Starts) for it in settings.rules.values()
    ):
        return rule.check.observe_misuses(failures)
    return ()


def _check_server(server: Server, tree: Tree, settings: Settings) -> ServerReport:
    findings: list[Finding] = []
    passed: set[tuple[str, str]] = set()
    statuses: dict[str, RuleStatus] = {}
    shares: dict[str, float] = {}
    observed = _observations(server, tree, settings)
    failing = [
        rule for rule, observations in observed.items() if any(it.status == "fail" for it in observations)
    ]
    errors = {rule for rule in failing if settings.rules[rule].severity == "error"}
    for rule in settings.rules.values():
        observations = [it for it in observed[rule.id] if rule.gives_way_to.get(it.case) not in errors]
        faults = [seen for seen in observations if seen.status != "pass"]
        judged = {seen.subject.key for seen in observations}
        passing = judged - {seen.subject.key for seen in faults}
        findings += [_finding(server, rule, seen, tree, settings) for seen in faults]
        passed.update((rule.id, key) for key in passing)
        statuses[rule.id] = scoring.worst_status(seen.status for seen in observations)
        if judged:
            shares[rule.id] = len(passing) / len(judged)
    shares |= dict.fromkeys(scoring.forfeited(server, settings), 0.0)
    caps = gaps.caps(observed, shares, settings)
    exact, capped_by = scoring.capped(scoring.exact_score(shares, settings), caps)
    score = scoring.rounded(exact)
    unnamed = scoring.has_only_unnamed_tools(server)
    return ServerReport(
        name=server.name,
        language=server.language,
        framework=server.framework,
        location=server.location,
        verdict=scoring.server_verdict(findings, score, settings, unnamed=unnamed),
        unnamed=unnamed,
        score=score,
        rounded_off=exact - score,
        shares=shares,
        capped_by=capped_by,
        rules=statuses,
        findings=tuple(sorted(findings, key=lambda found: found.location.start)),
        passed=frozenset(passed),
        forfeited=scoring.forfeited(server, settings),
    )


def _observations(server: Server, tree: Tree, settings: Settings) -> dict[str, list[Observation]]:
    names_mismatches = any(isinstance(rule.check, SignatureAgrees) for rule in settings.rules.values())
    phantoms = phantom_arguments(server) if names_mismatches else set()
    refuses_stubs = any(
        isinstance(it.check, NotStub) and it.severity == "error" for it in settings.rules.values()
    )
    if refuses_stubs and settings.required_tools:
        from conformance.checking.canned import with_canned_stubs

        server = with_canned_stubs(server, tree, settings)
    observed: dict[str, list[Observation]] = {rule: [] for rule in settings.rules}
    applying = (it for it in settings.rules.values() if it.applies_to(server))
    for rule in sorted(applying, key=lambda it: it.check.runs_last):
        scope = Scope(server, rule.subject, settings.required_tools, settings.required, refuses_stubs)
        found = [it for it in rule.check.observe(scope) if it.status != "unknown" or not rule.certain_only]
        found += _taken_over(rule, server.failures, settings)
        left_out = phantoms if isinstance(rule.check, Informative) else set()
        observed[rule.id] = [it for it in found if it.subject.key not in left_out]
    return observed


def _finding(server: Server | None, rule: Rule, seen: Observation, tree: Tree, settings: Settings) -> Finding:
    wording = rule.wording(settings.lang)
    values = {"subject": seen.subject.label, "rule": rule.id, "summary": wording.summary}
    values |= {key: in_marks_of(settings.lang, value) for key, value in seen.values.items()}
    cause = ""
    if seen.status == "unknown":
        from conformance.checking.unknowns import advice_case, cause_key

        cause = cause_key(seen, server) if server else ""
        shared = unknown_cases(settings.lang)
        advice = Case(fix=shared[advice_case(seen, server) if server else seen.case].fix)
        parts = wording.phrase(
            values, advice, shared[seen.case], shared["unknown"], student=settings.for_student
        )
    else:
        parts = wording.phrase(
            values,
            wording.cases.get(seen.subcase),
            wording.cases.get(seen.case),
            language=server.language if server else "",
            framework=server.framework if server else "",
            student=settings.for_student,
        )
    location = seen.location or seen.subject.location
    lines = _first_lines(tree, location)
    return Finding(
        server=server.name if server else None,
        subject=seen.subject,
        rule=rule.id,
        severity=rule.case_severities.get(seen.case, rule.severity),
        status="unknown" if seen.status == "unknown" else "fail",
        message=parts["message"],
        expected=parts["expected"],
        found=parts["found"],
        fix=parts["fix"],
        location=location,
        source_line=lines[0],
        next_lines="\n".join(lines[1:]),
        call_path=seen.call_path,
        cause=cause,
        case=seen.case,
    )


def _first_lines(tree: Tree, location: Span, most: int = 8) -> list[str]:
    last = max(location.line, location.end_line)
    try:
        return tree.at(location.path).lines[location.line - 1 : last][:most] or [""]
    except KeyError:  # a folder, or a manifest that is missing
        return [""]


def with_waivers(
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
    verdict = scoring.server_verdict(left, server.score, settings, unnamed=server.unnamed)
    return replace(server, findings=left, waived=(*server.waived, *waived), rules=statuses, verdict=verdict)
