"""Edits Java source by spans, so that all else stays as it was written."""

from itertools import pairwise

from conformance.extract.java.syntax import Node, parse
from conformance.model.spans import Edit, Span
from conformance.mutate.editor import DoesNotFit, continued, deletion, margin_of
from conformance.source.files import SourceFile

_TYPE_BODIES = ("class_body", "interface_body", "enum_body_declarations")


class JavaEditor:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._syntax = file.derived(parse)

    def is_valid(self) -> bool:
        return self._syntax.problem is None

    def constant(self, name: str, literal: str) -> str:
        return f"static final String {name} = {literal};"

    def add_member(self, user: Span, code: str) -> Edit:
        members = [inner for outer, inner in pairwise(self._way_to(user)) if outer.kind in _TYPE_BODIES]
        if not members:
            raise DoesNotFit
        place = self._span(members[-1]).start
        margin = margin_of(self._file, place)
        return Edit(place, f"{continued(code, margin)}\n\n{margin}")

    def prepend_statement(self, handler: Span, code: str) -> Edit:
        body = self._body(handler)
        margin = margin_of(self._file, handler) + "    "
        # The code may end in a line comment.
        ending = "" if self._file.text[body.start + 1] == "\n" else f"\n{margin}"
        return Edit(
            self._file.span(body.start + 1, body.start + 1), f"\n{margin}{continued(code, margin)}{ending}"
        )

    def replace_body(self, handler: Span, code: str) -> Edit:
        outer = margin_of(self._file, handler)
        inner = outer + "    "
        return Edit(self._span(self._body(handler)), f"{{\n{inner}{continued(code, inner)}\n{outer}}}")

    def remove_declaration(self, declaration: Span) -> Edit:
        if self._file.excerpt(declaration).startswith("@"):
            return deletion(self._file, declaration)
        for node in self._way_to(declaration):
            if node.kind == "expression_statement" and self._span(node).start == declaration.start:
                return Edit(self._span(node), "{}")
        raise DoesNotFit

    def _body(self, handler: Span) -> Node:
        """The block of the method whose name is at `handler`, or of the lambda that is."""
        for node in reversed(self._way_to(handler)):
            if node.kind in ("method_declaration", "lambda_expression"):
                body = node.get("body")
                if body and body.kind == "block" and self._file.offsets(handler)[0] < body.start:
                    return body
                break
        raise DoesNotFit

    def _way_to(self, span: Span) -> list[Node]:
        """The nodes that hold the span, from the root inwards."""
        if not self.is_valid():
            raise DoesNotFit
        start, end = self._file.offsets(span)
        way = [self._syntax.root]
        while inner := next(
            (node for node in way[-1].children if node.start <= start <= end <= node.end), None
        ):
            way.append(inner)
        return way

    def _span(self, node: Node) -> Span:
        return self._file.span(node.start, node.end)
