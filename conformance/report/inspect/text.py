"""The listing of `inspect` for a terminal."""

import json
from collections.abc import Iterator
from string import Template

from rich.text import Text

from conformance.checking.rules import Catalogue
from conformance.model import facts
from conformance.model.facts import Argument, Primitive, Prompt, Reading, Resource, Server, Tool, Unknown
from conformance.model.protocol import known
from conformance.report.inspect.listing import details, listings, problems
from conformance.report.terminal import STATUS_STYLES, place, safe

_DETAIL_WIDTH = 140
_PRESENCE = {
    "conditional": "conditional",
    "off": "switched off by default",
    "shadowed": "hidden by another of the same name",
}


def listing_lines(reading: Reading) -> Iterator[Text]:
    for rank, server in enumerate(reading.servers):
        if rank:
            yield Text()
        yield from _server_lines(server)
    for rank, problem in enumerate(problems(reading)):
        if reading.servers and not rank:
            yield Text()
        cause = f": {place(problem.location)} was not read in full: {safe(problem.detail)}"
        yield Text.assemble(("error", STATUS_STYLES["error"]), cause)


def _server_lines(server: Server) -> Iterator[Text]:
    origin = f"  {server.language}, {safe(server.framework)}, {place(server.location)}"
    yield Text.assemble((safe(server.name), "bold"), (origin, "dim"))
    yield from _detail_lines("  ", {"instructions": server.instructions})
    declared = listings(server)
    sections = {
        key.replace("_", " "): [one for one in items if one.listed] for key, items in declared.items()
    }
    if hidden := [item for items in declared.values() for item in items if not item.listed]:
        sections["not served"] = hidden
    for title, items in sections.items():
        yield Text()
        yield Text(f"{title} ({len(items)})", "bold")
        for item in items:
            yield from _primitive_lines(item)


def _primitive_lines(primitive: Primitive) -> Iterator[Text]:
    public = primitive.uri if isinstance(primitive, Resource) else primitive.name
    name = _unknown("name", public) if isinstance(public, Unknown) else Text(safe(public), "bold cyan")
    notes = _notes(_cause(primitive) or _PRESENCE.get(primitive.presence), primitive.assumed)
    yield Text.assemble("  ", name, notes, (f"  {place(primitive.location)}", "dim"))
    for line in _description(primitive.description):
        yield Text.assemble("    ", line)
    if isinstance(primitive, Tool | Prompt):
        if isinstance(primitive.arguments, Unknown):
            yield Text.assemble("    - ", _unknown("arguments", primitive.arguments))
        else:
            yield from map(_argument_line, primitive.arguments)
    yield from _detail_lines("    ", details(primitive))


def _cause(primitive: Primitive) -> str | None:
    """In the words of the rule that reports it."""
    if primitive.unserved is None:
        return None
    case = Catalogue().rule("primitive-served").wording().cases[primitive.unserved.cause]
    cause = Template(case.found).safe_substitute(detail=f"'{safe(primitive.unserved.detail)}'")
    return f"never answered: {cause}" if primitive.listed else cause


def _detail_lines(indent: str, fields: dict[str, object]) -> Iterator[Text]:
    """One short line each: the other formats give the whole value."""
    for key, value in fields.items():
        label = key.replace("_", " ")
        if isinstance(value, Unknown):
            yield Text.assemble(indent, _unknown(label, value))
        elif value is not None:
            doubts: list[str] = []
            shown = safe(json.dumps(known({key: value}, doubts)[key], ensure_ascii=False))
            line = Text(f"{indent}{label}: {shown}", "dim")
            line.truncate(_DETAIL_WIDTH, overflow="ellipsis")
            gaps = safe(", ".join(path.removeprefix(f"{key}.") for path in doubts))
            yield Text.assemble(line, (f" ({gaps} unknown)" if gaps else "", STATUS_STYLES["unknown"]))


def _argument_line(argument: Argument) -> Text:
    need = (
        None if argument.required is True else "optional" if argument.required is False else "maybe optional"
    )
    description = Text(" ").join(_description(argument.description))
    notes = _notes(need, argument.assumed)
    return Text.assemble("    - ", (safe(argument.name), "cyan"), notes, ": ", description)


def _notes(note: str | None, assumed: tuple[str, ...]) -> Text:
    notes = [*filter(None, [note]), *(f"{field} assumed" for field in assumed)]
    return Text(f" ({', '.join(notes)})" if notes else "", "yellow")


def _description(text: facts.Text) -> list[Text]:
    if isinstance(text, Unknown):
        return [_unknown("description", text)]
    lines = [Text(safe(line.rstrip().expandtabs(4))) for line in (text or "").split("\n") if line.strip()]
    return lines or [Text("(no description)", "dim")]


def _unknown(what: str, value: Unknown) -> Text:
    source = f": {safe(' '.join(value.source.split()))}" if value.source else ""
    return Text(f"({what} unknown{source})", STATUS_STYLES["unknown"])
