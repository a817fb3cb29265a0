"""Control flow."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from conformance.languages.budget import Condition
from conformance.languages.python.interpreter import definitions
from conformance.languages.python.interpreter.calls import Activity, Frame
from conformance.languages.python.interpreter.imports import import_names
from conformance.languages.python.interpreter.machine import Raised
from conformance.languages.python.interpreter.operators import equal
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Class,
    External,
    Instance,
    Module,
    Scope,
    Subscripted,
    Value,
    Yielded,
    either,
    when_present,
)
from conformance.languages.python.syntax.parsing import is_main_guard

if TYPE_CHECKING:
    from conformance.languages.python.interpreter.core import Interpreter

Jump = Literal["return", "break", "continue"] | None
_Outcome = Jump | Literal["done"]  # done: the rest of the block was run as part of a branch

_MAX_NESTED_FORKS = 40
_MAX_TURNS = 200  # of a `while` loop
_CATCH_ALL = ("builtins.Exception", "builtins.BaseException")


class Skipped(Struct, frozen=True):
    """Code that does not run while an optional setting is unset."""

    body: list[ast.stmt]
    scope: Scope
    conditions: tuple[Condition, ...]


def run_body(interpreter: Interpreter, body: list[ast.stmt], scope: Scope) -> None:
    if _block(interpreter, body, scope) != "return" and scope.function:
        interpreter.frames[-1].returned.append(None)


def run_detached(interpreter: Interpreter, body: list[ast.stmt], scope: Scope) -> None:
    """Runs top-level code. It goes on past a statement that fails, as what follows is still source."""
    machine = interpreter.machine
    assuming, conditions, deferring = machine.assuming, machine.conditions, interpreter.deferring_imports
    interpreter.deferring_imports = False
    outer, interpreter.within = interpreter.within, (*interpreter.within, Activity(body=body, scope=scope))
    interpreter.frames.append(Frame())
    try:
        for node in body:
            machine.last_progress = machine.steps
            try:
                if _statement(interpreter, node, body, scope):
                    break
            except Raised:
                continue
            except RecursionError:
                place = ast.copy_location(ast.Constant(None), node)
                interpreter.observer.overflowed(Arguments([], {}, place, scope.module.file))
    finally:
        interpreter.frames.pop()
        interpreter.within = outer
        machine.assuming, machine.conditions, interpreter.deferring_imports = assuming, conditions, deferring


def _block(interpreter: Interpreter, body: list[ast.stmt], scope: Scope) -> Jump:
    for node in body:
        if outcome := _statement(interpreter, node, body, scope):
            return None if outcome == "done" else outcome
    return None


def _statement(interpreter: Interpreter, node: ast.stmt, block: list[ast.stmt], scope: Scope) -> _Outcome:
    machine = interpreter.machine
    machine.step()
    machine.assuming = False
    if type(node) is ast.If:
        return _if(interpreter, node, block, scope)
    handler = _HANDLERS.get(type(node))
    return handler(interpreter, node, scope) if handler else None


def _after(node: ast.stmt, block: list[ast.stmt]) -> list[ast.stmt]:
    return block[block.index(node) + 1 :]


def _if(interpreter: Interpreter, node: ast.If, block: list[ast.stmt], scope: Scope) -> _Outcome:
    if type(scope) is Module and is_main_guard(node):
        return _block(interpreter, node.orelse, scope)
    test = interpreter.evaluate(node.test, scope)
    if type(test) is External and test.name == "typing.TYPE_CHECKING":
        interpreter.deferring_imports = True
        _block(interpreter, [it for it in node.body if isinstance(it, ast.Import | ast.ImportFrom)], scope)
        interpreter.deferring_imports = False
        return _block(interpreter, node.orelse, scope)
    truth = interpreter.truth(test)
    if truth is None:
        sides = [node.body, node.orelse]
        leaves = [bool(side) and isinstance(side[-1], ast.Return | ast.Continue) for side in sides]
        if leaves[0] == leaves[1] or interpreter.machine.fork_depth > _MAX_NESTED_FORKS:
            return _any_of(interpreter, sides, scope)
        sides[leaves[0]] = [*sides[leaves[0]], *_after(node, block)]
        return _any_of(interpreter, sides, scope) or "done"
    taken, other = (node.body, node.orelse) if truth else (node.orelse, node.body)
    if not interpreter.machine.assuming:
        return _block(interpreter, taken, scope) if taken else None
    if _gives_up(interpreter, taken, scope):  # then the setting is not optional after all
        _forget_tested(interpreter, node.test, scope)
        return _block(interpreter, other, scope)
    jump = _steered(interpreter, taken, scope)
    if missed := other + (_after(node, block) if jump else []):
        interpreter.skipped.append(Skipped(missed, scope, interpreter.machine.conditions))
    return jump


def _steered(interpreter: Interpreter, body: list[ast.stmt], scope: Scope) -> Jump:
    frame = interpreter.frames[-1]
    frame.steered = True
    frame.steering += 1
    try:
        return _block(interpreter, body, scope)
    finally:
        frame.steering -= 1


def _gives_up(interpreter: Interpreter, body: list[ast.stmt], scope: Scope) -> bool:
    match body[-1:]:
        case [ast.Raise()]:
            return True
        case [ast.Expr(ast.Call(ast.Name() | ast.Attribute(ast.Name()) as function))]:
            callee = interpreter.evaluate(function, scope)
            return isinstance(callee, External) and callee.name in (
                "sys.exit",
                "builtins.exit",
                "builtins.quit",
            )
    return False


def _forget_tested(interpreter: Interpreter, test: ast.expr, scope: Scope) -> None:
    for node in ast.walk(test):
        if isinstance(node, ast.Name) and node.id in scope.assumed and not scope.values.get(node.id):
            interpreter.machine.store(scope, node.id, OPAQUE)


def _branch(interpreter: Interpreter, body: list[ast.stmt], scope: Scope) -> Jump:
    if body and interpreter.machine.conditions:
        interpreter.branch_ends.setdefault(
            interpreter.machine.conditions[-1], (body[-1], interpreter.frames[-1])
        )
    return _block(interpreter, body, scope)


def _any_of(interpreter: Interpreter, bodies: list[list[ast.stmt]], scope: Scope) -> Jump:
    jumps = set(interpreter.machine.fork([partial(_branch, interpreter, body, scope) for body in bodies]))
    if len(jumps) == 1:
        return jumps.pop()
    if jumps & {"return", "break"}:  # what follows may be cut short
        interpreter.machine.conditions = (*interpreter.machine.conditions, Condition("conditional"))
    return "continue" if jumps and None not in jumps else None


def _for(interpreter: Interpreter, node: ast.For | ast.AsyncFor, scope: Scope) -> Jump:
    machine = interpreter.machine
    jump: Jump = None

    def body(element: Value) -> bool:
        nonlocal jump
        machine.assuming = assuming
        interpreter.assign(node.target, element, scope)
        jump = _block(interpreter, node.body, scope)
        return jump in ("return", "break")

    collection = interpreter.evaluate(node.iter, scope)
    assuming, conditions, returns = machine.assuming, machine.conditions, len(interpreter.frames[-1].returned)
    stopped = interpreter.each(collection, body)
    if len(interpreter.frames[-1].returned) == returns:
        machine.conditions = conditions
    if stopped:
        return "return" if jump == "return" else None
    return _block(interpreter, node.orelse, scope)


def _while(interpreter: Interpreter, node: ast.While, scope: Scope) -> Jump:
    machine = interpreter.machine
    start, conditions = machine.steps, machine.conditions
    turns, write_offs = count(), machine.write_offs
    while (truth := interpreter.truth(interpreter.evaluate(node.test, scope))) is not False:
        is_endless = next(turns) > _MAX_TURNS or machine.overran(start) or machine.write_offs > write_offs + 1
        if truth is None or machine.conditions is not conditions or is_endless:
            machine.perhaps(partial(_block, interpreter, node.body, scope))
            machine.conditions = conditions
            machine.write_off(start)
            return None
        jump = _block(interpreter, node.body, scope)
        if jump in ("return", "break"):
            return "return" if jump == "return" else None
    return _block(interpreter, node.orelse, scope)


def _try(interpreter: Interpreter, node: ast.Try, scope: Scope) -> Jump:
    """Libraries are taken not to fail, so a handler runs only for the project's own `raise`."""
    try:
        jump = _block(interpreter, node.body, scope) or _block(interpreter, node.orelse, scope)
    except Raised as raised:
        handler = next((it for it in node.handlers if _catches(interpreter, it, raised.value, scope)), None)
        if handler is None:
            raise
        if handler.name:
            interpreter.machine.store(scope, handler.name, raised.value)
        jump = _block(interpreter, handler.body, scope)
    else:
        for hook in interpreter.library.on_unraised:
            hook(interpreter, node, scope)
    return _block(interpreter, node.finalbody, scope) or jump


