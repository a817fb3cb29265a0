"""What every kind of check is given, and what it gives back."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from conformance.checking.wording import Quotation
from conformance.languages import is_source
from conformance.model.facts import Problem, Server, Unknown
from conformance.model.regexes import regex
from conformance.model.results import Step
from conformance.model.spans import Span
from conformance.model.subjects import Subject
from conformance.source.records import Record

RuleSubject = Literal[
    "server",
    "file",
    "required",
    "tool",
    "argument",
    "resource",
    "template",
    "prompt",
    "adapter",
    "declaration",  # every tool, resource, prompt and argument
]
_QUOTE_LIMIT = 100


class Requirements(Record, frozen=True):
    """What each server must serve."""

    tools: tuple[str, ...] = ()
    arguments: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by tool
    templates: tuple[str, ...] = ()  # URI templates
    prompts: tuple[str, ...] = ()


class Scope(Struct, frozen=True):
    """One server under one rule."""

    server: Server
    subject: RuleSubject
    required_tools: tuple[str, ...] = ()
    required: Requirements = Requirements()
    refuses_stubs: bool = False  # a stub counts as absent


class Gap(Struct, frozen=True):
    """A primitive that the server ought to have, and lacks or has only as a stub."""

    kind: str  # tool, template, resource or prompt
    name: str  # empty where any would do
    case: str  # picks the cap
    is_one_of_all: bool = False  # every required tool is lacking, so the cap of the case "all" holds too


class Observation(Struct, frozen=True):
    """A judgement without words. A subject passes when all the observations about it do."""

    subject: Subject
    status: Literal["pass", "fail", "unknown"]
    case: str = ""  # picks the wording
    values: dict[str, str] = {}  # fills its placeholders
    location: Span | None = None  # when it is not the subject's own
    call_path: tuple[Step, ...] = ()
    subcase: str = ""  # picks a more exact wording than `case`, where the rule has one
    gap: Gap | None = None  # what the failure shows to be lacking


class Kind(Record, frozen=True, tag_field="kind"):
    """Its fields are the options of a rule's `[check]` table."""

    subjects: ClassVar[tuple[RuleSubject, ...]]
    cases: ClassVar[tuple[str, ...]] = ()  # that a rule may word apart
    # Those that come from comparing a subject with others: mutants of such subjects share no copy.
    comparing_cases: ClassVar[tuple[str, ...]] = ()
    placeholders: ClassVar[tuple[str, ...]] = ()  # beside $subject
    # It asks for bare calls, which cost nothing once other rules have had the functions summarised.
    runs_last: ClassVar[bool] = False

    def observe(self, scope: Scope) -> Iterator[Observation]:
        raise NotImplementedError


def quoted(text: str) -> str:
    """A user's text, short enough for one line of a message."""
    return all_quoted([text])


def all_quoted(texts: Iterable[str], layout: str = "{}") -> str:
    """A list with commas. Joining the results of `quoted` would keep English quotation marks in French."""
    lines = (" ".join(text.split()) if "\n" in text else text for text in texts)
    return Quotation.of(
        (it if len(it) <= _QUOTE_LIMIT else f"{it[: _QUOTE_LIMIT - 1]}…" for it in lines), layout
    )


def undecided(subject: Subject, case: str, source: str, location: Span | None = None) -> Observation:
    """`case` is one of rules/wording/unknown.toml; `source` is what stood in the way."""
    return Observation(subject, "unknown", case, {"source": source}, location)


_BARE_DECORATOR = regex(r"@[\w.]+\.(?:tool|prompt|resource)")


def unknown_value(subject: Subject, value: Unknown, location: Span | None = None) -> Observation:
    if not value.source:
        return undecided(subject, "unknown", "", location)
    case = "bare-decorator" if _BARE_DECORATOR.fullmatch(value.source) else "unknown-value"
    return undecided(subject, case, quoted(value.source), location)


def unread_code(server: Server) -> list[Problem]:
    """The problems that may hide a declaration or a call. A broken manifest hides neither."""
    return [
        problem for problem in server.problems if problem.kind == "limit" or is_source(problem.location.path)
    ]


def unless_unread(server: Server, seen: Observation) -> Observation:
    """That something is absent can be said only of a server that was read in full."""
    problems = unread_code(server)
    if not problems:
        return seen
    return replace(undecided(seen.subject, "unread", problems[0].location.path), gap=seen.gap)
