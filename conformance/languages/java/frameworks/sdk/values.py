"""The values that the official SDK's records are given: texts, JSON and the records' own fields."""

import json
from typing import Any

from conformance.languages.java.frameworks.sdk.expressions import NEW, Expr, Resolver
from conformance.languages.java.interpreter.constants import binary
from conformance.languages.java.syntax.literals import literal
from conformance.model.facts import Text, Unknown

SCHEMA = "io.modelcontextprotocol.spec.McpSchema"
Fields = dict[str, Expr]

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
_DATA_RECORDS = {
    f"{SCHEMA}.{record}{way}": record
    for record in ("JsonSchema", "ToolAnnotations", "Annotations", "Icon")
    for way in ("", ".builder", ".Builder")
}
_EMPTY_MAPS = {
    f"java.util.{name}" for name in ("HashMap", "LinkedHashMap", "TreeMap", "Collections.emptyMap")
}
_MAX_DEPTH = 30


def unknown(expr: Expr) -> Unknown:
    return Unknown(expr.frame.owner.file.quote(expr.node))


def fields_of(resolver: Resolver, expr: Expr, record: str) -> Fields | None:
    """What a constructor or a builder is given; None if that cannot be followed."""
    start, *links = resolver.chain(expr)
    callee, given = resolver.callee(start), start.arguments
    shapes: tuple[str, ...] = ()
    if callee == f"{SCHEMA}.{record}":
        shapes, links = _CONSTRUCTORS[record], []
    elif callee in (f"{SCHEMA}.{record}.builder", f"{SCHEMA}.{record}.Builder"):
        shapes = ("", *_BUILDERS.get(record, ()))
    for shape in map(str.split, shapes):
        if len(shape) == len(given):
            return dict(zip(shape, given, strict=True)) | setters(links)
    return None


def setters(links: list[Expr]) -> Fields:
    return {link.name: link.arguments[-1] for link in links if link.arguments}


def text_of(resolver: Resolver, expr: Expr | None) -> Text:
    value = value_of(resolver, expr) if expr else None
    return unknown(expr) if expr and not isinstance(value, str | None) else value


def value_of(resolver: Resolver, expr: Expr, depth: int = 0) -> Any:
    """A JSON value, with Unknown for each part that cannot be worked out."""
    if depth > _MAX_DEPTH:
        return unknown(expr)
    expr, depth = resolver.follow(expr), depth + 1
    node = expr.node
    if node.kind == "null_literal":
        return None
    if node.kind == "binary_expression":
        return _sum(resolver, expr, depth)
    if (constant := literal(node)) is not None:
        return constant
    if (items := resolver.elements(expr)) is not None:
        return [value_of(resolver, item, depth) for item in items]
    if node.kind == "field_access" and resolver.type_of(expr) == f"{SCHEMA}.Role.{node.text_of('field')}":
        return node.text_of("field").lower()
    record = _DATA_RECORDS.get(resolver.callee(resolver.chain(expr)[0]))
    if record and (fields := fields_of(resolver, expr, record)) is not None:
        values = {key: value_of(resolver, each, depth) for key, each in fields.items()}
        return {"$defs" if key == "defs" else key: each for key, each in values.items() if each is not None}
    if (pairs := _entries(resolver, expr)) is not None:
        keys = [value_of(resolver, key, depth) for key, _ in pairs]
        if all(isinstance(key, str) for key in keys):
            return {key: value_of(resolver, pair[1], depth) for key, pair in zip(keys, pairs, strict=True)}
    return unknown(expr)


def _sum(resolver: Resolver, expr: Expr, depth: int) -> Any:
    steps, node = [], expr.node
    while node.kind == "binary_expression":
        steps.append(node)
        node = node.children[0]
    value = value_of(resolver, expr.at(node), depth)
    for step in reversed(steps):
        right = value_of(resolver, expr.at(step.children[-1]), depth)
        if not isinstance(value, str | int | float) or not isinstance(right, str | int | float):
            return unknown(expr)
        value = binary(step.text_of("operator"), value, right)
    return unknown(expr) if value is None else value


def _entries(resolver: Resolver, expr: Expr) -> list[list[Expr]] | None:
    start, *links = resolver.chain(expr)
    callee, given = resolver.callee(start), start.arguments
    if callee in ("java.util.Map.of", "java.util.Collections.singletonMap"):
        pairs = [given[rank : rank + 2] for rank in range(0, len(given), 2)]
    elif callee == "java.util.Map.ofEntries":
        entries = map(resolver.follow, given)
        pairs = [each.arguments if resolver.callee(each) == "java.util.Map.entry" else [] for each in entries]
    elif (
        callee in _EMPTY_MAPS
        and not given
        and not (start.node.kind == NEW and start.node.of_kind("class_body"))
    ):
        pairs = []
    else:
        return None
    pairs += [link.arguments if link.name == "put" else [] for link in links]
    return pairs if all(len(pair) == 2 for pair in pairs) else None


def schema_of(resolver: Resolver, expr: Expr) -> Any:
    """A schema, written as a value or as JSON text."""
    source = resolver.follow(expr)
    if source.name == "readValue" and len(source.arguments) == 2:
        source = source.arguments[0]
    value = value_of(resolver, source)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return unknown(expr)


def described_at(resolver: Resolver, schema: Expr, argument: str) -> Expr | None:
    """Where a schema made of maps describes an argument."""
    found: Expr | None = schema
    for key in ("properties", argument, "description"):
        if found is None:
            break
        fields = fields_of(resolver, found, "JsonSchema")
        entries = _entries(resolver, found) or ()
        found = (
            fields.get(key) if fields else next((v for k, v in entries if text_of(resolver, k) == key), None)
        )
    return found


def is_known(value: Any) -> bool:
    pending = [value]
    for each in pending:
        pending += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()
    return not any(isinstance(each, Unknown) for each in pending)
