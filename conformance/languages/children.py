"""Which of the server's own standard streams a child process inherits."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from conformance.languages.acting import Child
from conformance.languages.library import Library, selected
from conformance.languages.printing import Selector
from conformance.model.code import Call, Effect
from conformance.model.origins import Constant, Items, Joined, Origin
from conformance.model.patterns import matches
from conformance.model.regexes import regex
from conformance.source.records import Record, load_record

_UNKNOWN = "\N{REPLACEMENT CHARACTER}"
_HUSHED = regex(r"\s(?:-q+|-s|--quiet|--silent)\b|\|")
_SHELL = regex(r"\A(?:\S*/)?(?:(?:ba|z)?sh -c|cmd(?:\.exe)? /c) ")


class Commands(Record, frozen=True):
    printing: tuple[str, ...]
    silent: tuple[str, ...]


@cache
def _commands() -> Commands:
    return load_record(Path(__file__).with_name("commands.toml"), Commands)


def child_row(library: Library, callee: str) -> Child | None:
    return next((each for each in library.children if matches(callee, each.names)), None)


def with_streams(call: Call, row: Child, command: Iterable[Origin], *, is_certain: bool = True) -> Call:
    """`shares-output` is certain only for a command that is known to print."""
    if any(each.name == "**" for each in call.arguments):
        return call
    line = _SHELL.sub("", " ".join(_words(command)))
    effects: list[Effect] = []
    possible: list[Effect] = []
    if _is_inherited(call, row.input_unless) and "<" not in line:
        effects.append("shares-input")
    if _is_inherited(call, row.output_unless) and not re.search(r"(?<!2)>", line):
        if is_certain and _starts_with(line, _commands().printing) and not _HUSHED.search(line):
            effects.append("shares-output")
        elif not _starts_with(line, _commands().silent):
            possible.append("shares-output")
    return replace(
        call, effects=(*call.effects, *effects), possible_effects=(*call.possible_effects, *possible)
    )


def _is_inherited(call: Call, unless: tuple[Selector, ...] | None) -> bool:
    return unless is not None and all(
        isinstance(it, Constant) and (it.value is None or it.value is False) for it in selected(call, unless)
    )


def _words(origins: Iterable[Origin]) -> Iterator[str]:
    for origin in origins:
        match origin:
            case Constant(value):
                yield str(value)
            case Items(items):
                yield from _words(items)
            case Joined(parts):
                yield "".join(_words(parts))
            case _:
                yield _UNKNOWN


def _starts_with(line: str, patterns: tuple[str, ...]) -> bool:
    return any(re.match(rf"(?:\S*/)?(?:{each})(?:\s|\Z)", line) for each in patterns)
