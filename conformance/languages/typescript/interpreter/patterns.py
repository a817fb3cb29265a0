"""Gives a value to a name, a property or a destructuring pattern."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from conformance.languages.typescript.interpreter import objects, scopes
from conformance.languages.typescript.interpreter.operators import equal, narrowed, or_undefined
from conformance.languages.typescript.interpreter.states import may_be_absent
from conformance.languages.typescript.interpreter.values import (
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Array,
    Function,
    Object,
    Opaque,
    Place,
    Scope,
    Value,
)
from conformance.languages.typescript.syntax.parsing import Node, children, text_of

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

WRAPPERS = ("parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression")


def unwrapped(node: Node) -> Node:
    while node.type in WRAPPERS and (inner := children(node)):
        node = inner[0]
    return node


def name_function(value: Value, name: str, source: Node | None) -> None:
    """An anonymous function takes the name that it is first given."""
    if isinstance(value, Function) and not value.name and source:
        is_helper = name.startswith("__")  # tsc writes `(this && this.__awaiter) || function ...`
        value.name = name if is_helper or value.node == unwrapped(source) else ""


def property_key(rt: Interpreter, node: Node | None, scope: Scope) -> Value:
    if node is None:
        return OPAQUE
    if node.type in ("string", "number", "computed_property_name"):
        return rt.evaluate(node, scope)
    return ("\0" if node.type == "private_property_identifier" else "") + text_of(node)


def member_key(rt: Interpreter, node: Node, scope: Scope) -> Value:
    if index := node.child_by_field_name("index"):
        return rt.evaluate(index, scope)
    return property_key(rt, node.child_by_field_name("property"), scope)


def assign(rt: Interpreter, node: Node | None, value: Value, scope: Scope, *, declares: bool = False) -> None:
    """With `declares`, the names are made in this very scope."""
    if node is None:
        return
    rt.steps += 1
    node = unwrapped(node)
    kind, field = node.type, node.child_by_field_name
    if kind in ("identifier", "shorthand_property_identifier_pattern"):
        if declares:
            rt.store(scope, text_of(node), value)
        else:
            scopes.write(rt, text_of(node), value, scope)
    elif kind in ("member_expression", "subscript_expression"):
        rt.put(rt.evaluate(field("object"), scope), member_key(rt, node, scope), value)
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        assign(rt, field("left"), or_default(rt, value, field("right"), scope), scope, declares=declares)
    elif kind == "object_pattern":
        _from_object(rt, node, value, scope, declares)
    elif kind == "array_pattern":
        _from_array(rt, node, value, scope, declares)


def or_default(rt: Interpreter, value: Value, default: Node | None, scope: Scope) -> Value:
    if default is None or (is_missing := equal(value, UNDEFINED)) is False:
        return value
    if is_missing:
        return rt.evaluate(default, scope)
    given = narrowed(value, lambda it: it is not UNDEFINED)
    return given if given is value else rt.fork([lambda: given, partial(rt.evaluate, default, scope)])


def _from_object(rt: Interpreter, pattern: Node, source: Value, scope: Scope, declares: bool) -> None:
    taken: list[str | None] = []
    assuming = rt.assuming
    for part in children(pattern):
        rt.assuming, place = assuming, Place(scope.module.file, part)
        if part.type == "rest_pattern":
            rest: Value = Opaque(place)
            if None not in taken and isinstance(source, Object):
                rest = Object(rt.clock, None, place)
                objects.copy_properties(rt, source, rest, tuple(filter(None, taken)))
            assign(rt, part.named_child(0), rest, scope, declares=declares)
            continue
        key = property_key(
            rt, part.child_by_field_name("key") or part.child_by_field_name("left") or part, scope
        )
        taken.append(objects.key_of(key))
        target = part.child_by_field_name("value") or part
        assign(rt, target, rt.get(source, key, place), scope, declares=declares)


def positions(node: Node) -> list[Node | None]:
    """The elements of an array or of its pattern, with None for a hole."""
    parts: list[Node | None] = []
    is_empty = True
    for child in node.children:
        if child.is_named and not child.is_extra:
            parts.append(child)
            is_empty = False
        elif child.type == ",":
            parts += [None] * is_empty
            is_empty = True
    return parts


def _from_array(rt: Interpreter, pattern: Node, source: Value, scope: Scope, declares: bool) -> None:
    items = rt.elements(source)
    certain = next((position for position, it in enumerate(items) if may_be_absent(it)), None)
    assuming = rt.assuming
    for position, part in enumerate(positions(pattern)):
        rt.assuming = assuming
        if part and part.type == "rest_pattern":
            rest = items[position:] if certain is None or position <= certain else [ANY_NUMBER]
            assign(rt, part.named_child(0), Array(rt.clock, rest), scope, declares=declares)
        elif part:
            is_known = certain is None or position < certain
            value = or_undefined(items[position]) if position < len(items) else UNDEFINED
            value = value if is_known else Opaque(Place(scope.module.file, pattern))
            assign(rt, part, value, scope, declares=declares)
