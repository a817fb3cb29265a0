"""Maps, and the trees of Jackson, Gson and org.json."""

from conformance.languages.java.interpreter.objects import Objects
from conformance.languages.java.interpreter.trees import parsed
from conformance.languages.java.interpreter.values import (
    Call,
    Function,
    Instance,
    Items,
    Json,
    Table,
    Value,
    flagged,
    is_constant,
    is_open,
    key_of,
    merged,
)
from conformance.languages.java.symbols.names import Type

_MAPS = {"Map", "HashMap", "LinkedHashMap", "TreeMap", "ConcurrentHashMap", "EnumMap", "ImmutableMap"} | {
    "ConcurrentSkipListMap",
    "Collections",
}
_NODES = {"JsonObject", "JSONObject"}
_ORDERS = ("String.CASE_INSENSITIVE_ORDER", "Comparator.")
_ENTRY = "java.util.Map.Entry"
_PARSES = {"readTree", "readValue", "fromJson", "parseString", "convertValue", "valueToTree", "treeToValue"}
_WRITES = {"writeValueAsString", "toJson"}
_CHANGES = ("put", "remove", "retain", "clear", "set", "replace", "merge", "compute", "with", "add")


def answer(run: Objects, call: Call) -> Value | None:
    data, site = call.receiver.data, call.site
    if isinstance(data, Table | Items) and data.kind == "node":
        if call.name in ("toString", "toPrettyString"):
            return site.of(Json(call.receiver))
        if call.name in ("isObject", "isArray"):
            return site.of(isinstance(data, Table) == (call.name == "isObject"))
    if isinstance(data, Table):
        return _changed(run, call, data) or _asked(run, call, data)
    if isinstance(data, Instance) and data.type == _ENTRY:
        return data.get(call.name)
    match call.name, call.given:
        case "createObjectNode" | "objectNode", []:
            return run.table(site, kind="node")
        case "createArrayNode" | "arrayNode", []:
            return run.items(site, [], "node")
        case name, [first, *_] if name in _PARSES and not isinstance(first, Instance):
            return _bound(run, call, parsed(run, call.arguments[0]))
        case name, [_] if name in _WRITES:
            return site.of(Json(call.arguments[0]))
    return _static(run, call) if call.type else None


def _bound(run: Objects, call: Call, tree: Value) -> Value | None:
    """The tree as the type that is asked for: `X.class`, or a `TypeReference<X>`."""
    if len(call.arguments) < 2:
        return tree
    site = call.arguments[-1].site
    written = next((it for it in site.node.walk() if it.kind in ("class_literal", "type_arguments")), None)
    if written is None or not written.children:
        return None
    return _as_type(run, tree, run.names.type(written.children[0], site.scope.owner))


def _as_type(run: Objects, tree: Value, wanted: Type) -> Value:
    data, site, owner = tree.data, tree.site, run.names.classes.get(wanted.name)
    run.spend()
    if owner and isinstance(data, Table) and data.is_certain and not owner.abstract:
        fields = [each for each in owner.fields.values() if not run.is_static(owner, each)]
        given = {
            each.name: _as_type(run, data.entries[each.name][1], run.names.type_of(each, owner))
            if each.name in data.entries
            else site.opaque()  # an annotation or a naming strategy may give it another key
            for each in fields
        }
        made = run.construct(owner, list(given.values()) if owner.kind == "record" else [], site)
        for name, value in given.items():
            run.set_field(made.data, name, value)
        return made
    if owner:
        return site.opaque(wanted.name)
    if wanted.arguments and wanted.arguments[-1].name != "java.lang.Object":
        inner = wanted.arguments[-1]
        if isinstance(data, Items):
            found = (flagged(_as_type(run, it, inner), it.maybe) for it in data.values)
            return run.items(site, found, "array" if wanted.name == "[]" else "list")
        if isinstance(data, Table) and data.is_certain:
            return run.table(site, ((key, _as_type(run, it, inner)) for key, it in run.pairs(tree)))
    return tree


def _entry(run: Objects, key: Value, value: Value) -> Value:
    made = Instance(_ENTRY, run.clock)
    run.set_field(made, "getKey", key)
    run.set_field(made, "getValue", flagged(value, False))
    return Value(made, key.site, value.maybe)


def _is_no_copy(call: Call, owner: str) -> bool:
    """It is given its keys' class, or their order."""
    written = call.arguments[0].site.unknown.source
    return owner == "EnumMap" or isinstance(call.given[0], Function) or written.startswith(_ORDERS)


