"""Variables, classes, enums, namespaces and what a module exports."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from conformance.languages.typescript.interpreter import classes, operators, scopes
from conformance.languages.typescript.interpreter.modules import DEFAULT, variable
from conformance.languages.typescript.interpreter.patterns import assign, name_function, property_key
from conformance.languages.typescript.interpreter.values import UNDEFINED, Object, Place, Scope, Value
from conformance.languages.typescript.syntax.parsing import Node, children, text_of

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter


def _variables(rt: Interpreter, node: Node, scope: Scope) -> None:
    is_var = node.type == "variable_declaration"
    for declarator in children(node):
        target, source = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        if source is None and is_var:
            continue
        rt.assuming = False
        value = rt.evaluate(source, scope) if source else UNDEFINED
        if target and source and target.type == "identifier":
            name_function(value, text_of(target), source)
            scope.places[text_of(target)] = Place(scope.module.file, source)
        assign(rt, target, value, scope, declares=not is_var)


def _class(rt: Interpreter, node: Node, scope: Scope) -> None:
    rt.store(scope, text_of(node.child_by_field_name("name")), classes.define(rt, node, scope))


def _extended(rt: Interpreter, holder: Object, name: str) -> Object:
    """Enums and namespaces add to what has their name already."""
    if not isinstance(found := holder.properties.get(name), Object):
        rt.store(holder, name, found := Object(rt.clock))
    return found


def _enum(rt: Interpreter, node: Node, outer: Scope) -> None:
    enum = _extended(rt, outer, text_of(node.child_by_field_name("name")))
    scope, value = Scope(rt.clock, outer.module, outer), -1
    for member in children(node.child_by_field_name("body")):
        name = str(property_key(rt, member.child_by_field_name("name") or member, scope))
        source = member.child_by_field_name("value")
        scope.properties[name] = value = (
            rt.evaluate(source, scope) if source else operators.computed("+", value, 1)
        )
        rt.put(enum, name, value)
        if isinstance(value, int | float):
            rt.put(enum, value, name)


def namespace(rt: Interpreter, node: Node, outer: Scope) -> None:
    target: Object = outer
    scope = Scope(rt.clock, outer.module, outer)
    for name in text_of(node.child_by_field_name("name")).split("."):
        target = _extended(rt, target, name)
        scope.properties.update(target.properties)
    block = scopes.block_of(children(node.child_by_field_name("body")), holds_vars=True)
    scope = Scope(rt.clock, outer.module, scope)
    scopes.hoist(rt, block, scope)
    for statement in block.statements:
        if declaration := statement.child_by_field_name("declaration"):
            for name in scopes.declared_by(declaration):
                rt.store(target, name, variable(rt, scope, name))
    rt.run_statements(block.statements, scope)


def _export(rt: Interpreter, node: Node, scope: Scope) -> None:
    if declaration := node.child_by_field_name("declaration"):
        rt.run_statements([declaration], scope)
    elif value := node.child_by_field_name("value"):
        rt.store(scope.module, DEFAULT, rt.evaluate(value, scope))
    elif any(it.type == "=" for it in node.children):
        rt.put(scope.module.properties.get("module"), "exports", rt.evaluate(children(node)[-1], scope))


def _alias(rt: Interpreter, node: Node, scope: Scope) -> None:
    name, *_, source = children(node)
    rt.store(scope, text_of(name), rt.evaluate(source, scope))


HANDLERS: dict[str, Callable[[Interpreter, Node, Scope], Value]] = {
    "enum_declaration": _enum,
    "export_statement": _export,
    "import_alias": _alias,
    **dict.fromkeys(("internal_module", "module"), namespace),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration"), _class),
    **dict.fromkeys(("lexical_declaration", "variable_declaration", "using_declaration"), _variables),
}
