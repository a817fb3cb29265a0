"""Certain faults in how a primitive is served or answered."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from conformance.languages.typescript import schemas
from conformance.languages.typescript.frameworks.lowlevel import LISTINGS, UNKNOWN_METHOD
from conformance.languages.typescript.frameworks.registry import is_nothing
from conformance.languages.typescript.interpreter.values import Function
from conformance.languages.typescript.listing import handlers
from conformance.languages.typescript.listing.dispatch import Dispatcher
from conformance.languages.typescript.listing.merging import Listed
from conformance.languages.typescript.listing.primitives import handler_of
from conformance.languages.typescript.listing.served import Schemas, Use
from conformance.languages.typescript.listing.slips import bare_results, unawaited
from conformance.languages.typescript.syntax.parsing import span_of
from conformance.model.code import Code
from conformance.model.facts import Failure, Flaw, Primitive, Tool, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_MAX_QUOTED = 60
# A handler that has no schema is given the request's context in place of the arguments.
_CONTEXT = frozenset(
    [
        "signal",
        "authInfo",
        "sessionId",
        "_meta",
        "requestId",
        "requestInfo",
        "taskId",
        "taskStore",
        "taskRequestedTtl",
        "sendNotification",
        "sendRequest",
        "closeSSEStream",
        "closeStandaloneSSEStream",
        "mcpReq",
        "http",
    ]
)
_ANSWERS = {
    "tools/call": "CallToolRequest",
    "resources/read": "ReadResourceRequest",
    "prompts/get": "GetPromptRequest",
}
_BY_HAND = ("fallbackRequestHandler", "_requestHandlers")


class Flaws:
    def __init__(self, served: Schemas, files: list[SourceFile], code: Code) -> None:
        self.served, self.files, self.code = served, files, code
        self._dispatcher, self._no_result = cache(Dispatcher), cache(_no_result)  # many tools share one
        self._unawaited: dict[Function, list[Flaw]] = {}

    def added(self, item: Listed, primitive: Primitive) -> Primitive:
        function = handlers.function_of(handler_of(item))
        if function and (stub := handlers.stub_of(function)):
            primitive = replace(primitive, stub=stub)
        if item.declaration.is_listed:
            if function and isinstance(primitive, Tool):
                found = [*self._unawaited_for(primitive, function), *self._no_result(function)]
                primitive = replace(primitive, mismatches=tuple(found))
            return self._answered(item, primitive, function) if item.public else primitive
        if isinstance(primitive, Tool):
            is_trapped = bool(self._traps_of(item))
            found = [*(self._traps(item) if is_trapped else _undeclared_keys(item, primitive, function))]
            if function and item.owner.framework.dialect != "fastmcp":
                spans = (span_of(function.file, it) for it in bare_results(function))
                found += (Flaw("bare-result", it, self._quoted(it)) for it in spans)
                found += self._no_result(function)
            found += unawaited(function) if function else ()
            is_promised = (
                isinstance(primitive.output_schema, dict) and item.owner.framework.dialect != "fastmcp"
            )
            if function and is_promised and (result := handlers.text_only_result(function)):
                span = span_of(function.file, result)
                found.append(Flaw("unstructured", span, self._quoted(span)))
            return replace(primitive, mismatches=tuple(found))
        return primitive

    def _unawaited_for(self, tool: Tool, dispatcher: Function) -> Iterator[Flaw]:
        """Of a function that answers every call, only what the branches that name this tool return counts."""
        if dispatcher not in self._unawaited:
            self._unawaited[dispatcher] = list(unawaited(dispatcher))
        for flaw in self._unawaited[dispatcher]:
            tests = self.code.outline(tool.handler.function).tests_at(flaw.location) if tool.handler else []
            shared = self._dispatcher(dispatcher).shared_results(str(tool.name))
            is_named = any(it.variable == "name" and it.holds and tool.name in it.values for it in tests)
            if is_named or any(span_of(dispatcher.file, it).contains(flaw.location) for it in shared):
                yield flaw

    def failures(self, item: Listed) -> Iterator[Failure]:
        for trap in self._traps_of(item) if item.declaration.may_fail else ():
            if trap.effect == "throws":
                name, owner = self._quoted(trap.location), item.public or "?"
                yield Failure(cause="schema", location=trap.location, name=name, owner=owner)

    def _traps_of(self, item: Listed) -> list[schemas.Trap]:
        uses: tuple[Use, ...] = ("input", "output") if item.declaration.kind == "tool" else ()
        return [trap for use in uses if (trap := self.served.of(item, use).trap)]

    def _traps(self, item: Listed) -> Iterator[Flaw]:
        for trap in self._traps_of(item):
            if trap.effect == "empty":
                yield Flaw("no-arguments", trap.location, self._quoted(trap.location))
            elif trap.effect == "listing-fails" and trap.cause != "not-an-object":  # that is in the listing
                yield Flaw("listing-fails", trap.location, self._quoted(trap.location))

    def _quoted(self, span: Span) -> str:
        code = " ".join(next((it.excerpt(span) for it in self.files if it.path == span.path), "").split())
        return code if len(code) <= _MAX_QUOTED else code[: _MAX_QUOTED - 1] + "…"

    def _answered(self, item: Listed, primitive: Primitive, function: Function | None) -> Primitive:
        kind, server = item.declaration.kind, item.owner
        method = LISTINGS[kind][2]
        if is_nothing(handler_of(item)):
            ways = (method, *_BY_HAND)
            may_be_set = (
                not server.framework.is_low_level
                or UNKNOWN_METHOD in server.handlers
                or server.is_handed_out
                or any(it.text.count(_ANSWERS[method]) > 1 for it in self.files)
                or any(way in it.text for it in self.files for way in ways)
            )
            flaw = None if may_be_set else Flaw("no-call-handler", primitive.location, method)
        elif function and kind in ("tool", "prompt") and is_nothing(item.declaration.get("handler")):
            flaw = self._dispatcher(function).flaw(item.public or "", primitive.location)
        else:
            flaw = None
        if flaw and flaw.cause == "not-implemented":
            return replace(primitive, stub=flaw)
        return replace(primitive, unserved=flaw) if flaw and primitive.presence == "served" else primitive


def _no_result(function: Function) -> tuple[Flaw, ...]:
    is_faulty = handlers.never_returns(function) and not handlers.stub_of(function)
    return (Flaw("no-result", handlers.name_span(function)),) if is_faulty else ()


def _undeclared_keys(item: Listed, tool: Tool, function: Function | None) -> Iterator[Flaw]:
    """A plain object schema strips every other key, so the handler never gets one."""
    schema = item.declaration.get("inputSchema")
    is_open = tool.schema_extras.get("additionalProperties", False) is not False
    is_shape = schemas.is_raw_shape(schema) or is_nothing(schema)
    is_plain = is_shape or (getattr(schema, "kind", "") == "object" and not is_open)
    if function is None or not is_plain or isinstance(tool.arguments, Unknown):
        return
    declared = _CONTEXT if is_nothing(schema) else {it.name for it in tool.arguments}
    for key, node, has_default in handlers.keys_taken(function, 0):
        if key not in declared and not has_default:
            yield Flaw("undeclared-key", span_of(function.file, node), key)
