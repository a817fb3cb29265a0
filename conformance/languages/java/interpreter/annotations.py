"""Reads an annotation's attributes, and finds where they could be written."""

from conformance.languages.java.interpreter.constants import Values
from conformance.languages.java.syntax.declarations import Class, JavaFile, Variable, dotted
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Text, Unknown
from conformance.model.spans import Slot, Span


class Annotation:
    def __init__(self, node: Node, scope: Class, values: Values) -> None:
        self.node = node
        self._scope = scope
        self._values = values
        self.attributes = {
            each.text_of("key") or "value": each.get("value") or each if each.get("key") else each
            for each in node.inside("arguments")
        }

    @property
    def span(self) -> Span:
        return self._scope.file.span(self.node)

    def place(self, attribute: str) -> Span | None:
        node = self.attributes.get(attribute)
        return self._scope.file.span(node) if node else None

    def text(self, attribute: str) -> Text:
        node = self.attributes.get(attribute)
        if node is None:
            return self._unknown(self.node) if self.node.broken else None
        value = self._values.of(node, self._scope)
        return value if isinstance(value, str) and not self.node.broken else self._unknown(node)

    def joined(self, attribute: str, separator: str) -> Text:
        """A `String[]` attribute as one text."""
        node = self.attributes.get(attribute)
        if node is None or node.kind != "element_value_array_initializer":
            return self.text(attribute)
        parts = [self._values.of(each, self._scope) for each in node.children]
        texts = [each for each in parts if isinstance(each, str)]
        return separator.join(texts) if texts == parts and not self.node.broken else self._unknown(node)

    def flag(self, attribute: str, default: bool) -> bool | Unknown:
        node = self.attributes.get(attribute)
        value = self._values.of(node, self._scope) if node else default
        return value if isinstance(value, bool) else self._unknown(node or self.node)

    def number(self, attribute: str) -> float | Unknown | None:
        node = self.attributes.get(attribute)
        value = self._values.of(node, self._scope)
        return value if isinstance(value, int | float) else self.unknown(attribute)

    def constants(self, attribute: str) -> list[str]:
        """The names of the enum constants given: one, or an array of them."""
        node = self.attributes.get(attribute)
        given = node.children if node and node.kind == "element_value_array_initializer" else [node]
        return [dotted(each).rpartition(".")[2] for each in given if each]

    def unknown(self, *attributes: str) -> Unknown | None:
        """For attributes whose effect is not worked out; None if none of them is written."""
        return next(
            (self._unknown(self.attributes[each]) for each in attributes if each in self.attributes), None
        )

    def nested(self, attribute: str) -> "Annotation | None":
        node = self.attributes.get(attribute)
        return Annotation(node, self._scope, self._values) if node else None

    def slot(self, attribute: str) -> Slot | None:
        file, arguments = self._scope.file, self.node.get("arguments")
        if self.node.broken:
            return None
        if node := self.attributes.get(attribute):
            return slot_of(file, node)
        if arguments is None:
            return Slot(self.span.end, "absent", f"({attribute} = ", ")")
        if arguments.children and not arguments.children[0].get("key"):
            return None  # `@A("x")` takes no second attribute until its value is named
        if arguments.children:
            return Slot(file.span(arguments.children[-1]).end, "absent", f", {attribute} = ")
        return Slot(file.source.span(arguments.end - 1, arguments.end - 1), "absent", f"{attribute} = ")

    def _unknown(self, node: Node) -> Unknown:
        return Unknown(self._scope.file.quote(node))


def slot_of(file: JavaFile, node: Node | None) -> Slot | None:
    return Slot(file.span(node), "literal" if node.kind == "string_literal" else "computed") if node else None


def slot_for_new_annotation(parameter: Variable, scope: Class, annotation: str, attribute: str) -> Slot:
    return Slot(scope.file.span(parameter.node).start, "absent", f"@{annotation}({attribute} = ", ") ")
