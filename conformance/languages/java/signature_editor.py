"""Edits the signature of a Java handler."""

import json
import re
from typing import TYPE_CHECKING

from conformance.edit.editor import DoesNotFit, fresh_name, margin_of, without_item
from conformance.edit.handlers import Holds, Parameter
from conformance.languages.java.listing_editor import means_of
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Data
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

if TYPE_CHECKING:
    from conformance.languages.java.editor import JavaEditor

_NUMBERS = ("byte", "short", "int", "long", "float", "double")
_BOXES = ("Byte", "Short", "Integer", "Long", "Float", "Double")
_ZEROS = dict.fromkeys((*_NUMBERS, "char"), "0") | {"boolean": "false"}
_NAMING = ("ToolArg", "PromptArg", "ResourceTemplateArg", "McpArg")  # these can give a public name
_DESCRIBING = (*_NAMING, "ToolParam", "McpToolParam", "P")
_PROMISE = re.compile(r"(?:\w+\.)*(?:Uni|Multi|Mono|Flux)<")


class JavaSignature:
    def __init__(self, editor: "JavaEditor", file: SourceFile, method: Node, handler: Span) -> None:
        self._editor = editor
        self._file = file
        self._method = method
        self._handler = handler
        self._parameters = {
            each.text_of("name"): each
            for each in method.inside("parameters")
            if each.kind == "formal_parameter"
        }
        self.extent = self._span(method)

    @property
    def parameters(self) -> list[Parameter]:
        return [
            Parameter(name, self._span(each), self._holds(each)) for name, each in self._parameters.items()
        ]

    @property
    def is_asynchronous(self) -> bool:
        marks = self._marks(self._method)
        if marks.keys() & {"Blocking", "RunOnVirtualThread", "Transactional"}:
            return False
        return "NonBlocking" in marks or bool(_PROMISE.match(self._type(self._method)))

    def make_asynchronous(self) -> list[Edit]:
        marks = self._marks(self._method)
        mark = means_of(self._editor, self._file, map(self._span, marks.values())).non_blocking
        if not mark or len(marks) > 1:  # another annotation may choose the thread
            raise DoesNotFit
        return [self.decorate(f"@{mark}")]

    def decorate(self, decorator: str) -> Edit:
        return Edit(self.extent.start, f"{decorator}\n{margin_of(self._file, self.extent)}")

    def add(self, name: str, declared_type: str, default: str, description: str) -> list[Edit]:
        listed = self._part(self._method, "parameters")
        if default or not declared_type or listed.of_kind("spread_parameter"):
            raise DoesNotFit
        written = f"{declared_type} {name}"
        if description:
            marks = map(self._span, self._marks(self._method).values())
            mark = means_of(self._editor, self._file, marks).argument
            if not mark:
                raise DoesNotFit
            written = f"@{mark}(description = {json.dumps(description)}) {written}"
        closing = self._file.span(listed.end - 1, listed.end - 1)
        return [Edit(closing, f", {written}" if listed.children else written)]

    def remove(self, name: str) -> list[Edit]:
        spans = [self._span(each) for each in self._method.inside("parameters")]
        return [without_item(spans, spans.index(self._span(self._parameters[name]))), self._local(name, name)]

    def rename(self, name: str, public: str, description: str = "") -> list[Edit]:
        parameter = self._parameters[name]
        for simple, mark in self._marks(parameter).items():
            if simple in _NAMING:
                return [self._editor.set_attribute(self._span(mark), "name", json.dumps(public))]
        if not public.isidentifier() or self._editor.mentions(public):
            raise DoesNotFit
        return [Edit(self._span(self._part(parameter, "name")), public), self._local(name, name, public)]

    def retype(self, name: str, declared_type: str) -> list[Edit]:
        """The body goes on with a local variable of the old type, so that it still compiles."""
        parameter, body = self._parameters[name], self._part(self._method, "body")
        if "defaultValue" in self._file.excerpt(self._span(parameter)):
            raise DoesNotFit
        local = f"{fresh_name(self._file)}_{name}"
        uses = [
            Edit(self._span(node), local)
            for parent in body.walk()
            for node in parent.of_kind("identifier")
            if node.text == name and node.role not in ("name", "field")
            if parent.kind != "method_reference" or parent.children[0] is node
        ]
        return [
            Edit(self._span(self._part(parameter, "type")), declared_type),
            self._local(name, local),
            *uses,
        ]

    def extend_schema(self, name: str, fragment: Data, description: str = "") -> list[Edit]:
        raise DoesNotFit  # no framework's annotation takes a piece of JSON Schema

    def _local(self, name: str, local: str, value: str = "") -> Edit:
        declared = self._type(self._parameters[name])
        statement = f"{declared} {local} = {value or _ZEROS.get(declared, 'null')};"
        return self._editor.prepend_statement(self._handler, statement)

    def _holds(self, parameter: Node) -> Holds:
        declared = self._type(parameter).removeprefix("java.lang.")
        if declared in (*_NUMBERS, *_BOXES):
            return "number"
        only_described = all(mark in _DESCRIBING for mark in self._marks(parameter))
        return "text" if declared == "String" and only_described else "other"

    def _marks(self, declared: Node) -> dict[str, Node]:
        """Its annotations, by their simple names."""
        return {
            self._file.excerpt(self._span(self._part(mark, "name"))).rpartition(".")[2]: mark
            for modifiers in declared.of_kind("modifiers")
            for mark in modifiers.of_kind("annotation", "marker_annotation")
        }

    def _type(self, declared: Node) -> str:
        if declared.get("dimensions"):
            raise DoesNotFit
        return self._file.excerpt(self._span(self._part(declared, "type")))

    def _part(self, node: Node, role: str) -> Node:
        if (part := node.get(role)) is None:
            raise DoesNotFit
        return part

    def _span(self, node: Node) -> Span:
        return self._file.span(node.start, node.end)
