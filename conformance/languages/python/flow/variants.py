"""What of an argument decides where the callee's own calls lead.

A function is read once for each distinct set of such arguments, so no caller is lost behind another.
"""

from collections.abc import Iterable

from conformance.languages.python.interpreter.library.files import PATH
from conformance.languages.python.interpreter.values import (
    CONTAINERS,
    SCALARS,
    Bound,
    External,
    Instance,
    OneOf,
    Opaque,
    Value,
)

Values = list[Value]  # empty when nothing is known
Shapes = dict[object, Value]  # by what tells them apart, values that stand for all of their shape

_MAX_NAME_PARTS = 12
_MAX_ENTRIES = 64
_MAX_NESTING = 2


class Display(list[Value]):
    """All that a written tuple or dictionary may hold, and what it holds at each constant key."""

    by_key: dict[object, Values]


def informative(values: Iterable[Value]) -> Values:
    found: Values = []
    for value in values:
        if isinstance(value, External) or not (value is None or isinstance(value, Opaque)):
            found.append(value)
        elif isinstance(value, OneOf):
            found += informative(value.options)
    return found


def flattened(value: Value) -> Value:
    """A partial of a partial, as one."""
    while isinstance(value, Bound) and isinstance(inner := value.callee, Bound):
        keywords = (inner.keywords or {}) | (value.keywords or {})
        value = Bound(inner.callee, (*inner.leading, *value.leading)[:_MAX_ENTRIES], keywords)
    return value


def shapes(values: Values, *, keeps_texts: bool = False, depth: int = 0) -> Shapes:
    found: Shapes = {}
    for value in values:
        if type(value) is Instance and type(value.cls) is not External:  # the commonest
            found[id(value)] = value
        elif isinstance(value, str):
            text = str.__str__(value) if keeps_texts else ""
            found[text] = text
        elif isinstance(value, SCALARS):
            found[type(value)] = type(value)()
        elif isinstance(value, Instance) and isinstance(value.cls, External) and value.is_a(PATH):
            found[PATH, ()] = External(PATH, ())
        elif isinstance(value, External):
            # A console or a handler is made from the stream that it writes to.
            made = value.made_from and tuple(filter(_is_named_object, value.made_from[:1]))
            if not (_is_endless(value.name) or _is_entry(value)):
                found[value.name, made and made[0].name] = External(value.name, made)
        elif isinstance(value, Bound):
            flat = flattened(value)
            parts = [it for it in (flat.callee, *flat.leading) if not isinstance(it, Bound)]
            found[Bound, *shapes(parts, depth=_MAX_NESTING)] = flat
        elif not isinstance(value, CONTAINERS) or _is_large_table(value):
            found[id(value)] = value
        elif depth < _MAX_NESTING:
            key, collection = _collection(value, depth)
            found[key] = collection
    return found


def _is_large_table(collection: Value) -> bool:
    """It was built at start-up, so every caller that has it gives the same one."""
    return len(collection) > _MAX_ENTRIES and not isinstance(collection, Display)


def _is_endless(name: str) -> bool:
    """Recursion, as in `show(node.parent)`, lengthens a name for ever."""
    parts = name.split(".")
    return len(parts) > _MAX_NAME_PARTS or (len(parts) > 3 and parts[-1] in parts[2:-1])


def _is_entry(value: External) -> bool:
    """What `reply.get(...)` gives is data of any type, though it keeps the name of the call."""
    return value.made_from is not None and value.name.count(".") > 1 and ".get." in f"{value.name}."


def is_plain_object_of(libraries: set[str], value: Value) -> bool:
    """One that holds no stream, so that its type says all there is to know."""
    if not isinstance(value, External) or value.made_from is None:
        return False
    return value.name.partition(".")[0] in libraries and not any(map(_is_named_object, value.made_from[:1]))


def _is_named_object(value: Value) -> bool:
    return isinstance(value, External) and value.made_from is None


def _collection(value: Value, depth: int) -> tuple[object, Value]:
    """The same collection without its plain data."""

    def objects(values: Iterable[Value]) -> Shapes:
        return shapes([it for it in informative(values) if not isinstance(it, SCALARS)], depth=depth + 1)

    if isinstance(value, Display):
        entries: Iterable[tuple[object, Values]] = value.by_key.items()
    else:
        keyed = value.items() if isinstance(value, dict) else enumerate(value if type(value) is tuple else ())
        entries = ((key, [it]) for key, it in keyed)
    held = objects(value.values() if isinstance(value, dict) else value)
    if not held:
        empty: Value = Display() if isinstance(value, Display) else {} if isinstance(value, dict) else []
        if isinstance(empty, Display):
            empty.by_key = {}
        return type(empty), empty
    by_key = {key: objects(values) for key, values in entries}
    if not by_key:
        return frozenset(held), list(held.values())
    display = Display(held.values())
    display.by_key = {key: list(each.values()) for key, each in by_key.items()}
    # No index picks a key that is not known, and each such key is a new object.
    picked = frozenset((key, *each) for key, each in by_key.items() if not isinstance(key, Opaque))
    return (frozenset(held), picked), display
