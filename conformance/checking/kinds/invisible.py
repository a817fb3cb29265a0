"""Finds the invisible characters that a text's own script has no use for."""

import re
import unicodedata
from collections.abc import Iterator

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, unknown_value
from conformance.checking.kinds.served import dotted, entries
from conformance.checking.kinds.texts import TEXT_SUBJECTS, TextField, fields
from conformance.model.facts import Server, Unknown
from conformance.model.protocol import Pointer, parts
from conformance.model.regexes import regex
from conformance.model.subjects import server_subject

_UNUSUAL = regex(r"[^\t-\r -~]")
# Format characters that are drawn, and controls that are white space.
_SEEN = regex(r"[\t-\r\x85\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2\U000110bd\U000110cd]")
# Unicode's default-ignorable code points that are neither controls nor format characters.
_IGNORABLE = regex(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8"
    r"\U000e0000-\U000e0fff]"
)
_DIRECTION_HINTS = regex(r"[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]+")
_LONGEST_HINT = 4  # marks in a row; more is room for a message
_CHARACTERS_SHOWN = 3
_CONTEXT = 20
_OWN_FIELDS = ("name", "title", "description", "uri", "uriTemplate", "arguments")
_VALUE_KEYWORDS = frozenset({"default", "const", "enum", "examples", "pattern"})

_EMOJI = (
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2190-\u21ff\u2300-\u23ff\u24c2\u25a0-\u27bf\u2934\u2935"
    r"\u2b00-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_JOINING = r"[\u0590-\u0dff\u0f00-\u109f\u1780-\u18af\u1b00-\u1b7f\ua840-\uaaff\ufb1d-\ufdff\ufe70-\ufefc]"
_UNSPACED = r"[\u0e00-\u109f\u1780-\u17ff\u1950-\u19ff\u1a20-\u1aaf\ua980-\ua9df]"
_IDEOGRAPH = r"[\u3000-\u9fff\uf900-\ufaff\uff01-\uff60\U00020000-\U0003ffff]"
_MONGOLIAN = r"[\u1820-\u18aa]"
_JAMO = r"[\u1100-\u115e\u1161-\u11ff]"
_USES = (
    r"(?<=\U0001f3f4)[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f",
    rf"(?<={_EMOJI})[\ufe0e\ufe0f]?\u200d(?={_EMOJI})",
    rf"(?<={_EMOJI})[\ufe0e\ufe0f]|(?<=[0-9#*])[\ufe0e\ufe0f](?=\u20e3)",
    rf"(?<={_JOINING})[\u200c\u200d]|[\u200c\u200d](?={_JOINING})",
    rf"(?<={_UNSPACED})[\u200b\u2060]|[\u200b\u2060](?={_UNSPACED})",  # where words end, or do not
    rf"(?<={_IDEOGRAPH})[\ufe00-\ufe0f\U000e0100-\U000e01ef]",
    r"(?<=[\u1000-\u109f\u2100-\u214f\u2200-\u22ff\u2a00-\u2aff])[\ufe00\ufe01]",  # Burmese, mathematics
    rf"(?<={_MONGOLIAN})[\u180b-\u180f]\u180e?",
    rf"(?<={_JAMO})\u1160|\u115f(?={_JAMO})",
    r"\u034f(?=[\u0300-\u034e\u0591-\u05c7\u064b-\u065f])",  # keeps two accents in order
    r"(?<=[^\W\d_])\xad(?=[^\W\d_])",  # where a word may be hyphenated
    r"(?<=[\U00013000-\U0001342f])[\U00013430-\U0001343f]{1,3}",  # the layout of hieroglyphs
)


def stray_positions(text: str) -> list[int]:
    if text.isascii() and text.replace("\n", "").isprintable():  # as most are
        return []
    invisible = [it.start() for it in _UNUSUAL.finditer(text) if _is_invisible(it[0])]
    if not invisible:
        return []
    uses = list(re.finditer("|".join(_USES), text))
    if any(character.isalpha() and unicodedata.bidirectional(character) in ("R", "AL") for character in text):
        uses += (run for run in _DIRECTION_HINTS.finditer(text) if len(run[0]) <= _LONGEST_HINT)
    useful = {position for use in uses for position in range(*use.span())}
    return [position for position in invisible if position not in useful]


def _is_invisible(character: str) -> bool:
    if unicodedata.category(character) in ("Cc", "Cf"):
        return not _SEEN.match(character)
    return bool(_IGNORABLE.match(character))


class Visible(Kind, frozen=True, tag="visible"):
    """The fields hold no invisible or direction-changing character, unless their script needs it."""

    subjects = TEXT_SUBJECTS
    cases = ("name", "title", "uri", "nested", "instructions")
    placeholders = ("characters", "count", "context", "path")

    fields: tuple[TextField, ...] = ("name", "title", "description", "uri")
    nested: bool = False  # also every other text that is served, as far as it is known

    def observe(self, scope: Scope) -> Iterator[Observation]:
        yield from self._in_fields(scope)
        if self.nested:
            yield from _elsewhere(scope.server)

    def _in_fields(self, scope: Scope) -> Iterator[Observation]:
        for owned in zip(*(fields(scope, name) for name in self.fields), strict=True):
            faults, doubts = [], []
            for name, field in zip(self.fields, owned, strict=True):
                if isinstance(field.text, Unknown):
                    doubts.append(unknown_value(field.subject, field.text, field.location))
                elif field.text and (positions := stray_positions(field.text)):
                    case = name if name in self.cases else ""
                    values = _shown(field.text, positions)
                    faults.append(Observation(field.subject, "fail", case, values, field.location))
            yield from faults or doubts[:1] or [Observation(owned[0].subject, "pass")]


def _elsewhere(server: Server) -> Iterator[Observation]:
    """Only faults: a server that has none keeps the score that its fields give it."""
    if isinstance(text := server.instructions, str) and (positions := stray_positions(text)):
        values = _shown(text, positions)
        yield Observation(
            server_subject(server), "fail", "instructions", values, server.instructions_location
        )
    for entry in entries(server):
        nested = {key: it for key, it in entry.json.items() if key not in _OWN_FIELDS}
        for pointer, text in _texts(nested) if _holds_invisible(nested) else ():
            if not (positions := stray_positions(text)) or _is_plain_value(pointer, text, positions):
                continue
            argument = entry.argument_at(pointer)
            if (
                argument
                and pointer[3:] in ((), ("description",))
                and text in (argument[1].name, argument[1].description)
            ):
                continue  # one of the argument's own fields
            values = _shown(text, positions) | {"path": dotted(pointer)}
            subject = argument[0] if argument else entry.subject
            yield Observation(subject, "fail", "nested", values, entry.place(pointer))


def _holds_invisible(served: object) -> bool:
    """It spares working out where each text is."""
    pending, texts = [served], []
    for part in pending:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict):
            texts += part
            pending += part.values()
        elif isinstance(part, list):
            pending += part
    return any(map(_is_invisible, _UNUSUAL.findall("".join(texts))))


