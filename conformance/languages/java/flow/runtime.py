"""What a server needs when it runs: a transport, and parts of an SDK."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.languages.java.flow.listening import authenticates, configured_addresses, written_addresses
from conformance.languages.java.flow.mentions import (
    builds_stdio_transport,
    calls_static,
    identifiers,
    nodes_spelling,
)
from conformance.languages.java.frameworks.framework import Framework, Sources
from conformance.languages.java.syntax.declarations import JavaFile, dotted
from conformance.model.facts import SdkUse, Transport

_HTTP = Transport(kind="http", certain=True)
_HTTP_PROVIDER = re.compile(r"(?:Http|WebFlux|WebMvc)\w*ServerTransport")
_SETTINGS = {
    "spring-ai": ("spring.ai.mcp.server.stdio", "false", "true"),
    "micronaut": ("micronaut.mcp.server.transport", "http", "stdio"),
}
_QUARKUS_TRANSPORTS = ("stdio", "http", "sse", "websocket")
_VERSIONED = ("org.springaicommunity.mcp.annotation", "org.springframework.ai.mcp.annotation")
_DOTTED_NAMES = ("scoped_identifier", "scoped_type_identifier", "field_access")


def transport_of(sources: Sources, framework: Framework) -> Transport:
    transport = _kind_of(sources, framework)
    may_be_http = transport.kind == "http" or not transport.certain
    addresses = (*(configured_addresses(sources) if may_be_http else ()), *written_addresses(sources))
    return replace(transport, addresses=addresses, authenticates=bool(addresses) and authenticates(sources))


def _kind_of(sources: Sources, framework: Framework) -> Transport:
    if framework.name == "quarkus":  # it points System.out at nothing
        built_with = [
            it for it in _QUARKUS_TRANSPORTS if sources.project.build_mentions(f"quarkus-mcp-server-{it}")
        ]
        return Transport(kind="stdio", certain=built_with == ["stdio"], diverts_stdout="always")
    files = sources.files
    names_http = any(map(_HTTP_PROVIDER.match, identifiers(files, "ServerTransport")))
    if builds_stdio_transport(files):
        certain = not names_http
    elif framework.name in _SETTINGS:
        key, default, stdio = _SETTINGS[framework.name]
        value = sources.project.setting(key, default)
        if isinstance(value, str) and value != stdio:
            return _HTTP
        certain = value == stdio
    elif framework.name == "helidon" or names_http:
        return _HTTP
    else:
        certain = False
    diverts = calls_static(files, "System", "setOut")
    return Transport(kind="stdio", certain=certain, diverts_stdout="perhaps" if diverts else "never")


def sdk_uses(files: list[JavaFile]) -> Iterator[SdkUse]:
    for file in files:
        for package in _VERSIONED:
            for node in nodes_spelling([file], package) if not file.package.startswith(package) else ():
                if node.kind in _DOTTED_NAMES and node.end - node.start == len(package) == len(dotted(node)):
                    yield SdkUse(package, file.span(node))
