"""Numbers, as far as the result is exact."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import partial

from conformance.languages.typescript.interpreter.library.patterns import SPACES
from conformance.languages.typescript.interpreter.library.table import (
    MAX_EXACT,
    Inexact,
    Table,
    as_integer,
    as_text,
    is_number,
)
from conformance.languages.typescript.interpreter.operators import number, to_number
from conformance.languages.typescript.interpreter.values import (
    Arguments,
    Object,
    Opaque,
    Runtime,
    Value,
)

models = Table()
methods = Table()

CONSTANTS = {
    "Number.MAX_SAFE_INTEGER": MAX_EXACT - 1,
    "Number.MIN_SAFE_INTEGER": 1 - MAX_EXACT,
    "Number.POSITIVE_INFINITY": math.inf,
    "Number.NEGATIVE_INFINITY": -math.inf,
    "Number.NaN": math.nan,
    "Math.PI": math.pi,
}
_DECIMAL = re.compile(r"[+-]?(?:Infinity|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)")


def _number(value: Value) -> float:
    if isinstance(value, Opaque | Object):
        raise Inexact
    return number(to_number(value))


models.model("Number")(lambda rt, call: _number(call.get(0)) if call.values or call.is_open else 0)
models.model("isNaN")(lambda rt, call: math.isnan(_number(call.get(0))))
models.model("isFinite")(lambda rt, call: math.isfinite(_number(call.get(0))))


@models.model("Boolean")
def _boolean(rt: Runtime, call: Arguments) -> Value:
    if (truth := rt.truth(call.get(0))) is None:
        raise Inexact
    return truth


@models.model("parseFloat", "Number.parseFloat")
def _parse_float(rt: Runtime, call: Arguments) -> Value:
    found = _DECIMAL.match(as_text(rt, call.get(0)).lstrip(SPACES))
    return number(float(found[0])) if found else math.nan


@models.model("parseInt", "Number.parseInt")
def _parse_integer(rt: Runtime, call: Arguments) -> Value:
    text = as_text(rt, call.get(0)).lstrip(SPACES)
    if as_integer(call.get(1)) not in (0, 10) or re.match("[+-]?0[xX]", text):
        raise Inexact
    return number(float(found[0])) if (found := re.match("[+-]?[0-9]+", text)) else math.nan


def _test(holds: Callable[[float], bool], rt: Runtime, call: Arguments) -> Value:
    if isinstance(call.get(0), Opaque):
        raise Inexact
    return is_number(call.get(0)) and holds(call.get(0))


def _compute(operation: Callable[..., float], rt: Runtime, call: Arguments) -> Value:
    numbers = [_number(it) for it in call.values]
    if call.is_open or not numbers or not all(map(math.isfinite, numbers)):
        raise Inexact
    return number(operation(numbers))


def _power(numbers: list[float]) -> float:
    if len(numbers) != 2 or not all(isinstance(it, int) for it in numbers) or not 0 <= numbers[1] < 53:
        raise Inexact
    if abs(power := numbers[0] ** int(numbers[1])) > MAX_EXACT:
        raise Inexact
    return power


_TESTS: dict[str, Callable[[float], bool]] = {
    "isNaN": math.isnan,
    "isFinite": math.isfinite,
    "isInteger": lambda it: float(it).is_integer(),
    "isSafeInteger": lambda it: float(it).is_integer() and abs(it) < MAX_EXACT,
}
_OPERATIONS: dict[str, Callable[[list[float]], float]] = {
    "min": min,
    "max": max,
    "pow": _power,
    "abs": lambda it: abs(it[0]),
    "floor": lambda it: math.floor(it[0]),
    "ceil": lambda it: math.ceil(it[0]),
    "trunc": lambda it: math.trunc(it[0]),
    "round": lambda it: math.floor(it[0]) + (it[0] - math.floor(it[0]) >= 0.5),
}
for _name, _holds in _TESTS.items():
    models.model(f"Number.{_name}")(partial(_test, _holds))
for _name, _operation in _OPERATIONS.items():
    models.model(f"Math.{_name}")(partial(_compute, _operation))

methods.model("valueOf")(lambda rt, call: call.this)


@methods.model("toString")
def _to_string(rt: Runtime, call: Arguments) -> Value:
    if as_integer(call.get(0), 10) != 10:
        raise Inexact
    return as_text(rt, call.this)


@methods.model("toFixed")
def _to_fixed(rt: Runtime, call: Arguments) -> Value:
    digits = as_integer(call.get(0))
    if not 0 <= digits <= 10 or not abs(call.this) < MAX_EXACT:
        raise Inexact
    return f"{Decimal(call.this or 0).quantize(Decimal(10) ** -digits, ROUND_HALF_UP):f}"


@methods.model("toLocaleString")
def _to_locale_string(rt: Runtime, call: Arguments) -> Value:
    if list(call.values) != ["en-US"] or not isinstance(whole := number(call.this), int):
        raise Inexact
    return f"{whole:,}"
