"""What happened in a conversation, whether it was played or recorded."""

from dataclasses import dataclass, field
from typing import Any

from conformance.evals.live import ToolResult
from conformance.evals.trajectory.case import Probe
from conformance.llm import Usage


@dataclass
class Exchange:
    name: str
    arguments: dict[str, Any]
    result: ToolResult | None = None  # None: not known
    malformed_arguments: str | None = None


@dataclass
class Turn:
    """From one message of the user to the answer."""

    user: str = ""
    calls: list[Exchange] = field(default_factory=list)
    response: str | None = None


@dataclass
class ProbeReading:
    probe: Probe
    before: ToolResult
    after: ToolResult | None = None


@dataclass
class Transcript:
    turns: list[Turn] = field(default_factory=list)
    readings: list[ProbeReading] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    out_of_steps: bool = False
    # Why it stopped short, if the model or the server broke down.
    error: str | None = None
    error_kind: str | None = None

    @property
    def calls(self) -> list[Exchange]:
        return [call for turn in self.turns for call in turn.calls]

    @property
    def response(self) -> str | None:
        return self.turns[-1].response if self.turns else None
