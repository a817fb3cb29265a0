"""Follows branches, loops and exceptions: what they check, and what the locals hold after them."""

from collections.abc import Callable, Generator

from conformance.languages.java.flow.frame import Changes, Frame
from conformance.languages.java.flow.values import NOTHING, Step, Value, values_of
from conformance.languages.java.syntax.parsing import Node
from conformance.model.code import Branch
from conformance.model.composing import either, items
from conformance.model.origins import UNTRACED, Constant, Origin

_EXITS = ("return_statement", "throw_statement")
_LABELS = ("string_literal", "identifier", "field_access")
_JUMPS = (*_EXITS, "break_statement", "continue_statement", "yield_statement")


def _ends_with(node: Node | None, kinds: tuple[str, ...]) -> bool:
    while node and node.kind not in kinds:
        is_sequence = node.kind in ("block", "catch_clause", "switch_rule", "switch_block_statement_group")
        node = node.children[-1] if is_sequence and node.children else None
    return node is not None


def _condition(frame: Frame, node: Node | None, *, equals: bool = False) -> Step:
    value = yield node
    if node:
        frame.checks += frame.looked_at(value, node, equals=equals)
    return value


def _choice(frame: Frame, node: Node) -> Step:
    condition = yield from _condition(frame, node.get("condition"))
    ways, values = [], []
    for way, holds in ((node.get("consequence"), True), (node.get("alternative"), False)):
        if way and condition.selects:
            value, options, matches = condition.selects
            frame.branches.append(Branch(frame.file.span(way), value, options, matches == holds))
        with frame.branch() as changes:
            values.append((yield way))
        if not _ends_with(way, _EXITS):
            ways.append(changes)
    frame.merge(ways)
    if node.kind == "if_statement":
        return NOTHING
    first, second = values
    return Value(first.type if first.type.name else second.type, either([first.origin, second.origin]))


def _assertion(frame: Frame, node: Node) -> Step:
    yield from _condition(frame, node.children[0])
    yield from values_of(node.children[1:])
    return NOTHING


def _switch(frame: Frame, node: Node) -> Step:
    subject = yield from _condition(frame, node.get("condition"), equals=True)
    labels: list[Origin] = []  # of this case, and of those that fall into it
    cases = node.inside("body")
    has_default = any(not label.children for case in cases for label in case.of_kind("switch_label"))
    ways: list[Changes] = [] if has_default else [{}]
    fallen: Changes = {}
    around, frame.yielded = frame.yielded, []
    with frame.scope():
        for case in cases:
            with frame.branch() as changes:
                frame.merge([{}, fallen])
                values = yield from values_of(case.children)
            is_rule = case.kind == "switch_rule"
            for label in case.of_kind("switch_label"):
                written = yield from values_of(it for it in label.children if it.kind in _LABELS)
                labels += [it.origin if isinstance(it.origin, Constant) else UNTRACED for it in written] or [
                    UNTRACED
                ]
            if UNTRACED not in labels:
                frame.branches.append(Branch(frame.file.span(case), subject.origin, items(labels)))
            labels = [] if is_rule or _ends_with(case, _JUMPS) else labels
            if is_rule and case.children[-1].kind == "expression_statement":
                frame.yielded.append(values[-1].origin)
            fallen = {} if is_rule or _ends_with(case, _JUMPS) else changes
            if not fallen and not _ends_with(case, _EXITS):
                ways.append(changes)
    frame.merge([*ways, fallen] if fallen else ways)
    yielded, frame.yielded = frame.yielded, around
    return Value(origin=either(yielded))


def _try(frame: Frame, node: Node) -> Step:
    with frame.scope(), frame.branch(conditional=False) as tried:
        resources = node.inside("resources")
        opened = yield from values_of(resources)
        yield node.get("body")
        for resource, value in reversed(list(zip(resources, opened, strict=True))):
            frame.calls.implicit(value, "close", frame.file.span(resource))
    ways = [] if _ends_with(node.get("body"), _EXITS) else [tried]
    for clause in node.of_kind("catch_clause"):
        with frame.branch() as changes:
            frame.merge([{}, tried])
            yield clause
        if not _ends_with(clause, _EXITS):
            ways.append(changes)
    frame.merge(ways or [{}, tried])
    yield from values_of(node.of_kind("finally_clause"))
    return NOTHING


def _loop(frame: Frame, node: Node) -> Step:
    with frame.scope():
        yield from values_of(each for each in node.children if each.role == "init")
        turn = [each for each in node.children if each.role != "init"]
        yield from repeated(frame, sorted(turn, key=lambda each: each.role == "update"))
    return NOTHING


def repeated(frame: Frame, turn: list[Node]) -> Generator[Node | None, Value, None]:
    """A turn sees what the one before left. Only the outermost loop is read twice, to bound the work."""
    around, frame.in_loop = frame.in_loop, True
    if not around:
        with frame.rehearsal():
            yield from _turn(frame, turn)
    yield from _turn(frame, turn)
    frame.in_loop = around


def _turn(frame: Frame, turn: list[Node]) -> Generator[Node | None, Value, None]:
    with frame.branch(conditional=False) as changes:
        for node in turn:
            if node.role == "condition":
                yield from _condition(frame, node)
            else:
                yield node
    frame.merge([{}, changes])


CONTROL: dict[str, Callable[[Frame, Node], Step]] = {
    "if_statement": _choice,
    "ternary_expression": _choice,
    "assert_statement": _assertion,
    "switch_expression": _switch,
    "try_statement": _try,
    "try_with_resources_statement": _try,
    "while_statement": _loop,
    "do_statement": _loop,
    "for_statement": _loop,
}
