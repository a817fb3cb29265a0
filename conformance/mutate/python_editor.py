"""Edits Python source by spans, so that all else stays as it was written."""

import ast
import re

from conformance.extract.python.syntax import name_span, parse, span_of
from conformance.model.spans import Edit, Span
from conformance.mutate.editor import DoesNotFit, continued, deletion, margin_of, text_before
from conformance.source.files import SourceFile

Definition = ast.FunctionDef | ast.AsyncFunctionDef
_COMMA = re.compile(r"(?:\s|#.*)*+,")


def _definitions(file: SourceFile) -> list[Definition]:
    module = parse(file).module
    return [node for node in ast.walk(module) if isinstance(node, Definition)] if module else []


class PythonEditor:
    def __init__(self, file: SourceFile) -> None:
        self._file = file

    def is_valid(self) -> bool:
        return parse(self._file).module is not None

    def constant(self, name: str, literal: str) -> str:
        return f"{name} = {literal}"

    def add_member(self, user: Span, code: str) -> Edit:
        for statement in self._module.body:
            extent = self._extent(statement)
            if extent.contains(user) and extent.column == 1:
                return Edit(extent.start, continued(code, "") + "\n\n\n")
        raise DoesNotFit

    def prepend_statement(self, handler: Span, code: str) -> Edit:
        function = self._function(handler)
        first = self._extent(function.body[0])
        if text_before(self._file, first).strip():
            return self._unfold(function, code)
        margin = margin_of(self._file, first)
        if ast.get_docstring(function) is None:
            return Edit(first.start, f"{continued(code, margin)}\n{margin}")
        if len(function.body) > 1 and (second := self._extent(function.body[1])).line == first.end_line:
            return Edit(_between(first.end, second.start), f"\n{margin}{continued(code, margin)}\n{margin}")
        column = len(self._file.line(first.end_line)) + 1
        line_end = Span(first.path, first.end_line, column, first.end_line, column)
        return Edit(line_end, f"\n{margin}{continued(code, margin)}")

    def _unfold(self, function: Definition, code: str) -> Edit:
        """A body on the line of its `def` has no room for another line."""
        margin = margin_of(self._file, self._extent(function)) + "    "
        spans = [self._extent(statement) for statement in function.body]
        lines = [self._file.excerpt(span) for span in spans]
        lines.insert(ast.get_docstring(function) is not None, continued(code, margin))
        return Edit(_between(spans[0], spans[-1]), "".join(f"\n{margin}{line}" for line in lines))

    def replace_body(self, handler: Span, code: str) -> Edit:
        function = self._function(handler)
        body = function.body[ast.get_docstring(function) is not None :]
        if not body:
            return self.prepend_statement(handler, code)
        span = _between(self._extent(body[0]), self._extent(body[-1]))
        if "\n" in code.strip() and text_before(self._file, span).strip():
            raise DoesNotFit
        return Edit(span, continued(code, margin_of(self._file, span)))

    def remove_declaration(self, declaration: Span) -> Edit:
        if self._file.excerpt(declaration).startswith("@"):
            return deletion(self._file, declaration)
        for node in ast.walk(self._module):
            if isinstance(node, ast.Expr) and self._extent(node).start == declaration.start:
                return Edit(self._extent(node), "pass")
            if isinstance(node, ast.List) and declaration in map(self._extent, node.elts):
                start, end = self._file.offsets(declaration)
                comma = _COMMA.match(self._file.text, end)
                return deletion(self._file, self._file.span(start, comma.end() if comma else end))
        raise DoesNotFit

    @property
    def _module(self) -> ast.Module:
        module = parse(self._file).module
        if module is None:
            raise DoesNotFit
        return module

    def _function(self, handler: Span) -> Definition:
        """The function whose name is at `handler`. A lambda has no room for statements."""
        for function in self._file.derived(_definitions):
            if function.lineno == handler.line and name_span(self._file, function) == handler:
                return function
        raise DoesNotFit

    def _extent(self, node: ast.stmt | ast.expr) -> Span:
        """The node's span, with its decorators."""
        span = span_of(self._file, node)
        if not (decorators := getattr(node, "decorator_list", None)):
            return span
        line = decorators[0].lineno
        while line > 1 and not self._file.line(line).lstrip().startswith("@"):
            line -= 1
        return Span(span.path, line, span.column, span.end_line, span.end_column)


def _between(first: Span, last: Span) -> Span:
    return Span(first.path, first.line, first.column, last.end_line, last.end_column)
