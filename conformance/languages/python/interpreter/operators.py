"""Arithmetic, comparison and text conversion. Whatever is not plain data gives an opaque result."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

from conformance.languages.budget import MAX_ITEMS, MAX_TEXT
from conformance.languages.meter import CHARACTERS_AN_ELEMENT, ELEMENTS_A_STEP, afford
from conformance.languages.python.interpreter.values import (
    ABSENT,
    CONTAINERS,
    DATA,
    OPAQUE,
    OPAQUE_TYPES,
    SCALAR_TYPES,
    SCALARS,
    TEXTS,
    Class,
    External,
    Instance,
    OneOf,
    Opaque,
    Subscripted,
    Value,
    either,
    is_complete,
    is_plain,
    is_uncertain,
    primitive,
    when_present,
)
from conformance.model.regexes import regex

UNION = External("typing.Union")
_MAX_BITS = 4096
_MAX_FIELDS = 2_000
_WIDE_FIELD = regex(r"%(?:\([^()]*\))?[^a-zA-Z%]*(?:\d{5}|\*)|\{[^{}:]*:[^{}]*(?:\d{5}|\{)")
_WIDTH = regex(r"[%:.)<>^=+-](\d{3,4})")

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
}
_ORDER: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_IS_IDENTITY: dict[type, bool] = {ast.Eq: False, ast.NotEq: False, ast.Is: True, ast.IsNot: True}
_NEGATIONS = frozenset([ast.NotIn, ast.NotEq, ast.IsNot])
_UNHASHABLE = (list, dict, set, slice)


def safely(function: Callable[..., Any], *positional: Value, **keywords: Value) -> Value:
    """Runs one of Python's own pure functions on data that the caller has checked."""
    if not afford(sum(map(_size, positional))):
        return OPAQUE
    try:
        result = function(*positional, **keywords)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError, re.error):
        return OPAQUE
    afford(_size(result))
    if isinstance(result, TEXTS):
        return result if len(result) <= MAX_TEXT else OPAQUE
    if isinstance(result, int):
        return result if result.bit_length() <= _MAX_BITS else OPAQUE
    return OPAQUE if isinstance(result, CONTAINERS) and len(result) > MAX_ITEMS else result


def _size(value: Value) -> int:
    """In elements that the interpreter goes through; Python's own functions are faster."""
    if isinstance(value, TEXTS):
        return len(value) // CHARACTERS_AN_ELEMENT
    return len(value) // 8 if isinstance(value, CONTAINERS) else 0


