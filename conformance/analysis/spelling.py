"""Where the arguments stand in a text or a command line."""

from collections.abc import Iterator

from msgspec import Struct

from conformance.analysis.arguments import is_derived, subject_of
from conformance.model.composing import joined, text_of
from conformance.model.origins import (
    Constant,
    Excerpt,
    Field,
    Items,
    Joined,
    OneOf,
    Origin,
    Parameter,
    inside,
)
from conformance.model.regexes import regex

_MAX_BEGINNINGS = 8
_MAX_LENGTH = 2_000
_INTERPRETER = regex(
    r"(?i)(?:.*[/\\])?(?:(?:ba|z|da|k|fi|a)?sh|cmd|powershell|pwsh|python[\d.]*|node|perl|ruby|osascript)(?:\.exe)?"
)
_TAKES_A_LINE = regex(r"(?i)-[leiux]*c|/[ck]|-command")
_TAKES_A_SCRIPT = regex(r"(?:.*/)?(?:node|perl|ruby|osascript)")  # after -e, which means more to a shell
_TAKES_THE_REST = regex(r"(?i)/[ck]|-command")


class Place(Struct, frozen=True):
    """An argument in a text. There, an argument is written `{name}` and another unknown value `<name>`."""

    path: str
    before: str

    @property
    def text(self) -> str:
        return f"{self.before}{{{subject_of(self.path)}}}"


def places(text: Origin) -> list[Place]:
    found: list[Place] = []
    _spell(text, [""], found)
    return list(dict.fromkeys(found))


def _spell(value: Origin, beginnings: list[str], found: list[Place]) -> list[str]:
    """The beginnings, with the value written after them."""
    match value:
        case Parameter(path):
            found += (Place(path, it) for it in beginnings)
            written = f"{{{subject_of(path)}{'…' if is_derived(path) else ''}}}"
        case Constant(constant):
            written = str(constant)
        case Excerpt(text):
            return _spell(text, beginnings, found)
        case OneOf(options):
            spelled = [it for option in options for it in _spell(option, beginnings, found)]
            return list(dict.fromkeys(spelled))[:_MAX_BEGINNINGS]
        case Joined(parts) | Items(parts, ()):
            between = " " if isinstance(value, Items) else "/" if value.as_path else ""
            for rank, part in enumerate(parts):
                beginnings = _spell(part, [it + between * bool(rank) for it in beginnings], found)
            return beginnings
        case _:
            written = f"<{value.name}>" if isinstance(value, Field) else "<>"
    return [(it + written)[-_MAX_LENGTH:] for it in beginnings]


def alternatives(value: Origin) -> tuple[Origin, ...]:
    return value.options if isinstance(value, OneOf) else (value,)


def shell_lines(command: list[Origin]) -> Iterator[Origin]:
    """What a command hands to a shell or another interpreter, as with `sh -c`."""
    for first in alternatives(command[0]) if command else ():
        words = [word for each in (first, *command[1:]) for word in _words(each)]
        program = ""
        for rank, word in enumerate(words):
            texts = [text_of(it) or "" for it in alternatives(word)]
            if program and any(_TAKES_THE_REST.fullmatch(it) for it in texts):
                yield Items(tuple(words[rank + 1 :]))
                break
            is_script = "-e" in texts and _TAKES_A_SCRIPT.fullmatch(program)
            if is_script or (program and any(_TAKES_A_LINE.fullmatch(it) for it in texts)):
                yield joined(words[rank + 1 : rank + 2])
                program = program if is_script else ""
            elif named := next(filter(_INTERPRETER.fullmatch, texts), None):
                program = named
            elif not texts[0].startswith("-") and not _TAKES_A_SCRIPT.fullmatch(program):
                program = ""  # a script's own options follow


def _words(value: Origin) -> list[Origin]:
    return [word for each in inside(value) for word in _words(each)] if isinstance(value, Items) else [value]
