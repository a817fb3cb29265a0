"""Edits Python source by spans, so that all else stays as it was written."""

import ast
import re
from bisect import bisect_right
from contextlib import suppress
from typing import Literal

from conformance.edit.editor import (
    DoesNotFit,
    between,
    continued,
    deletion,
    fresh_name,
    margin_of,
    text_before,
)
from conformance.edit.handlers import Listing, Signature
from conformance.languages.python.listing_editor import PythonListing
from conformance.languages.python.signature_editor import PythonSignature
from conformance.languages.python.syntax.index import Definition, Index, index_of
from conformance.languages.python.syntax.parsing import docstring_of, name_span, parse, span_of
from conformance.model.errors import UsageError
from conformance.model.facts import Server, Tool
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

_COMMA = re.compile(r"(?:\s|#.*)*+,")
_BARE = re.compile(r"@[\w.]+")
_ATTRIBUTES = ("name", "description")


def _bound(statement: ast.Import | ast.ImportFrom) -> set[tuple[str, str]]:
    """Each name that it binds, with what it imports."""
    module = (
        f"{'.' * statement.level}{statement.module or ''}:" if isinstance(statement, ast.ImportFrom) else ""
    )
    return {(it.asname or it.name.partition(".")[0], module + it.name) for it in statement.names}


def _bound_by(code: str) -> set[tuple[str, str]]:
    with suppress(SyntaxError):
        match ast.parse(code).body:
            case [ast.Import() | ast.ImportFrom() as statement]:
                return _bound(statement)
    raise UsageError(f"imports: {code!r} is not one Python import statement")


