"""Follows the strings that may name a file, through parameters, fields and results.

Where a function does not know a text, it writes a *slot* in its place. Once every function is read, each slot
is replaced by the absolute paths that some function puts there.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

Texts = tuple[str, ...]
Flow = tuple[str, Texts]  # a slot, and what is put into it

_SLOT = "\0"
_ABSOLUTE = re.compile(r"/|[A-Za-z]:[\\/]|file:|jdbc:")
MAX_TEXTS = 20


def slot(owner: str, member: object = "") -> str:
    """Of a class's field, a function's numbered parameter, or a function's result."""
    return f"{_SLOT}{owner}.{member}" if member != "" else f"{_SLOT}{owner}"


class Slots:
    def __init__(self, flows: Iterable[Flow]) -> None:
        self._held: dict[str, list[str]] = {}
        onward = defaultdict(list)
        pending = []
        for target, texts in flows:
            for text in texts:
                if text.startswith(_SLOT):
                    onward[text].append(target)
                elif _ABSOLUTE.match(text):
                    pending.append((target, text))
        for target, text in pending:
            held = self._held.setdefault(target, [])
            if text not in held and len(held) < MAX_TEXTS:
                held.append(text)
                pending += ((each, text) for each in onward[target])

    def filled(self, texts: Texts) -> Texts:
        found = tuple(
            each for text in texts for each in (self._held.get(text, ()) if text[:1] == _SLOT else (text,))
        )
        # What is written to a file must not move up into the place of the file's name.
        return ("", *found) if found and texts[0][:1] == _SLOT and texts[0] not in self._held else found
