"""Edits Java source by spans, so that all else stays as it was written."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import Literal

from conformance.edit.editor import DoesNotFit, continued, deletion, margin_of, without_item
from conformance.edit.handlers import Listing, Signature
from conformance.languages.java.listing_editor import JavaListing
from conformance.languages.java.signature_editor import JavaSignature
from conformance.languages.java.syntax.parsing import Node, parse
from conformance.languages.java.syntax.refusals import syntax_problem
from conformance.model.facts import Server, Tool
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

_TYPE_BODIES = ("class_body", "interface_body", "enum_body_declarations")
_CALLS = ("annotation", "method_invocation", "object_creation_expression")
_VARIABLES = ("variable_declarator", "formal_parameter")


def _identifiers(file: SourceFile) -> dict[str, list[tuple[Node, Node]]]:
    """Each with its parent."""
    found = defaultdict(list)
    for parent in file.derived(parse).root.walk():
        for node in parent.of_kind("identifier", "type_identifier"):
            found[node.text].append((parent, node))
    return dict(found)


def _imports(file: SourceFile) -> dict[str, Span]:
    return {
        ".".join(part.text for part in node.walk() if part.kind == "identifier"): file.span(
            node.start, node.end
        )
        for node in file.derived(parse).root.of_kind("import_declaration")
        if not node.of_kind("static", "asterisk")
    }


def _declares(parent: Node, node: Node) -> bool:
    return node.role == "name" and parent.kind.endswith("_declaration")


class JavaEditor:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._syntax = file.derived(parse)

    def is_valid(self) -> bool:
        return self._file.derived(syntax_problem) is None

    def constant(self, name: str, literal: str) -> str:
        return f"static final String {name} = {literal};"

    def add_member(self, user: Span, code: str) -> Edit:
        members = [inner for outer, inner in pairwise(self.way_to(user)) if outer.kind in _TYPE_BODIES]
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
        for node in self.way_to(declaration):
            if node.kind == "expression_statement" and self._span(node).start == declaration.start:
                return Edit(self._span(node), "{}")
        raise DoesNotFit

    def text_block(self, literal: str) -> str:
        if literal[1:-1] != literal[1:-1].strip():  # a text block drops that white space
            raise DoesNotFit
        return f'"""\n            {literal[1:-1]}"""'

    def value_of(self, literal: Span) -> str | None:
        return None

    def attributes(self, declaration: Span) -> list[tuple[str | None, Span]]:
        for node in self.way_to(declaration):
            if node.kind in _CALLS and self._span(node) == declaration:
                return [(each.text_of("key") or None, self._span(each)) for each in node.inside("arguments")]
        raise DoesNotFit

    def remove_attribute(self, value: Span) -> Edit:
        for outer, pair in pairwise(self.way_to(value)):
            if removal := self._argument_removal(outer, value):
                return removal
            written = pair.get("value")
            if pair.kind != "element_value_pair" or not written or self._span(written) != value:
                continue
            if pair.text_of("key") == "value":  # seldom optional
                break
            return without_item([self._span(each) for each in outer.children], outer.children.index(pair))
        raise DoesNotFit

    def _argument_removal(self, call: Node, value: Span) -> Edit | None:
        """A record of the official SDK takes its description from a builder's link, or by position."""
        given, receiver = [self._span(each) for each in call.inside("arguments")], call.get("object")
        if value not in given:
            return None
        if call.kind == "object_creation_expression":
            return Edit(value, "null")
        if receiver and given == [value] and call.text_of("name") == "description":
            return Edit(self._file.span(receiver.end, call.end), "")
        return None

    def given(self, annotation: Span) -> list[tuple[str | None, Span]]:
        """Its attributes: one with no brackets has none."""
        written = self._file.excerpt(annotation)
        if not written.startswith("@"):
            raise DoesNotFit
        return self.attributes(annotation) if written.endswith(")") else []

    def set_attribute(self, declaration: Span, key: str, code: str | None) -> Edit:
        given = self.given(declaration)
        keys, spans = [name for name, _ in given], [span for _, span in given]
        if key in keys:
            rank = keys.index(key)
            return without_item(spans, rank) if code is None else Edit(spans[rank], f"{key} = {code}")
        if code is None:
            raise DoesNotFit
        if given:
            return Edit(spans[0].start, f"{key} = {code}, " + ("" if keys[0] else "value = "))
        end = self._file.offsets(declaration)[1]
        if self._file.text[end - 1] == ")":
            return Edit(self._file.span(end - 1, end - 1), f"{key} = {code}")
        return Edit(declaration.end, f"({key} = {code})")

    def add_import(self, imported: str) -> list[Edit]:
        if imported in self.imports():
            return []
        package, _, name = imported.rpartition(".")
        if self._named(name) and f"import {package}.*;" not in self._file.text:  # it is another type
            raise DoesNotFit
        first = next(node for node in self._syntax.root.children if node.kind != "package_declaration")
        return [Edit(self._span(first).start, f"import {imported};\n")]

    def signature(self, handler: Span) -> Signature:
        return JavaSignature(self, self._file, self.method(handler), handler)

    def listing(self, tool: Tool, server: Server, *, harmless: bool) -> Listing:
        return JavaListing(self, self._file, tool)

    def docstring(self, handler: Span) -> Span | None:
        return None

    def replies(self, handler: Span) -> list[Span]:
        if self.method(handler).text_of("type") != "String":
            raise DoesNotFit
        found, pending = [], [self._body(handler)]
        while pending:
            node = pending.pop()
            if node.kind == "return_statement":
                found += [self._span(each) for each in node.children if each.kind != "null_literal"]
            elif node.kind not in ("lambda_expression", *_TYPE_BODIES):
                pending += node.children
        return found

    def mentions(self, name: str) -> list[Span]:
        return [self._span(node) for _, node in self._named(name)]

    def rename_function(self, handler: Span, new: str) -> Edit:
        modifiers = self.method(handler).of_kind("modifiers")
        if any(node.text == "Override" for each in modifiers for node in each.walk()):
            raise DoesNotFit
        return Edit(handler, new)

    def is_class(self, name: str, unit: Span) -> bool:
        return True

    def rename_class(self, name: str, new: str, home: SourceFile) -> list[Edit]:
        """A public class must have its file's name, so it stops being public: only its package may use it."""
        named = self._named(name)
        declarations = [parent for parent, node in named if _declares(parent, node)]
        types = [each for each in declarations if each.kind != "constructor_declaration"]
        elsewhere = posixpath.dirname(self._file.name) != posixpath.dirname(home.name)
        imported = any(parent.kind == "scoped_identifier" for parent, _ in named)
        if named and (elsewhere or imported or len(types) != (self._file is home)):
            raise DoesNotFit
        edits = [Edit(self._span(node), new) for _, node in named]
        for declared in types:
            if declared.kind != "class_declaration" or any(each.text == "main" for each in declared.walk()):
                raise DoesNotFit  # a record may be named in a schema, and a main class in a script
            if declared in self._syntax.root.children:
                for public in (
                    word for each in declared.of_kind("modifiers") for word in each.of_kind("public")
                ):
                    edits.append(Edit(self._file.span(public.start, public.end + 1), ""))
        return edits

    def imports(self) -> dict[str, Span]:
        return self._file.derived(_imports)

    def respell_import(self, dotted: str, written: Literal["alias", "full"]) -> list[Edit]:
        parts, statement = dotted.split("."), self.imports()[dotted]
        named = self._named(parts[-1])
        hidden = any(parent.kind in _VARIABLES for parent, _ in self._named(parts[0]))
        if written == "alias" or hidden or any(_declares(*each) for each in named):
            raise DoesNotFit
        uses = [
            Edit(self._span(node), dotted)
            for parent, node in named
            if parent.children[0] is node or not parent.kind.startswith(("scoped_", "field_access"))
        ]
        return uses and [deletion(self._file, statement), *uses]

    def _named(self, name: str) -> list[tuple[Node, Node]]:
        if not self.is_valid():
            raise DoesNotFit
        return self._file.derived(_identifiers).get(name, [])

    def method(self, handler: Span) -> Node:
        *_, parent, name = [self._syntax.root, *self.way_to(handler)]
        if parent.kind != "method_declaration" or name.role != "name":
            raise DoesNotFit
        return parent

    def _body(self, handler: Span) -> Node:
        """The block of the method whose name is at `handler`, or of the lambda that is."""
        for node in reversed(self.way_to(handler)):
            if node.kind in ("method_declaration", "lambda_expression"):
                body = node.get("body")
                if body and body.kind == "block" and self._file.offsets(handler)[0] < body.start:
                    return body
                break
        raise DoesNotFit

    def way_to(self, span: Span) -> list[Node]:
        """The nodes that hold the span, from the root inwards."""
        if not self.is_valid():
            raise DoesNotFit
        start, end = self._file.offsets(span)
        way = [self._syntax.root]
        while rank := bisect_right(way[-1].children, start, key=lambda node: node.start):
            if way[-1].children[rank - 1].end < end:
                break
            way.append(way[-1].children[rank - 1])
        return way

    def _span(self, node: Node) -> Span:
        return self._file.span(node.start, node.end)
