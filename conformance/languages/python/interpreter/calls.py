"""Calling functions."""

from __future__ import annotations

import ast
import sys
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from conformance.languages.python.interpreter.instances import instantiate
from conformance.languages.python.interpreter.machine import Raised
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    DATA,
    OPAQUE,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Native,
    OneOf,
    Opaque,
    Scope,
    Subscripted,
    Value,
    Yielded,
    either,
)
from conformance.languages.python.syntax.walking import per_node

if TYPE_CHECKING:
    from conformance.languages.python.interpreter.core import Interpreter

MAX_CALL_DEPTH = 48
MAX_RECURSION = 16
MAX_BLIND_RECURSION = 2  # on an unknown argument it would never end, and may branch at each level


def _may_fill(callee: str) -> bool:
    """Whether a library function that is called for its effect may add to a list that it is given."""
    is_standard = callee.partition(".")[0] in sys.stdlib_module_names
    return not is_standard and callee.rpartition(".")[2] not in ("debug", "info", "warning", "error", "print")


class Frame:
    __slots__ = ("returned", "steered", "steering", "yielded")

    def __init__(self) -> None:
        self.returned: list[Value] = []
        self.yielded: Yielded | None = None
        self.steering = 0  # how many enclosing conditions were decided by an optional setting
        self.steered = False  # so was its result


class Activity(Struct, eq=False):
    """A function being called, or top-level code being run."""

    callee: Value = None
    body: list[ast.stmt] = []
    scope: Scope | None = None


def call(interpreter: Interpreter, callee: Value, arguments: Arguments) -> Value:
    interpreter.machine.steps += 1
    if type(callee) is External:
        return _call_library(interpreter, callee, arguments)
    if type(callee) is Function:
        if not callee.is_cached or arguments.positional or arguments.keywords:
            return _call_function(interpreter, callee, arguments)
        if "<result>" not in callee.values:
            interpreter.machine.store(callee, "<result>", _call_function(interpreter, callee, arguments))
        return interpreter.load(callee, "<result>")
    if isinstance(callee, Bound):
        full = arguments.shifted(callee.leading)
        if callee.keywords:
            full.keywords = callee.keywords | arguments.keywords
        return interpreter.call(callee.callee, full)
    if isinstance(callee, Native):
        return callee.run(arguments)
    if isinstance(callee, Class):
        return instantiate(interpreter, callee, arguments)
    if isinstance(callee, Subscripted):
        return interpreter.call(callee.origin, arguments)
    if isinstance(callee, OneOf):
        options = [option for option in callee.options if option not in (None, ABSENT)]
        return either(
            interpreter.machine.fork([partial(interpreter.call, option, arguments) for option in options])
        )
    if hook := interpreter.special(callee, "__call__"):
        return interpreter.call(hook, arguments)
    return _not_followed(interpreter, callee, arguments)


def _call_library(interpreter: Interpreter, callee: External, arguments: Arguments) -> Value:
    if callee.made_from is None:
        if model := interpreter.library.models.get(callee.name):
            if callee.name.endswith(".__init__") and not isinstance(arguments.get(0, ""), Instance):
                return _not_followed(interpreter, callee, arguments)
            return model(interpreter, arguments)
        if constructor := interpreter.library.models.get(f"{callee.name}.__init__"):
            instance = Instance(interpreter.machine.clock, callee, arguments)
            constructor(interpreter, arguments.shifted((instance,)))
            return instance
    _not_followed(interpreter, callee, arguments)
    if arguments.decorated:
        # Libraries' decorators keep the name, docstring and signature of what they wrap.
        target = arguments.positional[-1]
        if isinstance(target, Function) and callee.name.rpartition(".")[2] in (
            "command",
            "callback",
            "group",
        ):
            target.is_entry = True
        return target
    return External(callee.name, (*arguments.positional, *arguments.keywords.values()))


