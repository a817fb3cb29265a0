"""How a server talks to its clients."""

import re
from collections.abc import Collection, Iterator

from conformance.languages.typescript.flow.code import ProjectCode
from conformance.languages.typescript.flow.constants import spelled
from conformance.languages.typescript.flow.referents import Written
from conformance.languages.typescript.flow.scopes import arguments_of
from conformance.languages.typescript.syntax.searches import mentions
from conformance.model.facts import Address, Transport

_ANY_INTERFACE = re.compile(r"""['"](?:0\.0\.0\.0|::0?)['"]""")
_AUTHENTICATES = (
    r"(?i:(?:require|verify|validate|check)_?\w*(?:auth|token|bearer|api_?key)\w*|\w*auth\w*middleware|bearerAuth)\b"
    r"|authenticate\b|mcpAuthRouter|timingSafeEqual|passport\b|headers\??\.authorization"
    r"""|(?i:(?:headers?|get)\s*[\[(]\s*['"](?:authorization|x-api-key)['"]\s*[\])](?!\s*=[^=]))"""
)


def transport_of(code: ProjectCode, connected: Collection[str] = ()) -> Transport:
    """`connected` has "stdio" or "http" for each transport that start-up takes while settings are unset."""
    serving = code.context.serving
    kinds = set(connected) or {
        kind for kind, sites in (("stdio", serving.stdio), ("http", serving.http)) if sites
    }
    addresses = tuple(dict.fromkeys(_addresses(code)))
    is_diverted = "process.stdout.write" in code.context.replaced
    return Transport(
        kind="stdio" if "stdio" in kinds else "http",
        certain=len(kinds) == 1,
        diverts_stdout="perhaps" if is_diverted else "never",
        addresses=addresses,
        authenticates=bool(addresses)
        and any(code.context.names.module(it).scopes.written(_AUTHENTICATES.encode()) for it in code.files),
    )


def _addresses(code: ProjectCode) -> Iterator[Address]:
    """A host counts if it is the only one that is written: a setting may still replace it."""
    if not any(mentions(it, _ANY_INTERFACE) for it in code.files):
        return
    names = code.context.names
    for call, frame in code.context.serving.calls_named("listen|serve|start"):
        given = [names.of(it, frame) for it in arguments_of(call)[:2]]
        options = [it for each in given[:1] for it in (*each, *names.member(each, "httpStream"))]
        hosts = [it for each in given[1:] for it in each]
        hosts += (it for key in ("host", "hostname") for it in names.member(tuple(options), key))
        written = dict(filter(None, map(spelled, hosts)))
        is_own = any(isinstance(it, Written) for it in names.callees(call, frame))
        if len(written) == 1 and not is_own:
            yield from (Address(host, place.span) for host, place in written.items())
