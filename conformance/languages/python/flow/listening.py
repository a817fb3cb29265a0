"""Where a server listens, and whether anything checks its callers."""

import ast
from collections.abc import Iterator

from conformance.languages.library import library_of
from conformance.languages.python.frameworks.registry import Event, Reader, ServerState
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import Arguments, External, Value, primitive
from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.languages.python.syntax.spelling import spelling
from conformance.languages.python.syntax.walking import walk
from conformance.model.facts import Address
from conformance.model.patterns import matches
from conformance.source.files import SourceFile

_NETWORK = library_of("python").network
_AUTHENTICATING = ("auth", "token_verifier", "auth_server_provider", "auth_config")
_HOOKS = frozenset(
    {"add_middleware", "middleware", "Middleware", "BaseHTTPMiddleware", "Depends", "get_http_headers"}
)
_REFUSALS = frozenset({"unauthorized", "www-authenticate"})


def _note_listener(reader: Reader, callee: Value, call: Arguments) -> None:
    if isinstance(callee, External) and any(matches(callee.name, it.names) for it in _NETWORK.listeners):
        now = reader.interpreter
        reader.listeners.append(Event(callee, call, now.conditions, now.within, (), []))


library = Library()
library.on_escape.append(_note_listener)


def addresses(reader: Reader, server: ServerState, starts: list[Event]) -> tuple[Address, ...]:
    """`starts` are those of the server that serve HTTP."""
    return tuple(
        dict.fromkeys(
            Address(str.__str__(text), span_of(call.file, call.node))
            for host, call in _hosts(reader, server, starts)
            if isinstance(text := primitive(host), str)
        )
    )


def _hosts(reader: Reader, server: ServerState, starts: list[Event]) -> Iterator[tuple[Value, Arguments]]:
    for start in starts:
        # An application is given a host only to know which requests to accept.
        if getattr(getattr(start.call.node, "func", None), "attr", "").startswith("run"):
            assigned = _assigned_hosts(start.call.file)
            if "host" in start.call.keywords or start.call.is_open:
                yield start.call.keywords.get("host"), start.call
            elif assigned:
                yield assigned[-1], start.call
            else:
                yield server.site.keywords.get("host"), server.site
    for event in reader.listeners:
        if isinstance(event.subject, External) and all(it.kind == "conditional" for it in event.conditions):
            given = dict([*enumerate(event.call.positional), *event.call.keywords.items()])
            for row in (it for it in _NETWORK.listeners if matches(event.subject.name, it.names)):
                yield from ((given[it], event.call) for it in row.host if it in given)


def _assigned_hosts(file: SourceFile) -> list[Value]:
    """As in `mcp.settings.host = ...`: a literal or the default of a variable, else None."""
    module = parse(file).module if "settings.host" in file.text else None
    found: list[Value] = []
    for node in walk(module) if module else ():
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith(".settings.host"):
            match node.value:
                case ast.Constant(host) | ast.Call(
                    ast.Attribute(_, "getenv" | "get"), [_, ast.Constant(host)]
                ):
                    found.append(host)
                case _:
                    found.append(None)
    return found


def authenticates(reader: Reader, server: ServerState) -> bool:
    if server.site.is_open or any(it in server.site.keywords for it in _AUTHENTICATING):
        return True
    for file in reader.interpreter.layout.tree.ending(".py"):
        spelled = spelling(file)
        if any(matches(it, _NETWORK.authentication) for it in spelled.names | spelled.definitions):
            return True
        texts = {it.lower() for it in spelled.texts}
        if texts & _REFUSALS or (spelled.names & _HOOKS and texts & {"authorization", "x-api-key"}):
            return True
    return False
