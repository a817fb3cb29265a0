"""Quarkus MCP Server: primitives registered at run time, as in `manager.newTool(..).register()`."""

from collections.abc import Iterator
from typing import Any

from conformance.languages.java.flow.bodies import Body
from conformance.languages.java.flow.startup import Startup
from conformance.languages.java.frameworks.features import DEFAULT_HINTS
from conformance.languages.java.frameworks.framework import Declaration, Sources, handler_of
from conformance.languages.java.frameworks.templates import bind_all
from conformance.languages.java.interpreter.annotations import slot_of
from conformance.languages.java.syntax.declarations import JavaFile, Method, dotted
from conformance.languages.java.syntax.literals import literal
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import (
    Argument,
    Binding,
    Data,
    Name,
    Primitive,
    Prompt,
    Resource,
    Text,
    Tool,
    Unknown,
)

_STARTS = {
    f"new{kind}": f"io.quarkiverse.mcp.server.{kind}Manager.new{kind}"
    for kind in ("Tool", "Prompt", "Resource", "ResourceTemplate")
}
_FIELDS = {"setAnnotations": "annotations", "setIcons": "icons", "setMetadata": "_meta"} | dict.fromkeys(
    ("setOutputSchema", "generateOutputSchema"), "outputSchema"
)
_MAY_NOT_RUN = (
    *("if_statement", "ternary_expression", "switch_expression", "catch_clause", "lambda_expression"),
    *("for_statement", "enhanced_for_statement", "while_statement", "class_body"),
)
_DECLARES_LOCAL = ("variable_declarator", "formal_parameter", "enhanced_for_statement")


def registrations(sources: Sources, file: JavaFile) -> Iterator[Declaration]:
    if not any(start in file.source.text for start in _STARTS):
        return
    for method in (method for owner in file.types for method in (*owner.constructors, *owner.methods)):
        invocations = [node for node in method.node.walk() if node.kind == "method_invocation"]
        starts = [node for node in invocations if node.text_of("name") in _STARTS and not node.broken]
        if not starts or method.body is None:
            continue
        body = Body(sources, method.owner, method)
        body.evaluate(method.body)
        resolved = {(call.callee, call.location.end) for call in body.calls.found}
        following = {node.get("object"): node for node in invocations}
        for start in starts:
            if (_STARTS[start.text_of("name")], file.span(start).end) in resolved:
                links = [start]
                while links[-1] in following and links[-1].text_of("name") != "register":
                    links.append(following[links[-1]])
                chain = _Chain(sources, method, links)
                server = chain.text("setServerName") if chain.given("setServerName") else None
                yield Declaration(
                    chain.primitive(), method.owner, method, server if isinstance(server, str) else ""
                )


class _Chain:
    def __init__(self, sources: Sources, method: Method, links: list[Node]) -> None:
        self._sources = sources
        self._values = sources.values
        self._method = method
        self._file = method.owner.file
        self._links = links
        self._unknown = Unknown(self._file.quote(links[0]))
        # A definition that is kept in a variable may be given more elsewhere.
        self._whole = links[-1].text_of("name") == "register"
        self._locals = {node.text_of("name") for node in method.node.walk() if node.kind in _DECLARES_LOCAL}

    def _calls(self, name: str) -> list[list[Node]]:
        return [link.inside("arguments") for link in self._links if link.text_of("name") == name]

    def given(self, setter: str) -> Node | None:
        return next((arguments[0] for arguments in reversed(self._calls(setter)) if arguments), None)

    def _string(self, node: Node) -> Name:
        local = any(part.kind == "identifier" and part.text in self._locals for part in node.walk())
        value = None if local else self._values.of(node, self._method.owner)
        return value if isinstance(value, str) else Unknown(self._file.quote(node))

    def text(self, setter: str) -> Text:
        node = self.given(setter)
        return self._string(node) if node else None if self._whole else self._unknown

    def _unread(self, setter: str) -> Unknown | None:
        node = self.given(setter)
        return Unknown(self._file.quote(node)) if node else None if self._whole else self._unknown

    def _annotations(self) -> Data | Unknown:
        node = self.given("setAnnotations")
        is_record = node and dotted(node.get("type")).endswith("ToolAnnotations")
        given = node.inside("arguments") if node and is_record else []
        if len(given) != 5 or not self._whole:
            return self._unread("setAnnotations") or {}
        flags = (
            literal(each) if each.kind in ("true", "false") else self._string(each) for each in given[1:]
        )
        title = given[0].kind != "null_literal" and self._string(given[0])
        return ({"title": title} if title else {}) | dict(zip(DEFAULT_HINTS, flags, strict=True))

    def primitive(self) -> Primitive:
        start = self._links[0].text_of("name")
        name = self.given(start)
        common: dict[str, Any] = {
            "name": self._string(name) if name else self._unknown,
            "description": self.text("setDescription"),
            "title": self.text("setTitle"),
            "location": self._file.span(name or self._links[0]),
            "declaration": self._file.span(self._links[-1]),
            "handler": handler_of(self._method),
            "presence": "served" if self._whole and self._surely_runs() else "conditional",
            "name_slot": slot_of(self._file, name),
            "description_slot": slot_of(self._file, self.given("setDescription")),
            "annotations": self._annotations() if start != "newPrompt" else {},
            "icons": self._unread("setIcons") or [],
            "meta": self._unread("setMetadata") or {},
            "places": {
                field: self._file.span(node)
                for setter, field in _FIELDS.items()
                if (node := self.given(setter))
            },
        }
        if start == "newTool":
            output = self._unread("setOutputSchema") or self._unread("generateOutputSchema")
            return Tool(**common, arguments=self._arguments(), output_schema=output)
        if start == "newPrompt":
            return Prompt(**common, arguments=self._arguments())
        is_template = start == "newResourceTemplate"
        setter = "setUriTemplate" if is_template else "setUri"
        uri = self.text(setter) or self._unknown
        binding: Binding | Unknown = Binding()
        if is_template:
            binding = uri if isinstance(uri, Unknown) else bind_all(uri)
        return Resource(
            **common,
            uri=uri,
            is_template=is_template,
            uri_decides_kind=False,
            binding=binding,
            mime_type=self.text("setMimeType"),
            uri_slot=slot_of(self._file, self.given(setter)),
        )

    def _surely_runs(self) -> bool:
        start = self._links[0].start
        pending = [self._method.node]
        while pending:
            node = pending.pop()
            if node.kind == "return_statement" or (node.kind in _MAY_NOT_RUN and start < node.end):
                return False
            if node.kind != "lambda_expression":
                pending += (child for child in node.children if child.start <= start)
        return Startup(self._sources).surely_runs(self._method)

    def _arguments(self) -> tuple[Argument, ...] | Unknown:
        if not self._whole or self.given("setInputSchema"):
            return self._unknown
        found = []
        for given in self._calls("addArgument"):
            name = self._string(given[0]) if len(given) >= 3 else self._unknown
            # A prompt's argument may have a title before its description; `required` follows both.
            flag = next((rank for rank, node in enumerate(given) if node.kind in ("true", "false")), 0)
            if isinstance(name, Unknown) or flag < 2:
                return self._unknown
            description = given[flag - 1]
            found.append(
                Argument(
                    name=name,
                    description=None if description.kind == "null_literal" else self._string(description),
                    required=given[flag].kind == "true",
                    location=self._file.span(given[0]),
                    description_slot=slot_of(self._file, description),
                )
            )
        return tuple(found)
