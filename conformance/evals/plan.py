"""What a suite runs: each case on each track, with its tools. All that can be checked first is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.checking.wording import Lang
from conformance.evals.cases import Case
from conformance.evals.selection import mistakes
from conformance.evals.suite import Suite, Track
from conformance.evals.tools import ToolReader
from conformance.evals.trajectory import TrajectoryCase, check_trajectory
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.protocol import Json


@dataclass(frozen=True)
class Step:
    case: Case | TrajectoryCase
    track: Track
    tools: Sequence[Json]


@dataclass(frozen=True)
class Plan:
    suite: Suite
    folder: Path
    tracks: Sequence[Track]
    steps: Sequence[Step]
    notes: Sequence[str]
    # Calls are recorded, not scored.
    capture: bool
    lang: Lang = "en"  # of the judge's reasons


def plan_suite(
    suite: Suite,
    path: Path,
    *,
    cases: Sequence[str] = (),
    tracks: Sequence[str] = (),
    capture: bool = False,
    lang: Lang = "en",
) -> Plan:
    """`cases` and `tracks` name those to run; none stands for all."""
    _check_known("case", cases, suite.case_names)
    _check_known("track", tracks, [track.name for track in suite.tracks])
    chosen = [track for track in suite.tracks if not tracks or track.name in tracks]
    if capture:
        if len(set(tracks)) > 1:
            raise UsageError("--capture takes one --track")
        chosen = [min(chosen, key=lambda track: track.is_baseline)]
    reader = ToolReader(path)
    steps = [step for track in chosen for step in _steps(suite, path, track, reader, cases, capture)]
    if not steps:
        raise UsageError(f"{path}: --capture records [[cases]], and there is none to run")
    return Plan(suite, path.parent, chosen, steps, reader.notes, capture, lang)


def _check_known(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise UsageError(unknown_choice(what, name, known))


def _steps(
    suite: Suite, path: Path, track: Track, reader: ToolReader, names: Sequence[str], capture: bool
) -> Iterator[Step]:
    place = f"tracks[{suite.tracks.index(track)}]"
    tools: list[Json] = []
    if suite.cases or track.tools or track.server:  # Recordings need none.
        tools = reader.of(track, "tools" if track.tools is suite.tools else f"{place}.tools")
    for name in track.rename.values():
        if name not in (known := [tool["name"] for tool in tools]):
            raise UsageError(f"{path}: {unknown_choice('tool', name, known)} (in {place}.rename)")
    on_track = f", on track '{track.name}'" if len(suite.tracks) > 1 else ""
    for index, case in enumerate(each.renamed(track.rename) for each in suite.cases):
        if not names or case.name in names:
            for key, text in () if capture else mistakes(case, track.name, tools):
                raise UsageError(f"{path}: {text} (in cases[{index}].{key}{on_track})")
            yield Step(case, track, tools)
    for trajectory in (each.renamed(track.rename) for each in suite.trajectories if not capture):
        if not names or trajectory.name in names:
            try:
                check_trajectory(trajectory, tools=tools, server=track.server, folder=path.parent)
            except UsageError as error:
                raise UsageError(f"{path}: {error}{on_track}") from None
            yield Step(trajectory, track, tools)