class PythonEditor:
    def __init__(self, file: SourceFile) -> None:
        self._file = file

    def is_valid(self) -> bool:
        return parse(self._file).module is not None

    def constant(self, name: str, literal: str) -> str:
        return f"{name} = {literal}"

    def add_member(self, user: Span, code: str) -> Edit:
        body = self.module.body
        if rank := bisect_right(body, user.line, key=lambda statement: self.extent(statement).line):
            extent = self.extent(body[rank - 1])
            if extent.contains(user) and extent.column == 1:
                return Edit(extent.start, continued(code, "") + "\n\n\n")
        raise DoesNotFit

    def prepend_statement(self, handler: Span, code: str) -> Edit:
        function = self.function(handler)
        first = self.extent(function.body[0])
        if text_before(self._file, first).strip():
            return self._unfold(function, code)
        margin = margin_of(self._file, first)
        if ast.get_docstring(function) is None:
            return Edit(first.start, f"{continued(code, margin)}\n{margin}")
        if len(function.body) > 1 and (second := self.extent(function.body[1])).line == first.end_line:
            return Edit(between(first.end, second.start), f"\n{margin}{continued(code, margin)}\n{margin}")
        column = len(self._file.line(first.end_line)) + 1
        line_end = Span(first.path, first.end_line, column, first.end_line, column)
        return Edit(line_end, f"\n{margin}{continued(code, margin)}")

    def _unfold(self, function: Definition, code: str) -> Edit:
        """A body on the line of its `def` has no room for another line."""
        margin = margin_of(self._file, self.extent(function)) + "    "
        spans = [self.extent(statement) for statement in function.body]
        lines = [self._file.excerpt(span) for span in spans]
        lines.insert(ast.get_docstring(function) is not None, continued(code, margin))
        return Edit(between(spans[0], spans[-1]), "".join(f"\n{margin}{line}" for line in lines))

    def replace_body(self, handler: Span, code: str) -> Edit:
        function = self.function(handler)
        body = function.body[ast.get_docstring(function) is not None :]
        if not body:
            return self.prepend_statement(handler, code)
        span = between(self.extent(body[0]), self.extent(body[-1]))
        if "\n" in code.strip() and text_before(self._file, span).strip():
            raise DoesNotFit
        return Edit(span, continued(code, margin_of(self._file, span)))

    def remove_declaration(self, declaration: Span) -> Edit:
        if self._file.excerpt(declaration).startswith("@"):
            return deletion(self._file, declaration)
        for parent, node in self._index.starting(declaration):
            if isinstance(node, ast.Expr):
                return Edit(self.extent(node), "pass")
            if isinstance(parent, ast.List) and span_of(self._file, node) == declaration:
                return self.without_item(declaration)
        raise DoesNotFit

    def text_block(self, literal: str) -> str:
        return f'""{literal}""'

    def value_of(self, literal: Span) -> str | None:
        for _, node in self._index.starting(literal):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                return node.value
        return None

    def attributes(self, declaration: Span) -> list[tuple[str | None, Span]]:
        start, end = self._file.offsets(declaration)
        call = self._file.span(start + (self._file.text[start] == "@"), end)
        for _, node in self._index.starting(call):
            if isinstance(node, ast.Call) and span_of(self._file, node) == call:
                given = [each for each in node.args if not isinstance(each, ast.GeneratorExp)]
                return [
                    *((None, span_of(self._file, each)) for each in given),
                    *((each.arg, span_of(self._file, each)) for each in node.keywords),
                ]
        raise DoesNotFit

    def remove_attribute(self, value: Span) -> Edit:
        for parent, node in self._index.starting(value):
            if span_of(self._file, node) != value:
                continue
            if isinstance(parent, ast.keyword) and parent.arg in _ATTRIBUTES:
                return self.without_item(span_of(self._file, parent))
            for key, entry in (
                zip(parent.keys, parent.values, strict=True) if isinstance(parent, ast.Dict) else ()
            ):
                if entry is node and isinstance(key, ast.Constant) and key.value in _ATTRIBUTES:
                    whole = between(span_of(self._file, key), value)
                    if self._file.excerpt(between(span_of(self._file, key).end, value.start)).strip() == ":":
                        return self.without_item(whole)
        raise DoesNotFit

    def given(self, declaration: Span) -> list[tuple[str | None, Span]]:
        """Its attributes: a bare decorator has none."""
        return [] if _BARE.fullmatch(self._file.excerpt(declaration)) else self.attributes(declaration)

    def set_attribute(self, declaration: Span, key: str, code: str | None) -> Edit:
        given = self.given(declaration)
        if place := dict(given).get(key):
            return self.without_item(place) if code is None else Edit(place, f"{key}={code}")
        if code is None or any(self._file.excerpt(span).startswith("**") for _, span in given):
            raise DoesNotFit
        if keyed := [span for name, span in given if name]:
            return Edit(keyed[0].start, f"{key}={code}, ")
        if not self._file.excerpt(declaration).endswith(")"):
            return Edit(declaration.end, f"({key}={code})")
        closing = self._file.offsets(declaration)[1] - 1
        between_them = self._file.text[self._file.offsets(given[-1][1])[1] : closing] if given else ","
        comma = "" if "," in re.sub(r"#.*", "", between_them) else ", "
        return Edit(self._file.span(closing, closing), f"{comma}{key}={code}")

    def add_import(self, imported: str) -> list[Edit]:
        body = self.module.body
        wanted = _bound_by(imported)
        present = {each for it in body if isinstance(it, ast.Import | ast.ImportFrom) for each in _bound(it)}
        if wanted <= present:
            return []
        if any(self._index.bindings[name] for name, _ in wanted - present):
            raise DoesNotFit
        for statement in body[ast.get_docstring(self.module) is not None :]:
            if not isinstance(statement, ast.ImportFrom) or statement.module != "__future__":
                return [Edit(self.extent(statement).start, f"{imported}\n")]
        raise DoesNotFit

    def signature(self, handler: Span) -> Signature:
        function = self.function(handler)
        return PythonSignature(self, self._file, function, self.extent(function))

    def listing(self, tool: Tool, server: Server, *, harmless: bool) -> Listing:
        return PythonListing(self, self._file, tool, server, harmless=harmless)

    def docstring(self, handler: Span) -> Span | None:
        node = docstring_of(self.function(handler))
        return span_of(self._file, node) if node else None

    def replies(self, handler: Span) -> list[Span]:
        function = self.function(handler)
        if not isinstance(function.returns, ast.Name) or function.returns.id != "str":
            raise DoesNotFit
        found, pending = [], list[ast.AST](function.body)
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Return) and node.value:
                found.append(span_of(self._file, node.value))
            elif not isinstance(node, Definition | ast.expr):
                pending += ast.iter_child_nodes(node)
        return found

    def mentions(self, name: str) -> list[Span]:
        return [
            name_span(self._file, node)
            if isinstance(node, Definition | ast.ClassDef)
            else span_of(self._file, node)
            for node in self._index.named.get(name, ())
        ]

    def rename_function(self, handler: Span, new: str) -> Edit:
        self.function(handler)
        return Edit(handler, new)

    def is_class(self, name: str, unit: Span) -> bool:
        return f"class {name}" in self._file.line(unit.line)

    def rename_class(self, name: str, new: str, home: SourceFile) -> list[Edit]:
        """Only a plain class: the name of a model or a dataclass may be served in a schema."""
        homes = home.name.removesuffix(".py").split("/")[-2:]
        edits = []
        for node in self._index.named.get(name, ()):
            match node:
                case ast.ClassDef(bases=[], decorator_list=[]) if self._file is home:
                    edits.append(Edit(name_span(self._file, node), new))
                case ast.Name(ctx=ast.Load()):
                    edits.append(Edit(span_of(self._file, node), new))
                case ast.alias(asname=None) if self._index.origins.get(node, "").split(".")[-1] in homes:
                    edits.append(Edit(span_of(self._file, node), new))
                case _:
                    raise DoesNotFit
        return edits

    def imports(self) -> dict[str, Span]:
        return {
            f"{statement.module}.{alias.name}": self.extent(statement)
            for statement in self.module.body
            if isinstance(statement, ast.ImportFrom) and not statement.level and not statement.col_offset
            for alias in statement.names
            if not alias.asname
        }

    def respell_import(self, dotted: str, written: Literal["alias", "full"]) -> list[Edit]:
        """The first import stays, since another module may import the name from this one."""
        module, _, name = dotted.rpartition(".")
        if self._index.bindings[name] != 1:
            raise DoesNotFit
        if written == "alias":
            new = f"{fresh_name(self._file)}_{name}"
            statement = f"from {module} import {name} as {new}"
        elif self._index.bindings[module.partition(".")[0]]:  # mcp = FastMCP() hides the package mcp
            raise DoesNotFit
        else:
            new, statement = dotted, f"import {module}"
        named = self._index.named[name]
        uses = [Edit(span_of(self._file, node), new) for node in named if isinstance(node, ast.Name)]
        return uses and [Edit(self.imports()[dotted].start, statement + "\n"), *uses]

    def without_item(self, item: Span) -> Edit:
        start, end = self._file.offsets(item)
        comma = _COMMA.match(self._file.text, end)
        return deletion(self._file, self._file.span(start, comma.end() if comma else end))

    @property
    def _index(self) -> Index:
        return self._file.derived(index_of)

    @property
    def module(self) -> ast.Module:
        module = parse(self._file).module
        if module is None:
            raise DoesNotFit
        return module

    def function(self, handler: Span) -> Definition:
        """The function whose name is at `handler`. A lambda has no room for statements."""
        for node in self._index.named.get(self._file.excerpt(handler), ()):
            if isinstance(node, Definition) and name_span(self._file, node) == handler:
                return node
        raise DoesNotFit

    def extent(self, node: ast.stmt | ast.expr) -> Span:
        """The node's span, with its decorators."""
        span = span_of(self._file, node)
        if not (decorators := getattr(node, "decorator_list", None)):
            return span
        line = decorators[0].lineno
        while line > 1 and not self._file.line(line).lstrip().startswith("@"):
            line -= 1
        return Span(span.path, line, span.column, span.end_line, span.end_column)