def _static(run: Objects, call: Call) -> Value | None:
    owner, given, site = call.type.rpartition(".")[2], call.arguments, call.site
    if owner not in _MAPS | _NODES:
        return None
    kind = "node" if owner in _NODES else "map"
    match call.name:
        case "of" | "singletonMap" | "emptyMap":
            return run.table(site, zip(given[::2], given[1::2], strict=True))
        case "entry":
            return _entry(run, given[0], given[1])
        case "ofEntries":
            pairs = [(each.data.get("getKey"), each.data.get("getValue")) for each in given]
            return run.table(site, pairs)
        case "new" if not given or isinstance(given[0].data, int | float) or _is_no_copy(call, owner):
            return run.table(site, kind=kind)
        case "new" | "copyOf":
            return run.table(site, run.pairs(parsed(run, given[0])), kind)
        case "unmodifiableMap" | "synchronizedMap":
            return given[0]
    return None


def _changed(run: Objects, call: Call, data: Table) -> Value | None:
    given, site = call.arguments, call.site
    old = data.entries.get(key_of(given[0])) if given else None
    match call.name, len(given):
        case "put" | "set" | "add" | "addProperty" | "putPOJO" | "putIfAbsent", 2:
            if not (old and call.name == "putIfAbsent"):
                run.put(data, given[0], given[1])
            if data.kind == "node":
                return call.receiver
            return _lookup(call, old, site.of(None))
        case "merge", 3:
            made = run.apply(given[2], [old[1], given[1]], site) if old else given[1]
        case "putAll" | "setAll", 1:
            for key, value in run.pairs(given[0]):
                run.put(data, key, value)
            return call.receiver
        case ("computeIfAbsent", 2) | ("with" | "withObject" | "withArray", 1) if old:
            return flagged(old[1], False)
        case "computeIfAbsent", 2:
            made = run.apply(given[1], given[:1], site)
        case "putObject" | "with" | "withObject", 1 if not str(given[0].data).startswith("/"):
            made = run.table(site, kind="node")
        case "putArray" | "withArray", 1:
            made = run.items(site, [], "node")
        case "putNull", 1:
            run.put(data, given[0], site.of(None))
            return call.receiver
        case "remove", 1 if is_constant(given[0].data) and not run.in_doubt(data.born):
            data.entries.pop(key_of(given[0]), None)
            return _lookup(call, old, site.of(None))
        case "clear", 0 if not run.in_doubt(data.born):
            data.entries.clear()
            return call.receiver
        case name, _ if name.startswith(_CHANGES):
            data.entries = {key_of(key): (key, flagged(it, True)) for key, it in run.pairs(call.receiver)}
            if name not in ("remove", "clear"):
                run.spoil([call.receiver], site)
            return site.opaque()
        case _:
            return None
    run.put(data, given[0], made)
    return made


def _lookup(call: Call, entry: tuple[Value, Value] | None, absent: Value) -> Value:
    if entry is None:
        return absent
    return merged([entry[1], absent], call.site) if entry[1].maybe else entry[1]


def _asked(run: Objects, call: Call, data: Table) -> Value | None:
    given, site = call.arguments, call.site
    match call.name:
        case "get" | "path" | "getOrDefault" | "containsKey" | "has" | "getAsJsonObject" | "getString" if (
            given
        ):
            entry = data.entries.get(key_of(given[0]))
            run.spend(0 if entry else len(data.entries) // 20)
            if is_open(given[0].data) or (entry is None and any(map(is_open, data.entries))):
                return None
            if call.name in ("containsKey", "has"):
                return None if entry and entry[1].maybe else site.of(entry is not None)
            return _lookup(call, entry, given[1] if len(given) > 1 else site.of(None))
        case "values":
            return run.items(site, (value for _, value in run.pairs(call.receiver)))
        case "keySet" | "fieldNames":
            return run.items(site, (flagged(key, it.maybe) for key, it in run.pairs(call.receiver)))
        case "entrySet" | "fields" | "properties":
            return run.items(site, (_entry(run, *pair) for pair in run.pairs(call.receiver)))
        case "forEach":
            for key, value in run.pairs(call.receiver):
                with run.perhaps(value.maybe):
                    run.apply(given[0], [key, flagged(value, False)], site)
            return call.receiver
        case "size" | "isEmpty" if all(not it.maybe for _, it in run.pairs(call.receiver)):
            return site.of(len(data.entries) if call.name == "size" else not data.entries)
        case "deepCopy" | "toMap":
            return run.table(site, run.pairs(call.receiver), data.kind)
    return None
