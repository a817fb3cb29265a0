"""The members of a zod schema."""

from collections.abc import Callable

from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Native,
    Object,
    Opaque,
    Promise,
    Runtime,
    Value,
    either,
)
from conformance.languages.typescript.schemas import validation
from conformance.languages.typescript.schemas.converters import to_json_schema
from conformance.languages.typescript.schemas.formats import FORMATS
from conformance.languages.typescript.schemas.internals import definition_of, shape_of
from conformance.languages.typescript.schemas.nodes import Written, Zod, entries, written

Method = Callable[[Runtime, Zod, Arguments], Value]

# Each name of a check, with the check that it stands for and its fixed argument.
CHECKS: dict[str, tuple[str, Value]] = {
    **{it: (it, ABSENT) for it in ("min", "max", "gt", "lt", "length", "multipleOf", "regex", "int", "safe")},
    **{it: (it, ABSENT) for it in ("startsWith", "endsWith", "includes", *FORMATS)},
    **{it: (it, ABSENT) for it in ("trim", "toLowerCase", "toUpperCase", "normalize", "finite")},
    **dict.fromkeys(("gte", "minLength", "minimum"), ("min", ABSENT)),
    **dict.fromkeys(("lte", "maxLength", "maximum"), ("max", ABSENT)),
    "step": ("multipleOf", ABSENT),
    "nonempty": ("min", 1),
    "positive": ("gt", 0),
    "negative": ("lt", 0),
    "nonnegative": ("min", 0),
    "nonpositive": ("max", 0),
}
# Code looks for these to tell a schema from a promise, a shape or JSON Schema.
_NEVER_THERE = frozenset({"then", "properties", "jsonSchema", "$schema", "toJSON", "inputSchema", "shape"})


def checked(schema: Zod, name: str, arguments: Arguments) -> Zod:
    check, fixed = CHECKS[name]
    value = arguments.get(0) if fixed is ABSENT else fixed
    return _with_checks(schema, (check, value))


def _with_checks(schema: Zod, *checks: tuple[str, Value]) -> Zod:
    """Before zod 4.3, a check loses the description that was given before it."""
    return schema.changed((3,) if schema.is_before(4, 3) else (3, 4), checks=schema.checks + checks)


def wrapped(schema: Zod, kind: str, arguments: Arguments, *others: Zod, value: Value = ABSENT) -> Zod:
    result = schema.make(kind, arguments.place, parts=(schema, *others), value=value)
    if kind not in ("array", "pipe", "readonly", "refine") or (kind == "array" and schema.is_before(3, 24)):
        result.meta[3] = schema.meta[3]
    if kind in ("refine", "brand"):  # zod 4 wraps nothing round it
        result.meta[4] = schema.meta[4]
    return result


def described(schema: Zod, meta: dict[str, Written]) -> Zod:
    return schema.changed(meta={major: {**known, **meta} for major, known in schema.meta.items()})


def fields_of(rt: Runtime, schema: Zod, shape: Value) -> tuple[dict[str, Written], bool]:
    found, is_open = entries(rt, shape)
    return {key: Written(schema.given(it.value, it.place), it.place) for key, it in found.items()}, is_open


def _meta(rt: Runtime, schema: Zod, arguments: Arguments) -> Value:
    if not arguments.values:
        return Opaque(arguments.place)
    found, is_open = entries(rt, arguments.values[-1])
    return described(_unread(rt, schema, arguments) if is_open else schema, found)


