"""JSON Schemas from annotations, as pydantic writes them, less the titles that it makes up.

The result is made of interpreter values, so project code can go on to edit it and each text keeps its origin.
"""

import re

from conformance.languages.python.frameworks.model_settings import (
    has_serializer,
    settings_of,
    writes_own_schema,
)
from conformance.languages.python.frameworks.pydantic_types import (
    BOUNDS,
    JSON_TYPES,
    SIMPLE,
    SKIP_SCHEMA,
    WITH_SCHEMA,
    Schema,
)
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
    Function,
    Instance,
    Opaque,
    Subscripted,
    Value,
    is_plain,
    is_small,
    maybe,
    traced,
)
from conformance.model.regexes import regex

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
_CONSTRAINTS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
    "pattern": "pattern",
}
# Any other keyword of pydantic's `Field` is copied into the schema.
_FIELD_OPTIONS = regex(
    r"default(_factory)?|\w*alias\w*|\w*title\w*|description|examples|exclude(_if)?|include|discriminator|deprecated"
    r"|json_schema_extra|frozen|validate_default|repr|init(_var)?|kw_only|pattern|regex|strict|coerce_numbers_to_str"
    r"|[gl][te]|multiple_of|allow_(inf_nan|mutation)|max_digits|decimal_places|m(in|ax)_(length|items)|union_mode"
    r"|fail_fast|const|unique_items"
)
_LENGTHS = {"string": "Length", "array": "Items", "object": "Properties"}
_QUALIFIERS = ("typing.Required", "typing.NotRequired", "typing.ReadOnly", "typing.Final")
_REPLACES_TYPE = regex(r"pydantic\.(.*\.)?(PlainValidator|GetPydanticSchema|Discriminator|Json|Examples)")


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
        self.drops_closed_objects = False  # `additionalProperties: false` is left out
        self.is_serializing = False  # it describes what pydantic writes, not what it reads
        self.serializes_by_alias = True  # unless a model says otherwise
        self.met_unknown_type = False
        self.definitions: Schema = {}
        self._defined: dict[str, Class] = {}
        self._open: list[Class] = []
        self._depth = 0
        self._written = 0

    def root(self, schema: Schema) -> Schema:
        return schema | {"$defs": self.definitions} if self.definitions else schema

    def of_model(self, cls: Class) -> Schema:
        """A whole schema whose root is this class."""
        schema = self.of_class(cls)
        if cls.node.name in self.definitions:  # it refers to itself
            self.definitions[cls.node.name] = dict(schema)
        return self.root(schema)

    def add_property(
        self, schema: Schema, name: str, annotation: Value, default: Value, *, aliases: bool = True
    ) -> Schema:
        """Adds a parameter or a field to an object's schema, and returns its own."""
        _, metadata = without_metadata(annotation)
        entry = self.of(annotation)
        fields = [it for it in (*metadata, default) if is_field(it)]
        if _is_skipped(annotation) or (
            self.is_serializing and any(it.values.get("exclude") is True for it in fields)
        ):
            return entry
        if is_field(default):
            self._constrain(entry, default)
        own = "serialization_alias" if self.is_serializing else "validation_alias"
        for field in fields if aliases else ():
            if (alias := field.values.get(own) or field.values.get("alias")) is not None:
                name = _first_choice(alias)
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
            return self._unknown()
        self._depth += 1
        try:
            base, metadata = without_metadata(annotation)
            schema = self._of_type(base)
        finally:
            self._depth -= 1
        is_validated = False
        for item in metadata:
            schema = self._marked(schema, item, is_validated)
            is_validated |= origin_name(item).endswith("Validator")
        return schema

    def _marked(self, schema: Schema, mark: Value, is_validated: bool) -> Schema:
        """The schema once one item of `Annotated` has had its say."""
        if isinstance(mark, Instance) and mark.is_a(FIELD, *BOUNDS):
            self._constrain(schema, mark, is_validated)
        elif isinstance(mark, Instance) and mark.is_a(WITH_SCHEMA):
            given, mode = mark.values.get("json_schema"), mark.values.get("mode")
            if mode in (None, "serialization" if self.is_serializing else "validation"):
                kept = {key: schema[key] for key in ("description", "examples") if key in schema}
                if self.inline:  # fastmcp keeps them in a model's field, and loses them in a parameter
                    kept = dict.fromkeys(kept.keys() - (given if isinstance(given, dict) else ()), OPAQUE)
                is_own = "$ref" not in schema and "properties" not in schema and "enum" not in schema
                return given | (kept if is_own else {}) if isinstance(given, dict) else self._unknown()
        elif isinstance(mark, Instance) and isinstance(mark.cls, Class) and writes_own_schema(mark.cls):
            return self._unknown()
        elif _REPLACES_TYPE.fullmatch(origin_name(mark)) or (
            self.is_serializing and origin_name(mark).endswith("Serializer")
        ):
            schema["type"] = OPAQUE
        elif not isinstance(mark, str):
            if type(mark) is Opaque:
                schema.setdefault("description", mark)
            _doubt_items(schema)
        return schema

    def _unknown(self) -> Schema:
        self.met_unknown_type = True
        return {"type": OPAQUE, "description": OPAQUE}

    def _union(self, members: list[Value]) -> Schema:
        shown = [it for it in members if it is not None and not _is_skipped(it)]
        choices: list[Schema] = []
        for member in shown + [None] * any(it is None for it in members):
            schema = self.of(member)
            for choice in _alternatives(schema) if set(schema) == {"anyOf"} else [schema]:
                if not is_plain(choice) or choice not in choices:
                    choices.append(choice)
        return choices[0] if len(choices) == 1 else {"anyOf": choices}

    def _of_type(self, annotation: Value) -> Schema:
        if annotation is EMPTY:
            return {}
        if annotation is None:
            return {"type": "null"}
        if len(members := union_members(annotation)) > 1:
            return self._union(members)
        name = origin_name(annotation)
        items = annotation.items if isinstance(annotation, Subscripted) else ()
        if name == "typing.Literal":
            values = [self._json(item) for item in items]
            return ({"const": values[0]} if len(values) == 1 else {"enum": values}) | _common_type(values)
        if name in (*_QUALIFIERS, "typing.Union", SKIP_SCHEMA) and items:
            return self.of(items[0])
        if name in SIMPLE:
            return dict(SIMPLE[name])
        if name.startswith(_STANDARD):
            return self._collection(name.rpartition(".")[2], items)
        cls = annotation.origin if isinstance(annotation, Subscripted) else annotation
        if isinstance(cls, Class):
            return self._reference(cls)
        self.met_unknown_type = True
        # A library's type may be an alias or a model that carries a description.
        return {"type": OPAQUE, "description": annotation if isinstance(annotation, Opaque) else OPAQUE}

    def _collection(self, kind: str, items: tuple[Value, ...]) -> Schema:
        if kind in _MAPPINGS:
            keys, values = map(self.of, items) if len(items) == 2 else ({}, {})
            names = (
                {"propertyNames": keys} if items and isinstance(items[0], Class) else _property_names(keys)
            )
            return {"type": "object", "additionalProperties": values or True} | names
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
        self.met_unknown_type = True
        return {"type": OPAQUE}

    def _reference(self, cls: Class) -> Schema:
        name = cls.node.name
        if self._defined.setdefault(name, cls) is not cls and not self.inline:
            self.definitions[name] = OPAQUE  # pydantic then names both after their modules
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
            schema.setdefault("description", doc)
        return schema

    def _enum(self, members: list[Instance]) -> Schema:
        values = [self._json(member) for member in members]
        return {"enum": values} | _common_type(values)

    def _object(self, cls: Class) -> Schema:
        schema: Schema = {"type": "object", "properties": {}}
        known = (*MODEL_BASES, "typing.TypedDict", "typing.Generic", "abc.ABC")
        settings = settings_of(self.interpreter, cls)
        if not all(isinstance(it, Class) or origin_name(it) in known for it in cls.ancestry):
            self.met_unknown_type = True
            schema["properties"][Opaque()] = OPAQUE  # a library's base class may bring more
        elif not (cls.is_record or cls.inherits("typing.TypedDict", *MODEL_BASES)):
            self.met_unknown_type = True
            return {"type": OPAQUE}
        if settings is None or (self.is_serializing and has_serializer(cls)):
            return {
                "type": "object",
                "properties": OPAQUE,
                "required": OPAQUE,
                "additionalProperties": OPAQUE,
            }
        for name, owner in cls.fields().items():
            if not name.startswith("_") and name != "model_config":
                self._add_field(schema, name, owner, settings)
        extra = settings.get("extra")
        if isinstance(extra, Opaque):
            schema["additionalProperties"] = extra
        elif extra == "allow" or (extra == "forbid" and not self.drops_closed_objects):
            schema["additionalProperties"] = extra == "allow"
        if self.is_serializing and settings.get("json_schema_serialization_defaults_required"):
            schema["required"] = list(schema["properties"])
        if schema.get("required") == []:
            del schema["required"]
        if (added := settings.get("json_schema_extra")) is not None:
            schema |= added if isinstance(added, dict) else {Opaque(): OPAQUE}
        return schema

    def _add_field(self, schema: Schema, name: str, owner: Class, settings: dict[str, Value]) -> None:
        node = owner.annotations[name]
        annotation = self.interpreter.annotation(node.annotation, owner)
        if origin_name(annotation) in ("typing.ClassVar", "dataclasses.KW_ONLY"):
            return
        aliases = not self.is_serializing or settings.get("serialize_by_alias", self.serializes_by_alias)
        key: Value = traced(name, node.target, owner.module.file, "identifier")
        if aliases and (generator := settings.get("alias_generator")) is not None:
            key = self._generated_alias(generator, key)
        required = len(schema.get("required", ()))
        self.add_property(schema, key, annotation, owner.values.get(name, ABSENT), aliases=bool(aliases))
        if owner.inherits("typing.TypedDict") and not self.key_is_required(owner, annotation):
            del schema.get("required", [])[required:]

    def _generated_alias(self, generator: Value, name: str) -> Value:
        if isinstance(generator, Function):
            alias = self.interpreter.call(generator, self.call.replaced([name]))
            return alias if isinstance(alias, str) else Opaque()
        if origin_name(generator) == "pydantic.alias_generators.to_camel" and re.fullmatch(
            "[a-z]+(_[a-z]+)*", name
        ):
            return re.sub("_(.)", lambda it: it[1].upper(), name)
        return Opaque()

    @staticmethod
    def key_is_required(owner: Class, annotation: Value) -> bool:
        wrapper = origin_name(without_metadata(annotation)[0])
        if wrapper in ("typing.Required", "typing.NotRequired"):
            return wrapper == "typing.Required"
        return not any(
            it.arg == "total" and getattr(it.value, "value", True) is False for it in owner.node.keywords
        )

    def _constrain(self, schema: Schema, field: Instance, is_validated: bool = False) -> None:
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
        if given.get("deprecated"):
            schema["deprecated"] = True
        if given.get("discriminator") is not None:
            schema["discriminator"] = OPAQUE
        if is_field(field) and not given.get("json_schema_extra") and field.site:
            extras = field.site.keywords.items()
            schema.update({key: self._json(it) for key, it in extras if not _FIELD_OPTIONS.fullmatch(key)})
        choices = [it for it in _alternatives(schema) if it.get("type") != "null"]
        target = choices[0] if len(choices) == 1 else schema
        for key, word in _CONSTRAINTS.items():
            if given.get(key) is not None:
                # Pydantic translates a bound only where it stands directly on a number.
                is_direct = key == "pattern" or not (is_validated or len(choices) > 1)
                (target if is_direct or not is_validated else schema)[word if is_direct else key] = given[key]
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


def _is_skipped(annotation: Value) -> bool:
    base, metadata = without_metadata(annotation)
    return SKIP_SCHEMA in map(origin_name, (base, *metadata))


def _first_choice(alias: Value) -> Value:
    if isinstance(alias, External) and alias.name == "pydantic.AliasChoices" and alias.made_from:
        alias = alias.made_from[0]
    return alias if isinstance(alias, str) else Opaque()


def _property_names(keys: Schema) -> Schema:
    """What the type of a mapping's keys adds to its schema."""
    if keys.get("type") is OPAQUE or "pattern" in keys:
        return {"propertyNames": OPAQUE}
    names = {key: it for key, it in keys.items() if key != "type"}
    return {"propertyNames": names} if names and keys.get("type") == "string" else {}


def _common_type(values: list[Value]) -> Schema:
    kinds = {
        next((name for kind, name in JSON_TYPES.items() if isinstance(it, kind)), OPAQUE) for it in values
    }
    return {"type": kinds.pop()} if len(kinds) == 1 else {}
