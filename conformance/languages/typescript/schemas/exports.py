"""What zod and its companions export, by the name of each function."""

from collections.abc import Callable

from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    UNDEFINED,
    Arguments,
    Array,
    Model,
    Object,
    Opaque,
    Run,
    Runtime,
    Value,
)
from conformance.languages.typescript.schemas import methods
from conformance.languages.typescript.schemas.converters import compatible_json_schema, zod_to_json_schema
from conformance.languages.typescript.schemas.formats import FORMATS
from conformance.languages.typescript.schemas.nodes import NEWEST, Written, Zod, entries, release_of, written

# It is given a blank schema of the right release, with the factory's name as its kind.
Factory = Callable[[Runtime, Zod, Arguments], Value]

_MAJOR_BY_MODULE = {"zod": None, "zod/v3": 3} | dict.fromkeys(
    ("zod/v4", "zod/mini", "zod/v4-mini", "zod/v4/mini", "zod/v4/core"), 4
)
_SCALARS = ("string", "number", "boolean", "bigint", "date")
_PLAIN = ("null", "undefined", "void", "any", "unknown", "never", "nan", "symbol", "function")


def _with_options(rt: Runtime, schema: Zod, options: Value) -> Zod:
    """zod 3 takes a description among the options of any factory."""
    if isinstance(options, Opaque):
        schema.meta[3] = {"description": Written(options)}
    elif type(options) is Object and (said := entries(rt, options)[0].get("description")):
        schema.meta[3] = {"description": said}
    return schema


def _plain(kind: str, *, is_coerced: bool = False) -> Factory:
    return lambda rt, it, arguments: _with_options(
        rt, it.changed(kind=kind, is_coerced=is_coerced), arguments.get(0)
    )


