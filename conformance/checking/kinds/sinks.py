"""Checks that no argument's free text reaches a sink."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import field

from conformance.analysis.arguments import is_derived, subject_of
from conformance.analysis.graph import handlers
from conformance.analysis.rows import Rows
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided
from conformance.languages.library import libraries, library_of
from conformance.languages.sinks import Sanitiser, Sink, Use, refuse_bad_expression
from conformance.model import subjects as listing
from conformance.model.facts import Argument, Primitive, Prompt, Resource, Server, Tool, Unknown
from conformance.model.regexes import regex
from conformance.model.results import Step
from conformance.model.subjects import Subject

if TYPE_CHECKING:
    from conformance.analysis.spelling import Place
    from conformance.analysis.taint import Arrival

_UNKNOWN_PIECES = regex(r"<[^<>]*>|\{[^{}]*\}")
_FOLDER = regex(r"(?s)[^{].*[/\\]|<[^<>]+>")  # what a path has before a name that can lead out of it
_SHOWN = 70


class NoFlow(Kind, frozen=True, tag="no-flow"):
    subjects = ("declaration", "tool")
    cases = ("shell", "sql", "code", "path")
    placeholders = ("argument", "callee", "text")

    sinks: tuple[Sink, ...]
    sanitisers: tuple[Sanitiser, ...] = ()
    uses: tuple[Use, ...] = ()  # if given, only the sinks of these uses count, and those of `any`
    # For a use, a regular expression for the text up to and with an argument that is meant to be there.
    by_design: dict[Literal[Use, "written-path"], str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for expression in self.by_design.values():
            refuse_bad_expression(expression)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        # Every kind is imported at the start, and most profiles have no use for these.
        from conformance.analysis.reach import Reach
        from conformance.analysis.taint import Taint

        server = scope.server
        wanted = (it for it in self.sinks if not self.uses or it.use in ("any", *self.uses))
        sinks = Rows(server.code, (it for it in wanted if not _is_foreign(it, server.language)))
        reach = Reach(server.code, handlers(server), sinks)
        sanitisers = Rows(
            server.code, (it for it in self.sanitisers if not it.against or {*it.against} & {*self.uses})
        )
        declared: list[tuple[Subject, Primitive]] = [*listing.tools(server)]
        if scope.subject == "declaration":
            declared += [*listing.resources(server), *listing.prompts(server)]
        for subject, primitive in declared:
            if _shares_its_uri(primitive, server):
                yield Observation(subject, "pass")
            elif primitive.handler and server.code.function(primitive.handler.function):
                if not reach.has_sinks:
                    yield Observation(subject, "pass")
                    continue
                taint = Taint(server, primitive, reach, sanitisers)
                found = _distinct(
                    it
                    for arrival in taint.arrivals
                    for it in self._faults(arrival, subject, primitive, server)
                )
                yield from found
                if not found:
                    yield (
                        Observation(subject, "pass")
                        if taint.is_complete
                        else undecided(subject, "unknown", "")
                    )

    def _faults(
        self, arrival: "Arrival", subject: Subject, primitive: Primitive, server: Server
    ) -> Iterator[Observation]:
        if arrival.use == "path" and isinstance(primitive, Resource) and primitive.is_given_any_uri:
            return  # the SDK may have taken the dots out of it
        if any(self._is_meant(arrival, place, server) for place in arrival.places):
            return
        for place in arrival.places:
            name = subject_of(place.path)
            root = name.partition(".")[0]
            if place.path not in arrival.free or not _is_inside(arrival.use, place):
                continue
            if arrival.is_own or _takers(root, primitive, server) == 1:
                text = place.text if len(place.text) <= _SHOWN else f"…{place.text[-_SHOWN:]}"
                values = {"argument": quoted(name), "callee": arrival.path[-1].name, "text": quoted(text)}
                start = next(
                    (it.location for it in _arguments(primitive) if it.name == root), primitive.location
                )
                case = arrival.use if arrival.use in self.cases else ""
                yield Observation(
                    subject, "fail", case, values, arrival.call.location, (Step(name, start), *arrival.path)
                )

    def _is_meant(self, arrival: "Arrival", place: "Place", server: Server) -> bool:
        """A sink that hands a client the whole by design has nothing left to protect."""
        if is_derived(place.path) or place.path not in arrival.free:
            return False
        expressions = [self.by_design.get(arrival.use)]
        if arrival.use == "path" and "writes" in library_of(server.language).effects(arrival.call):
            expressions.append(self.by_design.get("written-path"))
        return any(it and re.search(it, place.text) for it in expressions)


def _distinct(faults: Iterator[Observation]) -> list[Observation]:
    """An argument is reported once for a sink, and once for a text that several sinks are given."""
    kept, seen = [], set[object]()
    for fault in faults:
        marks = {(fault.case, fault.values["argument"], it) for it in (fault.location, fault.values["text"])}
        if seen.isdisjoint(marks):
            kept.append(fault)
            seen |= marks
    return kept


def _is_foreign(sink: Sink, language: str) -> bool:
    """A bare name in another language's table means something else here, as `update` does."""
    tables = [it for it in libraries() if any(row.names == sink.names for row in it.sinks)]
    return sink.of_library and bool(tables) and library_of(language) not in tables


def _shares_its_uri(primitive: Primitive, server: Server) -> bool:
    """A handler that is given any URI answers for it once, under the first of its resources."""
    if not (isinstance(primitive, Resource) and primitive.is_given_any_uri and primitive.handler):
        return False
    return primitive is not next(it for it in server.resources if it.handler == primitive.handler)


def _is_inside(use: Use, place: "Place") -> bool:
    """Whether the program wrote something before it that it can break out of."""
    if use == "path":
        return bool(_FOLDER.fullmatch(place.before))
    return use in ("any", "code") or bool(_UNKNOWN_PIECES.sub("", place.before))


def _arguments(primitive: Primitive) -> tuple[Argument, ...]:
    if isinstance(primitive, Tool | Prompt) and not isinstance(primitive.arguments, Unknown):
        return primitive.arguments
    return ()


def _takers(argument: str, primitive: Primitive, server: Server) -> int:
    """How many of the primitives that share its handler have such an argument."""
    sharing = (it for it in server.primitives if it.handler == primitive.handler)
    return sum(any(each.name == argument for each in _arguments(it)) for it in sharing)
