"""What is known of an expression."""

from collections.abc import Generator, Iterable

from msgspec import Struct

from conformance.languages.java.symbols.members import STRING
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax import literals
from conformance.languages.java.syntax.parsing import Node
from conformance.model.code import Check
from conformance.model.origins import (
    RECEIVER,
    UNTRACED,
    Constant,
    Origin,
    Parameter,
)

_LITERAL_TYPES = {
    str: STRING,
    literals.Char: Type("char"),
    bool: Type("boolean"),
    int: Type("int"),
    float: Type("double"),
}


class Value(Struct, frozen=True):
    type: Type = Type()
    origin: Origin = UNTRACED
    constant: literals.Constant | None = None
    name: str = ""  # as written, when it is a type or a package rather than a variable
    built: str = ""  # the class after `new`, which may be narrower than the type
    local: str = ""  # the local variable that holds this very object
    checks: tuple[Check, ...] = ()  # what a comparison looked at
    # Of a condition that holds just when a value is one of some options, or (False) just when it is not.
    selects: tuple[Origin, Origin, bool] | None = None


# A step yields the nodes whose values it needs, so that deep code never deepens Python's stack.
Step = Generator[Node | None, Value, Value]

NOTHING = Value()
THIS = Parameter(RECEIVER)
NUMBERS = frozenset({"int", "long", "short", "byte", "float", "double"})


def values_of(nodes: Iterable[Node]) -> Generator[Node | None, Value, list[Value]]:
    values = []
    for node in nodes:
        values.append((yield node))
    return values


def constant_value(constant: literals.Constant | None) -> Value:
    if constant is None:
        return NOTHING
    origin = Constant(str(constant) if isinstance(constant, str) else constant)
    return Value(_LITERAL_TYPES[type(constant)], origin, constant)
