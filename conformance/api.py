"""The public functions and their results. Results may gain fields; none is ever renamed or removed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, TypeVar

from conformance.checking.engine import check_sources, read_listing
from conformance.checking.isolation import isolated
from conformance.checking.settings import Flags, SettingsByPath, settings_for
from conformance.model import facts, results
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.spans import Span
from conformance.report.inspect.listing import listings, problems
from conformance.workers.cache import Cache

T = TypeVar("T")
StrPath = str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Location:
    """The path is relative to the working folder. Lines and columns start at 1."""

    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True, kw_only=True)
class Finding:
    server: str | None
    rule: str
    subject: str
    severity: Literal["error", "warning"]
    status: Literal["fail", "unknown"]
    message: str
    expected: str
    found: str
    fix: str
    location: Location

    def __str__(self) -> str:
        return f"{self.location}: {self.rule}: {self.message}"


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    passed: bool  # the command would exit 0
    verdict: Literal["pass", "incomplete", "fail"]
    score: float
    rules: Mapping[str, Literal["pass", "fail", "unknown", "not_applicable"]]
    findings: tuple[Finding, ...]
    waived: tuple[Finding, ...]
    notices: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, kw_only=True)
class Argument:
    name: str
    description: str | None
    required: bool | None
    unknown: tuple[str, ...]  # the fields that are None because they could not be worked out


@dataclass(frozen=True, kw_only=True)
class Primitive:
    """A tool, resource, resource template or prompt."""

    name: str | None
    description: str | None
    uri: str | None
    arguments: tuple[Argument, ...] | None
    conditional: bool
    location: Location
    unknown: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Server:
    name: str
    language: str
    framework: str
    tools: tuple[Primitive, ...]
    resources: tuple[Primitive, ...]
    resource_templates: tuple[Primitive, ...]
    prompts: tuple[Primitive, ...]


@dataclass(frozen=True, kw_only=True)
class InspectResult:
    servers: tuple[Server, ...]
    problems: tuple[str, ...]  # files that could not be read: the lists may lack what they declare


@dataclass(frozen=True, kw_only=True)
class Mutant:
    operator: str
    rule: str | None  # None for a harmless change
    subject: str
    outcome: Literal["caught", "missed", "quiet", "false_alarm", "invalid", "error", "timeout"]
    location: Location
    diff: str


@dataclass(frozen=True, kw_only=True)
class MutateResult:
    passed: bool  # the command would exit 0
    verdict: Literal["pass", "incomplete", "fail"]
    rules: Mapping[str, Literal["proven", "blind", "noisy", "unproven"]]
    mutants: tuple[Mutant, ...]

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, kw_only=True)
class Change:
    server: str
    subject: str
    kind: Literal["breaking", "unknown", "wording", "compatible"]
    message: str
    location: Location

    def __str__(self) -> str:
        return f"{self.location}: {self.kind} {self.subject}: {self.message}"


@dataclass(frozen=True, kw_only=True)
class DiffResult:
    passed: bool  # the command would exit 0
    verdict: Literal["pass", "incomplete", "fail"]
    changes: tuple[Change, ...]

    def __bool__(self) -> bool:
        return self.passed


def check(
    *paths: StrPath,
    profile: str | None = None,
    required_tools: Iterable[str] = (),
    strict: bool | None = None,
    min_score: float | None = None,
    lang: Literal["en", "fr"] | None = None,
    baseline: StrPath | bool = True,
    suppressions: bool = True,
    config: StrPath | bool = True,
    cache: bool = False,
) -> CheckResult:
    """Checks the servers under each path. Raises `UsageError` where the command would exit 2."""
    if lang not in (None, "en", "fr"):
        raise UsageError(unknown_choice("language", str(lang), ("en", "fr")))
    flags = Flags(
        config=_file(config),
        baseline=_file(baseline),
        suppressions=suppressions,
        profile=profile,
        required_tools=_names(required_tools),
        strict=strict,
        min_score=min_score,
        lang=lang,
    )
    report = check_sources(
        map(Path, paths), SettingsByPath(flags), cache=Cache.for_paths(paths) if cache else None
    )
    return CheckResult(
        passed=report.exit_status == 0,
        verdict=report.verdict,
        score=report.score,
        rules=report.rules,
        findings=tuple(map(_finding, report.findings)),
        waived=tuple(_finding(each.finding) for each in report.waived),
        notices=tuple(f"{_location(each.location)}: {each.message}" for each in report.notices),
    )


def inspect(path: StrPath, *, config: StrPath | bool = True) -> InspectResult:
    """Lists what the servers under a path would serve."""
    reading = isolated(read_listing, Path(path), settings_for(Path(path), Flags(config=_file(config))))
    return InspectResult(
        servers=tuple(map(_server, reading.servers)),
        problems=tuple(f"{_location(each.location)}: {each.detail}" for each in problems(reading)),
    )


def diff(
    *paths: StrPath, against: str | None = None, strict: bool = False, config: StrPath | bool = True
) -> DiffResult:
    """Says what changes for clients: between two paths, or in one path since a git revision."""
    from conformance.contract.run import run_diff

    comparison = run_diff([*map(Path, paths)], against, Flags(config=_file(config)), strict=strict)
    changes = tuple(
        Change(
            server=it.server,
            subject=it.subject,
            kind=it.kind,
            message=it.message,
            location=_location(it.location),
        )
        for it in comparison.changes
    )
    return DiffResult(passed=comparison.exit_status == 0, verdict=comparison.verdict, changes=changes)


def mutate(
    path: StrPath,
    *,
    profile: str | None = None,
    required_tools: Iterable[str] = (),
    strict: bool | None = None,
    sample: int | None = None,
    seed: int = 0,
    config: StrPath | bool = True,
) -> MutateResult:
    """Injects defects into copies of the servers under a path, and tells whether each rule turned red."""
    from conformance.mutation.run import mutate_path

    flags = Flags(config=_file(config), profile=profile, required_tools=_names(required_tools), strict=strict)
    proof = mutate_path(Path(path), settings_for(Path(path), flags), sample=sample, seed=seed)
    return MutateResult(
        passed=proof.exit_status == 0,
        verdict=proof.verdict,
        rules={rule.id: rule.status for rule in proof.rules},
        mutants=tuple(
            Mutant(
                operator=trial.mutant.operator.id,
                rule=trial.mutant.operator.rule,
                subject=trial.mutant.label,
                outcome=trial.outcome,
                location=_location(trial.mutant.location),
                diff=trial.mutant.diff(proof.tree),
            )
            for trial in proof.trials
        ),
    )


def _file(given: StrPath | bool) -> Path | bool:
    return given if isinstance(given, bool) else Path(given)


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _location(span: Span) -> Location:
    return Location(path=span.path, line=span.line, column=span.column)


def _finding(found: results.Finding) -> Finding:
    return Finding(
        server=found.server,
        rule=found.rule,
        subject=found.subject.label,
        severity=found.severity,
        status=found.status,
        message=found.message,
        expected=found.expected,
        found=found.found,
        fix=found.fix,
        location=_location(found.location),
    )


def _server(server: facts.Server) -> Server:
    lists = {
        key: tuple(_primitive(item) for item in items if item.listed)
        for key, items in listings(server).items()
    }
    return Server(name=server.name, language=server.language, framework=server.framework, **lists)


def _primitive(item: facts.Primitive) -> Primitive:
    arguments = _known(item.arguments) if isinstance(item, facts.Tool | facts.Prompt) else ()
    return Primitive(
        name=_known(item.name),
        description=_known(item.description),
        uri=_known(item.uri) if isinstance(item, facts.Resource) else None,
        arguments=None if arguments is None else tuple(map(_argument, arguments)),
        conditional=item.presence == "conditional",
        location=_location(item.location),
        unknown=_unknown(item, "name", "description", "uri", "arguments"),
    )


def _argument(argument: facts.Argument) -> Argument:
    return Argument(
        name=argument.name,
        description=_known(argument.description),
        required=_known(argument.required),
        unknown=_unknown(argument, "description", "required"),
    )


def _known(value: T | facts.Unknown) -> T | None:
    return None if isinstance(value, facts.Unknown) else value


def _unknown(owner: object, *fields: str) -> tuple[str, ...]:
    return tuple(name for name in fields if isinstance(getattr(owner, name, None), facts.Unknown))
