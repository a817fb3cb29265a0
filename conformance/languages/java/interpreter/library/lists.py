"""Lists, sets, arrays, streams and optionals. A stream is worked out at once."""

from conformance.languages.java.interpreter.expressions import truth
from conformance.languages.java.interpreter.library.texts import joined
from conformance.languages.java.interpreter.objects import Objects
from conformance.languages.java.interpreter.values import (
    Call,
    Function,
    Instance,
    Items,
    Opaque,
    TypeName,
    Value,
    flagged,
    is_open,
    merged,
)

_LISTS = {"List", "ArrayList", "LinkedList", "CopyOnWriteArrayList", "ArrayDeque", "Vector", "ImmutableList"}
_SETS = {"Set", "HashSet", "LinkedHashSet", "TreeSet", "CopyOnWriteArraySet", "EnumSet", "ImmutableSet"}
_KINDS = (
    dict.fromkeys(_LISTS | {"Arrays", "Collections", "Lists"}, "list")
    | dict.fromkeys(_SETS, "set")
    | dict.fromkeys(("Stream", "StreamSupport", "Flux"), "stream")
    | dict.fromkeys(("JsonArray", "JSONArray"), "node")
    | {"Optional": "optional"}
)
_OF = {"of", "asList", "singleton", "singletonList", "just", "empty", "emptyList", "emptySet", "newArrayList"}
_COPIES = {"copyOf", "stream", "fromIterable", "concat", "unmodifiableCollection"} | {
    f"{how}{kind}" for how in ("unmodifiable", "synchronized") for kind in ("List", "Set")
}
_CONVERSIONS = {
    **dict.fromkeys(
        ("stream", "parallelStream", "orderedStream", "sorted", "spliterator", "boxed"), "stream"
    ),
    **dict.fromkeys(("toList", "build", "clone", "deepCopy"), "list"),
    **dict.fromkeys(("iterator", "elements"), "iterator"),
    "toArray": "array",
    "distinct": "set",
}
_CHANGES = ("add", "remove", "retain", "clear", "set", "replace", "insert", "poll", "pop", "push", "put")
_COLLECTOR = "java.util.stream.Collectors"


def answer(run: Objects, call: Call) -> Value | None:
    if call.type:
        return _static(run, call)
    data = call.receiver.data
    if not isinstance(data, Items):
        return None
    found = (_optional(run, call, data) if data.kind == "optional" else None) or _changed(run, call, data)
    found = found or _asked(run, call, data) or _streamed(run, call, data)
    if found is None and call.name.startswith(_CHANGES):
        data.values = [flagged(each, True) for each in run.elements(call.receiver)]
        run.spoil([call.receiver], call.site)
    return found


def _static(run: Objects, call: Call) -> Value | None:
    owner, name, given, site = call.type.rpartition(".")[2], call.name, call.arguments, call.site
    if call.type == _COLLECTOR:
        made = Instance(_COLLECTOR, run.clock, constant=name)
        run.set_field(made, "given", run.items(site, given))
        return site.of(made)
    match owner, name, call.given:
        case "EnumSet", "allOf" | "noneOf", [TypeName(enum)]:
            return run.items(
                site, run.constants_of(run.names.classes[enum]) if name == "allOf" else [], "set"
            )
        case "IntStream", "range", [int(start), int(end)]:
            run.spend(max(end - start, 0))
            return run.items(site, map(site.of, range(start, end)), "stream")
        case "ConcurrentHashMap", "newKeySet", _:
            return run.items(site, [], "set")
    if (kind := _KINDS.get(owner)) is None:
        return None
    if name == "addAll" or (name in _OF and len(given) == 1):
        last = given[-1].data
        if (isinstance(last, Items) and last.kind == "array") or getattr(last, "type", "") == "[]":
            given = [*given[:-1], *run.elements(given[-1])]
    if name == "addAll" and isinstance(target := given[0].data, Items):
        run.extend(target, given[1:])
    elif name in _OF or name == "builder":
        return run.items(site, given, "builder" if name == "builder" else kind)
    elif name == "ofNullable":
        present = [flagged(it, is_open(it.data)) for it in given if it.data is not None]
        return run.items(site, present, kind)
    elif name == "new" or name in _COPIES:
        sources = given if name == "concat" else given[:1]
        copied = (each for each in sources if not isinstance(each.data, int | Function))
        sized = name == "new" and given and given[0].site.node.text_of("name") == "size"
        sized = sized or (name == "new" and given and given[0].site.node.kind == "binary_expression")
        return run.items(site, [] if sized else [it for each in copied for it in run.elements(each)], kind)
    return None


def _optional(run: Objects, call: Call, data: Items) -> Value | None:
    held = [flagged(each, False) for each in data.values]
    match call.name:
        case "get" | "orElseThrow" | "getObject" | "getIfAvailable":
            return merged(held, call.site)
        case "orElse" | "orElseGet":
            if not any(not each.maybe for each in data.values):
                other = call.arguments[0]
                held.append(other if call.name == "orElse" else run.apply(other, [], call.site))
            return merged(held, call.site)
    return None


