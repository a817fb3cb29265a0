"""Loops. One whose turns cannot be counted is read as if it ran any number of times."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from conformance.languages.typescript.interpreter import objects, scopes
from conformance.languages.typescript.interpreter.calls import awaited
from conformance.languages.typescript.interpreter.machine import Branch, Jump
from conformance.languages.typescript.interpreter.operators import truth
from conformance.languages.typescript.interpreter.patterns import assign
from conformance.languages.typescript.interpreter.states import may_be_absent
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    Array,
    Keyed,
    Object,
    OneOf,
    Scope,
    Value,
    maybe,
)
from conformance.languages.typescript.syntax.parsing import Node, text_of

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

_MAX_TURNS = 2_000  # of a loop with a condition
_MAX_DOUBTFUL_TURNS = 200  # after each of which the loop may have been left


def visit_all(rt: Interpreter, items: Iterable[Value], visit: Callable[[Value], Value]) -> Value:
    """Until a visit jumps."""
    start = rt.steps
    for item in items:
        rt.steps += 1
        if rt.overran(start):
            jump = rt.repeatedly(partial(visit, OPAQUE))
            rt.write_off(start)
            return jump
        if item is ANY_NUMBER or (may_be_absent(item) and OPAQUE in item.options):
            jump = rt.repeatedly(partial(visit, OPAQUE))
        elif may_be_absent(item):
            jump = rt.fork([(lambda: None) if it is ABSENT else partial(visit, it) for it in item.options])
        else:
            jump = visit(item)
        if jump:
            return jump
    return None


def _jumps(kind: str, loop: Node) -> list[Jump]:
    jumps, parent = [Jump(kind)], loop.prev_sibling
    if kind == "continue" and parent and parent.type == ":":
        labelled = loop.parent
        while labelled and labelled.type == "labeled_statement":
            jumps.append(Jump(kind, text_of(labelled.child_by_field_name("label"))))
            labelled = labelled.parent
    return jumps


def _turn(rt: Interpreter, loop: Node, scope: Scope, continues: list[Jump]) -> Value:
    depth = len(rt.journals)
    return rt.land(depth, rt.run_statements(loop.children_by_field_name("body"), scope), continues)


def over_elements(rt: Interpreter, node: Node, outer: Scope) -> Value:
    field = node.child_by_field_name
    source, continues = rt.evaluate(field("right"), outer), _jumps("continue", node)
    items = _live(rt, source) if text_of(field("operator")) == "of" else _keys(rt, source)
    declares, assuming = text_of(field("kind")) not in ("", "var"), rt.assuming
    awaits = any(it.type == "await" for it in node.children)

    def visit(item: Value) -> Value:
        scope, rt.assuming = Scope(rt.clock, outer.module, outer), assuming
        assign(rt, field("left"), awaited(rt, item) if awaits else item, scope, declares=declares)
        return _turn(rt, node, scope, continues)

    depth = len(rt.journals)
    return rt.land(depth, visit_all(rt, items, visit), _jumps("break", node))


def _live(rt: Interpreter, source: Value) -> Iterable[Value]:
    """A loop also sees what its own body adds."""
    items = rt.elements(source)
    if type(source) is Array:
        return source.items if not any(isinstance(it, OneOf) for it in items) else items

    def entries(keyed: Keyed, size: int) -> Iterable[Value]:
        yield from items
        if len(keyed.entries) > size:
            yield ANY_NUMBER

    return entries(source, len(source.entries)) if isinstance(source, Keyed) else items


def _keys(rt: Interpreter, source: Value) -> list[Value]:
    if not isinstance(source, Object) or isinstance(source, Array):
        return [ANY_NUMBER] if (own := rt.own_keys(source)) is None else list(own)
    keys: dict[Value, Value] = {}
    for holder in objects.lineage(source):
        if rt.own_keys(holder) is None:
            keys[ANY_NUMBER] = ANY_NUMBER
        for key in objects.known_keys(holder) if isinstance(holder, Object) else ():
            keys.setdefault(key, maybe(key) if may_be_absent(holder.properties[key]) else key)
    return list(keys.values())


def while_true(rt: Interpreter, node: Node, outer: Scope) -> Value:
    field, continues = node.child_by_field_name, _jumps("continue", node)
    scope, test = Scope(rt.clock, outer.module, outer), field("condition")
    if (initializer := field("initializer")) and initializer.type.endswith(("_declaration", "_statement")):
        scopes.hoist(rt, scopes.block_of([initializer]), scope)
        rt.run_statements([initializer], scope)
    elif initializer:
        rt.evaluate(initializer, scope)

    def holds() -> bool | None:
        return True if test is None or test.type == "empty_statement" else truth(rt.evaluate(test, scope))

    def turn(*, renews: bool = False) -> Value:
        nonlocal scope
        if jump := _turn(rt, node, scope, continues):
            return jump
        if renews and scope.properties:  # each turn has its own variables, which closures keep
            previous, scope = scope, Scope(rt.clock, outer.module, outer)
            scope.properties, scope.assumed = previous.properties.copy(), previous.assumed
        if increment := field("increment"):
            rt.evaluate(increment, scope)
        return None

    def next_turn() -> Value:
        if not (jump := turn()):
            holds()
        return jump

    start, depth, write_offs = rt.steps, len(rt.journals), rt.write_offs
    turns, jump = 0, None
    while not jump and (decision := (turns == 0 and node.type == "do_statement") or holds()) is not False:
        turns += 1
        rt.steps += 1
        doubts = len(rt.journals) - depth
        is_endless = turns > _MAX_TURNS or rt.overran(start) or rt.write_offs > write_offs + 1
        if decision is None or is_endless or doubts > (_MAX_DOUBTFUL_TURNS if field("increment") else 2):
            jump = _any_number_of_turns(rt, next_turn)
            rt.write_off(start)
            break
        jump = turn(renews=True)
    return rt.land(depth, jump, _jumps("break", node))


def _any_number_of_turns(rt: Interpreter, turn: Branch) -> Value:
    """The second reading finds what happens only once the first has changed something."""
    registrations = rt.registrations
    jump = rt.repeatedly(turn)
    return jump if jump or rt.registrations > registrations or rt.exhausted else rt.repeatedly(turn)
