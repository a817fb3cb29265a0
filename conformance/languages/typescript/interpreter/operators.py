"""Operators and conversions. What is not certain is unknown."""

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal

from conformance.languages.typescript.interpreter.states import is_primitive, may_be_absent
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Bound,
    External,
    Function,
    Library,
    Native,
    Object,
    OneOf,
    Opaque,
    Value,
    either,
)

FALSY = Opaque()  # all that is known of it

_DECIMAL = re.compile(r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|Infinity)")
_RADIX = re.compile(r"0(?:[xX][0-9a-fA-F]{1,64}|[oO][0-7]{1,64}|[bB][01]{1,64})")
_SPACE = " \t\n\r\v\f\xa0\ufeff\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(8192, 8203)))
_GLOBAL_TYPES = {
    **dict.fromkeys(("process", "globalThis", "global", "console"), "object"),
    **dict.fromkeys(("Symbol", "Promise", "Map", "Set", "fetch", "Buffer"), "function"),
    **dict.fromkeys(("window", "document", "define"), "undefined"),
}


def truth(value: Value) -> bool | None:
    if isinstance(value, OneOf):
        return _agreed({truth(it) for it in value.options})
    if isinstance(value, Opaque):
        return True if isinstance(value, Library) else False if value in (ABSENT, FALSY) else None
    return isinstance(value, Object) or (bool(value) and value == value)


def is_nullish(value: Value) -> bool | None:
    if isinstance(value, OneOf):
        return _agreed({is_nullish(it) for it in value.options})
    if value is None or value is UNDEFINED or value is ABSENT:
        return True
    return None if isinstance(value, Opaque) and not isinstance(value, Library) else False


def _agreed(answers: set[bool | None]) -> bool | None:
    return answers.pop() if len(answers) == 1 else None


def narrowed(value: Value, fits: Callable[[Value], bool]) -> Value:
    return either(filter(fits, value.options)) if isinstance(value, OneOf) else value


def or_undefined(value: Value) -> Value:
    if may_be_absent(value):
        return either(UNDEFINED if it is ABSENT else it for it in value.options)
    return UNDEFINED if value is ABSENT else value


def number(value: float) -> int | float:
    """Whole numbers are ints, as in JSON."""
    is_whole = abs(value) <= 2**53 and value == int(value) and (value != 0 or math.copysign(1, value) > 0)
    return int(value) if is_whole else float(value)


def to_number(value: Value) -> float:
    if not isinstance(value, str):
        return math.nan if value is UNDEFINED else float(value or 0) if value is None else float(value)
    text = value.strip(_SPACE) or "0"
    return (
        float(text)
        if _DECIMAL.fullmatch(text)
        else float(int(text, 0))
        if _RADIX.fullmatch(text)
        else math.nan
    )


def primitive_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if value is None or value is UNDEFINED:
        return "null" if value is None else "undefined"
    if isinstance(value, bool):
        return "true" if value else "false"
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value == 0:
        return "0"
    return format(Decimal(repr(float(value))).normalize(), "f" if 1e-6 <= abs(value) < 1e21 else "e")


def type_of(value: Value) -> Value:
    if isinstance(value, OneOf):
        return either(map(type_of, value.options))
    if isinstance(value, Opaque):
        is_global = isinstance(value, External) and value.made_from is None
        return _GLOBAL_TYPES.get(value.name, OPAQUE) if is_global and isinstance(value, External) else OPAQUE
    if isinstance(value, Function | Native | Bound):
        return "function"
    if value is None or not is_primitive(value):
        return "object"
    if isinstance(value, str | bool):
        return "string" if isinstance(value, str) else "boolean"
    return "undefined" if value is UNDEFINED else "number"


def equal(left: Value, right: Value, *, loosely: bool = False) -> bool | None:
    if isinstance(left, OneOf):
        return _agreed({equal(it, right, loosely=loosely) for it in left.options})
    if isinstance(right, OneOf):
        return _agreed({equal(left, it, loosely=loosely) for it in right.options})
    if isinstance(left, Opaque) or isinstance(right, Opaque):
        return None
    if not loosely or (type_of(left) == type_of(right) and None not in (left, right)):
        return type_of(left) == type_of(right) and bool(left == right)
    if is_nullish(left) or is_nullish(right):
        return bool(is_nullish(left) and is_nullish(right))
    return to_number(left) == to_number(right) if is_primitive(left) and is_primitive(right) else None


def int32(value: float) -> int:
    return (int(value) + 2**31) % 2**32 - 2**31 if math.isfinite(value) else 0


def _divided(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _power(left: float, right: float) -> float:
    if not (left.is_integer() and right.is_integer() and right >= 0 and abs(math.pow(left, right)) <= 2**53):
        raise ValueError  # engines round the other powers each in their own way
    return math.pow(left, right)


_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divided,
    "%": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
    "**": _power,
    "&": lambda a, b: int32(a) & int32(b),
    "|": lambda a, b: int32(a) | int32(b),
    "^": lambda a, b: int32(a) ^ int32(b),
    "<<": lambda a, b: int32(int32(a) << (int32(b) & 31)),
    ">>": lambda a, b: int32(a) >> (int32(b) & 31),
    ">>>": lambda a, b: (int32(a) % 2**32) >> (int32(b) & 31),
}


def computed(symbol: str, left: Value, right: Value) -> Value:
    """Any binary operator but the logical ones, `in`, `instanceof` and the sum of strings."""
    if symbol in ("===", "!==", "==", "!="):
        same = equal(left, right, loosely=len(symbol) == 2)
        return OPAQUE if same is None else same == (symbol[0] == "=")
    if not (is_primitive(left) and is_primitive(right)):
        return OPAQUE
    if order := _ORDERS.get(symbol):
        if isinstance(left, str) and isinstance(right, str):
            return order(*(it.encode("utf-16-be", "surrogatepass") for it in (left, right)))
        return order(to_number(left), to_number(right))
    try:
        return number(_ARITHMETIC[symbol](to_number(left), to_number(right)))
    except (KeyError, ValueError, OverflowError):
        return OPAQUE
