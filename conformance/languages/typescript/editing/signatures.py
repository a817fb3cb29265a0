"""Edits to a handler's arguments, which are declared in a schema and taken from one object."""

import re
from contextlib import suppress

from conformance.edit.editor import DoesNotFit, continued, margin_of
from conformance.edit.handlers import Holds, Parameter
from conformance.languages.typescript.editing.declarations import shape_of
from conformance.languages.typescript.editing.nodes import (
    ancestors,
    arguments_of,
    as_code,
    entries_of,
    field,
    key_of,
    key_text,
    method_of,
    needed,
    with_entry,
    without,
)
from conformance.languages.typescript.syntax.parsing import Node, children, span_of, text_of
from conformance.model.facts import Data
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

_KEEPS_ANY_VALUE = ("describe", "meta", "default", "int")
_HOLDS: dict[str, Holds] = {"string": "text", "number": "number"}


def with_statement(file: SourceFile, function: Node, code: str) -> Edit:
    """Puts the code first in the function."""
    body = field(function, "body")
    margin = margin_of(file, span_of(file, body))
    first = f"\n{margin}  {continued(code, margin + '  ')}\n"
    if body.type != "statement_block":
        return Edit(span_of(file, body), f"{{{first}{margin}  return {text_of(body)};\n{margin}}}")
    opening = span_of(file, body.children[0]).end
    is_line_end = not file.line(opening.line)[opening.column - 1 :].strip()
    return Edit(opening, first.removesuffix("\n") if is_line_end else first)


def schemas_for(function: Node) -> dict[str, Node]:
    """The entries of the shape that is written beside a handler, if there is one."""
    for holder in ancestors(function):
        if holder.type in ("call_expression", "object"):
            with suppress(DoesNotFit):
                return entries_of(shape_of(holder))
        if holder.type not in ("arguments", "pair"):
            break
    return {}


class TypeScriptSignature:
    def __init__(self, file: SourceFile, function: Node) -> None:
        self._file = file
        self._function = function
        self._schemas = schemas_for(function)
        written = function.child_by_field_name("parameters") or field(function, "parameter")
        # An empty list stands for itself, and so does the lone parameter of `a => b`.
        self._given = [each.child_by_field_name("pattern") or each for each in children(written) or [written]]

    @property
    def extent(self) -> Span:
        return span_of(self._file, self._function)

    @property
    def parameters(self) -> list[Parameter]:
        """Each is placed at its schema. Where the object is not taken apart, a name is `args.key`."""
        return [
            Parameter(name, span_of(self._file, schema or self._given[0]), _holds(schema))
            for key, name in self._names().items()
            for schema in [self._schemas.get(key)]
        ]

    @property
    def is_asynchronous(self) -> bool:
        return any(child.type == "async" for child in self._function.children)

    def make_asynchronous(self) -> list[Edit]:
        if self._function.child_by_field_name("return_type") or self._function.type == "method_definition":
            raise DoesNotFit
        return [Edit(self.extent.start, "async ")]

    def decorate(self, decorator: str) -> Edit:
        raise DoesNotFit

    def add(self, name: str, declared_type: str, default: str, description: str) -> list[Edit]:
        shape = needed(next((entry.parent for entry in self._schemas.values()), None))
        schema = declared_type + (f".default({default})" if default else "")
        schema += f".describe({as_code(description)})" if description else ""
        return [with_entry(self._file, shape, name, schema)]

    def remove(self, name: str) -> list[Edit]:
        schema, taken = self._entries(name)
        local = with_statement(self._file, self._function, f'let {name} = JSON.parse("null");')
        return [without(self._file, schema), without(self._file, taken), local]

    def rename(self, name: str, public: str, description: str = "") -> list[Edit]:
        schema, taken = self._entries(name)
        binding = text_of(taken.child_by_field_name("value") or taken)
        return [
            Edit(span_of(self._file, field(schema, "key")), key_text(public)),
            Edit(span_of(self._file, taken), f"{key_text(public)}: {binding}"),
        ]

    def retype(self, name: str, declared_type: str) -> list[Edit]:
        schema = field(self._entries(name)[0], "value")
        if method_of(schema) == "describe":
            schema = field(field(schema, "function"), "object")
        return [Edit(span_of(self._file, schema), declared_type)]

    def extend_schema(self, name: str, fragment: Data, description: str = "") -> list[Edit]:
        raise DoesNotFit  # the listing does it

    def _taken(self) -> dict[str, Node]:
        """The entries of the pattern that takes the arguments apart."""
        pattern = next((each for each in self._given[:2] if each.type == "object_pattern"), None)
        if self._schemas and pattern != self._given[0]:
            return {}
        return {key: entry for entry in children(pattern) if (key := key_of(entry))}

    def _names(self) -> dict[str, str]:
        if self._given[0].type == "identifier" and self._schemas:
            return {key: f"{text_of(self._given[0])}.{key}" for key in self._schemas if key_text(key) == key}
        bound = {key: text_of(it.child_by_field_name("value") or it) for key, it in self._taken().items()}
        return {key: name[0] for key, text in bound.items() if (name := re.match(r"[\w$]+", text))}

    def _entries(self, name: str) -> tuple[Node, Node]:
        """In the shape, and in the handler's pattern. A written type would have to change too."""
        key = next((key for key, each in self._names().items() if each == name), "")
        if needed(self._given[0].parent).child_by_field_name("type"):
            raise DoesNotFit
        return needed(self._schemas.get(key)), needed(self._taken().get(key))


def _holds(entry: Node | None) -> Holds:
    schema = entry and entry.child_by_field_name("value")
    while schema and method_of(schema) in _KEEPS_ANY_VALUE:
        schema = field(field(schema, "function"), "object")
    if schema is None or arguments_of(schema) or not re.fullmatch(r"[\w$.\s]+\(\)", text_of(schema)):
        return "other"
    return _HOLDS.get(method_of(schema), "other")
