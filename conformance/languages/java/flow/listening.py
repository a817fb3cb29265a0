"""Where a server listens, and whether anything checks its callers."""

from collections.abc import Iterator

from conformance.languages.java.flow.mentions import nodes_spelling
from conformance.languages.java.flow.settings import configured
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.syntax.declarations import dotted
from conformance.languages.java.syntax.literals import literal
from conformance.languages.java.syntax.parsing import parse
from conformance.languages.library import library_of
from conformance.model.composing import text_of
from conformance.model.facts import Address
from conformance.model.patterns import matches

_NETWORK = library_of("java").network
_EVERY_INTERFACE = '"0.0.0.0"'


def configured_addresses(sources: Sources) -> Iterator[Address]:
    for key in _NETWORK.host_settings:
        location = sources.project.place(key)
        if location and (host := text_of(configured(sources, key))):
            yield Address(host, location)


def written_addresses(sources: Sources) -> Iterator[Address]:
    """Any other address in the code may be one that it connects to."""
    for file in sources.files:
        for node in nodes_spelling([file], _EVERY_INTERFACE):
            name = node.text_of("name") or dotted(node.get("type")).rpartition(".")[2]
            given = node.inside("arguments")[:1]
            is_listener = any(matches(name, it.names) for it in _NETWORK.listeners)
            if is_listener and given and given[0].kind == "string_literal":
                yield Address(str(literal(given[0])), file.span(node))


def authenticates(sources: Sources) -> bool:
    if any(map(sources.project.build_mentions, _NETWORK.authentication_artifacts)):
        return True
    nodes = (it for file in sources.files for it in file.source.derived(parse).root.walk())
    return any(it.kind.endswith("identifier") and matches(it.text, _NETWORK.authentication) for it in nodes)
