"""The official SDK's records and specifications, as their constructors and builders make them."""

from conformance.languages.java.interpreter.state import State
from conformance.languages.java.interpreter.values import Call, Cell, Either, Instance, Table, Value

SCHEMA = "io.modelcontextprotocol.spec.McpSchema"
SERVER = "io.modelcontextprotocol.server"
KINDS = ("Tool", "Resource", "ResourceTemplate", "Prompt")
FEATURES = ("McpServerFeatures", "McpStatelessServerFeatures")
WRAPPERS = {
    f"{mode}{kind}{suffix}": kind
    for mode in ("Sync", "Async")
    for kind in KINDS
    for suffix in ("Specification", "Registration")
}
SPECIFICATIONS = {f"{SERVER}.{each}.{name}": kind for each in FEATURES for name, kind in WRAPPERS.items()}
Fields = dict[str, Value]

# Each record's constructors. They changed between releases, but no two have the same arity.
_CONSTRUCTORS = {
    "Tool": (
        "name description inputSchema",
        "name description inputSchema annotations",
        "name description inputSchema outputSchema annotations",
        "name title description inputSchema outputSchema annotations",
        "name title description inputSchema outputSchema annotations meta",
        "name title description inputSchema outputSchema annotations meta icons",
    ),
    "Resource": (
        "uri name description mimeType annotations",
        "uri name description mimeType size annotations",
        "uri name title description mimeType size annotations",
        "uri name title description mimeType size annotations meta",
        "uri name title description mimeType size annotations meta icons",
    ),
    "ResourceTemplate": (
        "uriTemplate name description mimeType annotations",
        "uriTemplate name title description mimeType annotations",
        "uriTemplate name title description mimeType annotations meta",
        "uriTemplate name title description mimeType annotations meta icons",
    ),
    "Prompt": (
        "name description arguments",
        "name title description arguments",
        "name title description arguments meta",
        "name title description arguments meta icons",
    ),
    "PromptArgument": ("name description required", "name title description required"),
    "JsonSchema": (
        "type properties required additionalProperties",
        "type properties required additionalProperties $defs definitions",
    ),
    "ToolAnnotations": ("title readOnlyHint destructiveHint idempotentHint openWorldHint returnDirect",),
    "Annotations": ("audience priority", "audience priority lastModified"),
    "Icon": ("src mimeType sizes theme",),
}
_BUILDERS = {
    "Tool": ("name", "name inputSchema", "name mapper inputSchema"),
    "Resource": ("uri name",),
    "ResourceTemplate": ("uriTemplate name",),
    "Prompt": ("name",),
    "PromptArgument": ("name",),
    "Icon": ("src",),
}
RECORDS = frozenset(_CONSTRUCTORS)
_TYPES = {f"{SCHEMA}.{record}": record for record in RECORDS}
_BUILDER = ".Builder"
# A specification's parts, whatever its kind and release call them.
_PARTS = dict.fromkeys(("tool", "resource", "resourceTemplate", "prompt"), "record") | dict.fromkeys(
    ("call", "callHandler", "readHandler", "promptHandler"), "handler"
)


def answer(run: State, call: Call) -> Value | None:
    data = call.receiver.data
    type_ = (call.type or (data.type if isinstance(data, Instance) else "")).removesuffix(_BUILDER)
    if type_ not in _TYPES and type_ not in SPECIFICATIONS:
        return None
    if call.type:
        return _start(run, call, type_)
    name = _PARTS.get(call.name, call.name) if type_ in SPECIFICATIONS else call.name
    if not data.type.endswith(_BUILDER):
        is_part = (
            name == "record"
            or name == "handler"
            or name in " ".join(_CONSTRUCTORS.get(_TYPES.get(type_, ""), ())).split()
        )
        return (data.get(name) or call.site.of(None)) if is_part else None
    if call.name == "build":
        return _made(run, call, type_, fields_in(data))
    if call.arguments:
        run.set_field(data, name, call.arguments[-1])
    return call.receiver


def _start(run: State, call: Call, type_: str) -> Value | None:
    given = call.arguments
    if call.name == "builder" or (call.name == "new" and call.type.endswith(_BUILDER)):
        type_, shapes = type_ + _BUILDER, ("", *_BUILDERS.get(_TYPES.get(type_, ""), ()))
    elif call.name != "new":
        return None
    elif type_ in SPECIFICATIONS:
        shapes = ("record handler",)
        given = (
            [given[0], *[each for each in given[1:] if each.data is not None][-1:]]
            if len(given) == 3
            else given
        )
    else:
        shapes = _CONSTRUCTORS[_TYPES[type_]]
    shape = next((each for each in map(str.split, shapes) if len(each) == len(given)), None)
    return None if shape is None else _made(run, call, type_, dict(zip(shape, given, strict=True)))


def _made(run: State, call: Call, type_: str, fields: Fields) -> Value:
    made = Instance(type_, run.clock)
    for name, value in fields.items():
        run.set_field(made, name, value)
    return call.site.of(made)


def by_name(run: State, value: Value | None, record: str) -> list[Value | None]:
    """The record, once for each name that it may have."""
    fields = fields_of(value, record) or {}
    if not value or "name" not in fields or not isinstance(fields["name"].data, Either):
        return [value]
    variants = (fields | {"name": each} for each in fields["name"].data.options if each.data is not None)
    cells = ({key: Cell(it, run.clock) for key, it in each.items()} for each in variants)
    return [value.site.of(Instance(f"{SCHEMA}.{record}", run.clock, fields=each)) for each in cells]


def fields_in(record: Instance) -> Fields:
    return {name: cell.value for name, cell in record.fields.items() if cell.value}


def fields_of(value: Value | None, record: str) -> Fields | None:
    """None unless the value is known to be that record."""
    data = value.data if value else None
    if isinstance(data, Table) and data.kind == "node" and data.is_certain:  # read from JSON
        return {str(key).lstrip("_"): each for key, (_, each) in data.entries.items()}
    return fields_in(data) if isinstance(data, Instance) and data.type == f"{SCHEMA}.{record}" else None
