"""Variables: where they are declared, and which one a name means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from conformance.languages.typescript.interpreter import objects
from conformance.languages.typescript.interpreter.states import UNSET
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    UNDEFINED,
    Accessor,
    Arguments,
    Function,
    Opaque,
    Place,
    Scope,
    Value,
)
from conformance.languages.typescript.syntax.parsing import Node, children, text_of

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

# Variables that no program can name.
THIS, HOME, NEW_TARGET, YIELDED = "\0this", "\0home", "\0new.target", "\0yielded"

FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration")
_CONSTANTS = {"undefined": UNDEFINED, "NaN": float("nan"), "Infinity": float("inf")}
_NAMED = ("class_declaration", "abstract_class_declaration", "enum_declaration")
_HOLD_STATEMENTS = {
    *("statement_block", "if_statement", "else_clause", "for_statement", "for_in_statement"),
    *("while_statement", "do_statement", "try_statement", "catch_clause", "finally_clause"),
    *("switch_statement", "switch_body", "switch_case", "switch_default", "labeled_statement"),
    "export_statement",
}
_PATTERN_FIELDS = {
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "variable_declarator": "name",
}


class Block(Struct):
    statements: Sequence[Node]
    names: dict[str, Value]  # what it declares, with the value that each has on entry
    functions: list[tuple[str, Node]]


def block_of(statements: Sequence[Node], *, holds_vars: bool = False) -> Block:
    block = Block(statements, dict.fromkeys(_vars_in(statements), UNDEFINED) if holds_vars else {}, [])
    for statement in statements:
        node = statement.child_by_field_name("declaration") or statement
        if node.type in FUNCTION_DECLARATIONS:
            block.functions.append((text_of(node.child_by_field_name("name")), node))
        elif node.type != "variable_declaration":
            block.names.update(dict.fromkeys(declared_by(node), UNSET))
    return block


def declared_by(node: Node) -> list[str]:
    kind = node.type
    if kind in ("lexical_declaration", "variable_declaration", "using_declaration"):
        return names_in(node)
    if kind in _NAMED or kind in FUNCTION_DECLARATIONS or kind in ("internal_module", "module"):
        return [text_of(node.child_by_field_name("name")).partition(".")[0]]
    return [text_of(children(node)[0])] if kind == "import_alias" else []


def names_in(pattern: Node) -> list[str]:
    names, pending = [], [pattern]
    while pending:
        node = pending.pop()
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            names.append(text_of(node))
        elif field := _PATTERN_FIELDS.get(node.type):
            pending += node.children_by_field_name(field)
        else:
            pending += reversed(children(node))
    return names


def _vars_in(statements: Sequence[Node]) -> Iterator[str]:
    pending = list(statements)
    while pending:
        node = pending.pop()
        kind = node.type
        if kind == "variable_declaration":
            yield from names_in(node)
        elif kind in _HOLD_STATEMENTS:
            pending += node.named_children
            if kind == "for_in_statement" and text_of(node.child_by_field_name("kind")) == "var":
                yield from names_in(node.children_by_field_name("left")[0])


def hoist(rt: Interpreter, block: Block, scope: Scope) -> None:
    rt.steps += (len(block.names) + len(block.functions)) // 4
    variables = scope.properties
    for name, value in block.names.items():
        variables.setdefault(name, value)
    for name, node in block.functions:
        variables[name] = Function(rt.clock, node, scope, name)


def holder_of(name: str, scope: Scope | None) -> Scope | None:
    while scope is not None and name not in scope.properties:
        scope = scope.parent
    return scope


def hidden(name: str, scope: Scope) -> Value:
    holder = holder_of(name, scope)
    return holder.properties[name] if holder else UNDEFINED


def read(rt: Interpreter, name: str, node: Node, scope: Scope) -> Value:
    holder = holder_of(name, scope)
    if holder is None:
        rt.undeclared[scope.module.file].add(name)
        value = rt.globals.properties.get(name, _CONSTANTS.get(name, ABSENT))
        return objects.external(rt, name, Place(scope.module.file, node)) if value is ABSENT else value
    if name in holder.assumed:
        rt.use_assumption(holder, name)
    value = holder.properties[name]
    if type(value) is Accessor:  # an import
        return rt.call(value.read, Arguments((), Place(scope.module.file, node)))
    return Opaque(Place(scope.module.file, node)) if value is UNSET else value


def write(rt: Interpreter, name: str, value: Value, scope: Scope) -> None:
    rt.store(holder_of(name, scope) or rt.globals, name, value)