def _not_followed(interpreter: Interpreter, callee: Value, arguments: Arguments) -> Value:
    for hook in interpreter.library.on_escape:
        hook(interpreter, callee, arguments)
    if (
        arguments.node is interpreter.statement_call
        and isinstance(callee, External)
        and _may_fill(callee.name)
    ):
        for value in arguments.positional:
            if isinstance(value, list):
                interpreter.machine.will_change(value)
                value.append(ANY_NUMBER)
    return OPAQUE


def _call_function(interpreter: Interpreter, function: Function, arguments: Arguments) -> Value:
    machine = interpreter.machine
    node = function.node
    given, start = (*arguments.positional, *arguments.keywords.values()), machine.steps
    running = interpreter.running.get(node, 0)
    if running >= MAX_BLIND_RECURSION and any(isinstance(it, Opaque) for it in given):
        return _not_followed(interpreter, function, arguments)
    too_deep = len(interpreter.frames) > MAX_CALL_DEPTH or running >= MAX_RECURSION
    if too_deep or machine.overran(0) or node in interpreter.wasteful:
        for value in given:
            machine.forget(value)
        return _not_followed(interpreter, function, arguments)
    scope = Scope(machine.clock, function.closure.module, function.closure)
    scope.function, scope.called_at = function, arguments
    interpreter.last_scope[node] = scope
    _bind(interpreter, function, arguments, scope)
    frame, assuming, conditions = Frame(), machine.assuming, machine.conditions
    interpreter.frames.append(frame)
    interpreter.running[node] = running + 1
    try:
        if isinstance(node, ast.Lambda):
            return interpreter.evaluate(node.body, scope)
        interpreter.run_body(node.body, scope)
    finally:
        interpreter.running[node] = running
        interpreter.frames.pop()
        machine.conditions = conditions
        was_idle = machine.last_progress <= start
        if machine.write_off(start) and was_idle:
            interpreter.wasteful.add(node)
    result = either(frame.returned) if frame.yielded is None else frame.yielded
    machine.assuming = assuming or (frame.steered and isinstance(result, DATA))
    return result


@per_node
def _parameters(given: ast.arguments) -> tuple[list[str], int]:
    """Their names, and how many of them may be given by position."""
    by_position = [*given.posonlyargs, *given.args]
    return [it.arg for it in (*by_position, *given.kwonlyargs)], len(by_position)


def _bind(interpreter: Interpreter, function: Function, arguments: Arguments, scope: Scope) -> None:
    given, values, positional = function.node.args, scope.values, arguments.positional
    names, places = _parameters(given)
    keywords, filled = dict(arguments.keywords), min(places, len(positional))
    for position, name in enumerate(names):
        source: int | str = name
        if position < filled:
            values[name], source = positional[position], position
        elif name in keywords:
            values[name] = keywords.pop(name)
        elif arguments.is_open:
            values[name] = OPAQUE
        else:
            default = function.options.get(name, function.defaults.get(name, OPAQUE))
            from_flag = isinstance(default, Instance) and default.is_a("typer.Option", "typer.Argument")
            values[name] = interpreter.default_of(default, OPAQUE) if from_flag else default
            if function.is_entry or from_flag or name in function.assumed:
                scope.assumed.add(name)
        if source in arguments.settled_by_default:
            scope.assumed.add(name)
    unknown_rest = [ANY_NUMBER] if arguments.is_open else []
    if given.vararg:
        values[given.vararg.arg] = (*positional[places:], *unknown_rest)
    if given.kwarg:
        values[given.kwarg.arg] = keywords | dict.fromkeys(unknown_rest, ANY_NUMBER)


def attempt(interpreter: Interpreter, callee: Value, arguments: Arguments) -> Value:
    """A call made from outside the project's code, which goes on whatever happens in it."""
    interpreter.machine.last_progress = interpreter.machine.steps
    outer, interpreter.within = interpreter.within, (*interpreter.within, Activity(callee))
    try:
        return interpreter.call(callee, arguments)
    except Raised:
        return OPAQUE
    except RecursionError:
        interpreter.observer.overflowed(arguments)
        return OPAQUE
    finally:
        interpreter.within = outer
