"""The values of Java's operators, and what an assignment changes."""

from conformance.languages.java.flow.frame import Frame
from conformance.languages.java.flow.values import NOTHING, NUMBERS, Step, Value, constant_value
from conformance.languages.java.interpreter.constants import binary
from conformance.languages.java.symbols.members import STRING
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.parsing import Node
from conformance.model.code import Store
from conformance.model.composing import elements_of, items, joined
from conformance.model.origins import Constant, Field, Origin

_TESTS = frozenset({"&&", "||", "==", "!=", "<", ">", "<=", ">="})
_MAX_CHECKS = 64


def operation(frame: Frame, node: Node) -> Step:
    sign = node.text_of("operator")
    left = yield node.get("left")
    if sign in ("&&", "||"):
        with frame.branch() as changes:
            right = yield node.get("right")
        frame.merge([{}, changes])
    else:
        right = yield node.get("right")
    if node.broken:
        return NOTHING
    if (constant := binary(sign, left.constant, right.constant)) is not None:
        return constant_value(constant)
    if sign not in _TESTS:
        return _sum(left, right) if sign == "+" else NOTHING
    equals = sign in ("==", "!=") and not {Constant(None), Constant("")} & {left.origin, right.origin}
    checks = (*frame.looked_at(left, node, equals=equals), *frame.looked_at(right, node, equals=equals))
    return Value(checks=checks[:_MAX_CHECKS], selects=_either_test(left, right) if sign == "||" else None)


def _either_test(left: Value, right: Value) -> tuple[Origin, Origin, bool] | None:
    match left.selects, right.selects:
        case (value, first, True), (same, second, True) if value == same:
            return value, items([*elements_of(first), *elements_of(second)]), True
    return None


def _sum(left: Value, right: Value) -> Value:
    is_text = STRING in (left.type, right.type)
    if not is_text and {left.type.name, right.type.name} & NUMBERS:
        return NOTHING
    return Value(STRING if is_text else Type(), joined([left.origin, right.origin]))


def assignment(frame: Frame, node: Node) -> Step:
    target, sign = node.get("left"), node.text_of("operator")
    if target and target.kind == "array_access":
        array = yield target.get("array")
        yield target.get("index")
        right = yield node.get("right")
        change(frame, array, items([*elements_of(array.origin), right.origin]))
        return Value(array.type.argument(0), right.origin)
    left = yield target
    right = yield node.get("right")
    new = right if sign == "=" else _sum(left, right) if sign == "+=" else NOTHING
    change(frame, left, new.origin, new.built)
    return Value(left.type, new.origin)


def increment(frame: Frame, node: Node) -> Step:
    change(frame, (yield node.children[0]), NOTHING.origin)
    return NOTHING


def change(frame: Frame, variable: Value, origin: Origin, built: str = "") -> None:
    """Gives new content to the local or the field that a value was read from."""
    if local := frame.locals.get(variable.local):
        frame.assign(local, Value(local.value.type, origin, built=built))
    elif isinstance(variable.origin, Field) and variable.origin.key:
        frame.stores.append(Store(variable.origin.key, origin))
    else:
        frame.edits_in_place = True
