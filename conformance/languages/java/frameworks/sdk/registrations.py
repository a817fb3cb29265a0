"""The official Java SDK: a specification pairs a Tool, Resource or Prompt record with its handler."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from conformance.languages.java.frameworks.framework import (
    Declaration,
    Framework,
    Instructions,
    Sources,
    handler_of,
)
from conformance.languages.java.frameworks.sdk.expressions import CALL, Expr, Resolver
from conformance.languages.java.frameworks.sdk.keys import undeclared_keys
from conformance.languages.java.frameworks.sdk.primitives import primitive, span_of
from conformance.languages.java.frameworks.sdk.values import (
    RECORDS,
    SCHEMA,
    Fields,
    fields_of,
    setters,
    text_of,
    unknown,
)
from conformance.languages.java.symbols.members import methods_named
from conformance.languages.java.symbols.usage import nodes_near, uses_package
from conformance.languages.java.syntax.declarations import Method, dotted
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Handler, Tool
from conformance.model.subjects import label_of

_SERVER = "io.modelcontextprotocol.server"
_KINDS = ("Tool", "Resource", "ResourceTemplate", "Prompt")
_FEATURES = ("McpServerFeatures", "McpStatelessServerFeatures")
_WRAPPERS = {
    f"{mode}{kind}{suffix}": kind
    for mode in ("Sync", "Async")
    for kind in _KINDS
    for suffix in ("Specification", "Registration")
}
_SPECIFICATIONS = {
    f"{_SERVER}.{features}.{wrapper}{way}": kind
    for features in _FEATURES
    for wrapper, kind in _WRAPPERS.items()
    for way in ("", ".builder")
}
_STARTS = {f"{_SERVER}.McpServer.sync", f"{_SERVER}.McpServer.async"}
_SERVERS = (
    "McpServer",
    "McpSyncServer",
    "McpAsyncServer",
    "McpStatelessSyncServer",
    "McpStatelessAsyncServer",
)
_REGISTERS = {f"add{kind}": kind for kind in _KINDS} | {
    "tool": "Tool",
    "toolCall": "Tool",
    "tools": "Tool",
    "resources": "Resource",
    "resourceTemplates": "ResourceTemplate",
    "prompts": "Prompt",
}
_SPRING_CONVERTER = "org.springframework.ai.mcp.McpToolUtils"  # its tools are read as Spring AI's
_FUNCTIONS = ("lambda_expression", "method_reference")
_BRANCHES = ("if_statement", "ternary_expression", "switch_expression")


def _declarations(sources: Sources) -> Iterator[Declaration]:
    if uses_package(sources.files, _SERVER):
        yield from _Reader(sources).declarations()


def _instructions(sources: Sources, server: str) -> Instructions | None:
    called = any(node.text_of("name") == "instructions" for node in nodes_near(sources.files, "instructions"))
    return _Reader(sources).instructions() if called and not server else None


class _Reader:
    def __init__(self, sources: Sources) -> None:
        self._resolver = resolver = Resolver(sources)
        own = [call for call in resolver.calls if call.frame.owner.file in sources.files]
        self._calls = {call: resolver.callee(call) for call in own}
        self._starts = sum(callee in _STARTS for callee in self._calls.values())

    def declarations(self) -> Iterator[Declaration]:
        """With several servers in the module, two of one name may never meet: neither is certain."""
        found = [(each, (type(each.primitive), label_of(each.primitive))) for each in self._found()]
        uses = Counter(key for _, key in found)
        for each, key in found:
            apart = self._starts > 1 and uses[key] > 1
            yield replace(each, primitive=replace(each.primitive, presence="conditional")) if apart else each

    def instructions(self) -> Instructions | None:
        """Unknown unless every builder of the module is given the same text."""
        resolver, texts, calls = self._resolver, set(), []
        for call in self._calls:
            if call.name != "instructions" or len(call.arguments) != 1:
                continue
            # Spring hands its builder to a customizer, often a lambda whose parameter has no written type.
            customizes = any(name.endswith("ServerCustomizer") for name in call.frame.owner.file.imports)
            if customizes or any(resolver.each_way(partial(self._on_server, call))):
                calls.append(call)
                texts |= set(resolver.each_way(partial(text_of, resolver, call.arguments[0])))
        if not calls:
            return None
        given = calls[0].arguments[0]
        sure = len(texts) == 1 and len(calls) >= self._starts and all(map(self._is_certain, calls))
        return Instructions(texts.pop() or None if sure else unknown(given), span_of(given))

    def _found(self) -> Iterator[Declaration]:
        resolver, kinds = self._resolver, set()
        for call, callee in self._calls.items():
            if kind := _SPECIFICATIONS.get(callee):
                kinds.add(kind)
                yield from self._distinct(resolver.each_way(partial(self._specification, call, kind)))
        for call in self._calls:
            if (
                call.name in _REGISTERS
                and call.arguments
                and any(resolver.each_way(partial(self._on_server, call)))
            ):
                for found in resolver.each_way(partial(self._registration, call, kinds)):
                    yield from found

    @staticmethod
    def _distinct(found: Iterator[Declaration]) -> Iterator[Declaration]:
        """Two ways to the same written name are one declaration."""
        seen = {}
        for each in found:
            seen[each.primitive.location, each.primitive.name, getattr(each.primitive, "uri", "")] = each
        yield from seen.values()

    def _on_server(self, call: Expr) -> bool:
        resolver, receiver = self._resolver, call.part("object")
        while receiver and receiver.node.kind == CALL and resolver.callee(receiver) not in _STARTS:
            if resolver.type_of(receiver):
                break
            receiver = receiver.part("object")
        if receiver is None:
            return False
        if receiver.node.kind == CALL and resolver.callee(receiver) in _STARTS:
            return True
        if declared := resolver.type_of(receiver):
            return declared.startswith(f"{_SERVER}.") and declared.split(".")[3] in _SERVERS
        local = resolver.locals_at(receiver).get(receiver.node.text)
        return bool(
            local and local.value and resolver.callee(resolver.chain(receiver.at(local.value))[0]) in _STARTS
        )

    def _specification(self, start: Expr, kind: str) -> Declaration:
        resolver, whole = self._resolver, start
        while (
            (outer := resolver.parents.get(whole.node)) and whole.node.role == "object" and outer.kind == CALL
        ):
            whole = start.at(outer)
        if start.node.kind == CALL and whole.name != "build":
            whole = next((each for each in self._calls if self._builds(each, start)), whole)
        links = setters(resolver.chain(whole)[1:]) if start.node.kind == CALL else {}
        given = start.arguments
        record = given[0] if given else links.get("tool")
        handler = given[-1] if len(given) > 1 else links.get("callHandler")
        return self._declare(kind, fields_of(resolver, record, kind) if record else None, handler, whole)

    def _builds(self, call: Expr, start: Expr) -> bool:
        return call.name == "build" and call.frame == start.frame and self._resolver.chain(call)[0] == start

    def _registration(self, call: Expr, specified: set[str]) -> list[Declaration]:
        """What a call on the server adds, beyond the specifications that are read where they are made."""
        resolver, kind, given = self._resolver, _REGISTERS[call.name], call.arguments
        if call.name in ("tool", "toolCall") and len(given) == 2:
            return [self._declare(kind, fields_of(resolver, given[0], kind), given[1], call)]
        found = []
        for argument in given:
            items = resolver.elements(argument)
            for item in [argument] if items is None else items:
                start = resolver.chain(item)[0]
                maker = resolver.callee(start).rpartition(".")[0]
                foreign = (
                    maker and maker not in resolver.names.classes and not maker.startswith(("java.", _SERVER))
                )
                if maker == _SPRING_CONVERTER:
                    continue
                if (fields := fields_of(resolver, item, kind)) is not None:
                    found.append(self._declare(kind, fields, None, item))
                elif kind not in specified or (foreign and start.node.kind == CALL):
                    found.append(self._declare(kind, None, None, item))
        return found

    def _declare(
        self, kind: str, fields: Fields | None, given: Expr | None, declaration: Expr
    ) -> Declaration:
        declared = primitive(self._resolver, kind, fields, declaration)
        method, handler = self._handler(given) if given else (self._enclosed(declaration, []), None)
        certain = all(map(self._is_certain, [declaration, *self._resolver.choices.values()]))
        declared = replace(declared, handler=handler, presence="served" if certain else "conditional")
        if handler and isinstance(declared, Tool):
            declared = replace(declared, mismatches=tuple(undeclared_keys(declared, method)))
        return Declaration(declared, method.owner, method)

    def _is_certain(self, origin: object) -> bool:
        if not isinstance(origin, Expr):
            return True
        method = origin.frame.method
        runs = not method or method.annotations or method.name in {"main", *self._resolver.referenced}
        return bool(runs) and not any(
            each.kind in _BRANCHES for each in self._resolver.ancestors(origin.node)
        )

    def _handler(self, given: Expr, depth: int = 0) -> tuple[Method, Handler | None]:
        resolver = self._resolver
        function = resolver.follow(given)
        node, subclass = function.node, resolver.choices.get("subclass")
        if node.kind == "method_reference":
            holder = resolver.names.classes.get(resolver.type_of(function.at(node.children[0])))
            if subclass and holder in resolver.names.lineage(subclass):
                holder = subclass
            if holder and holder in (subclass, function.frame.owner):
                named = methods_named(resolver.names, holder, node.children[-1].text)
                if len(named) == 1 and named[0].body:
                    return named[0], handler_of(named[0])
        # A shared lambda that passes the request on stands for the function that it passes it to.
        for call in (function.at(each) for each in node.walk() if each.kind == CALL and depth < 5):
            receiver = call.part("object")
            local = resolver.locals_at(receiver).get(receiver.node.text) if receiver else None
            if receiver and local and not local.value and resolver.follow(receiver).node.kind in _FUNCTIONS:
                return self._handler(receiver, depth + 1)
            frame = resolver.target(call) if subclass and call.arguments else None
            if frame and frame.method and frame.owner is subclass is not function.frame.owner:
                return frame.method, handler_of(frame.method)
        method = self._enclosed(function, [node])
        readable = node.kind in _FUNCTIONS or node.of_kind("class_body")
        return method, Handler(method.key, method.name, span_of(function)) if readable else None

    def _enclosed(self, expr: Expr, code: list[Node]) -> Method:
        """A method of the given code, whose parameters are the variables that it can capture."""
        node, (owner, around) = expr.node, (expr.frame.owner, expr.frame.method)
        name = around.name if around else "handler"
        captured = [
            replace(each, type=each.value.get("type")) if each.value and dotted(each.type) == "var" else each
            for each in self._resolver.locals_at(expr).values()
        ]
        body = Node("block", "body", node.start, node.end, "", False, code)
        return Method(
            node=Node("method_declaration", None, node.start, node.end, "", False, [body]),
            identifier=Node("identifier", "name", node.start, node.end, name, False, []),
            owner=owner,
            key=f"{owner.qualified}.{name}@{node.start}",
            parameters=captured,
        )


SDK = Framework(
    name="java-sdk",
    expected="io.modelcontextprotocol.sdk:mcp",
    artifacts=re.compile(
        r"io\.modelcontextprotocol\.sdk:mcp(?!-bom|-test)[\w-]*"
        r"|org\.springframework\.ai:(?:spring-ai-(?:starter-)?mcp|mcp-spring)[\w-]*"
        r"|io\.micronaut\.mcp:micronaut-mcp-server-java-sdk"
    ),
    packages={
        "io.modelcontextprotocol.spec": frozenset({"McpSchema"}),
        SCHEMA: RECORDS | {"Role"},
        _SERVER: frozenset({*_FEATURES, *_SERVERS}),
        **{f"{_SERVER}.{features}": frozenset(_WRAPPERS) for features in _FEATURES},
    },
    constants={},
    declarations=_declarations,
    instructions=_instructions,
)
