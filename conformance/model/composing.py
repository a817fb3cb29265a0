"""Puts origins together within bounds: a variable made of two of the last would double each time."""

from collections.abc import Iterable

from conformance.model.origins import (
    UNTRACED,
    Constant,
    Excerpt,
    Field,
    Items,
    Joined,
    Origin,
    Parameter,
    Result,
    Untraced,
    inside,
    one_of,
)

_MAX_SIZE = 150
_MAX_DEPTH = 12
_EMPTY = Constant("")
_SIMPLE = frozenset([Untraced, Constant, Parameter, Result])
_PARTS = (Field, Excerpt)


def text_of(origin: Origin) -> str | None:
    return origin.value if isinstance(origin, Constant) and isinstance(origin.value, str) else None


def as_path(start: Origin, end: Origin) -> Origin:
    is_path = isinstance(start, Joined) and start.as_path
    return _bounded(Joined((*(inside(start) if is_path else (start,)), end), as_path=True))


def excerpt(text: Origin) -> Origin:
    return text if isinstance(text, Excerpt | Untraced) else _bounded(Excerpt(text))


def joined(pieces: Iterable[Origin]) -> Origin:
    parts = tuple(part for piece in pieces for part in _parts(piece) if part != _EMPTY)
    return _bounded(Joined(parts)) if len(parts) > 1 else next(iter(parts), _EMPTY)


def items(held: Iterable[Origin], keys: tuple[str, ...] = ()) -> Origin:
    return _bounded(Items(tuple(held), keys))


def part_of(whole: Origin | None, name: str = "", key: str = "") -> Origin:
    """A field of it or, with no name, any of its elements."""
    if isinstance(whole, Untraced) and not key:
        return UNTRACED
    part = Field(name, key, whole)
    return part if isinstance(whole, Parameter | Result | None) else _bounded(part)


def elements_of(container: Origin) -> tuple[Origin, ...]:
    return container.items if isinstance(container, Items) else (part_of(container),)


def with_entry(mapping: Origin, key: str, value: Origin) -> Origin:
    """A map with one more entry, which replaces that of the same known key."""
    kept = [it for it in _entries(mapping) if not key or it[0] != key]
    return _map([*kept, (key, value)])


def merged(first: Origin, second: Origin) -> Origin:
    """A map with the entries of both."""
    return _map([*_entries(first), *_entries(second)])


def is_map(origin: Origin) -> bool:
    return isinstance(origin, Items) and bool(origin.keys)


def _entries(mapping: Origin) -> list[tuple[str, Origin]]:
    if isinstance(mapping, Items) and mapping.keys:
        return list(zip(mapping.keys, mapping.items, strict=True))
    return [("", each) for each in elements_of(mapping)]


def _map(entries: Iterable[tuple[str, Origin]]) -> Origin:
    by_key: dict[str, list[Origin]] = {}
    for key, value in entries:
        by_key.setdefault(key, []).append(value)
    return items(map(either, by_key.values()), tuple(by_key))


def either(origins: Iterable[Origin]) -> Origin:
    """What branches only add to keeps one beginning, or each branch would double its size."""
    options = list(dict.fromkeys(origins))
    if len(options) < 2:
        return one_of(options)
    if all(is_map(each) or each == Items(()) for each in options):
        return _map(entry for each in options for entry in _entries(each))
    if all(isinstance(each, Items) and not each.keys for each in options):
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
    return origin.parts if isinstance(origin, Joined) and not origin.as_path else (origin,)


def _below(origin: Origin) -> tuple[Origin, ...]:
    return (origin.of,) if isinstance(origin, _PARTS) and origin.of else inside(origin)


def _bounded(origin: Origin) -> Origin:
    level, size = _below(origin), 0
    for _ in range(_MAX_DEPTH):
        size += len(level)
        if size > _MAX_SIZE:
            break
        if not level:
            return origin
        level = tuple([inner for each in level if type(each) not in _SIMPLE for inner in _below(each)])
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
        case Items(_, keys):
            return Items((sources,), ("",) if keys else ())
        case Field(name, key):
            return Field(name, key, sources)
    return sources