def _catches(interpreter: Interpreter, handler: ast.ExceptHandler, error: Value, scope: Scope) -> bool:
    if handler.type is None:
        return True
    cls = error.cls if isinstance(error, Instance) else error
    ancestry = cls.ancestry if isinstance(cls, Class) else [cls]
    names = {base.name for base in ancestry if isinstance(base, External)}
    if "builtins.SystemExit" not in names:
        names.update(_CATCH_ALL)
    caught = interpreter.evaluate(handler.type, scope)
    options = (
        caught.items if isinstance(caught, Subscripted) else caught if isinstance(caught, tuple) else [caught]
    )
    return any(it.name in names if isinstance(it, External) else it in ancestry for it in options)


def _with(interpreter: Interpreter, node: ast.With | ast.AsyncWith, scope: Scope) -> Jump:
    outer = interpreter.contexts
    try:
        for item in node.items:
            value = interpreter.evaluate(item.context_expr, scope)
            interpreter.contexts = [*interpreter.contexts, value]
            value = interpreter.enter(value)
            if item.optional_vars:
                interpreter.assign(item.optional_vars, value, scope)
        jump = _block(interpreter, node.body, scope)
        name = "__exit__" if isinstance(node, ast.With) else "__aexit__"
        # A block that yields is left only when its generator is resumed, as a lifespan is at shutdown.
        for manager in (
            interpreter.contexts[len(outer) :][::-1] if interpreter.frames[-1].yielded is None else ()
        ):
            if hook := interpreter.special(manager, name):
                interpreter.invoke(hook, None, None, None)
        return jump
    finally:
        interpreter.contexts = outer


