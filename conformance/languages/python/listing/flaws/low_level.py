"""Where a low-level server's listing and its call handler disagree."""

import ast
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.languages.python.frameworks.registry import Reader, ServerState
from conformance.languages.python.interpreter.mentions import called_name, nodes_in
from conformance.languages.python.interpreter.values import Class
from conformance.languages.python.listing.flaws.bodies import Body, body_of
from conformance.languages.python.listing.flaws.dispatch import Role, Route
from conformance.languages.python.listing.flaws.results import not_awaited
from conformance.languages.python.listing.flaws.stubs import answering, stub_cause, stub_of
from conformance.languages.python.listing.merging import Listed
from conformance.languages.python.listing.texts import shortened
from conformance.model.facts import Flaw, Primitive, Tool, Unknown
from conformance.source.files import SourceFile

_ANSWERING = {"tool": "call_tool", "resource": "read_resource", "prompt": "get_prompt"}
_BY_HAND = {"request_handlers", "_request_handlers", "add_request_handler", "_add_request_handler"}
_CLOSED_SCHEMA_KEYS = {"type", "title", "description", "$defs", "definitions", "$schema"}


def low_level_flaws(reader: Reader, item: Listed, primitive: Primitive) -> Primitive:
    method = _ANSWERING[item.spec.kind]
    if item.spec.handler is None:
        if _may_set_handler(reader, item.owner, method):
            return primitive
        return replace(primitive, unserved=Flaw("no-call-handler", primitive.location, method))
    body = body_of(reader.interpreter, item.spec.handler)
    if (handler := answering(body)) is None:
        primitive = replace(primitive, may_be_answered_for=True)
    if body is None or item.public is None:
        return primitive
    if stub := stub_of(handler or body):
        return replace(primitive, stub=stub)
    if item.spec.kind == "resource" or not (roles := _roles(body, item.owner, method)):
        return primitive
    route = Route(item.public, body, roles)
    if route.is_lost:
        return primitive
    if route.was_compared and not route.was_matched:
        is_unanswered = route.is_refused or not route.returns
        flaw = Flaw("not-dispatched", primitive.location, body.function.name)
        return replace(primitive, unserved=flaw) if is_unanswered else primitive
    if route.branch and stub_cause(route.branch) == "not-implemented":
        place = route.branch_of.span(route.branch[-1])
        return replace(primitive, stub=Flaw("not-implemented", place, route.branch_of.function.name))
    if not isinstance(primitive, Tool):
        return primitive
    return replace(primitive, mismatches=(*_undeclared_keys(route, primitive), *_results(route, primitive)))


def _attributes(file: SourceFile) -> frozenset[str]:
    """Its attributes, keywords and texts: the ways to name a method or an option."""
    found = (
        it.attr if isinstance(it, ast.Attribute) else it.arg if isinstance(it, ast.keyword) else it.value
        for it in nodes_in(file)
        if isinstance(it, ast.Attribute | ast.keyword | ast.Constant)
    )
    return frozenset(it for it in found if isinstance(it, str))


def _may_set_handler(reader: Reader, server: ServerState, method: str) -> bool:
    if isinstance(server.instance.cls, Class) or server.site.is_open or reader.interpreter.lost_an_import:
        return True
    ways = {method, f"on_{method}", *_BY_HAND}
    return any(ways & it.derived(_attributes) for it in reader.interpreter.layout.tree.ending(".py"))


def _roles(body: Body, server: ServerState, method: str) -> dict[str, Role]:
    """Each way to register a handler has a signature of its own."""
    roles: dict[str, Role] = {}
    match body.parameters:
        case [request]:
            roles[request] = "request"
        case [name, arguments] if any(it.endswith(method) for it in server.decorators):
            roles[name], roles[arguments] = "name", "arguments"
        case [_, params]:
            roles[params] = "params"
    return roles


def _undeclared_keys(route: Route, tool: Tool) -> Iterator[Flaw]:
    is_closed = all(key in _CLOSED_SCHEMA_KEYS or it is False for key, it in tool.schema_extras.items())
    if isinstance(tool.arguments, Unknown) or not is_closed or route.arguments_escape:
        return
    declared = {it.name for it in tool.arguments}
    tested = {it.key for it in route.reads if not it.raises}
    # A read with a fallback may be a hidden option. It is a slip if a declared argument is then left unread.
    has_unread = bool(declared - {it.key for it in route.reads})
    found = {
        read.key: read
        for read in reversed(route.reads)
        if read.key not in declared and read.is_sure
        if (read.key not in tested if read.raises else has_unread and read.in_branch)
    }
    for key, read in reversed(found.items()):
        yield Flaw("undeclared-key", read.body.span(read.node), key)


def _results(route: Route, tool: Tool) -> Iterator[Flaw]:
    for frame, statement, is_sure in route.returns:
        if frame.depth or not is_sure:
            continue
        if frame.body.is_async and (flaw := not_awaited(frame.body, statement)):
            yield flaw
        elif isinstance(tool.output_schema, dict) and _is_unstructured(frame.body, statement.value):
            yield Flaw("unstructured", frame.body.span(statement), shortened(ast.unparse(statement)))


def _is_unstructured(body: Body, value: ast.expr | None, depth: int = 2) -> bool:
    """Whether it is content alone, where an output schema calls for structured content."""
    value = body.assigned(value.value if isinstance(value, ast.Await) else value)
    if isinstance(value, ast.Call) and called_name(value) == "CallToolResult":
        return [it.arg for it in value.keywords] == ["content"]
    if depth and (callee := body.callee(value)):
        returns = [it.value for it in callee.nodes if isinstance(it, ast.Return)]
        return bool(returns) and all(_is_unstructured(callee, it, depth - 1) for it in returns)
    return isinstance(value, ast.List | ast.ListComp)
