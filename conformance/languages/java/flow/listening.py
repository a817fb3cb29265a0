"""Where a server listens, and whether anything checks its callers."""

from collections.abc import Iterator

from conformance.languages.java.flow.mentions import nodes_spelling
from conformance.languages.java.flow.settings import configured
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.syntax.declarations import Class, dotted
from conformance.languages.java.syntax.literals import literal
from conformance.languages.java.syntax.parsing import parse
from conformance.languages.library import library_of
from conformance.model.composing import text_of
from conformance.model.facts import Address
from conformance.model.patterns import matches

_NETWORK = library_of("java").network
_CLIENT_FILTERS = (
    "ClientRequestFilter",
    "ClientHttpRequestInterceptor",
    "HttpClientFilter",
    "okhttp3.Interceptor",
)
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
    outgoing = {it.name for it in sources.classes if _signs_requests(sources, it)}
    nodes = (it for file in sources.files for it in file.source.derived(parse).root.walk())
    names = (it.text for it in nodes if it.kind in ("identifier", "type_identifier"))
    return any(it not in outgoing and matches(it, _NETWORK.authentication) for it in names)


def _signs_requests(sources: Sources, owner: Class) -> bool:
    """A filter of an HTTP client checks no caller."""
    return any(it.endswith(_CLIENT_FILTERS) for it in sources.names.library_supertypes(owner))
