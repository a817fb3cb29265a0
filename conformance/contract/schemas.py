"""Compares two JSON Schemas by what they accept.

An input breaks its callers when it accepts less. An output breaks its readers when it promises less.
"""

import json
import math
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from conformance.contract.changes import KINDS, Difference
from conformance.contract.scalars import only_in
from conformance.contract.shapes import MAYBE_REQUIRED, OPAQUE, Undecided, annotation, shapes, target
from conformance.contract.texts import reworded
from conformance.model.facts import Unknown
from conformance.model.protocol import Json, unknown_parts

Path = tuple[str, ...]
_CONTAINERS = ("array", "object")
_MOST_STEPS = 2_000
_DEEPEST = 60
_MOST_SHOWN = 5


def schema_differences(old: Any, new: Any, *, output: bool = False) -> list[Difference]:
    return list(dict.fromkeys(_Pair(old, new, output).compare(old, new, ())))


class _Pair:
    def __init__(self, old_root: Any, new_root: Any, output: bool) -> None:
        self.old_root, self.new_root, self.output = old_root, new_root, output
        self.entered: list[tuple[list[Json], list[Json]]] = []
        self.steps = 0

    def compare(self, old: Any, new: Any, path: Path) -> list[Difference]:
        if self._same(old, new):
            return []
        self.steps += 1
        if self.steps > _MOST_STEPS or len(path) > _DEEPEST:
            return [Difference("unknown", "the schema is too large to compare", path[:1])]
        found = list(self._annotations(old, new, path))
        try:
            before, after = shapes(old, self.old_root), shapes(new, self.new_root)
            if not path:  # the protocol allows only an object here
                before, after = ([it for it in each if it["type"] == "object"] for each in (before, after))
            if (before, after) not in self.entered:  # else a cycle, whose changes are told at its start
                self.entered.append((before, after))
                try:
                    found += self._alternatives(before, after, path)
                finally:
                    self.entered.pop()
        except Undecided as cause:
            found.append(Difference("unknown", str(cause), path))
        return found

    def _same(self, old: Any, new: Any) -> bool:
        """Written alike and wholly known, as is all that they refer to."""
        pending: list[tuple[Any, Any]] = [(old, new)]
        followed = set()
        while pending:
            one, other = pending.pop()
            if type(one) is not type(other) or isinstance(one, Unknown):
                return False
            if isinstance(one, dict):
                if one.keys() != other.keys() or MAYBE_REQUIRED in one:
                    return False
                pending += ((one[key], other[key]) for key in one)
                if isinstance(reference := one.get("$ref"), str) and reference not in followed:
                    followed.add(reference)
                    try:
                        pending.append((target(reference, self.old_root), target(reference, self.new_root)))
                    except Undecided:
                        return False
            elif isinstance(one, list) and len(one) == len(other):
                pending += zip(one, other, strict=True)
            elif one != other:
                return False
        return True

    def _annotations(self, old: Any, new: Any, path: Path) -> Iterator[Difference]:
        texts, defaults = (
            [annotation(old, self.old_root, key), annotation(new, self.new_root, key)]
            for key in ("description", "default")
        )
        yield from reworded("description", texts[0], texts[1], path)
        if unknown_parts(defaults):
            yield Difference("unknown", "its default is not known", path)
        elif defaults[0] != defaults[1] and None not in defaults:
            before, after = (json.dumps(each, ensure_ascii=False) for each in defaults)
            yield Difference("compatible", f"default changed from {before} to {after}", path)

    def _moved(self, narrowed: bool, what: str, path: Path) -> Difference:
        verbs = ("may now be", "is no longer") if self.output else ("now accepts", "no longer accepts")
        return Difference(
            "breaking" if narrowed != self.output else "compatible", f"{verbs[narrowed]} {what}", path
        )

    def _alternatives(self, old: list[Json], new: list[Json], path: Path) -> list[Difference]:
        rules = [
            [it for it in ({k: s[k] for k in OPAQUE & s.keys()} for s in each) if it] for each in (old, new)
        ]
        for these, those, are_old in ((rules[0], rules[1], True), (rules[1], rules[0], False)):
            for one in these:
                if not any(self._same(one, it) if are_old else self._same(it, one) for it in those):
                    raise Undecided(f"what changed under {', '.join(sorted(one))} is not worked out")
        found = list(self._types(old, new, path))
        for name in _CONTAINERS:
            before, after = ([it for it in each if it["type"] == name] for each in (old, new))
            if before and after:
                found += self._containers(before, after, path)
        if rules[0] and path:  # they may have ruled out already what now seems lost
            return [
                replace(it, kind="unknown") if it.kind == "breaking" and it.path == path else it
                for it in found
            ]
        return found

    def _types(self, old: list[Json], new: list[Json], path: Path) -> Iterator[Difference]:
        """All that changes but the insides of arrays and objects."""
        moves = []
        for these, those, narrowed in ((old, new, True), (new, old, False)):
            mine, theirs = (
                [
                    {k: v for k, v in it.items() if k not in OPAQUE}
                    for it in each
                    if it["type"] not in _CONTAINERS
                ]
                for each in (these, those)
            )
            values = only_in(mine, theirs)
            lost = [
                f"an {name}" for name in _CONTAINERS if name in _names(these) and name not in _names(those)
            ]
            if lost := [*(values or ()), *lost]:
                more = f" and {len(lost) - _MOST_SHOWN} more" * (len(lost) > _MOST_SHOWN)
                moves.append(self._moved(narrowed, ", ".join(lost[:_MOST_SHOWN]) + more, path))
            elif values is None and narrowed != self.output:
                moves.append(
                    Difference("unknown", "the effect of its pattern, format or limits is not known", path)
                )
            elif values is None and not moves:
                moves.append(Difference("compatible", "its pattern, format or limits changed", path))
        moves = [it for it in moves if it.kind != "compatible"] or moves
        if moves and _names(old) != _names(new):
            gravest = min((each.kind for each in moves), key=KINDS.index)
            yield Difference(gravest, f"type changed from {_type(old)} to {_type(new)}", path)
        else:
            yield from moves

    def _containers(self, old: list[Json], new: list[Json], path: Path) -> Iterator[Difference]:
        """Each alternative that may be sent needs one that takes it."""
        if len(old) * len(new) > _MOST_STEPS:
            raise Undecided("it has too many alternatives")
        table = [[list(self._container(one, other, path)) for other in new] for one in old]
        columns = [list(column) for column in zip(*table, strict=True)]
        sent, taken = (columns, table) if self.output else (table, columns)
        for attempts in sent:
            best = min(attempts, key=_gravity)
            if len(attempts) > 1 and _gravity(best)[0]:  # several may share its values between them
                yield Difference("unknown", "one of its alternatives changed or has no counterpart", path)
            else:
                yield from best
        if len(taken) > len(sent):
            yield Difference("compatible", f"has {len(new)} alternatives, and had {len(old)}", path)

    def _container(self, old: Json, new: Json, path: Path) -> Iterator[Difference]:
        if "enum" in old or "enum" in new:
            if not self._same(old, new):
                yield Difference("unknown", "its listed values are not compared", path)
            return
        noun = "Items" if old["type"] == "array" else "Properties"
        for key, unset, sign in ((f"min{noun}", 0, 1), (f"max{noun}", math.inf, -1)):
            before, after = old.get(key, unset), new.get(key, unset)
            if sign > 0 and (key in old or key in new):
                before, after = (max(it.get(key, 0), len({*it.get("required", ())})) for it in (old, new))
            if before != after:
                narrowed = sign * after > sign * before
                what = f"fewer than {max(before, after)}" if sign > 0 else f"more than {min(before, after)}"
                what = f"an empty {old['type']}" if what == "fewer than 1" else f"{what} {noun.lower()}"
                yield self._moved(narrowed, what, path)
        if old["type"] == "object":
            yield from self._properties(old, new, path)
            yield from self._undeclared(old, new, path)
            return
        if old.get("uniqueItems", False) != new.get("uniqueItems", False):
            yield self._moved(new.get("uniqueItems", False), "a list with repeated items", path)
        yield from self.compare(old.get("items", {}), new.get("items", {}), (*path, "[]"))

    def _properties(self, old: Json, new: Json, path: Path) -> Iterator[Difference]:
        before, after = (
            {name: {} for name in it.get("required", ())} | it.get("properties", {}) for it in (old, new)
        )
        for name in before | after:
            here, was, now = (*path, name), _required(old, name), _required(new, name)
            if name not in after:
                if _is_map(new, path) and not (self.output and was):
                    yield Difference("unknown", "no longer declared, though any name is allowed", here)
                else:
                    yield Difference("breaking", "removed", here)
            elif name not in before:
                if self.output or (now is False and not _is_map(old, path)):
                    yield Difference("compatible", "added", here)
                elif now:
                    yield Difference("breaking", "added, and required", here)
                elif now is None:
                    yield Difference("unknown", "added, and may be required", here)
                else:
                    yield Difference("unknown", "now declared, where any name was allowed", here)
            else:
                if was is None or now is None:
                    yield Difference("unknown", "whether it is required is not known", here)
                elif was != now:
                    message = "now required" if now else "no longer required"
                    yield Difference("breaking" if now != self.output else "compatible", message, here)
                yield from self.compare(before[name], after[name], here)

    def _undeclared(self, old: Json, new: Json, path: Path) -> Iterator[Difference]:
        before, after = (it.get("additionalProperties", True) for it in (old, new))
        if (before is False) == (after is False) or unknown_parts([before, after]):
            yield from self.compare(before, after, (*path, "*"))
        elif self.output or before is False:
            yield Difference(
                "compatible",
                f"undeclared properties are {'now' if before is False else 'no longer'} allowed",
                path,
            )
        else:
            # Frameworks refuse or drop an undeclared argument, whether or not the schema says so.
            yield Difference(
                "breaking" if path else "unknown", "no longer accepts undeclared properties", path
            )


def _required(shape: Json, name: str) -> bool | None:
    return None if name in shape.get(MAYBE_REQUIRED, ()) else name in shape.get("required", ())


def _is_map(shape: Json, path: Path) -> bool:
    """An object that invites names of the sender's choice."""
    others = shape.get("additionalProperties", bool(path) and not shape.get("properties"))
    is_plain = others is True and shape.get("properties")
    return "patternProperties" in shape or (others is not False and not is_plain)


def _gravity(found: list[Difference]) -> list[int]:
    return [sum(each.kind == kind for each in found) for kind in KINDS]


def _names(alternatives: list[Json]) -> set[str]:
    return {each["type"] for each in alternatives}


def _type(alternatives: list[Json]) -> str:
    names = _names(alternatives)
    if names >= {"string", "number", "boolean", "null", *_CONTAINERS}:
        return "any"
    return " or ".join(sorted(names, key=lambda name: (name == "null", name))) or "nothing"
