"""JSON Schemas from annotations, as pydantic writes them, less the titles that it makes up.

The result is made of interpreter values, so project code can go on to edit it and each text keeps its origin.
"""

import re

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.instances import FIELD, MODEL_BASES
from conformance.languages.python.interpreter.library.reflection import EMPTY, get_doc
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    SCALARS,
    Arguments,
    Class,
    External,
    Instance,
    Opaque,
    Subscripted,
    Value,
    is_plain,
    is_small,
    maybe,
    traced,
)

Schema = dict[Value, Value]

_MAX_DEPTH = 24
_MAX_TYPES = 10_000  # in one schema: models that stand in place may double at each level
_ARRAYS = {"list", "List", "Sequence", "MutableSequence", "Iterable", "Collection", "tuple", "Tuple"}
_SETS = {"set", "Set", "frozenset", "FrozenSet"}
_MAPPINGS = {"dict", "Dict", "Mapping", "MutableMapping"}
_STANDARD = (
    "builtins.",
    "typing.",
    "collections.",
    "datetime.",
    "decimal.",
    "pathlib.",
    "uuid.",
    "pydantic.",
)
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}
_SIMPLE: dict[str, Schema] = {
    **{f"builtins.{kind.__name__}": {"type": name} for kind, name in _JSON_TYPES.items()},
    **{
        name: {"type": "string", "format": form}
        for name, form in {
            "builtins.bytes": "binary",
            "datetime.datetime": "date-time",
            "datetime.date": "date",
            "datetime.time": "time",
            "datetime.timedelta": "duration",
            "pathlib.Path": "path",
            "uuid.UUID": "uuid",
        }.items()
    },
    "pydantic.AnyUrl": {"type": "string", "format": "uri", "minLength": 1},
    "pydantic.HttpUrl": {"type": "string", "format": "uri", "minLength": 1, "maxLength": 2083},
    "typing.Any": {},
    "builtins.object": {},
}
_CONSTRAINTS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
    "pattern": "pattern",
}
# Any other keyword of pydantic's `Field` is copied into the schema.
_FIELD_OPTIONS = re.compile(
    r"default(_factory)?|\w*alias\w*|\w*title\w*|description|examples|exclude(_if)?|include|discriminator|deprecated"
    r"|json_schema_extra|frozen|validate_default|repr|init(_var)?|kw_only|pattern|regex|strict|coerce_numbers_to_str"
    r"|[gl][te]|multiple_of|allow_(inf_nan|mutation)|max_digits|decimal_places|m(in|ax)_(length|items)|union_mode"
    r"|fail_fast|const|unique_items"
)
_LENGTHS = {"string": "Length", "array": "Items", "object": "Properties"}


def origin_name(annotation: Value) -> str:
    origin = annotation.origin if isinstance(annotation, Subscripted) else annotation
    return origin.name if isinstance(origin, External) else ""


def without_metadata(annotation: Value) -> tuple[Value, tuple[Value, ...]]:
    metadata: tuple[Value, ...] = ()
    while isinstance(annotation, Subscripted) and origin_name(annotation) == "typing.Annotated":
        if not annotation.items:
            return OPAQUE, metadata
        annotation, metadata = annotation.items[0], (*annotation.items[1:], *metadata)
    return annotation, metadata


def union_members(annotation: Value) -> list[Value]:
    name = origin_name(annotation)
    if not isinstance(annotation, Subscripted) or name not in ("typing.Union", "typing.Optional"):
        return [annotation]
    members = [member for item in annotation.items for member in union_members(item)]
    return [*members, None] if name == "typing.Optional" else members


def is_field(value: Value) -> bool:
    return isinstance(value, Instance) and value.is_a(FIELD)


