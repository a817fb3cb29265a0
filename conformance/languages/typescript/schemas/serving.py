"""What each SDK lists for the schema that it is given."""

from typing import Any, Literal

from msgspec import Struct

from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Object,
    Opaque,
    Place,
    Runtime,
    Value,
)
from conformance.languages.typescript.schemas.arguments import arguments_of
from conformance.languages.typescript.schemas.converters import document_3, document_4, in_sdk_1
from conformance.languages.typescript.schemas.documents import (
    Document,
    common,
    from_value,
    object_of,
    plain,
    unknown_at,
    unread,
)
from conformance.languages.typescript.schemas.methods import fields_of
from conformance.languages.typescript.schemas.nodes import NEWEST, Release, Zod, entries, release_of
from conformance.languages.typescript.schemas.validation import accepts
from conformance.model.facts import Argument, Schema, Unknown
from conformance.model.spans import Span

_SPLITS_PIPES = (1, 20)
_TAKES_SCHEMAS = (1, 22)  # and not only raw shapes
_TAKES_ZOD_4 = (1, 23)
_REFUSES_JSON_SCHEMA = (1, 28)

TrapCause = Literal[
    "no-arguments",  # it is served without a word as an object with no properties; detail: its kind
    "zod-4-unread",  # the same, because this release of the SDK knows only zod 3
    "not-json",  # the listing fails; detail: the kind that JSON Schema cannot express, such as `date`
    "not-an-object",  # the listing fails; detail: its kind
    "zod-3",  # the listing fails, because the SDK knows only zod 4
    "mixed-versions",  # this and the rest: registration throws
    "zod-3-shape",
    "raw-shape",
    "json-schema",
]


class Dialect(Struct, frozen=True):
    sdk: Literal["v1", "v2", "fastmcp", "plain"]  # plain: as a handler of the low level gives it
    version: str | None = None  # of the SDK, as locked or declared
    use: Literal["input", "output", "prompt"] = "input"


class Trap(Struct, frozen=True):
    """A certain fault in what is given as a schema."""

    cause: TrapCause
    location: Span
    detail: str = ""

    @property
    def effect(self) -> Literal["empty", "listing-fails", "throws"]:
        if self.cause in ("no-arguments", "zod-4-unread"):
            return "empty"
        return "listing-fails" if self.cause in ("not-json", "not-an-object", "zod-3") else "throws"


class ServedSchema(Struct, frozen=True):
    schema: Schema | Unknown | None  # None: an output schema that is left out
    arguments: tuple[Argument, ...] | Unknown
    trap: Trap | None = None


_Outcome = tuple[Any, Trap | None]


def is_schema(value: Value) -> bool:
    return isinstance(value, Zod)


def is_raw_shape(value: Value) -> bool:
    """Whether it is an object that holds a schema, such as `{city: z.string()}`."""
    return type(value) is Object and any(
        is_schema(option) for it in value.properties.values() for option in getattr(it, "options", (it,))
    )


def served(rt: Runtime, value: Value, dialect: Dialect, place: Place | None = None) -> ServedSchema:
    """`place` is the expression that gave the value. An undefined value stands for no schema at all."""
    place = place or getattr(value, "place", None)
    document, trap = _listed(rt, value, dialect, place)
    return ServedSchema(plain(document), () if document is None else arguments_of(document, place), trap)


def _trap(cause: TrapCause, place: Place | None, detail: str = "") -> Trap | None:
    return Trap(cause, place.span, detail) if place else None


def _nothing(dialect: Dialect) -> Document | None:
    if dialect.use == "output":
        return None
    result = Document(type="object", properties=Document())
    return _strict(result) if dialect.sdk == "fastmcp" else result


def _listed(rt: Runtime, value: Value, dialect: Dialect, place: Place | None) -> _Outcome:
    unknown = unknown_at(place)
    if value is UNDEFINED or value is None:
        return _nothing(dialect), None
    if dialect.sdk == "plain" or isinstance(value, Opaque):
        return from_value(rt, value, place), None
    if not isinstance(value, Zod):
        return _of_shape(rt, value, dialect, place)
    if value.kind == "json schema":
        document = from_value(rt, value.value, place)
        if dialect.sdk == "v1" or not isinstance(document, Document):
            return unknown, None
        return _finished(document, value, dialect)
    return _of_schema(rt, value, dialect, is_shape=False)


