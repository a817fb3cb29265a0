"""Evaluating expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal

from conformance.languages.budget import MAX_ITEMS, MAX_TEXT, Condition
from conformance.languages.meter import afford
from conformance.languages.python.interpreter.operators import (
    arithmetic,
    as_text,
    compare,
    could_explode,
    entry,
    key_of,
    safely,
)
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    SCALARS,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    OneOf,
    Opaque,
    Scope,
    Subscripted,
    Traced,
    Value,
    Yielded,
    either,
    is_complete,
    is_uncertain,
    traced,
    when_present,
)
from conformance.languages.python.syntax.parsing import FunctionNode
from conformance.languages.python.syntax.walking import per_node

if TYPE_CHECKING:
    from conformance.languages.python.interpreter.core import Interpreter

_OBJECT = External("builtins.object")
_SCHEDULERS = (".create_task", ".ensure_future", ".run_coroutine_threadsafe")
_IMPLICIT_BINDINGS: dict[str, Literal["static", "class"]] = {
    "__new__": "static",
    "__init_subclass__": "class",
}
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("r"): repr, ord("a"): ascii}


def evaluate(interpreter: Interpreter, node: ast.expr, scope: Scope) -> Value:
    interpreter.machine.step()
    if type(node) is ast.Name:
        value = interpreter.lookup(node.id, scope)
    else:
        value = _HANDLERS.get(type(node), _unread)(interpreter, node, scope)
    if type(value) is str:
        return traced(value, node, scope.module.file, "computed")
    return Opaque(node, scope.module.file) if value is OPAQUE or value is ABSENT else value


def _unread(interpreter: Interpreter, node: ast.expr, scope: Scope) -> Value:
    return OPAQUE


def _constant(interpreter: Interpreter, node: ast.Constant, scope: Scope) -> Value:
    value = node.value
    if type(value) is not str:
        return value
    kept = node.__dict__  # mutants share the node
    if "traced" not in kept:
        kept["traced"] = traced(value, node, scope.module.file, "literal")
    return kept["traced"]


def _attribute(interpreter: Interpreter, node: ast.Attribute, scope: Scope) -> Value:
    if type(node.value) is ast.Call and getattr(node.value.func, "id", "") == "super":
        return _from_super(interpreter, node.attr, scope)
    return interpreter.attribute(_operand(interpreter, node, node.value, scope), node.attr)


def _operand(interpreter: Interpreter, node: ast.expr, part: ast.expr, scope: Scope) -> Value:
    value = interpreter.evaluate(part, scope)
    known = interpreter.operands.setdefault(node, value)
    if known is not value and known is not OPAQUE and _sort(known) != _sort(value):
        interpreter.operands[node] = OPAQUE
    return value


def _sort(value: Value) -> object:
    """Equal for values that have the same members and take the same arguments."""
    if type(value) is External:
        return value.name, value.made_from is None
    if type(value) is Bound:
        return _sort(value.callee), len(value.leading), value.keywords is None
    return (_sort(value.cls),) if type(value) is Instance else id(value)


def _from_super(interpreter: Interpreter, name: str, scope: Scope) -> Value:
    while scope.parent and not (scope.function and scope.function.owner):
        scope = scope.parent
    method = scope.function
    if method is None or method.owner is None or not method.node.args.args:
        return OPAQUE
    receiver = scope.values.get(method.node.args.args[0].arg)
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    if isinstance(cls, Class) and cls.is_made_by(method.owner):
        cls = cls.metaclass
    if not (
        isinstance(receiver, Instance | Class) and isinstance(cls, Class) and method.owner in cls.ancestry
    ):
        return OPAQUE
    rest = cls.ancestry[cls.ancestry.index(method.owner) + 1 :]
    return interpreter.inherited([*rest, _OBJECT] if name == "__new__" else rest, name, receiver)


def _call(interpreter: Interpreter, node: ast.Call, scope: Scope) -> Value:
    interpreter.visited.add(node)
    callee = _operand(interpreter, node, node.func, scope)
    machine, name = interpreter.machine, callee.name if type(callee) is External else None
    before = machine.assuming
    if name and name.startswith("asyncio.") and name.endswith(_SCHEDULERS):
        # A coroutine is read where it is called, but this one runs at some later time.
        with machine.under(Condition("conditional")):
            arguments = _arguments(interpreter, node, scope)
    else:
        arguments = _arguments(interpreter, node, scope)
    if name in {"builtins.globals", "builtins.locals"}:
        return (scope.module if name == "builtins.globals" else scope).values
    # A function of the project says itself whether its result depends on a setting.
    machine.assuming = before or (bool(arguments.settled_by_default) and not _is_followed(callee))
    return interpreter.call(callee, arguments)


def _is_followed(callee: Value) -> bool:
    return isinstance(callee.callee if isinstance(callee, Bound) else callee, Function | Class)


def _arguments(interpreter: Interpreter, node: ast.Call, scope: Scope) -> Arguments:
    arguments = Arguments([], {}, node, scope.module.file)
    machine, positional = interpreter.machine, arguments.positional
    for item in node.args:
        machine.assuming = False
        if type(item) is not ast.Starred:
            value = interpreter.evaluate(item, scope)
            if not arguments.is_open:
                positional.append(_assumed(arguments, len(positional), value) if machine.assuming else value)
                if len(positional) > MAX_ITEMS:
                    arguments.is_open = True
            continue
        given = interpreter.elements(interpreter.evaluate(item.value, scope))
        known = list(takewhile(lambda element: not is_uncertain(element), given))
        for value in () if arguments.is_open else known:
            positional.append(_assumed(arguments, len(positional), value) if machine.assuming else value)
        arguments.is_open |= len(known) < len(given) or len(positional) > MAX_ITEMS
    for keyword in node.keywords:
        machine.assuming = False
        value = interpreter.evaluate(keyword.value, scope)
        if name := keyword.arg:
            arguments.keywords[name] = _assumed(arguments, name, value) if machine.assuming else value
            continue
        for key, element in interpreter.entries(value).items():
            if not isinstance(key, str):
                arguments.is_open = True
                continue
            value = OPAQUE if is_uncertain(element) else element
            arguments.keywords[str(key)] = _assumed(arguments, key, value) if machine.assuming else value
    return arguments


def _assumed(arguments: Arguments, key: int | str, value: Value) -> Value:
    """Marks an argument that depends on an optional setting."""
    if afford(len(arguments.settled_by_default)):
        arguments.settled_by_default |= {key}
    return traced(value, value.node, value.file, value.kind, True) if isinstance(value, Traced) else value


def _joined(interpreter: Interpreter, node: ast.JoinedStr, scope: Scope) -> Value:
    parts = [interpreter.evaluate(part, scope) for part in node.values]
    length = sum(len(part) for part in parts if isinstance(part, str))
    fits = length <= MAX_TEXT and afford(characters=length)
    return safely("".join, parts) if fits else OPAQUE


def _formatted(interpreter: Interpreter, node: ast.FormattedValue, scope: Scope) -> Value:
    machine = interpreter.machine
    before, machine.assuming = machine.assuming, False
    value = interpreter.evaluate(node.value, scope)
    if value is None and machine.assuming:  # no client is meant to read "None" for a setting
        value = OPAQUE
    machine.assuming |= before
    spec = interpreter.evaluate(node.format_spec, scope) if node.format_spec else ""
    if node.conversion != -1 or not isinstance(value, SCALARS):
        value = as_text(value, _CONVERSIONS.get(node.conversion, str))
    if isinstance(value, Opaque) or not isinstance(spec, str) or could_explode(f"{{:{spec}}}"):
        return OPAQUE
    if isinstance(value, str) and len(value) > MAX_TEXT // 100 and not spec:
        return value  # not copied, as it may stand in very many fields
    return safely(format, value, spec)


def _binary(interpreter: Interpreter, node: ast.BinOp, scope: Scope) -> Value:
    chain = []  # a long concatenation would overflow the stack if it were read by recursion
    leftmost: ast.expr = node
    while isinstance(leftmost, ast.BinOp):
        chain.append(leftmost)
        leftmost = leftmost.left
    value = interpreter.evaluate(leftmost, scope)
    for link in reversed(chain):
        value = interpreter.operate(link.op, value, interpreter.evaluate(link.right, scope), link, scope)
    return value


def operate(
    interpreter: Interpreter, op: ast.operator, left: Value, right: Value, node: ast.expr, scope: Scope
) -> Value:
    if isinstance(op, ast.Div) and isinstance(left, Instance | External):
        return interpreter.call(
            interpreter.attribute(left, "joinpath"), Arguments([right], {}, node, scope.module.file)
        )
    if isinstance(op, ast.Add) and isinstance(left, list) != isinstance(right, list):
        left, right = interpreter.elements(left), interpreter.elements(right)
    if isinstance(op, ast.Mod) and isinstance(left, str) and interpreter.machine.assuming:
        fields = right if isinstance(right, tuple) else (right,)
        if afford(len(fields)) and any(field is None for field in fields):
            return OPAQUE
    return arithmetic(op, left, right)


def _unary(interpreter: Interpreter, node: ast.UnaryOp, scope: Scope) -> Value:
    value = interpreter.evaluate(node.operand, scope)
    if isinstance(node.op, ast.Not):
        truth = interpreter.truth(value)
        return OPAQUE if truth is None else not truth
    return -value if isinstance(node.op, ast.USub) and isinstance(value, int | float) else OPAQUE


def _boolean(interpreter: Interpreter, node: ast.BoolOp, scope: Scope) -> Value:
    stops_on = isinstance(node.op, ast.Or)
    undecided: list[Value] = []
    for operand in node.values:
        value = interpreter.evaluate(operand, scope)
        truth = interpreter.truth(value)
        if truth is stops_on:
            # `unknown and False` is false whichever way it went.
            return value if not undecided or isinstance(value, bool) else either([*undecided, value])
        if truth is None:
            options = value.options if isinstance(value, OneOf) else (value,)
            undecided += [option for option in options if interpreter.truth(option) is not (not stops_on)]
    return either([*undecided, value]) if undecided or type(value) is OneOf else value


def _compare(interpreter: Interpreter, node: ast.Compare, scope: Scope) -> Value:
    left, result = interpreter.evaluate(node.left, scope), True
    for position, op in enumerate(node.ops):
        right = interpreter.evaluate(node.comparators[position], scope)
        if type(right) is External and right.name == "os.environ" and isinstance(op, ast.In | ast.NotIn):
            interpreter.machine.assuming, right = True, ()
        holds = compare(op, left, right)
        if holds is False:
            return False
        left, result = right, result and holds is True
    return result or OPAQUE


def _conditional(interpreter: Interpreter, node: ast.IfExp, scope: Scope) -> Value:
    truth = interpreter.truth(interpreter.evaluate(node.test, scope))
    if truth is not None:
        return interpreter.evaluate(node.body if truth else node.orelse, scope)
    return either(
        interpreter.machine.fork(
            [partial(interpreter.evaluate, side, scope) for side in (node.body, node.orelse)]
        )
    )


def _sequence(interpreter: Interpreter, node: ast.List | ast.Tuple | ast.Set, scope: Scope) -> Value:
    items = []
    for item in node.elts:
        if type(item) is ast.Starred:
            items += interpreter.elements(interpreter.evaluate(item.value, scope))
            del items[MAX_ITEMS + 1 :]
        else:
            items.append(interpreter.evaluate(item, scope))
    if len(items) > MAX_ITEMS:
        return OPAQUE
    if type(node) is ast.Set:
        return set(map(key_of, items))
    return items if type(node) is ast.List else tuple(items)


def _dict(interpreter: Interpreter, node: ast.Dict, scope: Scope) -> Value:
    result: dict[Value, Value] = {}
    for position, item in enumerate(node.values):
        if (key := node.keys[position]) is not None:
            name = key_of(interpreter.evaluate(key, scope))
            result[name] = interpreter.evaluate(item, scope)
        else:
            result |= interpreter.entries(interpreter.evaluate(item, scope))
    return result if len(result) <= MAX_ITEMS else OPAQUE


def entries(interpreter: Interpreter, mapping: Value) -> dict[Value, Value]:
    """A copy of what `**mapping` gives."""
    if isinstance(mapping, dict) and afford(len(mapping)):
        return dict(mapping)
    if isinstance(mapping, OneOf) and all(isinstance(option, dict) for option in mapping.options):
        keys = [key for option in mapping.options for key in option]
        if afford(len(keys) * len(mapping.options) * 4):
            return {key: either([option.get(key, ABSENT) for option in mapping.options]) for key in keys}
    return {ANY_NUMBER: ANY_NUMBER}


def _subscript(interpreter: Interpreter, node: ast.Subscript, scope: Scope) -> Value:
    value, index = interpreter.evaluate(node.value, scope), interpreter.evaluate(node.slice, scope)
    if isinstance(value, External) and value.made_from is None:
        if value.name == "sys.modules":
            return interpreter.call(
                External("importlib.import_module"), Arguments([index], {}, node, scope.module.file)
            )
        if value.name.startswith(("os.", "sys.")):
            return OPAQUE
    elif not isinstance(value, Class | Subscripted) or getattr(value, "members", None) is not None:
        return interpreter.item(value, index)
    items = index if isinstance(index, tuple) else (index,)
    name = value.name if isinstance(value, External) else ""
    types = {"typing.Literal": 0, "typing.Annotated": 1}.get(name, len(items))
    return Subscripted(
        value, (*[interpreter.unquoted(item, scope) for item in items[:types]], *items[types:])
    )


def item(interpreter: Interpreter, value: Value, index: Value) -> Value:
    if isinstance(value, dict):
        if (factory := getattr(value, "default_factory", None)) and entry(value, index, ABSENT) is ABSENT:
            interpreter.machine.will_change(value)
            return value.setdefault(key_of(index), factory())
        return entry(value, index, OPAQUE)
    if isinstance(value, str | list | tuple) and isinstance(index, int | slice):
        if isinstance(value, str) or is_complete(value) or index == slice(None):
            return safely(value.__getitem__, index) if _can_cut(value, index) else OPAQUE
    elif isinstance(value, Class) and isinstance(index, str):
        return interpreter.attribute(value, index)
    elif isinstance(value, OneOf):
        return either(
            interpreter.item(option, index) for option in value.options if option not in (None, ABSENT)
        )
    elif hook := interpreter.special(value, "__getitem__"):
        return interpreter.invoke(hook, index)
    return OPAQUE


def _can_cut(value: str | list[Value] | tuple[Value, ...], index: int | slice) -> bool:
    return isinstance(index, int) or afford(characters=len(value))


def _slice(interpreter: Interpreter, node: ast.Slice, scope: Scope) -> Value:
    bounds = [part and interpreter.evaluate(part, scope) for part in (node.lower, node.upper, node.step)]
    return slice(*bounds) if all(isinstance(bound, int | None) for bound in bounds) else OPAQUE


def each(interpreter: Interpreter, collection: Value, body: Callable[[Value], object]) -> bool:
    """Runs `body` on every element until it returns `True`, and says whether it did."""
    machine = interpreter.machine
    start = machine.steps
    for element in interpreter.elements(collection):
        machine.steps += 1
        if machine.overran(start):
            machine.perhaps(partial(body, OPAQUE))
            machine.write_off(start)
            break
        if is_uncertain(element):
            machine.perhaps(partial(body, when_present(element)))
        elif body(element) is True:
            return True
    return False


def _comprehension(
    interpreter: Interpreter, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, scope: Scope
) -> Value:
    inner = Scope(interpreter.machine.clock, scope.module, scope)
    result: Any = {} if isinstance(node, ast.DictComp) else []

    def emit() -> None:
        interpreter.machine.will_change(result)
        if isinstance(node, ast.DictComp):
            key = key_of(interpreter.evaluate(node.key, inner))
            result[key] = interpreter.evaluate(node.value, inner)
        else:
            result.append(interpreter.evaluate(node.elt, inner))

    def loop(level: int) -> None:
        if level == len(node.generators):
            return emit()
        clause = node.generators[level]

        def body(element: Value) -> bool:
            interpreter.assign(clause.target, element, inner)
            truths = [interpreter.truth(interpreter.evaluate(test, inner)) for test in clause.ifs]
            if all(truths):
                loop(level + 1)
            elif False not in truths:
                interpreter.machine.perhaps(partial(loop, level + 1))
            return False

        interpreter.each(interpreter.evaluate(clause.iter, inner if level else scope), body)
        return None

    loop(0)
    return set(map(key_of, result)) if isinstance(node, ast.SetComp) else result


def function(interpreter: Interpreter, node: FunctionNode, scope: Scope) -> Function:
    function = interpreter.last_function[node] = Function(interpreter.machine.clock, node, scope, {})
    for name, default in _defaults(node.args) if node.args.defaults or node.args.kw_defaults else ():
        interpreter.machine.assuming = False
        function.defaults[name] = interpreter.evaluate(default, scope)
        if interpreter.machine.assuming:
            function.assumed.add(name)
    if isinstance(scope, Class):
        function.owner = scope
        function.binding = _IMPLICIT_BINDINGS.get(function.name, "method")
    return function


@per_node
def _defaults(given: ast.arguments) -> list[tuple[str, ast.expr]]:
    by_position = [*given.posonlyargs, *given.args]
    pairs = [
        *zip(by_position[len(by_position) - len(given.defaults) :], given.defaults, strict=True),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    return [(parameter.arg, default) for parameter, default in pairs if default is not None]


def _named(interpreter: Interpreter, node: ast.NamedExpr, scope: Scope) -> Value:
    value = interpreter.evaluate(node.value, scope)
    interpreter.assign(node.target, value, scope)
    return value


def _await(interpreter: Interpreter, node: ast.Await, scope: Scope) -> Value:
    return interpreter.evaluate(node.value, scope)  # a coroutine is read where it is called


def _yield(interpreter: Interpreter, node: ast.Yield | ast.YieldFrom, scope: Scope) -> Value:
    value = node.value and interpreter.evaluate(node.value, scope)
    frame = interpreter.frames[-1]
    if frame.yielded is None:
        frame.yielded = Yielded()
    interpreter.machine.will_change(frame.yielded)
    frame.yielded += interpreter.elements(value) if isinstance(node, ast.YieldFrom) else [value]
    return OPAQUE


_HANDLERS: dict[type, Callable[[Interpreter, Any, Scope], Value]] = {
    ast.Constant: _constant,
    ast.Attribute: _attribute,
    ast.Call: _call,
    ast.JoinedStr: _joined,
    ast.FormattedValue: _formatted,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.Dict: _dict,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Lambda: function,
    ast.NamedExpr: _named,
    ast.Await: _await,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _sequence),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
}
