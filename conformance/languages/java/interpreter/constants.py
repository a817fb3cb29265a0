"""Works out compile-time constants, within bounds. None stands for anything else."""

import operator
from collections.abc import Callable, Mapping

from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.declarations import Class, Variable, dotted
from conformance.languages.java.syntax.literals import Char, Constant, literal
from conformance.languages.java.syntax.parsing import Node

_MAX_LENGTH = 65_535  # a class file holds no longer constant
_MAX_DEPTH = 150
_INT_RANGE = range(-(2**31), 2**31)
_INTEGER_OPERATORS: dict[str, Callable[[int, int], int | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: int(left / right) if right else None,
    "%": lambda left, right: left - right * int(left / right) if right else None,
    "<<": lambda left, right: left << right if 0 <= right < 32 else None,
    "&": operator.and_,
    "|": operator.or_,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Values:
    def __init__(self, names: Names, library_constants: Mapping[str, Constant]) -> None:
        self._names = names
        self._library = library_constants
        self._fields: dict[Variable, Constant | None] = {}

    def of(self, node: Node | None, scope: Class, depth: int = 0) -> Constant | None:
        if node is None or node.broken or depth > _MAX_DEPTH:
            return None
        depth += 1
        match node.kind:
            case "identifier" | "field_access":
                return self._named(node, scope, depth)
            case "parenthesized_expression":
                return self.of(node.children[0], scope, depth)
            case "binary_expression":
                return self._chain(node, scope, depth)
            case "unary_expression":
                return _unary(node.text_of("operator"), self.of(node.get("operand"), scope, depth))
            case "cast_expression":
                target = self._names.type(node.get("type"), scope).name
                return _convert(self.of(node.get("value"), scope, depth), target)
            case "ternary_expression":
                condition = self.of(node.get("condition"), scope, depth)
                chosen = node.get("consequence" if condition else "alternative")
                return self.of(chosen, scope, depth) if isinstance(condition, bool) else None
        return literal(node)

    def of_field(self, owner: Class, field: Variable, depth: int = 0) -> Constant | None:
        if field not in self._fields:
            self._fields[field] = None  # a cycle ends here
            if "final" in field.keywords:
                value = self.of(field.value, owner, depth)
                self._fields[field] = _convert(value, self._names.type_of(field, owner).name)
        return self._fields[field]

    def _named(self, node: Node, scope: Class, depth: int) -> Constant | None:
        if any(part.kind not in ("identifier", "field_access") for part in node.walk()):
            return None
        qualifier, _, name = dotted(node).rpartition(".")
        if qualifier:
            owners = [self._names.resolve(qualifier, scope)]
            owner = self._names.classes.get(owners[0])
            found = self._names.field(owner, name) if owner else None
        else:
            owners = scope.file.static_imports.get(name) or scope.file.static_wildcards
            found = self._names.visible_field(name, scope)
        if found:
            return self.of_field(*found, depth)
        return next(
            (self._library[key] for each in owners if (key := f"{each}.{name}") in self._library), None
        )

    def _chain(self, node: Node, scope: Class, depth: int) -> Constant | None:
        """A long `a + b + c` leans left, so it is followed by a loop."""
        steps = []
        while node.kind == "binary_expression":
            steps.append(node)
            node = node.children[0]
        value = self.of(node, scope, depth)
        for step in reversed(steps):
            if value is None:
                break
            value = binary(step.text_of("operator"), value, self.of(step.get("right"), scope, depth))
        return value


def binary(sign: str, left: Constant | None, right: Constant | None) -> Constant | None:
    if left is None or right is None:
        return None
    if sign == "+" and str in (type(left), type(right)):
        head, tail = _as_text(left), _as_text(right)
        return None if head is None or tail is None or len(head) + len(tail) > _MAX_LENGTH else head + tail
    if isinstance(left, bool) and isinstance(right, bool):
        return {"&&": left and right, "||": left or right, "==": left == right, "!=": left != right}.get(sign)
    first, second = _as_int(left), _as_int(right)
    if first is None or second is None or sign not in _INTEGER_OPERATORS:
        return None
    result = _INTEGER_OPERATORS[sign](first, second)
    # Whether it overflows depends on int or long, which is not tracked.
    return result if result is not None and result in _INT_RANGE else None


def _unary(sign: str, value: Constant | None) -> Constant | None:
    if isinstance(value, bool):
        return not value if sign == "!" else None
    number = value if isinstance(value, float) else _as_int(value)
    return None if number is None else {"-": -number, "+": number}.get(sign)


def _as_int(value: Constant | None) -> int | None:
    if isinstance(value, Char):
        return ord(value) if len(value) == 1 else None
    return value if type(value) is int else None


def _as_text(value: Constant) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value and not (1e-3 <= abs(value) < 1e7 and len(repr(value)) <= 8):
        return None  # Java would print it differently
    return str(value)


def _convert(value: Constant | None, target: str) -> Constant | None:
    number = _as_int(value)
    if target == "java.lang.String":
        return value if type(value) is str else None
    if target == "boolean":
        return value if isinstance(value, bool) else None
    if target in ("float", "double"):
        return value if isinstance(value, float) else None if number is None else float(number)
    if number is None:
        return None
    if target == "char":
        return Char(chr(number)) if 0 <= number < 0xD800 else None
    bits = {"byte": 7, "short": 15, "int": 31, "long": 63}.get(target)
    return number if bits and -(2**bits) <= number < 2**bits else None
