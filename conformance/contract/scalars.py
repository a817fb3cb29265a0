"""Whether some shapes accept a scalar that others refuse. The proof is such a value."""

import json
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import jsonschema_rs

from conformance.contract.shapes import Undecided
from conformance.model.protocol import Json

_LOWER = ("minimum", "exclusiveMinimum", "minLength")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength")
_IRREGULAR = ("pattern", "format", "multipleOf")
_LONGEST_TRIED = 100_000
_LONGEST_SHOWN = 40


def only_in(these: list[Json], those: list[Json]) -> list[str] | None:
    """Values that fit these and not those, written out. None: none was found, but one may exist."""
    if not these:
        return []
    try:
        # Validators differ on formats, so a value must fit with them and be refused without them.
        fits = jsonschema_rs.Draft202012Validator({"anyOf": these}, validate_formats=True).is_valid
        stays = jsonschema_rs.Draft202012Validator({"anyOf": those} if those else False).is_valid
        found = [value for value in _candidates([*these, *those]) if fits(value) and not stays(value)]
    except (ValueError, OverflowError) as error:
        raise Undecided("its schema is not valid") from error
    if found:
        listed = [value for value in found if any(value in each.get("enum", ()) for each in these)]
        return list(dict.fromkeys(map(_shown, listed or found[:1])))
    if all(map(_is_regular, [*these, *those])):
        return []
    return [] if all("enum" in one or any(_covers(it, one) for it in those) for one in these) else None


def _is_regular(shape: Json) -> bool:
    """Between two of its bounds, it treats alike all the values that it does not list."""
    lengths = (shape.get(key, 0) for key in ("minLength", "maxLength"))
    return shape.keys().isdisjoint(_IRREGULAR) and max(lengths) < _LONGEST_TRIED


def _covers(wide: Json, narrow: Json) -> bool:
    return all(
        narrow.get(key) == value
        or (key == "type" and (narrow[key], value) == ("integer", "number"))
        or (key in _LOWER and narrow.get(key, 0 if key == "minLength" else -math.inf) >= value)
        or (key in _UPPER and narrow.get(key, math.inf) <= value)
        for key, value in wide.items()
    )


def _candidates(shapes: list[Json]) -> Iterator[Any]:
    listed = [value for each in shapes for value in each.get("enum", ())]
    yield from (*listed, None, True, False)
    marks = {each[key] for each in shapes for key in (*_LOWER, *_UPPER, "multipleOf") if key in each}
    marks |= {0, *(value for value in listed if type(value) in (int, float))}
    for mark in sorted(marks):
        yield from (mark, math.floor(mark) + 1, math.ceil(mark) - 1, mark + 0.5, mark - 0.5)
    yield from ((low + high) / 2 for low, high in pairwise(sorted(marks)))
    lengths = {each[key] for each in shapes for key in ("minLength", "maxLength") if key in each}
    for length in sorted({1} | {mark + step for mark in lengths for step in (-1, 0, 1)}):
        if 0 < length <= _LONGEST_TRIED:
            yield from (letter * length for letter in "aA0-~")
    yield ""


def _shown(value: Any) -> str:
    if isinstance(value, str) and len(value) > _LONGEST_SHOWN:
        return f"a text of {len(value)} characters"
    return json.dumps(value, ensure_ascii=False)