class SchemaWriter:
    def __init__(self, interpreter: Interpreter, call: Arguments, *, inline: bool) -> None:
        self.interpreter = interpreter
        self.call = call
        self.inline = inline  # nested models stand in place, not under $defs
        self.drops_invalid_null_defaults = False
        self.definitions: Schema = {}
        self._open: list[Class] = []
        self._depth = 0
        self._written = 0

    def root(self, schema: Schema) -> Schema:
        return schema | {"$defs": self.definitions} if self.definitions else schema

    def add_property(
        self, schema: Schema, name: str, annotation: Value, default: Value, *, aliases: bool = True
    ) -> Schema:
        """Adds a parameter or a field to an object's schema, and returns its own."""
        _, metadata = without_metadata(annotation)
        entry = self.of(annotation)
        fields = [it for it in (*metadata, default) if is_field(it)]
        if is_field(default):
            self._constrain(entry, default)
        for field in fields:
            alias = field.values.get("validation_alias") or field.values.get("alias")
            name = alias if aliases and isinstance(alias, str) else name
        holders = [it for it in (*fields, default) if it is not EMPTY and it is not ABSENT]
        made = any(isinstance(it, Instance) and "default_factory" in it.values for it in holders)
        defaults = [] if made else [self.interpreter.default_of(it) for it in holders]
        defaults = [it for it in defaults if it is not ABSENT]
        if defaults:
            entry["default"] = self._json(defaults[-1])
            if entry["default"] is None and self.drops_invalid_null_defaults and _rejects_null(entry):
                del entry["default"]
            if type(default) is Opaque:  # it may be a Field of any kind
                entry.setdefault("description", default)
                schema.setdefault("required", []).append(maybe(name))
        elif not made:
            schema.setdefault("required", []).append(name)
        schema["properties"][name] = entry
        return entry

    def has_default(self, default: Value) -> bool:
        """Whether what stands after a parameter's `=` surely makes it optional."""
        if default is EMPTY or type(default) is Opaque:
            return False
        is_made = is_field(default) and "default_factory" in default.values
        return is_made or self.interpreter.default_of(default) is not ABSENT

    def of(self, annotation: Value) -> Schema:
        self.interpreter.machine.steps += 1
        self._written += 1
        if self._depth > _MAX_DEPTH or self._written > _MAX_TYPES or self.interpreter.machine.exhausted:
            return {"type": OPAQUE, "description": OPAQUE}
        self._depth += 1
        try:
            base, metadata = without_metadata(annotation)
            schema = self._of_type(base)
        finally:
            self._depth -= 1
        for item in metadata:
            if is_field(item):
                self._constrain(schema, item)
            elif type(item) is Opaque:
                schema.setdefault("description", item)
            if not is_field(item) and not isinstance(item, str):
                _doubt_items(schema)
        return schema

    def _of_type(self, annotation: Value) -> Schema:
        if annotation is EMPTY:
            return {}
        if annotation is None:
            return {"type": "null"}
        if len(members := union_members(annotation)) > 1:
            ordered = [it for it in members if it is not None] + [None] * any(it is None for it in members)
            return {"anyOf": [self.of(member) for member in ordered]}
        name = origin_name(annotation)
        items = annotation.items if isinstance(annotation, Subscripted) else ()
        if name == "typing.Literal":
            values = [self._json(item) for item in items]
            return ({"const": values[0]} if len(values) == 1 else {"enum": values}) | _common_type(values)
        if name in ("typing.Required", "typing.NotRequired", "typing.Final", "typing.Union") and items:
            return self.of(items[0])
        if name in _SIMPLE:
            return dict(_SIMPLE[name])
        if name.startswith(_STANDARD):
            return self._collection(name.rpartition(".")[2], items)
        cls = annotation.origin if isinstance(annotation, Subscripted) else annotation
        if isinstance(cls, Class):
            return self._reference(cls)
        # A library's type may be an alias or a model that carries a description.
        return {"type": OPAQUE, "description": annotation if isinstance(annotation, Opaque) else OPAQUE}

    def _collection(self, kind: str, items: tuple[Value, ...]) -> Schema:
        if kind in _MAPPINGS:
            return {"type": "object", "additionalProperties": (len(items) == 2 and self.of(items[1])) or True}
        if kind.lower() == "tuple" and items and items[-1] is not Ellipsis:
            count = len(items)
            return {
                "type": "array",
                "prefixItems": list(map(self.of, items)),
                "minItems": count,
                "maxItems": count,
            }
        if kind in _ARRAYS or kind in _SETS:
            unique = {"uniqueItems": True} if kind in _SETS else {}
            return {"type": "array", "items": self.of(items[0]) if items else {}, **unique}
        return {"type": OPAQUE}

    def _reference(self, cls: Class) -> Schema:
        name = cls.node.name
        if cls in self._open:
            self.definitions.setdefault(name, {})
        elif self.inline or name not in self.definitions:
            schema = self.of_class(cls)
            if name in self.definitions or not self.inline:
                self.definitions[name] = dict(schema)
            if self.inline:
                return schema
        return {"$ref": f"#/$defs/{name}"}

    def of_class(self, cls: Class) -> Schema:
        self._open.append(cls)
        try:
            schema = self._enum(cls.members) if cls.members is not None else self._object(cls)
        finally:
            self._open.pop()
        if doc := get_doc(self.interpreter, self.call.replaced([cls])):
            schema["description"] = doc
        return schema

    def _enum(self, members: list[Instance]) -> Schema:
        values = [self._json(member) for member in members]
        return {"enum": values} | _common_type(values)

    def _object(self, cls: Class) -> Schema:
        is_dict = cls.inherits("typing.TypedDict")
        schema: Schema = {"type": "object", "properties": {}}
        known = (*MODEL_BASES, "typing.TypedDict", "typing.Generic", "abc.ABC")
        if not all(isinstance(it, Class) or origin_name(it) in known for it in cls.ancestry):
            schema["properties"][Opaque()] = OPAQUE  # a library's base class may bring more
        elif not (is_dict or cls.is_record or cls.inherits(*MODEL_BASES)):
            return {"type": OPAQUE}
        for name, owner in cls.fields().items():
            if name.startswith("_") or name == "model_config":
                continue
            node = owner.annotations[name]
            annotation = self.interpreter.annotation(node.annotation, owner)
            key = traced(name, node.target, owner.module.file, "identifier")
            required = len(schema.get("required", ()))
            self.add_property(schema, key, annotation, owner.values.get(name, ABSENT))
            if is_dict and not _key_is_required(owner, origin_name(annotation)):
                del schema.get("required", [])[required:]
        config = self.interpreter.attribute(cls, "model_config")
        if isinstance(config, dict) and config.get("extra") in ("forbid", "allow"):
            schema["additionalProperties"] = config["extra"] == "allow"
        if schema.get("required") == []:
            del schema["required"]
        return schema

    def _constrain(self, schema: Schema, field: Instance) -> None:
        given = field.values
        if field.site and field.site.is_open:
            schema["description"] = OPAQUE
        schema.update({key: given[key] for key in ("description", "title") if given.get(key) is not None})
        if given.get("examples"):
            schema["examples"] = self._json(given["examples"])
        if isinstance(given.get("json_schema_extra"), dict):
            schema.update(given["json_schema_extra"])
        elif given.get("json_schema_extra") is not None:
            _doubt_items(schema)
        if not given.get("json_schema_extra") and field.site:
            extras = field.site.keywords.items()
            schema.update({key: self._json(it) for key, it in extras if not _FIELD_OPTIONS.fullmatch(key)})
        choices = [it for it in _alternatives(schema) if it.get("type") != "null"]
        target = choices[0] if len(choices) == 1 else schema
        target.update({word: given[key] for key, word in _CONSTRAINTS.items() if given.get(key) is not None})
        for bound in ("min", "max"):
            if (length := given.get(f"{bound}_length")) is not None:
                kind = target.get("type")
                target[bound + _LENGTHS.get(kind if isinstance(kind, str) else "", "Length")] = length

    def _json(self, value: Value) -> Value:
        if isinstance(value, Instance) and isinstance(value.cls, Class) and value.cls.members is not None:
            return self._plain(value.values.get("value", OPAQUE))
        if (
            isinstance(value, list | tuple)
            and len(value) < 1000
            and not any(isinstance(it, list | tuple) for it in value)
        ):
            return [self._json(item) for item in value]
        return OPAQUE if isinstance(value, tuple) else self._plain(value)

    @staticmethod
    def _plain(value: Value) -> Value:
        value = list(value) if isinstance(value, tuple) else value
        return value if is_plain(value) and isinstance(value, (*SCALARS, list, dict)) else OPAQUE


