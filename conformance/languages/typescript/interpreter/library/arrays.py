"""Arrays. An element that may be absent keeps its doubt, and makes the positions after it unknown."""

import re
from collections.abc import Callable, Iterator
from functools import cmp_to_key, partial

from conformance.languages.typescript.interpreter.library.settings import Program
from conformance.languages.typescript.interpreter.library.table import (
    MAX_EXACT,
    Inexact,
    Table,
    as_integer,
    as_text,
    certain,
    charge,
    charge_nested,
    given,
    invoke,
    is_nullish,
    is_number,
    joined,
    new_array,
    to_units,
)
from conformance.languages.typescript.interpreter.objects import Generator
from conformance.languages.typescript.interpreter.states import may_be_absent, when_present
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Function,
    Keyed,
    Object,
    OneOf,
    Opaque,
    Run,
    Runtime,
    Value,
    either,
    is_same,
    maybe,
)
from conformance.languages.typescript.syntax.parsing import text_of

models = Table()
methods = Table()

_MAX_DEPTH = 20
_OPTION_TEST = re.compile(r"""^[^!]{0,80}(?:startsWith\(|== ?)["'`]-[^!]*$""")


def equal(first: Value, second: Value) -> bool | None:
    """As `includes` and the keys of a Map compare."""
    if isinstance(first, OneOf):
        answers = {it is not ABSENT and equal(it, second) for it in first.options}
        return answers.pop() if len(answers) == 1 else None
    if isinstance(first, Program) and isinstance(second, str) and "/" not in second:
        return False
    if isinstance(first, Opaque) or isinstance(second, Opaque):
        return None
    return is_same(first, second) or (first != first and second != second)


def _items(rt: Runtime, call: Arguments) -> list[Value]:
    array: Array = call.this
    charge(rt, len(array.items))
    return list(array.items)


def _like(item: Value, result: Value) -> Value:
    """A result that is there when the element is."""
    if not may_be_absent(item):
        return result
    return ANY_NUMBER if when_present(item) is OPAQUE else maybe(result)


def apply_to(
    rt: Runtime, call: Arguments, callee: Value, item: Value, *more: Value, this: Value = UNDEFINED
) -> Value:
    if not may_be_absent(item):
        return invoke(rt, call, callee, item, *more, this=this)
    results: list[Value] = []
    rt.each([item], lambda it: results.append(invoke(rt, call, callee, it, *more, this=this)))
    return either(results)


def _indexed(items: list[Value]) -> Iterator[tuple[Value, Value]]:
    is_known = True
    for index, item in enumerate(items):
        yield (
            (index if is_known and not (may_be_absent(item) and when_present(item) is OPAQUE) else OPAQUE),
            item,
        )
        is_known = is_known and not may_be_absent(item)


def _results(
    rt: Runtime, call: Arguments, *, backwards: bool = False, is_test: bool = False
) -> Iterator[tuple[Value, Value, Value]]:
    """Each index and element, with what the callback gives for them."""
    pairs = list(_indexed(_items(rt, call)))
    for index, item in reversed(pairs) if backwards else pairs:
        if isinstance(index, int):  # the callback may have changed the array
            if index >= len(call.this.items):
                continue
            item = call.this.items[index]
        result = apply_to(rt, call, call.get(0), item, index, call.this, this=call.get(1))
        yield index, item, False if is_test and _seeks_option(call.get(0), item) else result


def _seeks_option(test: Value, item: Value) -> bool:
    """As in `process.argv.find((it) => it.startsWith("--port="))`, which no program's path passes."""
    return (
        isinstance(item, Program)
        and isinstance(test, Function)
        and bool(_OPTION_TEST.search(text_of(test.node)))
    )


@methods.model("forEach")
def _for_each(rt: Runtime, call: Arguments) -> Value:
    list(_results(rt, call))
    return UNDEFINED


@methods.model("map")
def _map(rt: Runtime, call: Arguments) -> Value:
    return new_array(rt, call, [_like(item, result) for _, item, result in _results(rt, call)])


@methods.model("filter")
def _filter(rt: Runtime, call: Arguments) -> Value:
    kept = []
    for _, item, result in _results(rt, call):
        if (
            (truth := rt.truth(result)) is None
            and isinstance(item, OneOf)
            and when_present(item) is not OPAQUE
        ):
            # Of `[on && tool].filter(Boolean)`, only the tool may stay.
            passing = [it for it in item.options if it is not ABSENT and _may_pass(rt, call, it)]
            kept += [maybe(either(passing))] if passing else []
        elif truth is not False:
            kept.append(item if truth else maybe(item))
    return new_array(rt, call, kept)


def _may_pass(rt: Runtime, call: Arguments, option: Value) -> bool:
    if isinstance(option, Object | Opaque):
        return True
    return rt.truth(apply_to(rt, call, call.get(0), maybe(option), OPAQUE, call.this)) is not False


