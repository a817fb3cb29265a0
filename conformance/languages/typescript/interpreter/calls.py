"""Calling the project's functions, and those that are not read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from copy import copy
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from conformance.languages.typescript.interpreter import classes, compiled, objects, scopes
from conformance.languages.typescript.interpreter.machine import Jump
from conformance.languages.typescript.interpreter.operators import is_nullish
from conformance.languages.typescript.interpreter.patterns import assign, or_default
from conformance.languages.typescript.interpreter.states import RESULT, UNSET
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Bound,
    Exited,
    External,
    Function,
    Getter,
    Native,
    Object,
    OneOf,
    Opaque,
    Promise,
    Rejected,
    Scope,
    Thrown,
    Value,
)
from conformance.languages.typescript.syntax.parsing import Node, children

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

RETURN = Jump("return")
MAX_CALL_DEPTH = 48
MAX_RECURSION = 16
MAX_BLIND_RECURSION = 2  # on an unknown argument it would never end, and may branch at each level
_MAX_FOLLOWED = 8  # callbacks made from one piece of code
_MAX_SEARCHED = 200  # values looked through for callbacks

_HARMLESS = re.compile(r"(?i)^console\.|(?:log|debug|info|warn|warning|error|trace|write|send|json)$")
_WRITTEN = re.compile(
    rb"(?<![\w$.])([\w$]+)(?:(\s*[-+*|&?]{0,2}=(?![=>])|\+\+|--)"
    rb"|\.(?:push|unshift|splice|set|add|delete)\(|(?:\.[\w$]+|\[[^\]\[]*\])\s*=(?![=>]))"
)


class Code(Struct):
    """What is worked out once about a function."""

    parameters: list[Node]
    body: Node | None
    block: scopes.Block | None  # None for an arrow whose body is an expression
    is_async: bool
    is_generator: bool
    first_called: int  # how many registrations had been made by then
    running: int = 0
    followed: int = 0
    is_wasteful: bool = False


def code_of(rt: Interpreter, node: Node) -> Code:
    if (code := rt.codes.get(node.id)) is None:
        field, words = node.child_by_field_name, {it.type for it in node.children}
        single, body = field("parameter"), field("body")
        parameters = [single] if single else children(field("parameters"))
        parameters = [it for it in parameters if (it.child_by_field_name("pattern") or it).type != "this"]
        is_block = body is not None and body.type == "statement_block"
        block = scopes.block_of(children(body), holds_vars=True) if is_block else None
        code = Code(parameters, body, block, "async" in words, "*" in words, rt.registrations)
        rt.codes[node.id] = code
    return code


def call(rt: Interpreter, callee: Value, arguments: Arguments) -> Value:
    rt.steps += 1
    rt.place = arguments.place
    if isinstance(callee, Native):
        return callee.run(rt, arguments)
    helper = isinstance(callee, Function | External) and compiled.HELPERS.get(
        callee.name.removeprefix("tslib.")
    )
    if helper and (result := helper(rt, arguments)) is not ABSENT:
        return result
    if isinstance(callee, Function):
        return classes.instantiate(rt, callee, arguments) if arguments.is_new else run(rt, callee, arguments)
    if isinstance(callee, Bound):
        full, count = copy(arguments), len(callee.leading)
        full.values, full.this = [*callee.leading, *arguments.values], callee.this
        full.places = [*[None] * count, *arguments.places]
        full.assumed = {position + count for position in arguments.assumed}
        return call(rt, callee.callee, full)
    if isinstance(callee, OneOf):
        return rt.fork([partial(call, rt, it, arguments) for it in callee.options if not is_nullish(it)])
    if isinstance(callee, External) and callee.made_from is None:
        if callee.name == "process.exit":
            raise Exited(arguments.get(0), arguments.place)
        if callee.name == "module.createRequire" and (module := rt.modules.loaded(arguments.place.file)):
            return rt.modules.require(module)
        if (model := rt.models.get(callee.name)) and not isinstance(model, Getter):
            return model(rt, arguments)
    return _call_unread(rt, callee, arguments)


def _call_unread(rt: Interpreter, callee: Value, arguments: Arguments) -> Value:
    rt.unread_calls += 1
    for hook in rt.on_unread:
        hook(callee, arguments)
    name = callee.name if isinstance(callee, External) else ""
    if not _HARMLESS.search(name):
        follow(rt, arguments.values)
        if arguments.place.node == rt.statement_call:  # called for its effect, it may fill what it is given
            for value in arguments.values:
                if type(value) is Array:
                    rt.will_change(value)
                    value.items.append(ANY_NUMBER)
                elif type(value) is Object:
                    rt.will_change(value)
                    value.is_open = True
    rt.assuming = False
    return External(name, tuple(arguments.values), arguments.place) if name else Opaque(arguments.place)


def follow(rt: Interpreter, values: Iterable[Value]) -> None:
    """Calls the functions among them, as code that is not read may do at any time."""
    pending = list(values)[:_MAX_SEARCHED]
    for value in pending:
        if isinstance(value, Function | Bound):
            _call_back(rt, value)
        elif len(pending) < _MAX_SEARCHED:
            if type(value) is Object and value.prototype is None:
                rt.afford(len(value.properties))
                pending += [it for it in value.properties.values() if isinstance(it, Function | Bound)]
            elif isinstance(value, OneOf):
                pending += value.options
            elif isinstance(value, Array):
                pending += [it for it in value.items[:_MAX_SEARCHED] if isinstance(it, Function)]


def _call_back(rt: Interpreter, callback: Function | Bound) -> None:
    function = callback.callee if isinstance(callback, Bound) else callback
    if not isinstance(function, Function) or classes.is_class(function):
        return
    code = code_of(rt, function.node)
    if code.running or code.followed >= _MAX_FOLLOWED or "\0followed" in callback.properties:
        _forget_written(rt, function)
        return
    code.followed += 1
    rt.write({(callback, "\0followed"): True})
    arguments = Arguments((), rt.place, OPAQUE)
    arguments.is_open = True

    def once() -> None:
        call(rt, callback, arguments)

    rt.attempt(partial(rt.repeatedly, once))


def run(
    rt: Interpreter,
    function: Function,
    arguments: Arguments,
    scope: Scope | None = None,
    *,
    as_async: bool = False,
) -> Value:
    """Runs the body. A constructor is given its scope."""
    code, start = code_of(rt, function.node), rt.steps
    is_blind = code.running >= MAX_BLIND_RECURSION and any(isinstance(it, Opaque) for it in arguments.values)
    if (
        is_blind
        or code.running >= MAX_RECURSION
        or rt.depth > MAX_CALL_DEPTH
        or code.is_wasteful
        or rt.overran(0)
    ):
        return _skip(rt, function, arguments)
    scope = scope or Scope(rt.clock, function.closure.module, function.closure)
    variables = scope.properties
    variables[RESULT] = UNSET
    if function.node.type != "arrow_function":
        variables.setdefault(scopes.THIS, arguments.this)
        variables.setdefault(scopes.NEW_TARGET, UNDEFINED)
        variables[scopes.HOME] = function.home
        variables["arguments"] = _rest(rt, arguments, 0)
    if code.is_generator:
        variables[scopes.YIELDED] = None if as_async else objects.Generator(rt.clock)
    assuming = rt.assuming if arguments.was_assuming is None else arguments.was_assuming
    depth, statement, is_async = len(rt.journals), rt.statement_call, code.is_async or as_async
    code.running += 1
    rt.depth += 1
    try:
        try:
            ending = _body(rt, code, arguments, scope)
        except Thrown as thrown:
            ending = thrown
        rt.land(depth, ending, (RETURN,))
    except Thrown as thrown:
        if not is_async or isinstance(thrown, Exited):
            raise
        return Rejected(thrown.value)
    finally:
        code.running -= 1
        rt.depth -= 1
        rt.statement_call, was_idle = statement, rt.last_progress <= start
        if rt.write_off(start) and was_idle:
            code.is_wasteful = True
    rt.assuming = assuming or RESULT in scope.assumed
    if (yielded := variables.get(scopes.YIELDED)) is not None:
        return yielded
    result = OPAQUE if variables[RESULT] is UNSET else variables[RESULT]
    return Promise(result) if is_async and not isinstance(result, Promise) else result


def _body(rt: Interpreter, code: Code, arguments: Arguments, scope: Scope) -> Value:
    inherited = rt.assuming and arguments.was_assuming is None  # a model calls it, as `map` does
    for position, parameter in enumerate(code.parameters):
        pattern = parameter.child_by_field_name("pattern") or parameter
        rt.assuming = inherited or position in arguments.assumed
        if pattern.type == "rest_pattern":
            assign(rt, pattern.named_child(0), _rest(rt, arguments, position), scope, declares=True)
        else:
            value = or_default(rt, arguments.get(position), parameter.child_by_field_name("value"), scope)
            assign(rt, pattern, value, scope, declares=True)
    rt.assuming = False
    if code.block is None:
        rt.store(scope, RESULT, rt.evaluate(code.body, scope))
        return RETURN
    scopes.hoist(rt, code.block, scope)
    if classes.PENDING in scope.properties:
        classes.begin_constructor(rt, scope)
    if jump := rt.run_statements(code.block.statements, scope):
        return jump
    rt.assuming = False
    rt.store(scope, RESULT, UNDEFINED)
    return RETURN


def _rest(rt: Interpreter, arguments: Arguments, start: int) -> Array:
    rt.afford(len(arguments.values))
    is_aligned = arguments.uncertain and start <= len(arguments.values)
    more = arguments.uncertain if is_aligned else [ANY_NUMBER] * arguments.is_open
    return Array(rt.clock, [*arguments.values[start:], *more])


def _skip(rt: Interpreter, function: Function, arguments: Arguments) -> Value:
    for hook in rt.on_unread:
        hook(function, arguments)
    for value in (*arguments.values, arguments.this):
        rt.forget(value)
    _forget_written(rt, function)
    return Opaque(arguments.place)


def _forget_written(rt: Interpreter, function: Function) -> None:
    """Forgets the outer variables that a function that is not followed seems to change."""
    if (written := rt.written.get(function.node.id)) is None:
        text = function.node.text or b""
        own = set(re.findall(rb"\b(?:const|let|var)\s+([\w$]+)", text))
        written = {(it[1].decode(), bool(it[2])) for it in _WRITTEN.finditer(text) if it[1] not in own}
        rt.written[function.node.id] = written
    rt.afford(len(written))
    for name, is_assigned in written:
        if holder := scopes.holder_of(name, function.closure):
            if is_assigned:
                rt.write({(holder, name): OPAQUE})
            else:
                rt.forget(holder.properties[name])


def awaited(rt: Interpreter, value: Value) -> Value:
    if isinstance(value, OneOf):
        return rt.fork([partial(awaited, rt, it) for it in value.options])
    if not isinstance(value, Promise):
        return value
    if isinstance(value, Rejected):
        raise Thrown(value.thrown)
    return awaited(rt, value.value)