def _alternatives(schema: Schema) -> list[Schema]:
    """`json_schema_extra` may have put anything there."""
    given = schema.get("anyOf")
    return given if isinstance(given, list) and all(isinstance(it, dict) for it in given) else []


def _doubt_items(schema: Schema) -> None:
    """Code that is not followed has a hand in the schema, and may give a tuple the `items` that it lacks."""
    for each in (schema, *_alternatives(schema)):
        if "prefixItems" in each:
            each.setdefault("items", OPAQUE)


def _rejects_null(schema: Schema) -> bool:
    if "anyOf" in schema:
        return is_small(schema, 20_000) and all(map(_rejects_null, _alternatives(schema) or [{}]))
    if isinstance(schema.get("enum"), list):
        return None not in schema["enum"]
    return bool(schema.get("type", "null") != "null")


def _key_is_required(owner: Class, wrapper: str) -> bool:
    if wrapper in ("typing.Required", "typing.NotRequired"):
        return wrapper == "typing.Required"
    return not any(
        it.arg == "total" and getattr(it.value, "value", True) is False for it in owner.node.keywords
    )


def _common_type(values: list[Value]) -> Schema:
    kinds = {
        next((name for kind, name in _JSON_TYPES.items() if isinstance(it, kind)), OPAQUE) for it in values
    }
    return {"type": kinds.pop()} if len(kinds) == 1 else {}
