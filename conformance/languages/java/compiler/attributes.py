"""Attributes that a framework's annotation has in no release, or cannot do without."""

from collections.abc import Iterator
from difflib import get_close_matches

from conformance.languages.java.symbols import library
from conformance.languages.java.symbols.names import Names
from conformance.languages.java.symbols.scopes import Scope
from conformance.languages.java.syntax.declarations import dotted
from conformance.model.facts import Failure


def bad_attributes(names: Names, scope: Scope) -> Iterator[Failure]:
    file = scope.owner.file
    for node in scope.nodes:
        if node.kind not in ("annotation", "marker_annotation"):
            continue
        written = dotted(node.get("name"))
        full = names.resolve(written, scope.owner)
        known = library.attributes().get(full)
        if known is None or full in names.classes:
            continue
        given = {each.text_of("key") or "value": each for each in node.inside("arguments")}
        for key, pair in given.items():
            if key not in known:
                similar = "".join(get_close_matches(key, known, 1))
                yield Failure(
                    cause="keyword", location=file.span(pair), owner=f"@{written}", name=key, similar=similar
                )
        for key, is_needed in known.items():
            if is_needed and key not in given and given.keys() <= known.keys():
                yield Failure(cause="no-attribute", location=file.span(node), owner=f"@{written}", name=key)
