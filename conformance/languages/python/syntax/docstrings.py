"""Splits a docstring into prose and parameter descriptions, with the parser that fastmcp uses."""

import re
import textwrap
from functools import lru_cache
from typing import Any

from conformance.model.regexes import regex

Parts = tuple[str | None, dict[str, str]]  # the prose, and each parameter's description

_MAY_HAVE_SECTIONS = regex(r"^\w[\w \t-]*:.*\n\s+\S|^\s*-{3,}\s*$|^:\w+.*:", re.MULTILINE)
# Unindented prose, one line for each argument, perhaps a result: importing griffe for so little would take
# a fifth of the time that a small server needs.
_PLAIN = regex(
    r"(?P<prose>\w.*(?:\n+[^\s`].*)*)"
    r"\n\nArgs:(?P<entries>(?:\n {4}\w+: \S.*)+)(?:\n\nReturns:(?:\n {4}\S.*)+)?"
)
# Headings that griffe has no kind for, and that end the prose all the same.
_CLOSING_HEADINGS = frozenset(
    [
        "attention",
        "caution",
        "danger",
        "error",
        "example",
        "hint",
        "important",
        "note",
        "notes",
        "raise",
        "references",
        "return",
        "see-also",
        "tip",
        "todo",
        "warning",
        "yield",
    ]
)


@lru_cache(maxsize=4096)
def split_docstring(text: str, *, any_section_ends_prose: bool) -> Parts:
    """Older versions cut the text only if it describes parameters, and keep its first block alone."""
    if not _MAY_HAVE_SECTIONS.search(text):
        return text, {}
    return split_plain(text) or split_with_griffe(text, any_section_ends_prose)


def split_plain(text: str) -> Parts | None:
    """What griffe would give, for the commonest shape; None for any other."""
    plain = _PLAIN.fullmatch(text.rstrip())
    if plain is None or not text.replace("\n", "").isprintable():
        return None
    entries = (line[4:].partition(": ") for line in plain["entries"].split("\n")[1:])
    return plain["prose"].strip(), {name: description for name, _, description in entries}


def split_with_griffe(text: str, any_section_ends_prose: bool) -> Parts:
    import logging

    from griffe import Docstring

    logging.getLogger("griffe").setLevel(logging.ERROR)
    for style in ("google", "numpy", "sphinx"):
        sections = Docstring(text, lineno=1, parser=style).parse()
        kinds = ("parameters", "other parameters") if any_section_ends_prose else ("parameters",)
        parameters = {
            it.name: it.description for part in sections if part.kind.value in kinds for it in part.value
        }
        if any_section_ends_prose:
            blocks = [_as_prose(section) for section in sections]
            if None in blocks:
                return "\n\n".join(filter(None, blocks[: blocks.index(None)])).strip() or None, parameters
        elif parameters:
            return next((it.value.strip() for it in sections if it.kind.value == "text"), None), parameters
    return text, {}


def _as_prose(section: Any) -> str | None:
    if section.kind.value == "text":
        return str(section.value)
    if section.kind.value != "admonition" or section.value.kind in _CLOSING_HEADINGS:
        return None
    body = textwrap.indent((section.value.contents or "").strip(), "    ")
    return f"{section.title or section.value.kind}:\n{body}".rstrip()