def _of_shape(rt: Runtime, shape: Value, dialect: Dialect, place: Place | None) -> _Outcome:
    unknown = unknown_at(place)
    found, is_open = entries(rt, shape)
    if (found or is_open) and not is_raw_shape(shape):
        if not is_open and all(isinstance(it.value, Opaque) for it in found.values()):
            return unknown, None
        is_json = not is_open and isinstance(getattr(found.get("type"), "value", None), str)
        refuses = dialect.sdk != "v1" or (release_of(dialect.version) or (1, 0)) >= _REFUSES_JSON_SCHEMA
        return unknown, _trap("json-schema", place) if is_json and refuses else None
    if dialect.sdk == "fastmcp":
        return unknown, _trap("raw-shape", place)
    releases = {it.value.release for it in found.values() if is_schema(it.value)}
    majors = {it[0] for it in releases if it}
    if dialect.sdk == "v2" and 3 in majors:
        return unknown, _trap("zod-3-shape", place)
    if len(majors) > 1:
        return unknown, None if _is_old(dialect) else _trap("mixed-versions", place)
    empty = (3, NEWEST) if _is_old(dialect) else (4, NEWEST)
    schema = Zod("object", next(iter(releases - {None}), None) if found else empty, place)
    schema.fields, schema.has_unread_fields = fields_of(rt, schema, shape)
    return _of_schema(rt, schema, dialect, is_shape=True)


def _is_old(dialect: Dialect, release: Release = _TAKES_ZOD_4) -> bool:
    return dialect.sdk == "v1" and (release_of(dialect.version) or release) < release


def _of_schema(rt: Runtime, schema: Zod, dialect: Dialect, is_shape: bool) -> _Outcome:
    majors = schema.majors
    if not schema.release and (dialect.sdk == "v2" or _is_old(dialect)):
        majors = (4,) if dialect.sdk == "v2" else (3,)  # the only one that the SDK works with
    if schema.kind == "unread" or (_is_old(dialect, _TAKES_SCHEMAS) and not is_shape):
        return unknown_at(schema.place), None
    (first, trap), *others = (_in_version(rt, schema, dialect, major) for major in majors)
    for second, other in others:
        first, trap = common(first, second, unknown_at(schema.place)), trap if trap == other else None
    return first, trap


def _in_version(rt: Runtime, schema: Zod, dialect: Dialect, major: int) -> _Outcome:
    side = "output" if dialect.use == "output" else "input"
    refused = None
    if dialect.sdk == "v1":
        core = schema
        while major == 4 and core.kind in ("refine", "brand"):
            core = core.inner
        if core.kind == "unread":
            return unknown_at(core.place), None
        if core.kind != "object":
            return _nothing(dialect), _trap(
                "no-arguments", schema.place, core.kind
            ) if side == "input" else None
        if dialect.use == "prompt":
            return _prompt(rt, core, major, dialect), None
        if _is_old(dialect) and major == 4:
            return unknown_at(schema.place), _trap("zod-4-unread", schema.place)
        document, refused = in_sdk_1(rt, schema, major, "all" if _is_old(dialect, _SPLITS_PIPES) else side)
    elif major == 4:
        is_input = side == "input" or dialect.sdk == "fastmcp"
        document, refused = document_4(rt, schema, is_input=is_input, is_draft_7=dialect.sdk == "fastmcp")
    elif dialect.sdk == "v2":
        return unknown_at(schema.place), _trap("zod-3", schema.place)
    else:
        document = document_3(rt, schema)
    if refused:
        return document, _trap("not-json", refused.place, refused.kind)
    return _finished(document, schema, dialect)


def _finished(document: Document, schema: Zod, dialect: Dialect) -> _Outcome:
    if dialect.sdk == "v2" and dialect.use == "output":
        if "type" not in document:
            document["type"] = unknown_at(schema.place)
        return document, None
    if dialect.sdk == "v2" and not document.unread:
        document.setdefault("type", "object")
    kind = document.get("type", document.unread)
    is_wrong = kind != "object" and not isinstance(kind, Unknown) and dialect.use != "output"
    trap = _trap("not-an-object", schema.place, schema.kind) if is_wrong else None
    return _strict(document) if dialect.sdk == "fastmcp" else document, trap


def _strict(document: Document) -> Document:
    """fastmcp closes an object, and each object among its properties."""
    document["additionalProperties"] = False
    if isinstance(properties := document.get("properties"), Document):
        for inner in properties.values():
            if isinstance(inner, Document) and inner.get("type") == "object":
                _strict(inner)
    return document


def _prompt(rt: Runtime, schema: Zod, major: int, dialect: Dialect) -> Document:
    """SDK 1 asks each field itself, and so sees only what its last method left on it."""
    made: dict[str, Document] = {}
    optional: dict[str, bool | None] = {}
    for name, entry in schema.fields.items():
        field = entry.value
        said = {
            key: it for key, it in field.meta[major].items() if key == "description" and not field.is_mini
        }
        made[name] = (unread(field.place) if field.kind == "unread" else Document(type="string")).annotate(
            rt, said
        )
        while major == 4 and field.kind in ("refine", "brand"):
            field = field.inner
        if major == 3 or _is_old(dialect):
            optional[name] = accepts(rt, field, UNDEFINED, major)
        else:
            optional[name] = None if field.kind == "unread" else field.kind == "optional"
    return object_of(schema, made, optional)
