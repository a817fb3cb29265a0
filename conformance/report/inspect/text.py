"""The listing of `inspect` for a terminal."""

import json
from collections.abc import Iterator
from string import Template

from rich.text import Text

from conformance.checking.rules import Catalogue
from conformance.checking.translation import ENGLISH, Words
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


def listing_lines(reading: Reading, say: Words = ENGLISH) -> Iterator[Text]:
    for rank, server in enumerate(reading.servers):
        if rank:
            yield Text()
        yield from _server_lines(say, server)
    for rank, problem in enumerate(problems(reading)):
        if reading.servers and not rank:
            yield Text()
        cause = say(
            "{place} was not read in full: {cause}",
            place=place(problem.location),
            cause=safe(say.error(problem.detail)),
        )
        yield Text.assemble((say("error"), STATUS_STYLES["error"]), f"{say(':')} {cause}")


def _server_lines(say: Words, server: Server) -> Iterator[Text]:
    origin = f"  {server.language}, {safe(server.framework)}, {place(server.location)}"
    yield Text.assemble((safe(server.name), "bold"), (origin, "dim"))
    yield from _detail_lines(say, "  ", {"instructions": server.instructions})
    declared = listings(server)
    sections = {
        key.replace("_", " "): [one for one in items if one.listed] for key, items in declared.items()
    }
    if hidden := [item for items in declared.values() for item in items if not item.listed]:
        sections["not served"] = hidden
    for title, items in sections.items():
        yield Text()
        yield Text(f"{say.term(title)} ({len(items)})", "bold")
        for item in items:
            yield from _primitive_lines(say, item)


def _primitive_lines(say: Words, primitive: Primitive) -> Iterator[Text]:
    public = primitive.uri if isinstance(primitive, Resource) else primitive.name
    name = _unknown(say, "name", public) if isinstance(public, Unknown) else Text(safe(public), "bold cyan")
    notes = _notes(
        say, _cause(say, primitive) or say.term(_PRESENCE.get(primitive.presence, "")), primitive.assumed
    )
    yield Text.assemble("  ", name, notes, (f"  {place(primitive.location)}", "dim"))
    for line in _description(say, primitive.description):
        yield Text.assemble("    ", line)
    if isinstance(primitive, Tool | Prompt):
        if isinstance(primitive.arguments, Unknown):
            yield Text.assemble("    - ", _unknown(say, "arguments", primitive.arguments))
        else:
            yield from (_argument_line(say, each) for each in primitive.arguments)
    yield from _detail_lines(say, "    ", details(primitive))


def _cause(say: Words, primitive: Primitive) -> str | None:
    """In the words of the rule that reports it."""
    if primitive.unserved is None:
        return None
    case = Catalogue().rule("primitive-served").wording(say.lang).cases[primitive.unserved.cause]
    cause = Template(case.found).safe_substitute(detail=say.quoted(safe(primitive.unserved.detail)))
    return say("never answered: {cause}", cause=cause) if primitive.listed else cause


def _detail_lines(say: Words, indent: str, fields: dict[str, object]) -> Iterator[Text]:
    """One short line each: the other formats give the whole value."""
    for key, value in fields.items():
        label = key.replace("_", " ")
        if isinstance(value, Unknown):
            yield Text.assemble(indent, _unknown(say, label, value))
        elif value is not None:
            doubts: list[str] = []
            shown = safe(json.dumps(known({key: value}, doubts)[key], ensure_ascii=False))
            line = Text(f"{indent}{say.term(label)}{say(':')} {shown}", "dim")
            line.truncate(_DETAIL_WIDTH, overflow="ellipsis")
            gaps = safe(", ".join(path.removeprefix(f"{key}.") for path in doubts))
            yield Text.assemble(
                line, (" " + say("({gaps} unknown)", gaps=gaps) if gaps else "", STATUS_STYLES["unknown"])
            )


def _argument_line(say: Words, argument: Argument) -> Text:
    need = (
        None if argument.required is True else "optional" if argument.required is False else "maybe optional"
    )
    description = Text(" ").join(_description(say, argument.description))
    notes = _notes(say, need and say.term(need), argument.assumed)
    return Text.assemble("    - ", (safe(argument.name), "cyan"), notes, say(":") + " ", description)


def _notes(say: Words, note: str | None, assumed: tuple[str, ...]) -> Text:
    notes = [*filter(None, [note]), *(say("{field} assumed", field=say.term(field)) for field in assumed)]
    return Text(f" ({', '.join(notes)})" if notes else "", "yellow")


def _description(say: Words, text: facts.Text) -> list[Text]:
    if isinstance(text, Unknown):
        return [_unknown(say, "description", text)]
    lines = [Text(safe(line.rstrip().expandtabs(4))) for line in (text or "").split("\n") if line.strip()]
    return lines or [Text(say("(no description)"), "dim")]


def _unknown(say: Words, what: str, value: Unknown) -> Text:
    source = f"{say(':')} {safe(' '.join(value.source.split()))}" if value.source else ""
    return Text(say("({what} unknown{source})", what=say.term(what), source=source), STATUS_STYLES["unknown"])