def _changed(run: Objects, call: Call, data: Items) -> Value | None:
    given, site = call.arguments, call.site
    match call.name, call.given:
        case ("add" | "addLast" | "addFirst" | "put" | "offer" | "addIfAbsent", [_]) | ("add", [int(), _]):
            is_new = data.kind != "set" or all(each.data != given[-1].data for each in data.values)
            run.extend(data, given[-1:])
            if call.name == "addFirst" or len(given) == 2:
                data.values.insert(given[0].data if len(given) == 2 else 0, data.values.pop())
            if data.kind not in ("node", "builder"):
                return site.of(is_new) if is_new or data.is_certain else site.opaque()
        case "addAll", [_]:
            run.extend(data, run.elements(given[0]))
        case "addObject", []:
            run.extend(data, [made := run.table(site, kind="node")])
            return made
        case "set", [int(index), _]:
            old = data.values[index]
            data.values[index] = merged([old, given[1]], site) if run.in_doubt(data.born) else given[1]
        case "clear", [] if not run.in_doubt(data.born):
            data.values = []
        case "removeIf", [_]:
            kept = _filtered(run, call, False)
            data.values = [flagged(it, True) for it in data.values] if run.in_doubt(data.born) else kept
        case "sort", _:
            pass
        case _:
            return None
    return call.receiver


def _asked(run: Objects, call: Call, data: Items) -> Value | None:
    site = call.site
    if call.name not in (
        "isEmpty",
        "isPresent",
        "hasNext",
        "size",
        "count",
        "get",
        "getFirst",
        "next",
        "contains",
    ):
        return None
    run.spend(len(data.values) // 20)
    match call.name, call.given:
        case "isEmpty" | "isPresent", [] if not data.values or any(not it.maybe for it in data.values):
            return site.of(bool(data.values) != (call.name == "isEmpty"))
        case "hasNext", [] if not data.values or not data.values[0].maybe:
            return site.of(bool(data.values))
        case "next", []:
            return flagged(data.values.pop(0), False) if data.is_certain else None
        case "size" | "count", [] if data.is_certain:
            return site.of(len(data.values))
        case "get", [int(index)] if data.is_certain and index >= 0:
            return data.values[index]
        case "getFirst", [] if data.is_certain:
            return data.values[0]
        case "contains", [wanted] if not is_open(wanted):
            possible = [each for each in data.values if is_open(each.data) or each.data == wanted]
            if not possible or any(not each.maybe and not is_open(each.data) for each in possible):
                return site.of(bool(possible))
    return None


def mapped(run: Objects, call: Call, function: Value, values: list[Value]) -> list[Value]:
    results = []
    for each in values:
        with run.perhaps(each.maybe):
            results.append(flagged(run.apply(function, [flagged(each, False)], call.site), each.maybe))
    return results


def _filtered(run: Objects, call: Call, wanted: bool) -> list[Value]:
    values = run.elements(call.receiver)
    answers = map(truth, mapped(run, call, call.arguments[0], values))
    return [
        flagged(each, each.maybe or known is None)
        for each, known in zip(values, answers, strict=True)
        if known in (None, wanted)
    ]


def _streamed(run: Objects, call: Call, data: Items) -> Value | None:
    site, given = call.site, call.arguments
    kind = "optional" if data.kind == "optional" else "stream"
    if call.name in _CONVERSIONS:
        return run.items(site, data.values, "node" if call.name == "deepCopy" else _CONVERSIONS[call.name])
    match call.name:
        case "forEach" | "forEachOrdered" | "forEachRemaining" | "ifPresent" | "ifAvailable" | "peek":
            mapped(run, call, given[0], run.elements(call.receiver))
            return call.receiver
        case "map" | "mapToObj":
            results = mapped(run, call, given[0], run.elements(call.receiver))
            return run.items(site, (it for it in results if it.data is not None or kind == "stream"), kind)
        case "flatMap":
            groups = mapped(run, call, given[0], run.elements(call.receiver))
            found = (flagged(it, it.maybe or each.maybe) for each in groups for it in run.elements(each))
            return run.items(site, found, kind)
        case "filter":
            return run.items(site, _filtered(run, call, True), kind)
        case "anyMatch" | "noneMatch":
            kept = _filtered(run, call, True)
            if not kept or any(not each.maybe for each in kept):
                return site.of(bool(kept) == (call.name == "anyMatch"))
        case "findFirst" | "findAny" if data.is_certain:
            return run.items(site, data.values[:1], "optional")
        case "collect" if not isinstance(given[0].data, Opaque) and len(given) == 1:
            return _collected(run, call, given[0].data)
    return None


def _collected(run: Objects, call: Call, collector: Instance) -> Value | None:
    values, how = run.elements(call.receiver), collector.constant
    given = run.elements(collector.get("given") or call.site.opaque())
    if how.endswith(("List", "Set", "Collection")):
        return run.items(call.site, values, "set" if how.endswith("Set") else "list")
    if how.endswith("Map"):
        keys, held = (mapped(run, call, each, values) for each in given[:2])
        return run.table(call.site, zip(keys, held, strict=True))
    if how == "joining":
        return joined(
            run, call, [*given[1:2], joined(run, call, values, given[0].data if given else ""), *given[2:]]
        )
    return None
