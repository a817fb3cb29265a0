"""Which of a project's own files a path, a stream or a parsed value certainly comes from."""

import posixpath
from collections.abc import Iterator

from conformance.analysis.values import Flow, Held
from conformance.languages.library import Library, selected
from conformance.model.code import Call
from conformance.model.origins import PROJECT_ROOT, Constant, Field, Items, Joined, OneOf, Result
from conformance.model.patterns import matches
from conformance.model.shipped import Shipped

Names = tuple[str, ...]  # the files that one path may name; empty when that is not known
Part = tuple[Held, tuple[str, ...]]  # a value, and the fields that lead down from it
_MAX_DEPTH = 24
_MAX_PARTS = 200


class ShippedValues:
    def __init__(self, flow: Flow, library: Library, shipped: Shipped) -> None:
        self._flow, self._library, self._shipped = flow, library, shipped
        self._table = library.shipping

    def _call(self, held: Held) -> Call | None:
        calls = (
            self._flow.calls_at(held.function, held.origin.call) if isinstance(held.origin, Result) else []
        )
        return calls[0] if len(calls) == 1 and calls[0].kind != "project" else None

    def _before(self, held: Held) -> list[Held]:
        """One step back through the project's own code. A library's call may change what it is given."""
        match held.origin:
            case Field(name, key):
                return self._flow.step_back(held.beside(Field(name, key))) if key else []
            case Result(location):
                calls = self._flow.calls_at(held.function, location)
                if any(it.kind != "project" or it.constructs for it in calls):
                    return []
            case Items():
                return []
        return list(dict.fromkeys(self._flow.step_back(held)))

    def _only(self, held: Held) -> Held:
        """Where it was made, if that is one place."""
        for _ in range(_MAX_DEPTH):
            before = self._before(held)
            if len(before) != 1:
                break
            held = before[0]
        return held

    def _text(self, held: Held) -> str | None:
        origin = self._only(held).origin
        return origin.value if isinstance(origin, Constant) and isinstance(origin.value, str) else None

    def path(self, held: Held, depth: int = 0) -> str | None:
        """The name of a file or a folder, when the path is built from the place of the code."""
        if depth > _MAX_DEPTH:
            return None
        held, table = self._only(held), self._table
        call = self._call(held)
        is_function = call and matches(call.callee, table.functions)
        given = selected(call, ("*",) if is_function else ("this", "*")) if call else []
        match held.origin:
            case Joined((root, Constant(str(name))), False) if root == PROJECT_ROOT:
                return _below(".", [name.lstrip("/")])
            case Field(name, "", whole) if whole and name == table.parent_field:
                return _below(self.path(held.beside(whole), depth + 1), [".."])
            case Joined(parts, True):
                start, steps = parts[0], [self._text(held.beside(it)) for it in parts[1:]]
            case _ if call and given:
                start, steps = given[0], [self._text(held.beside(it)) for it in given[1:]]
                if matches(call.callee, table.package):
                    package = self._text(held.beside(start))
                    return self._shipped.package(package) if package else None
                if matches(call.callee, (*table.parent, *table.sibling)):
                    steps = ["..", *steps]
                elif not matches(call.callee, (*table.joins, *table.same_path)):
                    return None
            case _:
                return None
        return _below(self.path(held.beside(start), depth + 1), steps)

    def read_by(self, call: Call, function: str) -> Names:
        """The file that a call opens to read it."""
        table, rows = self._table, self._library.rows(call)
        if not any(row.on for row in rows) or self._library.effects(call) != {"reads"}:
            return ()
        targets = [value for row in rows for value in selected(call, row.target)] or selected(call, (0,))
        if not targets:
            return ()
        target = Held(targets[0], function)
        if name := self.path(target):
            return (name,)
        if maker := self._call(made := self._only(target)):
            call, target = maker, made.beside(next(iter(selected(maker, (0,))), made.origin))
        in_package = matches(call.callee, table.resource_in_package)
        if (in_package or matches(call.callee, table.resource)) and (name := self._text(target)):
            return self._shipped.resources(name, in_package=in_package)
        return ()

    def content(self, held: Held) -> Names:
        """The file whose whole content a stream or a text is."""
        for _ in range(_MAX_DEPTH):
            held = self._only(held)
            if not (call := self._call(held)):
                break
            if not matches(call.callee, self._table.same_content):
                return self.read_by(call, held.function)
            if not (given := selected(call, (0, "this"))):
                break
            held = held.beside(given[0])
        return ()

    def parsed_by(self, call: Call, function: str) -> Names:
        """The file that a call parses as JSON. A keyword may change how."""
        if not matches(call.callee, self._table.json_parsers) or any(it.name for it in call.arguments):
            return ()
        return next((self.content(Held(it, function)) for it in selected(call, (0,))), ())

    def parsed_parts(self, held: Held) -> set[tuple[Names, tuple[str, ...]]]:
        """Each file that it may be parsed from, and the way down. Empty if it may be anything else."""
        pending: list[Part] = [(held, ())]
        found = set()
        for each, way in pending:  # it grows
            call = self._call(each)
            if call and (names := self.parsed_by(call, each.function)):
                found.add((names, way))
            elif each.origin != Constant(None) and not (way and each.origin == Items(())):
                before = list(self._wholes(each, way))
                if not before or len(pending) > _MAX_PARTS:
                    return set()
                pending += [it for it in before if it not in pending]
        return found

    def _wholes(self, held: Held, way: tuple[str, ...]) -> Iterator[Part]:
        call = self._call(held)
        given = [held.beside(it) for it in selected(call, (0, 1))] if call else []
        match held.origin:
            case Field(name, "", whole) if whole:
                yield held.beside(whole), (name, *way)
            case Items(items, keys) if way and not any(keys):
                yield from ((held.beside(it), way[1:]) for it in items)
            case OneOf(options):
                yield from ((held.beside(it), way) for it in options)
            case _ if call and matches(call.callee, self._table.same_elements):
                yield from ((it, way) for it in given[:1] if way)
            case _ if call and matches(call.callee, self._table.one_element):
                yield from zip(given, (("", *way), way), strict=False)
            case _:
                yield from ((it, way) for it in self._before(held))


def _below(start: str | None, steps: list[str | None]) -> str | None:
    """None for a path that leaves the project."""
    known = [it for it in steps if it is not None and "\\" not in it and ":" not in it]
    if start is None or len(known) < len(steps):
        return None
    name = posixpath.normpath(posixpath.join(start, *known))
    return None if name.startswith(("/", "..")) else name
