"""The syntax scorers: is the code of a generation well formed? Nothing is run."""

import json
import re
import warnings
from collections.abc import Callable, Mapping
from typing import NoReturn

from msgspec import Struct

from conformance.compare.replies import blocks_of, is_sentence
from conformance.languages import LANGUAGES
from conformance.model.errors import UsageError, unknown_choice

_PATTERN_SIGNS = frozenset("\\[]^$*+{}|")


class Syntax(Struct, frozen=True):
    name: str
    suffixes: tuple[str, ...]
    parses: Callable[[str], bool]

    def code_in_reply(self, reply: str) -> list[str]:
        """The blocks labelled with this syntax, else the first with no label, else the first."""
        blocks = blocks_of(reply, self.parses)
        labels = {self.name, *(suffix[1:] for suffix in self.suffixes)}
        labelled = [text for label, text in blocks if label.rstrip("0123456789") in labels]
        return labelled or [text for _, text in sorted(blocks, key=lambda block: bool(block[0]))[:1]]

    def code_in_files(self, files: Mapping[str, str]) -> list[str]:
        """The files with this syntax's suffix, else all of them."""
        return [text for name, text in files.items() if name.endswith(self.suffixes)] or list(files.values())


def _is_json(text: str) -> bool:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    try:
        json.loads(text, parse_constant=refuse, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _is_regex(text: str) -> bool:
    """Nearly any prose compiles, so a plain sentence is refused, and so are several lines without (?x)."""
    pattern = text.strip("\r\n")
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(pattern)
    except (re.error, ValueError, OverflowError, RecursionError):
        return False
    if "\n" in pattern:
        return bool(compiled.flags & re.VERBOSE)
    return not is_sentence(pattern) or not _PATTERN_SIGNS.isdisjoint(pattern)


_SYNTAXES = (
    *(Syntax(each.name, each.suffixes, each.parses) for each in LANGUAGES if each.parses),
    Syntax("json", (".json",), _is_json),
    Syntax("regex", (".regex", ".regexp", ".re"), _is_regex),
)


def syntax_named(name: str) -> Syntax:
    known = {each.name: each for each in _SYNTAXES}
    if (found := known.get(name.strip().lower())) is None:
        raise UsageError(unknown_choice("syntax", name, known))
    return found
