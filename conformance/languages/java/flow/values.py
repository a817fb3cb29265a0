"""What is known of an expression, and how origins are put together within bounds."""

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
    Field,
    Items,
    Joined,
    Origin,
    Parameter,
    Result,
    inside,
    one_of,
)

_MAX_SIZE = 150
_MAX_DEPTH = 12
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


def text_of(origin: Origin) -> str | None:
    return origin.value if isinstance(origin, Constant) and isinstance(origin.value, str) else None


def joined(pieces: Iterable[Origin]) -> Origin:
    parts = tuple(part for piece in pieces for part in _parts(piece) if part != Constant(""))
    return _bounded(Joined(parts)) if len(parts) > 1 else next(iter(parts), Constant(""))


def items(held: Iterable[Origin]) -> Origin:
    return _bounded(Items(tuple(held)))


def part_of(whole: Origin | None, name: str = "", key: str = "") -> Origin:
    """A field of it or, with no name, any of its elements."""
    return UNTRACED if whole == UNTRACED and not key else _bounded(Field(name, key, whole))


def elements_of(container: Origin) -> tuple[Origin, ...]:
    return container.items if isinstance(container, Items) else (part_of(container),)


def either(origins: Iterable[Origin]) -> Origin:
    """What branches only add to keeps one beginning, or each branch would double its size."""
    options = list(dict.fromkeys(origins))
    if len(options) < 2:
        return one_of(options)
    if all(isinstance(each, Items) for each in options):
        start, endings = _shared_start([elements_of(each) for each in options])
        if () in endings:
            return items((*start, *(item for ending in endings for item in ending)))
    elif any(isinstance(each, Joined) for each in options):
        start, endings = _shared_start([_parts(each) for each in options])
        if start:
            return joined((*start, one_of(map(joined, endings))))
    return _bounded(one_of(options))


def _shared_start(rows: list[tuple[Origin, ...]]) -> tuple[tuple[Origin, ...], list[tuple[Origin, ...]]]:
    length = 0
    for column in zip(*rows, strict=False):
        if len(set(column)) > 1:
            break
        length += 1
    return rows[0][:length], [row[length:] for row in rows]


def _parts(origin: Origin) -> tuple[Origin, ...]:
    return origin.parts if isinstance(origin, Joined) else (origin,)


def _below(origin: Origin) -> tuple[Origin, ...]:
    return (origin.of,) if isinstance(origin, Field) and origin.of else inside(origin)


def _bounded(origin: Origin) -> Origin:
    level, size = [origin], 0
    for _ in range(_MAX_DEPTH):
        level = [inner for each in level for inner in _below(each)]
        size += len(level)
        if size > _MAX_SIZE:
            break
        if not level:
            return origin
    return _outline(origin)


def _outline(origin: Origin) -> Origin:
    """Gives up its shape and its constants, and keeps the variables and the calls that it draws on."""
    found: list[Origin] = []
    pending = list(_below(origin))
    for each in pending:
        if isinstance(each, Field) and each.key:
            found.append(Field(each.name, each.key, each.of and UNTRACED))
        elif isinstance(each, Parameter | Result):
            found.append(each)
        pending += _below(each)
    sources = one_of([*found, UNTRACED])
    match origin:
        case Joined((first, *_)):
            return Joined((first if isinstance(first, Constant) else UNTRACED, sources))
        case Items():
            return Items((sources,))
        case Field(name, key):
            return Field(name, key, sources)
    return sources