def _flattened(rt: Runtime, items: list[Value], depth: int) -> Iterator[Value]:
    if depth > 1:
        charge_nested(rt, 0)
    charge(rt, len(items))
    for item in items:
        options = item.options if isinstance(item, OneOf) else (item,)
        if depth <= 0 or not any(isinstance(it, Array | Opaque) and it is not ABSENT for it in options):
            yield item
        elif isinstance(item, Array):
            yield from _flattened(rt, item.items, depth - 1)
        elif isinstance(item, OneOf):
            inner = _flattened(rt, [it for it in options if it is not ABSENT], depth)
            yield from (_like(it, it) if may_be_absent(it) else maybe(it) for it in inner)
        else:
            yield ANY_NUMBER


@methods.model("flat")
def _flat(rt: Runtime, call: Arguments) -> Value:
    depth = as_integer(call.get(0), 1)
    items = list(_flattened(rt, call.this.items, min(depth, _MAX_DEPTH)))
    if depth > _MAX_DEPTH and any(isinstance(it, Array) for it in items):
        raise Inexact
    return new_array(rt, call, items)


methods.model("flatMap")(lambda rt, call: new_array(rt, call, _flattened(rt, _map(rt, call).items, 1)))
methods.model("concat")(lambda rt, call: new_array(rt, call, _flattened(rt, [call.this, *given(call)], 1)))


def _find(wants_index: bool, backwards: bool, rt: Runtime, call: Arguments) -> Value:
    candidates = []
    for index, item, result in _results(rt, call, backwards=backwards, is_test=True):
        if (truth := rt.truth(result)) is not False:
            candidates.append(index if wants_index else when_present(item))
            if truth and not may_be_absent(item):
                return either(candidates)
    return either([*candidates, -1 if wants_index else UNDEFINED])


def _any_is(wanted: bool, rt: Runtime, call: Arguments) -> Value:
    answer: Value = not wanted
    for _, item, result in _results(rt, call, is_test=wanted):
        if (truth := rt.truth(result)) is wanted and not may_be_absent(item):
            return wanted
        if truth in (None, wanted):
            answer = Opaque(call.place)
    return answer


def _reduce(step: int, rt: Runtime, call: Arguments) -> Value:
    pairs = list(_indexed(_items(rt, call)))[::step]
    if len(call.values) < 2 and (not pairs or may_be_absent(pairs[0][1])):
        raise Inexact
    total = call.get(1) if len(call.values) > 1 else pairs.pop(0)[1]
    for index, item in pairs:
        totals = [total] if may_be_absent(item) else []

        def add(it: Value, total: Value = total, index: Value = index, totals: list[Value] = totals) -> None:
            totals.append(invoke(rt, call, call.get(0), total, it, index, call.this))

        rt.each([item], add)
        total = either(totals)
        if may_be_absent(item) and when_present(item) is OPAQUE and isinstance(total, OneOf):
            total = OPAQUE  # the callback may run any number of times
    return total


@methods.model("includes")
def _includes(rt: Runtime, call: Arguments) -> Value:
    items = _items(rt, call)
    if start := as_integer(call.get(1)):
        items = certain(items)[start:]
    answers = {equal(it, call.get(0)) for it in items}
    return True if True in answers else Opaque(call.place) if None in answers else False


def _index_of(step: int, rt: Runtime, call: Arguments) -> Value:
    if len(call.values) > 1 or call.get(0) != call.get(0):
        raise Inexact
    for index, item in list(_indexed(_items(rt, call)))[::step]:
        if (answer := equal(item, call.get(0))) is not False:
            return index if answer else Opaque(call.place)
    return -1


@methods.model("join", "toString")
def _join(rt: Runtime, call: Arguments) -> Value:
    separator = "," if call.get(0) is UNDEFINED else as_text(rt, call.get(0))
    return joined(rt, ["" if is_nullish(it) else it for it in certain(_items(rt, call))], separator)


@methods.model("slice")
def _slice(rt: Runtime, call: Arguments) -> Value:
    items, start, end = _items(rt, call), as_integer(call.get(0)), as_integer(call.get(1), MAX_EXACT)
    certain(items[:start] if start >= 0 and end == MAX_EXACT else items)
    return new_array(rt, call, items[start:end])


@methods.model("at")
def _at(rt: Runtime, call: Arguments) -> Value:
    items, index = certain(_items(rt, call)), as_integer(call.get(0))
    return items[index] if -len(items) <= index < len(items) else UNDEFINED


@methods.model("entries")
def _entries(rt: Runtime, call: Arguments) -> Value:
    pairs = _indexed(_items(rt, call))
    return Generator(
        rt.clock, [_like(it, new_array(rt, call, [index, when_present(it)])) for index, it in pairs]
    )


methods.model("values")(lambda rt, call: Generator(rt.clock, _items(rt, call)))
methods.model("keys")(lambda rt, call: Generator(rt.clock, range(len(certain(_items(rt, call))))))


