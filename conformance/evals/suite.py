"""A suite file, as users write it."""

from typing import Annotated, Any

from msgspec import Meta

from conformance.evals.cases import Case, Critic, Rubric
from conformance.evals.live import LiveServer
from conformance.evals.trajectory import TrajectoryCase
from conformance.source.records import Record


class Tools(Record, frozen=True):
    """Where definitions come from. Paths are relative to the suite. With none, the suite's `server`."""

    sources: str | None = None
    # Which server, if the sources hold several.
    server_name: str | None = None
    file: str | None = None
    # As in a tools/list result.
    inline: tuple[dict[str, Any], ...] = ()


class Track(Record, frozen=True):
    """Another set of tools for the same cases. With neither `tools` nor `server`, the suite's."""

    name: Annotated[str, Meta(min_length=1)]
    tools: Tools | None = None
    server: LiveServer | None = None
    vague: bool = False
    # Shown for comparison only. By default, a vague track is.
    baseline: bool | None = None
    # This track's name for a tool that the cases name otherwise.
    rename: dict[str, str] = {}


class Suite(Record, frozen=True):
    name: str = ""
    system: str = ""
    models: tuple[str, ...] = ()
    repeats: Annotated[int, Meta(ge=1)] = 1
    max_tokens: Annotated[int, Meta(ge=1)] = 4096
    tools: Tools | None = None
    server: LiveServer | None = None
    tracks: tuple[Track, ...] = ()
    rubric: Rubric = Rubric()
    critics: tuple[Critic, ...] = ()
    cases: tuple[Case, ...] = ()
    trajectories: tuple[TrajectoryCase, ...] = ()
