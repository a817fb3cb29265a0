"""The things that rules judge and that mutants change.

A subject's key is its rank among its kind, so it survives renames and moved lines.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from conformance.model.facts import Argument, Primitive, Prompt, Resource, Server, Tool, Unknown
from conformance.model.spans import Span

SubjectKind = Literal["server", "file", "required", "tool", "argument", "resource", "prompt", "adapter"]


class Subject(Struct, frozen=True):
    kind: SubjectKind
    key: str  # unique within a server
    label: str  # for people: find_service, find_service.name
    location: Span


def label_of(primitive: Primitive) -> str:
    public = primitive.uri if isinstance(primitive, Resource) else primitive.name
    if isinstance(public, str):
        return public
    return (primitive.handler and primitive.handler.name) or "?"


def server_subject(server: Server) -> Subject:
    return Subject("server", "server", server.name, server.location)


def file_subject(path: str) -> Subject:
    return Subject("file", f"file:{path}", path, Span(path))


def is_file(key: str | None) -> bool:
    return key is not None and key.startswith("file:")


def required_subject(server: Server, kind: str, name: str) -> Subject:
    return Subject("required", f"required:{kind}:{name}", name, server.location)


def _ranked(kind: SubjectKind, rank: int, primitive: Primitive) -> Subject:
    return Subject(kind, f"{kind}#{rank}", label_of(primitive), primitive.location)


def primitive_of(subject: Subject, server: Server) -> Primitive | None:
    """The tool, resource or prompt that the subject is, or is an argument of."""
    kind, _, rank = subject.key.partition("/")[0].partition("#")
    listings: dict[str, Sequence[Primitive]] = {
        "tool": server.tools,
        "resource": server.resources,
        "prompt": server.prompts,
    }
    return listings[kind][int(rank)] if kind in listings else None


def tools(server: Server) -> list[tuple[Subject, Tool]]:
    return [(_ranked("tool", rank, tool), tool) for rank, tool in enumerate(server.tools)]


def resources(server: Server) -> list[tuple[Subject, Resource]]:
    """Fixed resources and templates together."""
    return [(_ranked("resource", rank, item), item) for rank, item in enumerate(server.resources)]


def prompts(server: Server) -> list[tuple[Subject, Prompt]]:
    return [(_ranked("prompt", rank, prompt), prompt) for rank, prompt in enumerate(server.prompts)]


def arguments(server: Server) -> Iterator[tuple[Subject, Argument | Unknown]]:
    """Arguments of tools and prompts. A list that could not be worked out is one unknown subject."""
    owners: list[tuple[Subject, Tool | Prompt]] = [*tools(server), *prompts(server)]
    for owner, primitive in owners:
        if isinstance(primitive.arguments, Unknown):
            yield Subject("argument", f"{owner.key}/?", owner.label, owner.location), primitive.arguments
            continue
        for rank, argument in enumerate(primitive.arguments):
            label = f"{owner.label}.{argument.name}"
            yield Subject("argument", f"{owner.key}/{rank}", label, argument.location), argument


def declared(server: Server) -> Iterator[tuple[Subject, Primitive | Argument | Unknown]]:
    """Every tool, resource, prompt and argument."""
    for each in (tools, resources, prompts, arguments):
        yield from each(server)


def adapters(server: Server) -> list[tuple[Subject, str]]:
    """Each adapter, with the key of its unit."""
    units = {key: server.code.unit(key) for key in server.code.adapters}
    return [
        (Subject("adapter", f"adapter#{rank}", unit.name, unit.location), key)
        for rank, (key, unit) in enumerate(units.items())
    ]
