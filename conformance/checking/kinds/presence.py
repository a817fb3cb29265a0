"""Checks that something is served. Absence is claimed only of a server that was read in full."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from conformance.checking.kinds.base import (
    Gap,
    Kind,
    Observation,
    Scope,
    all_quoted,
    quoted,
    undecided,
    unknown_value,
    unless_unread,
)
from conformance.model.facts import Flaw, Primitive, Resource, Server, Unknown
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
    cases = (
        *(
            "none",
            "near",
            "off",
            "unserved",
            "stub",
            "same-answer",
            "canned",
            "argument",
            "template",
            "prompt",
        ),
        "all",  # only picks a cap: every required tool is absent or a stub
    )
    placeholders = ("names",)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, required = scope.server, scope.required
        tools = [_observe_primitive(scope, "tool", name, server.tools) for name in scope.required_tools]
        yield from _with_cap_for_all(tools)
        for tool, names in required.arguments.items():
            yield from (_observe_argument(scope, tool, name) for name in dict.fromkeys(names))
        templates = [item for item in server.resources if item.may_be_template]
        for uri in dict.fromkeys(required.templates):
            yield _observe_primitive(scope, "template", uri, templates)
        for name in dict.fromkeys(required.prompts):
            yield _observe_primitive(scope, "prompt", name, server.prompts)


def _with_cap_for_all(tools: list[Observation]) -> list[Observation]:
    """A tool that is written, but left out or switched off, is still some work."""
    gaps = [it.gap for it in tools if it.gap and it.gap.case not in ("unserved", "off")]
    if len(gaps) < len(tools):
        return tools
    return [replace(it, gap=replace(gap, is_one_of_all=True)) for it, gap in zip(tools, gaps, strict=True)]


def _public(primitive: Primitive) -> str | Unknown:
    return primitive.uri if isinstance(primitive, Resource) else primitive.name


def _observe_primitive(
    scope: Scope, kind: PrimitiveKind, name: str, declared: Sequence[Primitive]
) -> Observation:
    server = scope.server
    subject = required_subject(server, kind, name)
    namesakes = [each for each in declared if _public(each) == name]
    named = {each.presence: each for each in namesakes if not each.unserved and not _stub(scope, each)}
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
    elif stub := next(filter(None, (_stub(scope, each) for each in namesakes)), None):
        absence = Observation(subject, "fail", "stub", location=stub.location, subcase=stub.cause)
    elif kind != "tool":
        absence = Observation(subject, "fail", kind, {"names": f"[{_names(served)}]"})
    elif "off" in named:
        absence = Observation(subject, "fail", "off", location=named["off"].location)
    elif near := [it for it in served if letters(label_of(it)) == letters(name) and not it.unserved]:
        absence = Observation(subject, "fail", "near", {"names": _names(near)}, near[0].location)
        if not all(_stub(scope, tool) for tool in near):
            return unless_unread(server, absence)
        absence = replace(absence, case="stub", subcase="near")
    else:
        absence = Observation(subject, "fail", "" if served else "none", {"names": _names(served)})
    return unless_unread(server, replace(absence, gap=Gap(kind, name, absence.case)))


def _stub(scope: Scope, primitive: Primitive) -> Flaw | None:
    """Why it counts as absent, though it is listed."""
    return primitive.stub if scope.refuses_stubs and primitive.listed else None


def _observe_argument(scope: Scope, tool_name: str, name: str) -> Observation:
    """Every declaration that may be the one served must take it."""
    server = scope.server
    subject = required_subject(server, "argument", f"{tool_name}.{name}")
    of_tool = _observe_primitive(scope, "tool", tool_name, server.tools)
    if of_tool.status == "unknown":
        return replace(of_tool, subject=subject)
    if of_tool.status == "fail":
        case = "near" if of_tool.case == "near" else "argument"  # the tool's milder cap holds
        return Observation(subject, "fail", case, {"names": "[]"}, subcase="argument")
    for tool in (each for each in server.tools if each.listed and each.name == tool_name):
        if isinstance(tool.arguments, Unknown):
            return unknown_value(subject, tool.arguments, tool.location)
        if name not in (taken := [argument.name for argument in tool.arguments]):
            values = {"names": all_quoted(taken, "[{}]")}
            return Observation(subject, "fail", "argument", values, tool.location)
    return Observation(subject, "pass")


def letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


class AtLeastOne(Kind, frozen=True, tag="at-least-one"):
    """A template counts only if it has a valid variable."""

    subjects = ("server",)
    cases = ("no-variable", "stub", "exercise")  # the last only picks a cap: some tool is required
    placeholders = ("names",)

    of: PrimitiveKind

    def observe(self, scope: Scope) -> Iterator[Observation]:
        subject = server_subject(scope.server)
        served = listed(scope.server, self.of)
        candidates = [primitive for primitive in served if not _stub(scope, primitive)]
        doubts = [_doubt(subject, primitive) for primitive in candidates if not _lacks_variable(primitive)]
        if None in doubts:
            yield Observation(subject, "pass")
        elif doubts:
            yield next(filter(None, doubts))
        else:
            case, shown = ("no-variable", candidates) if candidates else ("stub" if served else "", served)
            absence = Observation(
                subject,
                "fail",
                case,
                {"names": _names(shown)} if shown else {},
                shown[0].location if shown else None,
                gap=None
                if case == "stub"
                else Gap(self.of, "", "exercise" if scope.required_tools else case),
            )
            yield unless_unread(scope.server, absence)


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
