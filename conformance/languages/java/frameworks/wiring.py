"""Finds the objects that a project hands to a framework, which serves their annotated methods."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from conformance.languages.java.flow.bodies import Body
from conformance.languages.java.flow.containers import LISTINGS
from conformance.languages.java.flow.values import Step, Value
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import Class, Method
from conformance.languages.java.syntax.parsing import Node


class Handed(Struct):
    classes: set[Class] = set()
    possible: set[Class] = set()  # subclasses of a declared type
    unresolved: bool = False  # some object could be of any class


class Trace(Body):
    """A method's code, with the value of each expression and the callee of each call."""

    def __init__(self, sources: Sources, method: Method) -> None:
        super().__init__(sources, method.owner, method)
        self.method = method
        self.values: dict[Node, Value] = {}
        self.callees: dict[Node, str] = {}
        if method.body:
            self.evaluate(method.body)

    def _leaf(self, node: Node) -> Value:
        self.values[node] = super()._leaf(node)
        return self.values[node]

    def _step(self, node: Node) -> Step:
        self.values[node] = yield from super()._step(node)
        last = self.calls.found[-1:] if node.get("arguments") else []
        if last and last[0].location.end == self._owner.file.span(node).end:
            self.callees[node] = last[0].callee
        return self.values[node]

    def calls_to(self, callees: Collection[str]) -> list[Node]:
        return [node for node, callee in self.callees.items() if callee in callees]

    def type_at(self, node: Node) -> Type:
        return self.values.get(node, Value()).type

    def add_objects(self, given: list[Node], handed: Handed) -> None:
        pending = list(given)
        while pending:
            node = pending.pop()
            if self.callees.get(node) in LISTINGS:
                pending += node.inside("arguments")
                continue
            if node.kind == "array_creation_expression" and node.get("value"):
                pending += node.inside("value")
                continue
            if node.text_of("name") == "toArray" and (listed := node.get("object")):
                pending.append(listed)
                continue
            held = self.type_at(node)
            if held.name not in self._names.classes and len(held.arguments) == 1:
                held = held.argument(0)
            if (owner := self._names.classes.get(held.name)) is None:
                handed.unresolved = True
                continue
            handed.classes.add(owner)
            heirs = [each for each in self._names.subclasses(owner) if not each.abstract]
            if node.kind != "object_creation_expression":
                (handed.classes if owner.abstract and len(heirs) == 1 else handed.possible).update(heirs)


def traces(sources: Sources, words: Collection[str]) -> Iterator[Trace]:
    """Of the visible methods that spell one of the words; the words only spare work."""
    for owner in sources.names.classes.values():
        text = owner.file.source.text
        if any(word in text for word in words):
            for method in (*owner.constructors, *owner.methods):
                if any(word in text[method.node.start : method.node.end] for word in words):
                    yield Trace(sources, method)
