"""Checks that what is declared is served and answered. A language records only what is certain."""

from collections.abc import Iterator
from typing import get_args

from msgspec.structs import replace

from conformance.checking.kinds.base import Gap, Kind, Observation, Scope, quoted, unread_code
from conformance.model import subjects
from conformance.model.facts import (
    Flaw,
    MismatchCause,
    Primitive,
    Prompt,
    Resource,
    Server,
    StubCause,
    Tool,
    Unknown,
    UnservedCause,
)
from conformance.model.subjects import Subject


def _declared(server: Server) -> list[tuple[Subject, Primitive]]:
    return [*subjects.tools(server), *subjects.resources(server), *subjects.prompts(server)]


def _failure(subject: Subject, flaw: Flaw) -> Observation:
    return Observation(subject, "fail", flaw.cause, {"detail": quoted(flaw.detail)}, flaw.location)


def _lack(subject: Subject, primitive: Primitive, flaw: Flaw) -> Observation:
    """A failure that leaves clients without the primitive."""
    kind = "template" if isinstance(primitive, Resource) and primitive.is_template else subject.kind
    return replace(_failure(subject, flaw), gap=Gap(kind, subject.label, flaw.cause))


class Served(Kind, frozen=True, tag="served"):
    """Nothing in the structure of the code keeps a declared primitive from being served or answered."""

    subjects = ("declaration",)
    cases = (*get_args(UnservedCause), "nothing")
    placeholders = ("detail",)

    at_least_one: bool = False  # a server that declares nothing fails too

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server = scope.server
        if unread_code(server):  # the missing link may be there
            return
        for subject, primitive in _declared(server):
            yield (
                _lack(subject, primitive, primitive.unserved)
                if primitive.unserved
                else Observation(subject, "pass")
            )
        if self.at_least_one and not server.primitives and server.surely_empty:
            yield Observation(subjects.server_subject(server), "fail", "nothing")


class SignatureAgrees(Kind, frozen=True, tag="signature-agrees"):
    """What is served agrees with what the handler takes and returns."""

    subjects = ("declaration",)
    cases = get_args(MismatchCause)
    placeholders = ("detail",)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        for subject, primitive in _declared(scope.server):
            yield from (_failure(subject, flaw) for flaw in primitive.mismatches)
            if not primitive.mismatches:
                yield Observation(subject, "pass")


def phantom_arguments(server: Server) -> set[str]:
    """The keys of the arguments that are served only by a mismatch: describing them would mend nothing."""
    return {
        f"{subject.key}/{rank}"
        for subject, primitive in _declared(server)
        if isinstance(primitive, Tool | Prompt) and not isinstance(primitive.arguments, Unknown)
        for rank, argument in enumerate(primitive.arguments)
        if any(argument.name in flaw.arguments for flaw in primitive.mismatches)
    }


class NotStub(Kind, frozen=True, tag="not-stub"):
    """The handler of a listed primitive does some work."""

    subjects = ("declaration",)
    cases = get_args(StubCause)
    placeholders = ("detail",)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        for subject, primitive in _declared(scope.server):
            if primitive.listed and primitive.stub:
                yield _lack(subject, primitive, primitive.stub)
            elif primitive.listed:
                yield Observation(subject, "pass")