def _texts(served: object) -> Iterator[tuple[Pointer, str]]:
    """Keys and values alike, but for the names under `required`, which repeat keys."""
    for pointer, part in parts(served):
        if pointer and isinstance(pointer[-1], str):
            yield pointer, pointer[-1]
        if isinstance(part, str) and pointer[-2:-1] != ("required",):
            yield pointer, part


def _is_plain_value(pointer: Pointer, text: str, positions: list[int]) -> bool:
    """A value may well be a separator or an escape sequence, and a pattern may list what it forbids."""
    if _VALUE_KEYWORDS.isdisjoint(pointer[-2:]) or pointer[-1] in ("description", "title"):
        return False
    if pointer[-1] == "pattern":
        positions = [at for at in positions if text.rfind("[", 0, at) <= text.rfind("]", 0, at)]
    return len(text) == 1 or all(unicodedata.category(text[at]) == "Cc" for at in positions)


def _shown(text: str, positions: list[int]) -> dict[str, str]:
    distinct = dict.fromkeys(text[position] for position in positions)
    names = [f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip() for character in distinct]
    first = positions[0]
    before = text[max(first - _CONTEXT, 0) : first]
    after = "".join(character for character in text[first:] if not _is_invisible(character))[:_CONTEXT]
    return {
        "characters": ", ".join(names[:_CHARACTERS_SHOWN] + ["…"] * (len(names) > _CHARACTERS_SHOWN)),
        "count": str(len(positions)),
        "context": quoted(f"{before}<U+{ord(text[first]):04X}>{after}"),
    }
