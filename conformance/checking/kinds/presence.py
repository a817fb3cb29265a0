"""Checks that something is served. Absence is claimed only of a server that was read in full."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from conformance.checking.kinds.base import (
    Kind,
    Observation,
    Scope,
    all_quoted,
    quoted,
    undecided,
    unknown_value,
    unless_unread,
)
from conformance.model.facts import Primitive, Resource, Server, Unknown
from conformance.model.subjects import Subject, label_of, required_subject, server_subject

PrimitiveKind = Literal["tool", "template", "prompt"]
_NAMES_SHOWN = 8


def listed(server: Server, kind: PrimitiveKind) -> Sequence[Primitive]:
    """A resource whose URI is not known may be a template, and counts as one."""
    declared: dict[PrimitiveKind, Sequence[Primitive]] = {
        "tool": server.tools,
        "template": [item for item in server.resources if item.may_be_template],
        "prompt": server.prompts,
    }
    return [primitive for primitive in declared[kind] if primitive.listed]


def _names(primitives: Sequence[Primitive]) -> str:
    layout = "{}, …" if len(primitives) > _NAMES_SHOWN else "{}"
    return all_quoted(map(label_of, primitives[:_NAMES_SHOWN]), layout)


class Required(Kind, frozen=True, tag="required"):
    subjects = ("required",)
    cases = ("none", "near", "off", "unserved", "argument", "template", "prompt")
    placeholders = ("names",)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, required = scope.server, scope.required
        for name in scope.required_tools:
            yield _observe_primitive(server, "tool", name, server.tools)
        for tool, names in required.arguments.items():
            yield from (_observe_argument(server, tool, name) for name in dict.fromkeys(names))
        templates = [item for item in server.resources if item.may_be_template]
        for uri in dict.fromkeys(required.templates):
            yield _observe_primitive(server, "template", uri, templates)
        for name in dict.fromkeys(required.prompts):
            yield _observe_primitive(server, "prompt", name, server.prompts)


def _public(primitive: Primitive) -> str | Unknown:
    return primitive.uri if isinstance(primitive, Resource) else primitive.name


def _observe_primitive(
    server: Server, kind: PrimitiveKind, name: str, declared: Sequence[Primitive]
) -> Observation:
    subject = required_subject(server, kind, name)
    namesakes = [each for each in declared if _public(each) == name]
    named = {each.presence: each for each in namesakes if not each.unserved}
    if "served" in named:
        return Observation(subject, "pass")
    if "conditional" in named:
        return undecided(subject, "conditional", quoted(name), named["conditional"].location)
    served = listed(server, kind)
    for each in served:
        if isinstance(public := _public(each), Unknown):
            return unknown_value(subject, public, each.location)
    if flaw := next((each.unserved for each in namesakes if each.unserved), None):
        absence = Observation(subject, "fail", "unserved", location=flaw.location)
    elif kind != "tool":
        absence = Observation(subject, "fail", kind, {"names": f"[{_names(served)}]"})
    elif "off" in named:
        absence = Observation(subject, "fail", "off", location=named["off"].location)
    elif near := [tool for tool in served if _letters(label_of(tool)) == _letters(name)]:
        absence = Observation(subject, "fail", "near", {"names": _names(near)}, near[0].location)
    else:
        absence = Observation(subject, "fail", "" if served else "none", {"names": _names(served)})
    return unless_unread(server, absence)


def _observe_argument(server: Server, tool_name: str, name: str) -> Observation:
    """Every declaration that may be the one served must take it."""
    subject = required_subject(server, "argument", f"{tool_name}.{name}")
    of_tool = _observe_primitive(server, "tool", tool_name, server.tools)
    if of_tool.status == "unknown":
        return replace(of_tool, subject=subject)
    if of_tool.status == "fail":
        return Observation(subject, "fail", "argument", {"names": "[]"})
    for tool in (each for each in server.tools if each.listed and each.name == tool_name):
        if isinstance(tool.arguments, Unknown):
            return unknown_value(subject, tool.arguments, tool.location)
        if name not in (taken := [argument.name for argument in tool.arguments]):
            values = {"names": all_quoted(taken, "[{}]")}
            return Observation(subject, "fail", "argument", values, tool.location)
    return Observation(subject, "pass")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


class AtLeastOne(Kind, frozen=True, tag="at-least-one"):
    """A template counts only if it has a valid variable."""

    subjects = ("server",)
    cases = ("no-variable",)
    placeholders = ("names",)

    of: PrimitiveKind

    def observe(self, scope: Scope) -> Iterator[Observation]:
        subject = server_subject(scope.server)
        candidates = listed(scope.server, self.of)
        doubts = [_doubt(subject, primitive) for primitive in candidates if not _lacks_variable(primitive)]
        if None in doubts:
            yield Observation(subject, "pass")
        elif doubts:
            yield next(filter(None, doubts))
        elif candidates:
            values = {"names": _names(candidates)}
            absence = Observation(subject, "fail", "no-variable", values, candidates[0].location)
            yield unless_unread(scope.server, absence)
        else:
            yield unless_unread(scope.server, Observation(subject, "fail"))


def _lacks_variable(primitive: Primitive) -> bool:
    if not isinstance(primitive, Resource) or isinstance(primitive.uri, Unknown):
        return False
    if isinstance(primitive.binding, Unknown):
        return "{" not in primitive.uri
    return not primitive.binding.variables


def _doubt(subject: Subject, primitive: Primitive) -> Observation | None:
    """Why this primitive does not prove that one of its kind is served."""
    if isinstance(primitive, Resource):
        for value in (primitive.uri, primitive.binding):
            if isinstance(value, Unknown):
                return unknown_value(subject, value, primitive.location)
    elif isinstance(primitive.name, Unknown) and primitive.handler is None:  # may stand for an empty list
        return unknown_value(subject, primitive.name, primitive.location)
    if primitive.presence == "conditional":
        return undecided(subject, "conditional", quoted(label_of(primitive)), primitive.location)
    return None