def _unread(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    return schema.make("unread", arguments.place)


def _check(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    for given in arguments.values:
        if isinstance(given, Zod) and given.kind in ("check", "string", "number"):
            schema = _with_checks(schema, *given.checks)
            schema = described(schema, given.meta[4])
        elif isinstance(given, Opaque):
            return _unread(rt, schema, arguments)
    return schema


def _extended(schema: Zod, fields: dict[str, Written], is_open: bool, keeps: tuple[int, ...]) -> Zod:
    is_open = is_open or schema.has_unread_fields
    return schema.changed(keeps, fields={**schema.fields, **fields}, has_unread_fields=is_open)


def _extend(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    return _extended(schema, *fields_of(rt, schema, arguments.get(0)), (3,))


def _merge(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
    other = schema.given(arguments.get(0))
    merged = _extended(schema, other.fields, other.kind != "object" or other.has_unread_fields, ())
    return merged.changed(other_keys=other.other_keys, rest=other.rest)


def _masked(change: str) -> Method:
    def run(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
        mask, is_open = (schema.fields, False) if not arguments.values else entries(rt, arguments.get(0))
        truths = {key: rt.truth(it.value) for key, it in mask.items()}
        if is_open or None in truths.values():
            return schema.changed((3,), fields={}, has_unread_fields=True)
        chosen = [key for key, truth in truths.items() if truth and key in schema.fields]
        fields = {key: schema.fields[key] for key in (chosen if change == "pick" else schema.fields)}
        for key in chosen:
            field = fields[key]
            if change == "omit":
                del fields[key]
            elif change != "pick":
                fields[key] = Written(wrapped(field.value, change, arguments), field.place)
        return schema.changed((3,), fields=fields)

    return run


def _subset(keep: bool) -> Method:
    def run(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
        named = rt.elements(arguments.get(0))
        if not all(isinstance(it, str) for it in (*named, *schema.value)):
            return schema.changed((3,), value=[Opaque(arguments.place)])
        return schema.changed((3,), value=named if keep else [it for it in schema.value if it not in named])

    return run


def _wrapper(kind: str) -> Method:
    return lambda rt, schema, arguments: wrapped(schema, kind, arguments, value=arguments.get(0))


def _pair(kind: str) -> Method:
    return lambda rt, schema, arguments: wrapped(schema, kind, arguments, schema.given(arguments.get(0)))


def _other_keys(policy: str) -> Method:
    return lambda rt, schema, arguments: schema.changed((3,), other_keys=policy)


def _refine(answers: bool) -> Method:
    def run(rt: Runtime, schema: Zod, arguments: Arguments) -> Zod:
        schema = _with_checks(schema) if schema.majors == (4,) else schema
        return wrapped(schema, "refine", arguments, value=(arguments.get(0), answers))

    return run


def _accepts(value: Value) -> Method:
    def run(rt: Runtime, schema: Zod, arguments: Arguments) -> Value:
        answers = {validation.accepts(rt, schema, value, major) for major in schema.majors}
        return answers.pop() if answers in ({True}, {False}) else Opaque(arguments.place)

    return run


METHODS: dict[str, Method] = {
    **{it: _wrapper(it) for it in ("optional", "nullable", "default", "prefault", "catch", "array")},
    **{it: _wrapper(it) for it in ("transform", "readonly", "brand", "nonoptional", "promise")},
    "exactOptional": _wrapper("optional"),
    "nullish": lambda rt, it, arguments: wrapped(wrapped(it, "nullable", arguments), "optional", arguments),
    "or": _pair("union"),
    "and": _pair("intersection"),
    "pipe": _pair("pipe"),
    "refine": _refine(answers=True),
    "superRefine": _refine(answers=False),
    "describe": lambda rt, it, arguments: described(it, {"description": written(arguments, 0)}),
    "meta": _meta,
    "check": _check,
    "overwrite": lambda rt, it, arguments: _with_checks(it, ("normalize", UNDEFINED)),
    "parse": validation.parse,
    "safeParse": validation.safe_parse,
    "parseAsync": lambda rt, it, arguments: Promise(validation.parse(rt, it, arguments)),
    "safeParseAsync": lambda rt, it, arguments: Promise(validation.safe_parse(rt, it, arguments)),
    "isOptional": _accepts(UNDEFINED),
    "isNullable": _accepts(None),
    "toJSONSchema": lambda rt, it, arguments: to_json_schema(rt, it, arguments.get(0), arguments.place),
}
OBJECT_METHODS: dict[str, Method] = {
    **dict.fromkeys(("extend", "safeExtend", "augment"), _extend),
    "merge": _merge,
    "pick": _masked("pick"),
    "omit": _masked("omit"),
    "partial": _masked("optional"),
    "required": _masked("nonoptional"),
    "strict": _other_keys("strict"),
    "strip": _other_keys("strip"),
    **dict.fromkeys(("passthrough", "loose"), _other_keys("passthrough")),
    "catchall": lambda rt, it, arguments: it.changed(
        (3,), other_keys="catchall", rest=it.given(arguments.get(0))
    ),
    "keyof": lambda rt, it, arguments: it.make(
        "enum", arguments.place, value=[OPAQUE] if it.has_unread_fields else list(it.fields)
    ),
}
_UNWRAP: Method = lambda rt, it, arguments: it.inner  # noqa: E731
_BY_KIND: dict[str, dict[str, Method]] = {
    "object": OBJECT_METHODS,
    "enum": {"extract": _subset(keep=True), "exclude": _subset(keep=False)},
    "tuple": {"rest": lambda rt, it, arguments: it.changed((3,), rest=it.given(arguments.get(0)))},
    **{it: {"unwrap": _UNWRAP} for it in ("optional", "nullable", "readonly", "array")},
    **{it: {"innerType": _UNWRAP} for it in ("refine", "transform", "preprocess")},
    "default": {"unwrap": _UNWRAP, "removeDefault": _UNWRAP},
}


def _attribute(rt: Runtime, schema: Zod, key: str) -> Value:
    match key, schema.kind:
        case "description", _:
            said = (schema.meta[major].get(key, Written(UNDEFINED)).value for major in schema.majors)
            return either(said)
        case "shape", "object":
            return shape_of(rt, schema)
        case "element", "array":
            return schema.inner
        case "value", "literal":
            return schema.value[0] if schema.value else OPAQUE
        case "options", "enum":
            return Array(rt.clock, schema.value)
        case "options", "union" | "discriminatedUnion":
            return Array(rt.clock, schema.parts)
        case "enum" | "Enum" | "Values", "enum" if all(isinstance(it, str) for it in schema.value):
            return Object(rt.clock, {it: it for it in schema.value})
        case "_zod", _ if schema.majors == (3,):
            return UNDEFINED
        case "_def", _:
            return definition_of(rt, schema)
        case "_zod" | "~standard", _ if key != "_zod" or schema.release:
            internals = Object(rt.clock, {}, schema.place)
            internals.is_open = True
            return internals
    return ABSENT


def _member(rt: Runtime, schema: Zod, key: str) -> Value:
    if method := METHODS.get(key) or _BY_KIND.get(schema.kind, {}).get(key):
        return Native(lambda rt, arguments: method(rt, schema, arguments))
    if schema.kind in ("refine", "brand") and key != "description" and 4 in schema.majors:
        return _of_refined(rt, schema, key)
    if key in CHECKS:
        return Native(lambda rt, arguments: checked(schema, key, arguments))
    if schema.kind != "unread" and (value := _attribute(rt, schema, key)) is not ABSENT:
        return value
    if key in _NEVER_THERE and (key != "shape" or schema.kind != "unread"):
        return ABSENT
    if key.startswith(("_", "~")) or key in ("def", "type", "description", "shape", "options", "enum"):
        return Opaque(schema.place)
    # It may be a method that a plug-in adds. What is said of its result is known all the same.
    return either((Native(lambda rt, arguments: _unread(rt, schema, arguments)), UNDEFINED))


def _of_refined(rt: Runtime, schema: Zod, key: str) -> Value:
    """In zod 4 a refined schema is still of its own class."""
    inner = schema.inner.changed(meta={3: schema.inner.meta[3], 4: schema.meta[4]})
    return _member(rt, inner, key)


Zod.members = _member
