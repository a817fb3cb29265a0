"""Control flow. A statement gives the jump that it makes, or None."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from conformance.languages.budget import Condition
from conformance.languages.typescript.interpreter import declarations, loops, scopes
from conformance.languages.typescript.interpreter.branching import steered
from conformance.languages.typescript.interpreter.calls import RETURN
from conformance.languages.typescript.interpreter.expressions import tested
from conformance.languages.typescript.interpreter.machine import Branch, Jump, Path
from conformance.languages.typescript.interpreter.operators import equal, truth
from conformance.languages.typescript.interpreter.patterns import assign
from conformance.languages.typescript.interpreter.states import RESULT
from conformance.languages.typescript.interpreter.values import (
    OPAQUE,
    UNDEFINED,
    Exited,
    Place,
    Scope,
    Thrown,
    Value,
)
from conformance.languages.typescript.syntax.parsing import Node, children, text_of

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

_GRACE = 200_000  # steps past the budget, in which declarations are still read
_GIVES_UP = re.compile(rb"throw\b|(?:return\s+)?process\.exit\(")


def run_statements(rt: Interpreter, statements: Sequence[Node], scope: Scope, start: int = 0) -> Value:
    for position in range(start, len(statements)):
        node = statements[position]
        rt.steps += 1
        rt.assuming = False
        if rt.steps > rt.budget + _GRACE:
            raise Exited(OPAQUE)
        if node.type == "if_statement":
            jump = _if(rt, node, scope, partial(run_statements, rt, statements, scope, position + 1))
        else:
            jump = handler(rt, node, scope) if (handler := _HANDLERS.get(node.type)) else None
        if jump:
            return jump
    return None


def _block(rt: Interpreter, node: Node, scope: Scope) -> Value:
    if (block := rt.blocks.get(node.id)) is None:
        block = rt.blocks[node.id] = scopes.block_of(children(node))
    if block.names or block.functions:
        scope = Scope(rt.clock, scope.module, scope)
        scopes.hoist(rt, block, scope)
    return run_statements(rt, block.statements, scope)


def _if(rt: Interpreter, node: Node, scope: Scope, following: Branch) -> Value:
    test, assumed = tested(rt, node.child_by_field_name("condition"), scope)
    bodies = [node.children_by_field_name("consequence"), children(node.child_by_field_name("alternative"))]
    first, second = (partial(run_statements, rt, body, scope) for body in bodies)
    decision = truth(test)
    if decision is None and _gives_up(bodies[0]) != _gives_up(bodies[1]):
        # The other side always runs in a server that starts.
        failing, other = (first, second) if _gives_up(bodies[0]) else (second, first)
        paths = rt.aside(failing, Condition("conditional"))
        is_certain = all(isinstance(path.result, Thrown) for path in paths)
        return rt.resume([*paths, *rt.aside(other, None if is_certain else Condition("conditional"))])
    return _decide(rt, decision, assumed, first, second, following)


def _decide(
    rt: Interpreter,
    decision: bool | None,
    assumed: bool,
    first: Branch,
    second: Branch,
    following: Branch | None,
) -> Value:
    if decision is None:
        return rt.fork([first, second])
    taken, other = (first, second) if decision else (second, first)
    return steered(rt, taken, other, following) if assumed else taken()


def _gives_up(body: list[Node]) -> bool:
    last = (children(body[0]) if body and body[0].type == "statement_block" else body)[-1:]
    return any(_GIVES_UP.match(it.text or b"") for it in last)


def _switch(rt: Interpreter, node: Node, outer: Scope) -> Value:
    subject, assumed = tested(rt, node.child_by_field_name("value"), outer)
    statements: list[Node] = []
    cases, default = [], None
    for case in children(node.child_by_field_name("body")):
        if label := case.child_by_field_name("value"):
            cases.append((label, len(statements)))
        else:
            default = len(statements)
        statements += case.children_by_field_name("body")
    scope = Scope(rt.clock, outer.module, outer)
    scopes.hoist(rt, scopes.block_of(statements), scope)
    rt.afford(len(statements))

    def enter(start: int | None) -> Value:
        return None if start is None else run_statements(rt, statements, scope, start)

    possible: list[int | None] = []
    for label, start in cases:
        if (fits := equal(subject, rt.evaluate(label, scope))) is not False:
            possible.append(start)
        if fits:
            break
    else:
        possible.append(default)
    others = [it for it in (*(start for _, start in cases), default) if it not in possible] if assumed else []
    taken, missed = ([partial(enter, it) for it in dict.fromkeys(side)] for side in (possible, others))
    depth = len(rt.journals)
    is_steered = len(taken) == 1 and missed
    jump = steered(rt, taken[0], partial(rt.fork, missed)) if is_steered else rt.fork(taken)
    return rt.land(depth, jump, (Jump("break"),))


def _try(rt: Interpreter, node: Node, scope: Scope) -> Value:
    """Libraries are taken not to fail, so the handler runs only for the project's own `throw`."""
    body = partial(run_statements, rt, node.children_by_field_name("body"), scope)
    handler, finalizer = node.child_by_field_name("handler"), node.child_by_field_name("finalizer")
    guarded: Branch = (lambda: rt.resume(_caught(rt, body, handler, scope))) if handler else body
    if finalizer is None:
        return guarded()
    paths, dropped = _with_dropped(rt, guarded)
    if rt.overran(0):  # too costly to read once for each way out
        jump = rt.resume(paths)
        return run_statements(rt, finalizer.children_by_field_name("body"), scope) or jump
    if dropped and rt.catching:
        paths.append(rt.joined(dropped))
    ends = [_after(rt, path, partial(_finally, rt, finalizer, path, scope)) for path in paths]
    return rt.resume([path for end in ends for path in end])


