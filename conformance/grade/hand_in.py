"""What a submission holds besides its server: kept test reports, or nothing but a scorer."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.checking.settings import Settings
from conformance.grade.examining import ProjectResult
from conformance.grade.flags import flag
from conformance.grade.kept_reports import kept_reports
from conformance.grade.results import Part, PartKind, Submission
from conformance.grade.unpacking import Project
from conformance.mutation.outside.mapping import load_mapping

if TYPE_CHECKING:
    from conformance.grade.own_scorer import ScorerTrial


def with_kept_reports(
    entry: Submission,
    project: Project,
    found: ProjectResult,
    scorers: "ScorerTrial | None",
    settings: Settings,
) -> Submission:
    """Before the student's scorer runs, since that writes reports of its own."""
    mapping = load_mapping((scorers and scorers.command.mapping) or "workshop")
    kept = kept_reports(project.top, found.broken_rules, mapping, settings.lang)
    flags = list(entry.flags)
    if found.unnamed_copies:
        flags.append(flag("mutated-copy", settings.lang, *found.unnamed_copies))
    if kept and kept.state not in ("red-then-green", "no-report"):
        flags.append(flag("kept-reports", settings.lang, kept.message))
    return replace(entry, kept_reports=kept, flags=tuple(flags))


def by_scorer_alone(
    entry: Submission,
    project: Project,
    found: ProjectResult,
    scorers: "ScorerTrial",
    others: dict[PartKind, float],
    settings: Settings,
) -> Submission | None:
    """For a submission whose server has no mark. `others` are the weights of the parts that need a server.

    They earn nothing where there is none. A server that is there but was not marked is no zero.
    """
    from conformance.grade.own_scorer import mark_scorer

    is_absent = found.no_server and not project.left_out
    if any(others.values()) and not is_absent:
        return None
    part = mark_scorer(scorers, project, settings)
    if part.note and is_absent:
        return None  # nothing shows that it is a scorer
    flags = [each for each in entry.flags if each.kind != "several-servers"]
    if entry.cause:
        flags.append(flag("scorer-alone", settings.lang, entry.cause))
    if part.note:
        flags.append(flag("scorer-error", settings.lang, part.note))
    zeros = (Part(kind=kind, weight=weight, score=0.0) for kind, weight in others.items() if weight)
    return replace(entry, status="graded", cause=None, report=None, parts=(*zeros, part), flags=tuple(flags))
