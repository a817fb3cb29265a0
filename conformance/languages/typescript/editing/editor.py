"""Edits TypeScript and JavaScript as text, at the places that the syntax tree gives."""

import re
from typing import Literal

from conformance.edit.editor import DoesNotFit, between, continued, deletion, fresh_name, margin_of
from conformance.edit.handlers import Listing, Signature
from conformance.languages.typescript.editing.declarations import POSITIONAL, TypeScriptListing, options_of
from conformance.languages.typescript.editing.nodes import (
    FUNCTIONS,
    ancestors,
    arguments_of,
    descendants,
    entries_of,
    field,
    function_at,
    key_of,
    method_of,
    needed,
    node_at,
    with_entry,
    without,
)
from conformance.languages.typescript.editing.signatures import TypeScriptSignature, with_statement
from conformance.languages.typescript.syntax.parsing import (
    Node,
    children,
    parse,
    span_of,
    string_value,
    text_of,
)
from conformance.model.facts import Server, Tool
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

_IMPORT = re.compile(r"import (?:\* as )?(?P<names>.+) from (?P<module>.+?);?")
_PLAIN_USES = frozenset(
    {"new_expression", "call_expression", "member_expression", "arguments", "type_annotation"}
    | {"type_arguments", "generic_type", "nested_type_identifier", "extends_clause", "class_heritage"}
)