def _with_dropped(rt: Interpreter, branch: Branch) -> tuple[list[Path], list[Path]]:
    """The paths through it, and those that were left out on the way because they throw."""
    dropped: list[Path] = []
    outer, rt.catching = rt.catching, (len(rt.journals), dropped)
    try:
        return rt.aside(branch), dropped
    finally:
        rt.catching = outer


def _caught(rt: Interpreter, body: Branch, handler: Node, scope: Scope) -> list[Path]:
    unread = rt.unread_calls
    paths, dropped = _with_dropped(rt, body)
    dropped += [path for path in paths if type(path.result) is Thrown]
    paths = [path for path in paths if type(path.result) is not Thrown]
    if not dropped and rt.unread_calls > unread and any(map(_is_verdict, paths)):
        # Whether a library fails is the very question that this code asks.
        dropped.append(Path(Thrown(OPAQUE), {}, (*rt.conditions, Condition("conditional"))))
    if not dropped:
        return paths
    failed = rt.joined(dropped)
    if paths and failed.conditions == rt.conditions:
        failed.conditions = (*rt.conditions, Condition("conditional"))
    elif not paths:
        failed.conditions = rt.conditions
    return paths + _after(rt, failed, partial(_catch, rt, handler, failed.result.value, scope))


def _is_verdict(path: Path) -> bool:
    return any(value is True for value in path.changes.values())


def _after(rt: Interpreter, path: Path, branch: Branch) -> list[Path]:
    def go_on() -> Value:
        rt.write(path.changes)
        rt.conditions = path.conditions
        return branch()

    return [path] if isinstance(path.result, Exited) else rt.aside(go_on)


def _catch(rt: Interpreter, handler: Node, error: Value, outer: Scope) -> Value:
    scope = Scope(rt.clock, outer.module, outer)
    assign(rt, handler.child_by_field_name("parameter"), error, scope, declares=True)
    return run_statements(rt, handler.children_by_field_name("body"), scope)


def _finally(rt: Interpreter, finalizer: Node, path: Path, scope: Scope) -> Value:
    jump = run_statements(rt, finalizer.children_by_field_name("body"), scope)
    if not jump and isinstance(path.result, Thrown):
        raise path.result
    return jump or path.result


def _labelled(rt: Interpreter, node: Node, scope: Scope) -> Value:
    depth, label = len(rt.journals), text_of(node.child_by_field_name("label"))
    return rt.land(
        depth, run_statements(rt, node.children_by_field_name("body"), scope), (Jump("break", label),)
    )


def _return(rt: Interpreter, node: Node, scope: Scope) -> Value:
    value = rt.evaluate(parts[0], scope) if (parts := children(node)) else UNDEFINED
    rt.store(scopes.holder_of(RESULT, scope) or scope.module, RESULT, value)
    return RETURN


def _throw(rt: Interpreter, node: Node, scope: Scope) -> None:
    raise Thrown(rt.evaluate(next(iter(children(node)), None), scope), Place(scope.module.file, node))


def _expression(rt: Interpreter, node: Node, scope: Scope) -> None:
    for expression in children(node):
        if expression.type == "internal_module":
            declarations.namespace(rt, expression, scope)
        else:
            rt.statement_call = (
                expression.named_child(0) if expression.type == "await_expression" else expression
            )
            rt.evaluate(expression, scope)


def _leave(rt: Interpreter, node: Node, scope: Scope) -> Jump:
    return Jump(node.type.removesuffix("_statement"), text_of(node.child_by_field_name("label")))


_HANDLERS: dict[str, Callable[[Interpreter, Node, Scope], Value]] = {
    "expression_statement": _expression,
    "statement_block": _block,
    "return_statement": _return,
    "throw_statement": _throw,
    "switch_statement": _switch,
    "try_statement": _try,
    "labeled_statement": _labelled,
    "for_in_statement": loops.over_elements,
    **dict.fromkeys(("break_statement", "continue_statement"), _leave),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), loops.while_true),
    **declarations.HANDLERS,
}
