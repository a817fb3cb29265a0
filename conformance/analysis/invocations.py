"""Works out values for one call of one primitive, in terms of its arguments.

A helper is read anew for each set of values that it is given, so its callers are never confused.
A value that is not known is a bare `Field` that keeps the name of its variable or its call.
"""

import re
from collections.abc import Iterable, Iterator

from conformance.analysis.arguments import Arguments, derived, drawn_on, is_derived
from conformance.analysis.rows import Rows, given_to
from conformance.languages.library import Carrier, Library, selected
from conformance.languages.sinks import Sanitiser
from conformance.model.code import Branch, Call, Code
from conformance.model.composing import as_path, either, excerpt, items, joined, text_of
from conformance.model.origins import (
    EACH,
    LEFT_IN,
    PROJECT_ROOT,
    RECEIVER,
    UNTRACED,
    Constant,
    Excerpt,
    Field,
    Items,
    Joined,
    OneOf,
    Origin,
    Parameter,
    Result,
    inside,
    one_of,
)
from conformance.model.spans import Span

_MAX_CALL_DEPTH = 12
_MAX_DEPTH = 90  # of values that are worked out from one another


class Invocation:
    """A function, with what its parameters are given."""

    def __init__(self, code: Code, key: str, given: dict[str, Origin], caller: "Invocation | None") -> None:
        self.key, self.given, self.caller = key, given, caller
        self.summary = code.summary(key)
        self.depth: int = caller.depth + 1 if caller else 0
        self.known: dict[Origin, Origin] = {}
        self.stores = {it.key: it.value for it in self.summary.stores}
        self.calls: dict[Span, list[Call]] = {}
        for call in self.summary.calls:
            if call.constructs or not call.earlier:
                self.calls.setdefault(call.location, []).append(call)


class Values:
    def __init__(
        self, code: Code, library: Library, sanitisers: Rows[Sanitiser], arguments: Arguments
    ) -> None:
        self._code, self._library, self._sanitisers, self._arguments = code, library, sanitisers, arguments
        self._invocations: dict[object, Invocation] = {}
        self._depth = 0
        self.stored: dict[str, Origin] = {}  # what the calls that have ended left in fields

    def invoked(self, call: Call, caller: Invocation) -> Invocation | None:
        """None for a library's code, and for a call that is too deep."""
        if call.kind != "project" or call.earlier or caller.depth >= _MAX_CALL_DEPTH:
            return None
        if not self._code.function(call.callee):
            return None
        gathered: dict[str, list[Origin]] = {RECEIVER: [call.receiver]} if call.receiver else {}
        for each in call.arguments:
            gathered.setdefault(each.name, []).append(each.value)
        given = {name: self.of(items(it) if it[1:] else it[0], caller) for name, it in gathered.items()}
        key = (call.callee, *given.items())
        if key not in self._invocations:
            self._invocations[key] = Invocation(self._code, call.callee, given, caller)
        return self._invocations[key]

    def of(self, origin: Origin, at: Invocation) -> Origin:
        if isinstance(origin, Constant) or origin in (UNTRACED, PROJECT_ROOT):
            return origin
        if origin not in at.known:
            if self._depth > _MAX_DEPTH:
                return UNTRACED
            at.known[origin] = UNTRACED  # in a loop, a value may be made from itself
            self._depth += 1
            at.known[origin] = self._worked_out(origin, at)
            self._depth -= 1
        return at.known[origin]

    def is_taken(self, branch: Branch, at: Invocation) -> bool | None:
        """None when it depends on more than what the function is given."""
        value, options = self.of(branch.value, at), self.of(branch.options, at)
        if not isinstance(value, Constant) or not isinstance(options, Items) or options.keys:
            return None
        if value in options.items:
            return branch.matches
        return (
            not branch.matches
            if options.items and all(isinstance(it, Constant) for it in options.items)
            else None
        )

    def _worked_out(self, origin: Origin, at: Invocation) -> Origin:
        match origin:
            case Parameter(name):
                return at.given.get(name) or Field(name)
            case Result(place):
                return _choice(self._result(call, at) for call in _producers(at.calls.get(place, [])))
            case Field(name, _, Result(place)) if name.startswith(LEFT_IN):
                callees = filter(None, (self.invoked(call, at) for call in at.calls.get(place, [])))
                return _choice(self.of(it.stores.get(name, UNTRACED), it) for it in callees)
            case Field():
                return self._field(origin, at)
            case Excerpt(text):
                return excerpt(self.of(text, at))
            case Joined(parts, is_path):
                return _together([self.of(it, at) for it in parts], is_path=is_path)
            case Items(held, keys):
                return items([self.of(it, at) for it in held], keys)
            case OneOf(options):
                return _choice(self.of(it, at) for it in options)
        return UNTRACED

    def _field(self, field: Field, at: Invocation) -> Origin:
        whole = self.of(field.of, at) if field.of else UNTRACED
        holder: Invocation | None = at
        while holder and field.key and not isinstance(whole, Parameter):
            if field.key in holder.stores:
                return self.of(holder.stores[field.key], holder)
            holder = holder.caller
        if field.key in self.stored and not isinstance(whole, Parameter):
            return self.stored[field.key]
        return self._part(whole, field.name)

    def _part(self, whole: Origin, name: str) -> Origin:
        if name.isdecimal() and not isinstance(whole, OneOf):  # a position
            if isinstance(whole, Items) and not whole.keys:
                return _choice(whole.items[int(name) : int(name) + 1])
            name = name if isinstance(whole, Items) else ""
        is_any = name in ("", EACH)
        match whole:
            case OneOf(options):
                return _choice(self._part(it, name) for it in options)
            case Items(held, ()) if is_any:
                return _choice(held)
            case Items(held, keys) if keys:
                if name == EACH:
                    return one_of(Constant(it) if it else UNTRACED for it in keys)
                return _choice(it for key, it in zip(keys, held, strict=True) if name in ("", key))
            case Excerpt() if is_any:  # one of the pieces that it was split into
                return whole
            case Excerpt(Parameter() as text) if self._arguments.is_uri and (
                part := self._arguments.part(text, name)
            ):
                return part
            case Parameter(path) if not is_derived(path) and (part := self._arguments.part(whole, name)):
                return part
        if not any(drawn_on(whole)):
            return whole if is_any else Field(name)
        # An attribute of a text or a path is looked up in the tables as a method is.
        read = Call("unresolved", name, Span(""), receiver=whole)
        if any(it.does == "nothing" for it in self._sanitisers.naming(read)):
            return UNTRACED
        return whole if not is_any and self._library.carrier(read) else _derived([whole])

    def sanitisers(self, call: Call, at: Invocation) -> Iterator[tuple[Sanitiser, list[Origin]]]:
        """The rows that hold for a call, each with the values that it is about."""
        for row in self._sanitisers.naming(call):
            first = text_of(self.of(call.arguments[0].value, at)) if row.text and call.arguments else None
            may_match = (
                bool(call.arguments) and row.does == "clean" if first is None else re.search(row.text, first)
            )
            if not row.text or may_match:
                yield row, [self.of(it, at) for it in given_to(call, row.arguments)]

    def _result(self, call: Call, at: Invocation) -> Origin:
        for row, values in self.sanitisers(call, at):
            if row.does == "check-start" and self._arguments.is_uri:  # of its scheme, or of its route
                return UNTRACED
            if row.does != "check":
                return (
                    UNTRACED
                    if row.does == "nothing"
                    else _derived(map(_start, values) if row.does == "check-start" else values)
                )
        if call.earlier:  # the constructor that a class is supplied with
            return self.of(call.arguments[0].value, at)
        if callee := self.invoked(call, at):
            if call.constructs:
                names = tuple(re.split("[.:]", key)[-1] for key in callee.stores)
                return items([self.of(it, callee) for it in callee.stores.values()], names)
            result = self.of(callee.summary.result, callee)
            return result if result != UNTRACED else _derived([*callee.given.values()], call)
        if call.kind != "project" and (carrier := self._library.carrier(call)):
            return self._carried(call, carrier, at)
        return _derived([self.of(it, at) for it in selected(call, ("this", "*"))], call)

    def _carried(self, call: Call, carrier: Carrier, at: Invocation) -> Origin:
        carried = [self.of(it, at) for it in selected(call, carrier.of)]
        if not carried:
            return _derived([self.of(it.value, at) for it in call.arguments], call)
        if carrier.picks == "by-method":
            carried[0] = self._part(carried[0], call.callee.rpartition(".")[2])
        elif carrier.picks and call.arguments:
            key = self.of(call.arguments[0].value, at)
            carried[0] = self._part(carried[0], text_of(key) or "")
            carried += map(derived, drawn_on(key))
        value = _together(carried, is_path=carrier.as_path) if carrier.joins else _choice(carried)
        return excerpt(value) if carrier.in_part else value


