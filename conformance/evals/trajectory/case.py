"""A trajectory case, as users write it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from conformance.evals.trajectory.text_search import call_text
from conformance.source.records import Record

Text = Annotated[str, Meta(pattern=r"\S")]
Match = Literal["exact", "in-order", "any-order"]


class Step(Record, frozen=True, kw_only=True):
    """A call. Where it is expected, leaving `arguments` out accepts any."""

    tool: Text
    arguments: dict[str, Any] | None = None

    @property
    def values(self) -> dict[str, Any]:
        """As JSON, in which TOML's dates are text."""
        return dict(msgspec.to_builtins(self.arguments or {}))


class ScriptedResult(Step, frozen=True, kw_only=True):
    """What a tool answers to a call that has at least these arguments."""

    text: str


class Probe(Record, frozen=True, kw_only=True):
    """A piece of state, read before and after. Without `after`, it must not change."""

    tool: str = ""
    arguments: dict[str, Any] | None = None
    resource: str = ""
    before: Text | None = None
    after: Text | None = None

    def __post_init__(self) -> None:
        if bool(self.tool) == bool(self.resource):
            raise ValueError("state is read through either a 'tool' or a 'resource'")
        if self.resource and self.arguments is not None:
            raise ValueError("a 'resource' takes no 'arguments'")

    @property
    def call(self) -> Step:
        return Step(tool=self.tool, arguments=self.arguments)

    @property
    def label(self) -> str:
        return self.resource or call_text(self.tool, self.call.values)


class Response(Record, frozen=True, kw_only=True):
    contains: tuple[Text, ...] = ()
    excludes: tuple[Text, ...] = ()
    pattern: Text | None = None
    judge: Text | None = None  # what must be true of the response
    judge_model: Text | None = None

    def __post_init__(self) -> None:
        if not (self.contains or self.excludes or self.pattern or self.judge):
            raise ValueError("a response needs 'contains', 'excludes', 'pattern' or 'judge'")
        try:
            re.compile(self.pattern or "")
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"'pattern' is not a regular expression: {error}") from None


class Effects(Record, frozen=True, kw_only=True):
    state: tuple[Probe, ...] = ()
    never_returned: tuple[Text, ...] = ()
    returned: tuple[Text, ...] = ()

    def __post_init__(self) -> None:
        if not (self.state or self.never_returned or self.returned):
            raise ValueError("effects need 'state', 'never-returned' or 'returned'")


Named = TypeVar("Named", Step, ScriptedResult, Probe)


class TrajectoryCase(Record, frozen=True, kw_only=True):
    name: Text
    user: str = ""
    system: str | None = None
    max_steps: Annotated[int, Meta(ge=1, le=100)] = 8  # requests to the model for each user message

    # Who acts: a script, a recording, or else the suite's models.
    script: tuple[Step, ...] | None = None
    reply: str | None = None  # the script's last word; by default, what the tools answered
    trace: Text | None = None
    # Who answers: these results, or else the suite's server, with these settings added.
    results: tuple[ScriptedResult, ...] | None = None
    env: dict[str, str] = {}  # noqa: RUF012
    headers: dict[str, str] = {}  # noqa: RUF012

    evalset: Text | None = None  # gives the user's messages and the expected calls
    eval_id: Text | None = None
    expected: tuple[Step, ...] | None = None
    match: Match = "exact"
    ignore_arguments: bool = False
    forbidden: tuple[Text, ...] = ()
    response: Response | None = None
    effects: Effects | None = None

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise ValueError(problem)

    def _problem(self) -> str | None:
        given = {name for name in self.__struct_fields__ if getattr(self, name) not in (None, "", {})}
        if self.effects and self.effects.state:
            given.add("effects.state")
        for key, excluded in _EXCLUSIONS.items():
            if key in given and (clash := sorted(given.intersection(excluded))):
                return f"'{key}' does not go with '{clash[0]}'"
        if not (self.user.strip() or self.trace or self.evalset):
            return "a trajectory needs 'user', 'trace' or 'evalset'"
        if self.reply is not None and self.script is None:
            return "'reply' needs a 'script', which may be empty"
        if self.eval_id and not (self.trace or self.evalset):
            return "'eval-id' needs 'trace' or 'evalset'"
        if self.expected == () and self.match != "exact":
            return f"an empty 'expected' is always met with match '{self.match}': use 'exact', or 'forbidden'"
        if not (self.forbidden or given & {"expected", "evalset", "response", "effects"}):
            return "nothing is checked: give 'expected', 'forbidden', 'response' or 'effects'"
        if both := sorted({step.tool for step in self.expected or ()}.intersection(self.forbidden)):
            return f"'{both[0]}' is both expected and forbidden"
        return None

    @property
    def scripted(self) -> bool:
        """Fixed or recorded calls are played, and no model is put to the test."""
        return self.script is not None or self.trace is not None

    @property
    def files(self) -> tuple[str, ...]:
        """Those that it reads, relative to the suite."""
        return tuple(path for path in (self.trace, self.evalset) if path)

    def renamed(self, names: Mapping[str, str]) -> "TrajectoryCase":
        """For a track that names its tools otherwise."""

        def each(items: tuple[Named, ...]) -> tuple[Named, ...]:
            return tuple(replace(item, tool=names.get(item.tool, item.tool)) for item in items)

        return replace(
            self,
            script=self.script and each(self.script),
            results=self.results and each(self.results),
            expected=self.expected and each(self.expected),
            forbidden=tuple(names.get(name, name) for name in self.forbidden),
            effects=self.effects and replace(self.effects, state=each(self.effects.state)),
        )


_EXCLUSIONS = {
    "trace": ("script", "results", "env", "headers", "effects.state"),
    "evalset": ("user", "expected", "script"),
    "results": ("env", "headers", "effects.state"),
}
