"""Where a value comes from, as far as one function can tell. `analysis/` follows it further."""

from collections.abc import Iterable

from msgspec import Struct

from conformance.model.spans import Span

RECEIVER = "this"  # as a parameter's name: the object that a method was called on
ARGUMENTS = "<arguments>"  # as a parameter's name: the one object in which a handler takes them all
EACH = "<each>"  # as a field's name: any element of a list, or any key of a map
# Before a parameter's name, as a field of a call's result: what the callee left in the builder given there.
LEFT_IN = "<left in>"
_MAX_OPTIONS = 16


class _Origin(Struct, frozen=True, tag=True, cache_hash=True):
    pass


class Untraced(_Origin, frozen=True):
    """Nothing is known of it, or it is a number or a truth value that was computed."""

    is_project_root: bool = False  # the folder that the sources are in, wherever that is


class Constant(_Origin, frozen=True):
    value: str | int | float | bool | None


class Parameter(_Origin, frozen=True):
    name: str


class Field(_Origin, frozen=True):
    """A variable that outlives the call, or a part of another value: an attribute, an entry, an element."""

    name: str  # "" for any entry or element; digits for a position
    key: str = ""  # the stores that may fill it have this key; "" when its declaration is not known
    of: "Origin | None" = None  # None for a static field, or a variable of a module


class Result(_Origin, frozen=True):
    """What the summary's calls at that place return. A constructor returns its object."""

    call: Span


class Joined(_Origin, frozen=True):
    """Text put together from these, in order."""

    parts: "tuple[Origin, ...]"
    as_path: bool = False  # with a separator between them; a part that is absolute starts anew


class Excerpt(_Origin, frozen=True):
    """Some of another text: a slice of it, or the text with something replaced."""

    of: "Origin"


class Items(_Origin, frozen=True):
    """A list, an array or a map that holds these, in order."""

    items: "tuple[Origin, ...]"
    keys: tuple[str, ...] = ()  # of a map; "" for one that is not known


class OneOf(_Origin, frozen=True):
    options: "tuple[Origin, ...]"


Origin = Untraced | Constant | Parameter | Field | Result | Joined | Excerpt | Items | OneOf
UNTRACED = Untraced()
PROJECT_ROOT = Untraced(is_project_root=True)


def one_of(origins: Iterable[Origin]) -> Origin:
    """Of very many, constants are the first to be given up."""
    options = list(
        dict.fromkeys(it for each in origins for it in (each.options if isinstance(each, OneOf) else (each,)))
    )
    if len(options) > _MAX_OPTIONS:
        options.sort(key=lambda it: isinstance(it, Constant | Untraced))
        options = [*options[: _MAX_OPTIONS - 1], UNTRACED]
    return options[0] if len(options) == 1 else OneOf(tuple(options)) if options else UNTRACED


def inside(origin: Origin) -> tuple[Origin, ...]:
    """What a text, a collection or a choice is made of."""
    if isinstance(origin, Joined):
        return origin.parts
    if isinstance(origin, Items):
        return origin.items
    return origin.options if isinstance(origin, OneOf) else ()