def _of_parts(count: int) -> Factory:
    def run(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
        schema.parts = tuple(schema.given(arguments.get(it), arguments.place) for it in range(count))
        return _with_options(rt, schema, arguments.get(count))

    return run


def _of_list(position: int) -> Factory:
    def run(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
        items = rt.elements(arguments.get(position))
        if any(one is ABSENT for it in items for one in getattr(it, "options", ())):
            return schema.changed(kind="unread")
        schema.parts = tuple(schema.given(it, arguments.place) for it in items)
        if isinstance(rest := arguments.get(position + 1), Zod):
            schema.rest = rest
        return _with_options(rt, schema, rest)

    return run


def _object(other_keys: str) -> Factory:
    def run(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
        if arguments.get(0) is not UNDEFINED:
            schema.fields, schema.has_unread_fields = methods.fields_of(rt, schema, arguments.get(0))
        return _with_options(rt, schema.changed(kind="object", other_keys=other_keys), arguments.get(1))

    return run


def _enum(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    if isinstance(given := arguments.get(0), Array):
        schema.value = list(given.items)
    else:
        found, is_open = entries(rt, given)
        # TypeScript maps each number of an enumeration back to its name.
        numbers = {rt.to_text(it.value) for it in found.values() if isinstance(it.value, int | float)}
        values = [it.value for key, it in found.items() if key not in numbers]
        schema.value = [Opaque(written(arguments, 0).place)] if is_open else values
    return _with_options(rt, schema, arguments.get(1))


def _literal(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    given = arguments.get(0)
    schema.value = list(given.items) if isinstance(given, Array) else [given]
    return _with_options(rt, schema, arguments.get(1))


def _record(rt: Runtime, schema: Zod, arguments: Arguments) -> Value:
    if isinstance(arguments.get(1), Zod | Opaque):
        return _of_parts(2)(rt, schema, arguments)
    schema.value = "no keys"  # which only zod 3 allows
    schema.parts = (schema.make("string", arguments.place), schema.given(arguments.get(0), arguments.place))
    return _with_options(rt, schema, arguments.get(1))


def _preprocess(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    schema.value, schema.parts = arguments.get(0), (schema.given(arguments.get(1), arguments.place),)
    return _with_options(rt, schema, arguments.get(2))


def _of_function(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    return schema.changed(value=arguments.get(0))


def _checked(kind: str, check: str) -> Factory:
    return lambda rt, it, arguments: methods.checked(it.changed(kind=kind), check, arguments)


def _method(method: methods.Method, needs: str = "") -> Factory:
    """The function that takes as its first argument the schema that the method is called on."""

    def run(rt: Runtime, blank: Zod, arguments: Arguments) -> Value:
        schema = blank.given(arguments.get(0), arguments.place)
        if needs and schema.kind != needs:
            return blank.changed(kind="unread")
        rest = Arguments(arguments.values[1:], arguments.place)
        rest.places = arguments.places[1:]
        return method(rt, schema, rest)

    return run


def _as_check(method: methods.Method) -> Factory:
    return lambda rt, it, arguments: method(rt, it.changed(kind="check"), arguments)


_FACTORIES: dict[str, Factory] = {
    **{it: _checked("check", it) for it in methods.CHECKS},
    **{it: _checked("string", it) for it in FORMATS},
    **{f"iso.{it}": _checked("string", it) for it in ("date", "time", "datetime", "duration")},
    **{it: _plain(it) for it in (*_SCALARS, *_PLAIN)},
    **{f"coerce.{it}": _plain(it, is_coerced=True) for it in _SCALARS},
    **{it: _of_parts(1) for it in ("array", "set", "optional", "nullable", "promise")},
    **{it: _of_parts(2) for it in ("map", "intersection", "pipe")},
    **dict.fromkeys(("lazy", "custom", "instanceof"), _of_function),
    **{it: _method(methods.METHODS[it]) for it in ("nullish", "prefault", "catch", "readonly")},
    **{it: _method(methods.METHODS[it]) for it in ("nonoptional", "parse", "safeParse", "toJSONSchema")},
    **{it: _method(method, "object") for it, method in methods.OBJECT_METHODS.items()},
    **{it: _as_check(methods.METHODS[it]) for it in ("describe", "meta")},
    **dict.fromkeys(("refine", "superRefine"), lambda rt, it, arguments: it.changed(kind="check")),
    **dict.fromkeys(
        ("json", "file", "stringbool", "templateLiteral", "codec", "xor", "looseRecord", "transform"),
        lambda rt, it, arguments: it.changed(kind="unread"),
    ),
    "_default": _method(methods.METHODS["default"]),
    "int": _checked("number", "int"),
    "object": _object("strip"),
    "strictObject": _object("strict"),
    "looseObject": _object("passthrough"),
    "enum": _enum,
    "nativeEnum": _enum,
    "literal": _literal,
    "union": _of_list(0),
    "tuple": _of_list(0),
    "discriminatedUnion": _of_list(1),
    "record": _record,
    "partialRecord": _record,
    "preprocess": _preprocess,
}


def _model(module: str, name: str) -> Run:
    def run(rt: Runtime, arguments: Arguments) -> Value:
        release = release_of(rt.version_of("zod", arguments.place.file))
        if (major := _MAJOR_BY_MODULE[module]) and (not release or release[0] != major):
            release = (4, 0) if release and major == 4 else (major, NEWEST)  # zod 3.25 holds zod 4.0
        blank = Zod(name, release if release and release[0] in (3, 4) else None, arguments.place)
        blank.is_mini = "mini" in module
        return _FACTORIES[name](rt, blank, arguments)

    return run


def _from_json_schema(rt: Runtime, arguments: Arguments) -> Zod:
    return Zod("json schema", None, arguments.place).changed(value=arguments.get(0))


MODELS: dict[str, Model] = {
    **{
        f"{module}.{prefix}{name}": model
        for module in _MAJOR_BY_MODULE
        for name in _FACTORIES
        for model in (_model(module, name),)
        for prefix in ("", "z.")
    },
    **dict.fromkeys(("zod-to-json-schema", "zod-to-json-schema.zodToJsonSchema"), zod_to_json_schema),
    "@modelcontextprotocol/sdk/server/zod-json-schema-compat.toJsonSchemaCompat": compatible_json_schema,
    **dict.fromkeys(
        (
            "@modelcontextprotocol/server.completable",
            "@modelcontextprotocol/sdk/server/completable.completable",
        ),
        lambda rt, arguments: arguments.get(0),
    ),
    "@modelcontextprotocol/server.fromJsonSchema": _from_json_schema,
    "fastmcp.jsonSchemaAdapter": _from_json_schema,
}
