"""The whole job of `grade`, from a path to the marks. It prints nothing."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.checking.isolation import Progress, each_isolated
from conformance.checking.settings import MAX_SCORE, Settings
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.grade.examining import ProjectResult, examine
from conformance.grade.fingerprints import Fingerprint, with_copies_flagged
from conformance.grade.flags import flag
from conformance.grade.hand_in import by_scorer_alone, with_kept_reports
from conformance.grade.results import Grades, Part, PartKind, Submission
from conformance.grade.roster import HandIn, open_class
from conformance.grade.totals import FINEST_STEP, check_scale, totalled
from conformance.grade.unpacking import Project, unpack
from conformance.model.errors import UsageError
from conformance.source.archives import ArchiveError, Limits
from conformance.source.walk import Skips

if TYPE_CHECKING:
    from conformance.grade.judging import Judge
    from conformance.grade.own_scorer import ScorerTrial
    from conformance.grade.running import ServerTrial


def grade_class(
    path: str | Path,
    settings: Settings,
    *,
    scale: float = MAX_SCORE,
    step: float = FINEST_STEP,
    servers: Sequence[str] = (),
    scorers: "ScorerTrial | None" = None,
    judge: "Judge | None" = None,
    trial: "ServerTrial | None" = None,
    output: Path | None = None,
    limits: Limits | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total: None,
    warn: Callable[[str], None] = lambda message: None,
) -> Grades:
    """`servers` are the patterns that pick one among several. The rules weigh what the other parts leave."""
    check_scale(scale, step)
    if (pattern := Skips(exclude=tuple(servers)).malformed()) is not None:
        raise UsageError(f"'{pattern}' is not a valid pattern")
    weight = round(1 - sum(part.weight for part in (scorers, judge) if part), 6)
    if weight < 0:
        raise UsageError("the weights of the scorer and the judge add up to more than 100")
    scorers = scorers and scorers.prepared(settings)
    distrusting = settings.distrusting()
    with tempfile.TemporaryDirectory(prefix="mcp-conformance-class-", ignore_cleanup_errors=True) as scratch:
        with open_class(Path(path), output, warn) as hand_ins:
            projects = [
                _unpacked(each, Path(scratch, str(rank)).resolve(), limits or Limits())
                for rank, each in enumerate(hand_ins)
            ]
        tasks = [(each.root, distrusting) for each in projects if isinstance(each, Project)]
        slow = bool(trial or scorers or judge)
        # Every server is read before any student's code runs.
        job = partial(examine, tuple(servers), scorer_folder=scorers.folder if scorers else None)
        results = iter(each_isolated(job, tasks, jobs=jobs, progress=None if slow else progress))
        submissions: list[Submission] = []
        prints: dict[str, Fingerprint] = {}
        by_server: dict[PartKind, float] = {"rules": weight, "judge": judge.weight if judge else 0}
        for hand_in, project in zip(hand_ins, projects, strict=True):
            if slow:
                progress(len(submissions), len(hand_ins))
            flags = (flag("same-name", settings.lang),) if hand_in.shares_name else ()
            entry = Submission(name=hand_in.name, moodle_id=hand_in.moodle_id, status="graded", flags=flags)
            if isinstance(project, str):
                submissions.append(_unreadable(entry, [project], settings.lang))
                continue
            result = next(results)
            found = ProjectResult() if isinstance(result, UsageError) else result
            entry = with_kept_reports(entry, project, found, scorers, settings)
            if isinstance(result, UsageError):
                causes = [str(result).removeprefix(f"{project.root}: "), *project.left_out[:3]]
                entry = _unreadable(entry, causes, settings.lang)
            elif found.cause:
                causes = [found.cause, *project.left_out[:3]]
                entry = _unreadable(replace(entry, report=found.report), causes, settings.lang)
            else:
                entry = _by_rules(entry, project, found, weight, settings.lang)
                if trial:
                    entry = trial.applied(entry, project.root, found.sources, settings.lang)
                if entry.parts:
                    entry = totalled(_by_others(entry, project, found, scorers, judge, settings), scale, step)
            if scorers and not entry.parts:
                alone = by_scorer_alone(entry, project, found, scorers, by_server, settings)
                entry = totalled(alone, scale, step) if alone else entry
            if found.fingerprint:
                prints[entry.name] = found.fingerprint
            submissions.append(entry)
    if trial:
        trial.warn_if_nobody_passes(submissions, warn, settings.lang)
    return Grades(
        submissions=with_copies_flagged(submissions, prints, settings.lang),
        scale=scale,
        profile=settings.profile,
        lang=settings.lang,
        settings=distrusting,
    )


def _unpacked(hand_in: HandIn, folder: Path, limits: Limits) -> Project | str:
    try:
        return unpack(hand_in.members, folder, limits)
    except ArchiveError as error:
        return str(error)
    except OSError as error:
        return f"it could not be unpacked: {error.strerror}"


def _unreadable(entry: Submission, causes: Sequence[str], lang: Lang) -> Submission:
    return replace(entry, status="unreadable", cause=Words(lang).error("; ".join(causes)))


def _by_rules(
    entry: Submission, project: Project, found: ProjectResult, weight: float, lang: Lang
) -> Submission:
    flags = list(entry.flags)
    if project.left_out:
        flags.append(flag("left-out", lang, *map(Words(lang).error, project.left_out)))
    if found.report is None:
        return replace(entry, flags=(*flags, flag("several-servers", lang, *found.candidates)))
    if found.hidden:
        flags.append(flag("hidden-code", lang, *found.hidden))
    if undecided := sorted({each.rule for each in found.report.findings if each.status == "unknown"}):
        flags.append(flag("undecided", lang, *undecided))
    part = Part(kind="rules", weight=weight, score=found.report.score)
    return replace(entry, flags=tuple(flags), report=found.report, parts=(part,))


def _by_others(
    entry: Submission,
    project: Project,
    found: ProjectResult,
    scorers: "ScorerTrial | None",
    judge: "Judge | None",
    settings: Settings,
) -> Submission:
    parts, flags = list(entry.parts), list(entry.flags)
    if scorers:
        from conformance.grade.own_scorer import mark_scorer

        parts.append(part := mark_scorer(scorers, project, settings))
        if part.note:
            flags.append(flag("scorer-error", settings.lang, part.note))
    if judge and found.sources:
        part, raised = judge.mark(found.sources, settings.lang)
        parts.append(part)
        flags += raised
    return replace(entry, parts=tuple(parts), flags=tuple(flags))
