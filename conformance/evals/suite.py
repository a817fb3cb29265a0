"""A suite file, as users write it."""

import datetime
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from conformance.evals.cases import Case, Filled, Rubric
from conformance.evals.live import LiveServer
from conformance.evals.results import DEFAULT_TRACK
from conformance.evals.trajectory import TrajectoryCase
from conformance.model.errors import UsageError, unknown_choice
from conformance.source.records import Record, convert, read_versioned


class Tools(Record, frozen=True):
    """Where definitions come from. Paths are relative to the suite."""

    sources: Filled | None = None
    # Which server, if the sources hold several.
    server_name: str | None = None
    file: Filled | None = None
    # As in a tools/list result. Each is added to the others, or replaces the one of its name.
    inline: tuple[dict[str, Any], ...] = ()

    def __post_init__(self) -> None:
        if self.sources and self.file:
            raise ValueError("'sources' and 'file' do not go together")
        if self.server_name is not None and not self.sources:
            raise ValueError("'server-name' goes with 'sources'")
        if not (self.sources or self.file or self.inline):
            raise ValueError("tools need 'sources', 'file' or 'inline'")


class Track(Record, frozen=True):
    """A set of tools for the cases. With neither `tools` nor `server`, the suite's."""

    name: Filled
    tools: Tools | None = None
    server: LiveServer | None = None
    vague: bool = False
    # Shown for comparison only. By default, a vague track is.
    baseline: bool | None = None
    # This track's name for a tool that the cases name otherwise.
    rename: dict[str, Filled] = {}  # noqa: RUF012

    @property
    def is_baseline(self) -> bool:
        return self.vague if self.baseline is None else self.baseline


class Suite(Record, frozen=True):
    name: str = ""
    system: str = ""
    models: tuple[Filled, ...] = ()
    repeats: Annotated[int, Meta(ge=1, le=1000)] = 1
    max_tokens: Annotated[int, Meta(ge=1)] = 4096
    tools: Tools | None = None
    server: LiveServer | None = None
    tracks: tuple[Track, ...] = ()
    rubric: Rubric = Rubric()
    cases: tuple[Case, ...] = ()
    trajectories: tuple[TrajectoryCase, ...] = ()

    @property
    def case_names(self) -> list[str]:
        return [case.name for case in self.cases] + [case.name for case in self.trajectories]

    @property
    def files(self) -> list[str]:
        """The listings and recordings that it names, from its own folder."""
        listings = (tools.file for tools in (self.tools, *(track.tools for track in self.tracks)) if tools)
        recordings = (name for case in self.trajectories for name in (case.trace, case.evalset))
        return [name for name in (*listings, *recordings) if name]


def load_suite(path: Path) -> Suite:
    """With its name and at least one track, each of which says where its tools are."""
    suite = convert(_as_json(read_versioned(path), path, ""), Suite, str(path))
    tracks = tuple(
        track if track.server else replace(track, tools=track.tools or suite.tools, server=suite.server)
        for track in suite.tracks or (Track(DEFAULT_TRACK),)
    )
    if not suite.case_names:
        raise UsageError(f"{path}: has no [[cases]] and no [[trajectories]]")
    _refuse_twins(path, "cases", suite.case_names)
    _refuse_twins(path, "tracks", (track.name for track in tracks))
    if all(track.is_baseline for track in tracks):
        raise UsageError(
            f"{path}: every track is a baseline, so nothing could fail: add one, or set `baseline = false`"
        )
    names = [track.name for track in tracks]
    for index, case in enumerate(suite.cases):
        for name in case.on_track:
            if name not in names:
                raise UsageError(
                    f"{path}: {unknown_choice('track', name, names)} (in cases[{index}].on-track)"
                )
    return replace(suite, name=suite.name or path.stem, tracks=tracks)


def _refuse_twins(path: Path, what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise UsageError(f"{path}: {count} {what} are named '{name}'")


def _as_json(value: Any, path: Path, key: str) -> Any:
    """A model sends JSON, which has no dates and no infinity."""
    if isinstance(value, dict):
        return {name: _as_json(item, path, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item, path, f"{key}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        raise UsageError(f"{path}: {value} is not a finite number (in {key[1:]})")
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else value