class TypeScriptEditor:
    def __init__(self, file: SourceFile) -> None:
        self._file = file

    @property
    def _root(self) -> Node:
        return parse(self._file).root

    @property
    def _is_module(self) -> bool:
        return any(each.type in ("import_statement", "export_statement") for each in children(self._root))

    def _span(self, node: Node) -> Span:
        return span_of(self._file, node)

    def is_valid(self) -> bool:
        return parse(self._file).problem is None

    def constant(self, name: str, literal: str) -> str:
        return f"const {name} = {literal};"

    def add_member(self, user: Span, code: str) -> Edit:
        """Always below the first imports, so that several users get one declaration."""
        for statement in children(self._root):
            is_directive = [each.type for each in children(statement)] == ["string"]
            if statement.type not in ("hash_bang_line", "import_statement") and not is_directive:
                while (above := statement.prev_sibling) and text_of(above).startswith("/**"):
                    statement = above
                return Edit(self._span(statement).start, code.strip("\n") + "\n")
        raise DoesNotFit

    def prepend_statement(self, handler: Span, code: str) -> Edit:
        if "import.meta" in code and not self._is_module:
            raise DoesNotFit
        return with_statement(self._file, function_at(self._file, handler), code)

    def replace_body(self, handler: Span, code: str) -> Edit:
        body = self._span(field(function_at(self._file, handler), "body"))
        margin = margin_of(self._file, body)
        return Edit(body, f"{{\n{margin}  {continued(code, margin + '  ')}\n{margin}}}")

    def remove_declaration(self, declaration: Span) -> Edit:
        node = node_at(self._file, declaration)
        holder = needed(node.parent)
        if holder.type == "array":
            return without(self._file, node)
        if holder.type != "expression_statement":
            raise DoesNotFit
        if needed(holder.parent).type in ("program", "statement_block"):
            return deletion(self._file, self._span(holder))
        return Edit(self._span(holder), "{}")

    def text_block(self, literal: str) -> str:
        return "`" + re.sub(r"`|\$\{", r"\\\g<0>", literal[1:-1]) + "`"

    def value_of(self, literal: Span) -> str | None:
        node = node_at(self._file, literal)
        return string_value(node) if node.type == "string" else None

    def attributes(self, declaration: Span) -> list[tuple[str | None, Span]]:
        node = node_at(self._file, declaration)
        if method_of(node) in POSITIONAL:
            return [(None, self._span(each)) for each in arguments_of(node)]
        return [(key, self._span(entry)) for key, entry in entries_of(options_of(node)).items()]

    def remove_attribute(self, value: Span) -> Edit:
        node = node_at(self._file, value)
        holder = needed(node.parent)
        while holder.type == "parenthesized_expression":
            node, holder = holder, needed(holder.parent)
        if holder.type in ("pair", "object"):
            return without(self._file, holder if holder.type == "pair" else node)
        call = needed(holder.parent)
        if method_of(call) in POSITIONAL:
            return without(self._file, node)
        if method_of(call) != "describe":
            raise DoesNotFit
        described = self._span(field(field(call, "function"), "object"))
        return Edit(between(described.end, self._span(call)), "")

    def set_attribute(self, declaration: Span, key: str, code: str | None) -> Edit:
        return with_entry(self._file, options_of(node_at(self._file, declaration)), key, code)

    def add_import(self, imported: str) -> list[Edit]:
        """A CommonJS file gets the `require` that means the same."""
        if not self._is_module and (parts := _IMPORT.fullmatch(imported)):
            imported = f"const {parts['names'].replace(' as ', ': ')} = require({parts['module']});"
        if imported in map(text_of, children(self._root)):
            return []
        return [self.add_member(self._span(self._root), imported)]

    def signature(self, handler: Span) -> Signature:
        return TypeScriptSignature(self._file, function_at(self._file, handler))

    def listing(self, tool: Tool, server: Server, *, harmless: bool) -> Listing:
        return TypeScriptListing(self._file, tool)

    def docstring(self, handler: Span) -> Span | None:
        return None

    def replies(self, handler: Span) -> list[Span]:
        """The `text` of each piece of content that it returns."""
        body = field(function_at(self._file, handler), "body")
        returns = [each for each in descendants(body, FUNCTIONS) if each.type == "return_statement"]
        return [
            self._span(field(each, "value"))
            for result in (returns if body.type == "statement_block" else [body])
            for each in descendants(result, FUNCTIONS | {"arguments"})
            if each.type == "pair" and key_of(each) == "text"
        ]

    def mentions(self, name: str) -> list[Span]:
        return [self._span(each) for each in self._named(name)]

    def rename_function(self, handler: Span, new: str) -> Edit:
        if node_at(self._file, handler).type in FUNCTIONS:  # it has no name
            raise DoesNotFit
        return Edit(handler, new)

    def is_class(self, name: str, unit: Span) -> bool:
        return any(needed(each.parent).type == "class_declaration" for each in self._named(name))

    def rename_class(self, name: str, new: str, home: SourceFile) -> list[Edit]:
        modules = (it.rpartition(".")[0] for it in self._specifiers() if it.endswith(f".{name}"))
        if any(not module.startswith(".") for module in modules):  # a library may have a namesake
            raise DoesNotFit
        return [Edit(place, new) for place in self.mentions(name)]

    def imports(self) -> dict[str, Span]:
        return {dotted: self._span(each) for dotted, each in self._specifiers().items()}

    def respell_import(self, dotted: str, written: Literal["alias", "full"]) -> list[Edit]:
        specifier = self._specifiers()[dotted]
        module, _, name = dotted.rpartition(".")
        uses = [it for it in self._named(name) if it.type != "property_identifier" and it.parent != specifier]
        if text_of(specifier) != name or any(needed(it.parent).type not in _PLAIN_USES for it in uses):
            raise DoesNotFit
        fresh = fresh_name(self._file)
        if written == "alias":
            new = f"{fresh}_{name}"
            edits = [Edit(self._span(specifier), f"{name} as {new}")]
        else:
            new = f"{fresh}.{name}"
            statement = next(each for each in ancestors(specifier) if each.type == "import_statement")
            whole = Edit(self._span(statement).start, f'import * as {fresh} from "{module}";\n')
            edits = [whole, without(self._file, specifier)]
        return [*edits, *(Edit(self._span(each), new) for each in uses)]

    def _named(self, name: str) -> list[Node]:
        nodes = descendants(self._root) if name in self._file.text else ()
        return [it for it in nodes if "identifier" in it.type and not it.child_count and text_of(it) == name]

    def _specifiers(self) -> dict[str, Node]:
        """Of values: a type is gone when the code runs."""
        return {
            f"{string_value(field(statement, 'source'))}.{text_of(field(each, 'name'))}": each
            for statement in children(self._root)
            if statement.type == "import_statement" and statement.children[1].type != "type"
            for each in descendants(statement)
            if each.type == "import_specifier"
        }