def enter(interpreter: Interpreter, manager: Value) -> Value:
    """What `with manager as ...` gives."""
    if isinstance(manager, Yielded):
        return either(map(when_present, manager))
    hook = interpreter.special(manager, "__enter__") or interpreter.special(manager, "__aenter__")
    return interpreter.invoke(hook) if hook else manager


def _match(interpreter: Interpreter, node: ast.Match, scope: Scope) -> Jump:
    subject = interpreter.evaluate(node.subject, scope)
    assuming, possible = interpreter.machine.assuming, []
    for case in node.cases:
        fits = _fits(interpreter, case.pattern, subject, scope)
        if fits is False:
            if assuming:
                interpreter.skipped.append(Skipped(case.body, scope, interpreter.machine.conditions))
            continue
        possible.append(case.body)
        if fits and not case.guard:
            break
    else:
        possible.append([])
    return (
        _block(interpreter, possible[0], scope)
        if len(possible) == 1
        else _any_of(interpreter, possible, scope)
    )


def _fits(interpreter: Interpreter, pattern: ast.pattern, subject: Value, scope: Scope) -> bool | None:
    match pattern:
        case ast.MatchValue(value):
            return equal(subject, interpreter.evaluate(value, scope))
        case ast.MatchSingleton(constant):
            return equal(subject, constant, identity=True)
        case ast.MatchOr(patterns):
            fits = {_fits(interpreter, option, subject, scope) for option in patterns}
            return True in fits or (None if None in fits else False)
        case ast.MatchAs(None, name):
            interpreter.machine.store(scope, name or "_", subject)
            return True
    for part in ast.walk(pattern):
        if captured := getattr(part, "name", None):
            interpreter.machine.store(scope, captured, OPAQUE)
    return None


def _return(interpreter: Interpreter, node: ast.Return, scope: Scope) -> Jump:
    value = node.value and interpreter.evaluate(node.value, scope)
    frame = interpreter.frames[-1]
    frame.returned.append(value)
    frame.steered |= interpreter.machine.assuming
    return "return"


def _raise(interpreter: Interpreter, node: ast.Raise, scope: Scope) -> None:
    raise Raised(interpreter.evaluate(node.exc, scope) if node.exc else OPAQUE)


def _expression(interpreter: Interpreter, node: ast.Expr, scope: Scope) -> None:
    if type(node.value) is not ast.Constant:
        interpreter.statement_call = node.value
        interpreter.evaluate(node.value, scope)


_HANDLERS: dict[type | None, Callable[[Interpreter, Any, Scope], Jump]] = {
    ast.Assign: definitions.assignment,
    ast.AnnAssign: definitions.annotated_assignment,
    ast.AugAssign: definitions.augmented_assignment,
    getattr(ast, "TypeAlias", None): definitions.type_alias,  # since Python 3.12
    ast.Delete: definitions.delete,
    ast.ClassDef: definitions.define_class,
    ast.While: _while,
    ast.Match: _match,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Expr: _expression,
    ast.Break: lambda *_: "break",
    ast.Continue: lambda *_: "continue",
    **dict.fromkeys((ast.Import, ast.ImportFrom), import_names),
    **dict.fromkeys((ast.Global, ast.Nonlocal), definitions.outer_names),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), definitions.define_function),
    **dict.fromkeys((ast.For, ast.AsyncFor), _for),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
}