def _changing(*names: str) -> Callable[[Run], Run]:
    """When the change cannot be worked out, the array may hold any of what it held or was given."""

    def register(change: Run) -> Run:
        @methods.model(*names)
        def run(rt: Runtime, call: Arguments) -> Value:
            rt.will_change(call.this)
            try:
                return change(rt, call)
            except Inexact:
                is_paid = rt.afford(len(call.this.items))
                call.this.items[:] = [ANY_NUMBER, *(map(maybe, call.this.items) if is_paid else ())]
                raise

        return change

    return register


@_changing("push")
def _push(rt: Runtime, call: Arguments) -> Value:
    charge(rt, len(call.values) + len(call.this.items) // 64)
    call.this.items += given(call)
    return rt.get(call.this, "length")


@_changing("unshift")
def _unshift(rt: Runtime, call: Arguments) -> Value:
    charge(rt, len(call.values) + len(call.this.items) // 64)
    call.this.items[:0] = given(call)
    return rt.get(call.this, "length")


def _take(end: int, rt: Runtime, call: Arguments) -> Value:
    if not call.this.items:
        return UNDEFINED
    certain([call.this.items[end]])
    return call.this.items.pop(end)


@_changing("splice")
def _splice(rt: Runtime, call: Arguments) -> Value:
    items, start = certain(_items(rt, call)), as_integer(call.get(0))
    start = max(0, start + len(items)) if start < 0 else start
    end = start + (MAX_EXACT if len(call.values) == 1 else max(0, as_integer(call.get(1))))
    call.this.items[start:end] = given(call, 2)
    return new_array(rt, call, items[start:end])


@_changing("fill")
def _fill(rt: Runtime, call: Arguments) -> Value:
    items = certain(_items(rt, call))
    for index in range(len(items))[as_integer(call.get(1)) : as_integer(call.get(2), MAX_EXACT)]:
        call.this.items[index] = call.get(0)
    return call.this


@_changing("reverse")
def _reverse(rt: Runtime, call: Arguments) -> Value:
    call.this.items[:] = _items(rt, call)[::-1]
    return call.this


@_changing("sort")
def _sort(rt: Runtime, call: Arguments) -> Value:
    def compare(first: Value, second: Value) -> int:
        order = invoke(rt, call, call.get(0), when_present(first), when_present(second))
        if not is_number(order):
            raise Inexact
        return int(order > 0) - int(order < 0)

    def text(item: Value) -> str:
        return to_units(as_text(rt, when_present(item)))

    items = _items(rt, call)
    defined = [it for it in items if it is not UNDEFINED]
    try:
        defined = (
            sorted(defined, key=text)
            if call.get(0) is UNDEFINED
            else sorted(defined, key=cmp_to_key(compare))
        )
        call.this.items[:] = defined + [UNDEFINED] * (len(items) - len(defined))
    except Inexact:  # the order is unknown, so no position may be trusted
        call.this.items[:] = map(maybe, items)
    return call.this


def _on_copy(name: str, rt: Runtime, call: Arguments) -> Value:
    return methods[name](rt, Arguments(call.values, call.place, new_array(rt, call, call.this.items)))


_changing("pop")(partial(_take, -1))
_changing("shift")(partial(_take, 0))
for _name, _run in {
    "find": partial(_find, False, False),
    "findIndex": partial(_find, True, False),
    "findLast": partial(_find, False, True),
    "findLastIndex": partial(_find, True, True),
    "some": partial(_any_is, True),
    "every": partial(_any_is, False),
    "reduce": partial(_reduce, 1),
    "reduceRight": partial(_reduce, -1),
    "indexOf": partial(_index_of, 1),
    "lastIndexOf": partial(_index_of, -1),
    "toSorted": partial(_on_copy, "sort"),
    "toReversed": partial(_on_copy, "reverse"),
}.items():
    methods.model(_name)(_run)


@models.model("Array.isArray")
def _is_array(rt: Runtime, call: Arguments) -> Value:
    options = value.options if isinstance(value := call.get(0), OneOf) else (value,)
    return either(
        OPAQUE if isinstance(it, Opaque) else isinstance(it, Array) and not isinstance(it, Generator)
        for it in options
    )


@models.model("Array.from")
def _from(rt: Runtime, call: Arguments) -> Value:
    source = call.get(0)
    if isinstance(source, Object) and not isinstance(source, Array | Keyed) and "length" in source.properties:
        charge(rt, length := max(0, as_integer(source.properties["length"])))
        items = [rt.get(source, str(index)) for index in range(length)]
    else:
        items = rt.elements(source)
    if call.get(1) is not UNDEFINED:
        items = [_like(it, apply_to(rt, call, call.get(1), it, index)) for index, it in _indexed(items)]
    return new_array(rt, call, items)


@models.model("Array")
def _construct(rt: Runtime, call: Arguments) -> Value:
    if len(call.values) == 1 and (is_number(call.get(0)) or isinstance(call.get(0), Opaque)):
        raise Inexact  # it has holes
    return new_array(rt, call, given(call))


models.model("Array.of")(lambda rt, call: new_array(rt, call, given(call)))
