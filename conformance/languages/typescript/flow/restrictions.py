"""The properties that a project's schemas restrict in ways that a listing does not show."""

import re
from collections.abc import Iterable, Iterator

from conformance.languages.typescript.flow.scopes import descendants, key_of, part, scopes_of
from conformance.languages.typescript.syntax.parsing import Node, text_of
from conformance.source.files import SourceFile

UNLISTED = "refine|superRefine|transform|pipe|check|custom|preprocess"
# What a handler parses for itself may be stricter than what it lists.
ANY = f"{UNLISTED}|regex|enum|nativeEnum|literal|uuid|number|boolean|datetime|email"


def restricted(files: Iterable[SourceFile], methods: str) -> tuple[str, ...]:
    """By name, over the whole project: to clear too much is better than to accuse."""
    sources = list(files)
    keys: set[str] = set()
    schemas: set[str] = set()
    for file in sources:
        for name in scopes_of(file).written(rf"\.({methods})\(".encode()):
            for is_key, holder in _holders(file, name):
                (keys if is_key else schemas).add(holder)
    if schemas:
        named = rf"(?:{'|'.join(map(re.escape, sorted(schemas)))})\b"
        for file in (it for it in sources if any(name in it.text for name in schemas)):
            uses = scopes_of(file).written(named.encode())
            keys.update(holder for it in uses for is_key, holder in _holders(file, it) if is_key)
    return tuple(sorted(keys - {""}))


def _holders(file: SourceFile, name: Node) -> Iterator[tuple[bool, str]]:
    """The property or the variable that the schema is given to. A refined object restricts all its own."""
    around = scopes_of(file).around(name)
    if name.type == "shorthand_property_identifier":
        yield True, text_of(name)
    elif name.type == "property_identifier" and "efine" in text_of(name):
        yield from ((True, key_of(part(it, "key"))) for it in descendants(around[0]) if it.type == "pair")
    for each in around:
        if each.type in ("pair", "variable_declarator", "function_declaration"):
            yield each.type == "pair", key_of(part(each, "key", "name"))
            return