def could_explode(template: str, given: Value = ()) -> bool:
    """Whether a format may give too long a text: by a wide field, or by many that repeat a value."""
    fields = template.count("%") + template.count("{")
    if fields > _MAX_FIELDS or not afford(len(template) // 4) or _WIDE_FIELD.search(template):
        return True
    if not is_plain(given):
        return True
    values = (
        [*given.values()]
        if isinstance(given, dict)
        else given
        if isinstance(given, tuple | list)
        else [given]
    )
    widest = max((len(it if isinstance(it, str) else repr(it)) for it in values), default=0)
    widths = sum(map(int, _WIDTH.findall(template)))
    return fields * widest + widths > MAX_TEXT


def arithmetic(op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.BitOr) and (_is_type(left) or _is_type(right)):
        return Subscripted(UNION, (left, right))
    left, right = primitive(left), primitive(right)
    function = _ARITHMETIC.get(type(op))
    if function is None or not all(isinstance(side, DATA) for side in (left, right)):
        return OPAQUE
    if isinstance(op, ast.Mult):
        for sized, times in ((left, right), (right, left)):
            limit = MAX_TEXT if isinstance(sized, str | bytes) else MAX_ITEMS
            if isinstance(times, int) and hasattr(sized, "__len__") and len(sized) * times > limit:
                return OPAQUE
            if isinstance(times, int) and not afford(_size(sized) * times):
                return OPAQUE
    elif isinstance(op, ast.Pow | ast.LShift):
        if isinstance(right, int) and abs(right) > _MAX_BITS:
            return OPAQUE
        is_power = isinstance(op, ast.Pow) and isinstance(left, int) and isinstance(right, int)
        if is_power and (left.bit_length() - 1) * right > _MAX_BITS:
            return OPAQUE
    elif isinstance(op, ast.Mod) and isinstance(left, str | bytes):
        if isinstance(left, bytes) or could_explode(left, right):
            return OPAQUE
    elif isinstance(left, set | frozenset) and not (isinstance(op, ast.BitOr) or is_plain([left, right])):
        return OPAQUE
    return safely(function, left, right)


def _is_type(value: Value) -> bool:
    return type(value) in (Class, Subscripted) or (isinstance(value, External) and value.made_from is None)


def compare(op: ast.cmpop, left: Value, right: Value) -> bool | None:
    """None when it cannot be decided."""
    kind = type(op)
    if kind in _IS_IDENTITY:
        result = equal(left, right, identity=_IS_IDENTITY[kind])
    elif kind in _ORDER:
        ordered = safely(_ORDER[kind], left, right) if is_plain(left) and is_plain(right) else None
        return ordered if isinstance(ordered, bool) else None
    else:
        result = contains(right, left)
    return result if result is None else result != (kind in _NEGATIONS)


def equal(left: Value, right: Value, *, identity: bool = False) -> bool | None:
    if isinstance(right, OneOf):
        left, right = right, left
    if isinstance(left, OneOf):
        results = {equal(option, right, identity=identity) for option in left.options if option is not ABSENT}
        return results.pop() if len(results) == 1 else None
    if not identity:
        left, right = primitive(left), primitive(right)
    if isinstance(left, Opaque) or isinstance(right, Opaque):
        return _equal_opaque(left, right) if isinstance(left, Opaque) else _equal_opaque(right, left)
    if left is right:
        return True
    if isinstance(left, SCALARS) and isinstance(right, SCALARS):
        return bool(left == right) and not (identity and isinstance(left, bool) != isinstance(right, bool))
    if identity:
        return False
    if isinstance(left, CONTAINERS) and isinstance(right, CONTAINERS):
        if is_plain(left) and is_plain(right):
            return bool(left == right)
        return False if is_complete(left) and is_complete(right) and len(left) != len(right) else None
    if isinstance(left, Instance) and isinstance(right, Instance):
        return False if isinstance(left.cls, Class) and left.cls.members is not None else None
    return False


def _equal_opaque(opaque: Opaque, other: Value) -> bool | None:
    if not isinstance(opaque, External):
        return False if isinstance(opaque, Subscripted) and not isinstance(other, Opaque) else None
    last = opaque.name.rpartition(".")[2]
    is_class = opaque.name.startswith("builtins.") or (last[:1].isupper() and not last.isupper())
    if other is None and (is_class or "." not in opaque.name):
        return False if opaque.made_from is None or not opaque.name.startswith("builtins.") else None
    if isinstance(other, External) and opaque.made_from is None and other.made_from is None:
        return True if opaque.name == other.name else (False if is_class else None)
    return None


def contains(collection: Value, wanted: Value) -> bool | None:
    wanted = primitive(wanted)
    if isinstance(collection, str):
        return wanted in collection if isinstance(wanted, str) and afford(_size(collection)) else None
    if not isinstance(collection, CONTAINERS):
        return None
    if isinstance(collection, dict) and isinstance(wanted, SCALARS) and wanted in collection:
        return None if is_uncertain(collection[wanted]) else True
    if isinstance(wanted, SCALARS) and afford(len(collection) // 2) and _are_scalars(collection):
        return wanted in collection
    if not afford(len(collection) * ELEMENTS_A_STEP // 2):
        return None
    found: bool | None = False
    for element in collection:
        same = equal(when_present(element), wanted)
        if same and not is_uncertain(element):
            return True
        if same is not False:
            found = None
    return found


def _are_scalars(collection: Value) -> bool:
    return SCALAR_TYPES.issuperset(map(type, collection))


def key_of(value: Value) -> Value:
    """What stands for a value as a dictionary key or a set element."""
    if isinstance(value, str):
        return value
    value = primitive(value)
    if isinstance(value, _UNHASHABLE) or (isinstance(value, tuple) and not _is_flat(value)):
        return Opaque()
    return Opaque() if value is OPAQUE else value


def _is_flat(items: tuple[Value, ...]) -> bool:
    return afford(len(items)) and not any(isinstance(item, (*CONTAINERS, Opaque, slice)) for item in items)


def entry(mapping: dict[Value, Value], key: Value, missing: Value) -> Value:
    key = key_of(key)
    if type(key) is External and key.made_from is None:
        if not afford(len(mapping) * ELEMENTS_A_STEP // 2):
            return OPAQUE
        key = next((known for known in mapping if equal(known, key)), key)
    if key in mapping:
        found = mapping[key]
        if type(found) is not OneOf:
            return found
        return (
            either([when_present(found), missing])
            if is_uncertain(found) and missing is not OPAQUE
            else when_present(found)
        )
    if isinstance(key, Opaque):
        return OPAQUE if mapping else missing
    if not afford(len(mapping) // 2):
        return OPAQUE
    return missing if OPAQUE_TYPES.isdisjoint(map(type, mapping)) else OPAQUE


def as_text(value: Value, convert: Callable[[Any], str] = str) -> Value:
    """What `str` (or `repr`) gives."""
    if isinstance(value, str) and convert is str:
        return value
    if isinstance(value, Instance) and convert is str:
        if value.is_a("enum.StrEnum"):
            return as_text(primitive(value))
        if value.is_a("pathlib.Path") and value.state is not None:
            return str(value.state)
    # A set's order, and so its text, changes from run to run.
    return safely(convert, value) if is_plain(value) and not isinstance(value, set | frozenset) else OPAQUE