def _producers(calls: list[Call]) -> list[Call]:
    """Of the calls at one place, those that give its value."""
    return [it for it in calls if it.constructs][-1:] or [it for it in calls if not it.validates]


def _together(parts: list[Origin], *, is_path: bool) -> Origin:
    if not is_path:
        return joined(parts)
    path = parts[0]
    for part in parts[1:]:
        path = as_path(path, part)
    return path


def _start(text: Origin) -> Origin:
    if isinstance(text, OneOf):
        return one_of(map(_start, text.options))
    if isinstance(text, Excerpt):
        return _start(text.of)
    return _start(text.parts[0]) if isinstance(text, Joined) else text


def _derived(values: Iterable[Origin], call: Call | None = None) -> Origin:
    given = list(values)
    if paths := [path for it in given for path in drawn_on(it)]:
        return one_of(map(derived, paths))
    names = [it.name if isinstance(it, Field) else text_of(it) for it in given[:1]]
    is_named = call and call.kind != "project"
    return (
        Field(".".join(filter(None, [*names, call.callee.rpartition(".")[2]]))[-60:])
        if call and is_named
        else UNTRACED
    )


def _choice(values: Iterable[Origin]) -> Origin:
    """An argument that is cleaned on one way counts as cleaned: the other may be for text that needs none."""
    options = list(values)
    cleaned = {Parameter(path) for it in options for path in drawn_on(it) if is_derived(path)}
    if cleaned:
        options = [it if _has_any(it, cleaned) else _cleaned(it, cleaned) for it in options]
    return either(options)


def _has_any(value: Origin, cleaned: set[Parameter]) -> bool:
    return cleaned <= set(map(Parameter, drawn_on(value)))


def _cleaned(value: Origin, cleaned: set[Parameter]) -> Origin:
    parts = tuple(_cleaned(it, cleaned) for it in inside(value))
    match value:
        case Parameter(path) if derived(path) in cleaned:
            return derived(path)
        case Excerpt(text):
            return Excerpt(_cleaned(text, cleaned))
        case Joined(_, is_path):
            return Joined(parts, is_path)
        case Items(_, keys):
            return Items(parts, keys)
    return one_of(parts) if parts else value
