"""The JSON Schema of a Java type."""

from msgspec import Struct

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.symbols.members import accessor_type, methods_named
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import Class, Declared, Variable
from conformance.model.facts import Schema, Unknown

JACKSON = "com.fasterxml.jackson.annotation"
SWAGGER = "io.swagger.v3.oas.annotations.media.Schema"
OPTIONALS = frozenset(f"java.util.Optional{suffix}" for suffix in ("", "Int", "Long", "Double"))
_SCALARS = {
    name: kind
    for kind, names in {
        "string": "char java.lang.String java.lang.Character java.lang.CharSequence",
        "boolean": "boolean java.lang.Boolean",
        "integer": "int long short java.lang.Integer java.lang.Long java.lang.Short java.math.BigInteger"
        " java.util.OptionalInt java.util.OptionalLong",
        "number": "float double java.lang.Float java.lang.Double java.lang.Number java.math.BigDecimal"
        " java.util.OptionalDouble",
        "object": "java.util.Map java.util.HashMap java.util.LinkedHashMap java.util.TreeMap",
    }.items()
    for name in names.split()
}
ARRAYS = {"[]", *(f"java.util.{name}" for name in ("List", "ArrayList", "Set", "HashSet", "Collection"))}
_MAX_TYPES = 500
_FORMATS = {
    name: form
    for form, names in {
        "int32": "int java.lang.Integer",
        "int64": "long java.lang.Long",
        "float": "float java.lang.Float",
        "double": "double java.lang.Double",
    }.items()
    for name in names.split()
}
_TEXT_FORMATS = {"java.time.LocalDate": "date", "java.util.UUID": "uuid", "java.net.URI": "uri"} | {
    f"java.time.{name}": "date-time" for name in ("Instant", "OffsetDateTime", "ZonedDateTime")
}
_INERT = ("java.lang.", "lombok.", "jakarta.validation.", "jakarta.persistence.")


class Dialect(Struct, frozen=True):
    """How a framework sets up its schema generator."""

    formats: bool = False
    # Its own annotation for fields. With one, Jackson's count too, and fields are required by default.
    field_annotation: str = ""


class _UndescribedError(Exception):
    pass


def schema_of(described: Type, sources: Sources, dialect: Dialect | None = None) -> Schema | Unknown:
    """Unknown as a whole when any part of it is."""
    try:
        return _Describer(sources, dialect or Dialect()).describe(described, ())
    except _UndescribedError:
        return Unknown(str(described))


class _Describer:
    def __init__(self, sources: Sources, dialect: Dialect) -> None:
        self._names = sources.names
        self._values = sources.values
        self._dialect = dialect
        self._jackson = bool(dialect.field_annotation)
        self._budget = iter(range(_MAX_TYPES))
        self._seen: set[Class] = set()

    def describe(self, current: Type, within: tuple[Class, ...]) -> Schema:
        name, formats = current.name, self._dialect.formats
        if next(self._budget, None) is None or len(within) > 10 or (self._jackson and name in OPTIONALS):
            raise _UndescribedError
        if name in _SCALARS:
            return {"type": _SCALARS[name]} | (
                {"format": _FORMATS[name]} if formats and name in _FORMATS else {}
            )
        if formats and name in _TEXT_FORMATS:
            return {"type": "string", "format": _TEXT_FORMATS[name]}
        if name == "java.lang.Object":
            return {}
        if name == "java.util.Optional":
            return self.describe(current.argument(0), within)
        if name in ARRAYS:
            return {"type": "array", "items": self.describe(current.argument(0), within)}
        owner = self._names.classes.get(name)
        if owner is None or owner in within or owner.abstract or self._names.library_supertypes(owner):
            raise _UndescribedError
        if self._jackson and owner in self._seen:  # it would move to `$defs`
            raise _UndescribedError
        self._seen.add(owner)
        marks = self._marks(owner, owner, "JsonClassDescription") if self._jackson else {}
        described = _description(marks.get("JsonClassDescription"), "value")
        if owner.kind == "enum":
            constants = [name for name, each in owner.fields.items() if each.node.kind == "enum_constant"]
            return {"type": "string", "enum": constants, **described}
        return self._object(current, owner, (*within, owner)) | described

    def _object(self, current: Type, owner: Class, within: tuple[Class, ...]) -> Schema:
        properties, required = {}, []
        for each in self._names.lineage(owner):
            for method in each.methods if self._jackson else ():
                self._marks(method, each)  # a getter's annotations count for its field
            for name, field in each.fields.items():
                if "static" in field.keywords:
                    continue
                held = self._names.type_of(field, each, self._names.bindings(current, each))
                if not self._jackson:
                    if field.annotations:  # what they do depends on the libraries installed
                        raise _UndescribedError
                    properties[name] = self.describe(held, within)
                elif found := self._property(field, each):
                    public, needed, described = found
                    properties[public] = self.describe(held, within) | described
                    required += [public] if needed else []
        schema: Schema = {"type": "object", "properties": dict(sorted(properties.items()))}
        return schema | ({"required": sorted(required)} if required else {})

    def _property(self, field: Variable, owner: Class) -> tuple[str, bool, Schema] | None:
        """Its public name, whether it is required, and its description; None if it is left out."""
        own_name = self._dialect.field_annotation
        marks = self._marks(field, owner, own_name, "JsonProperty", "JsonPropertyDescription", "JsonIgnore")
        if "JsonIgnore" in marks and marks["JsonIgnore"].flag("value", True) is True:
            return None
        own, renamed = marks.get(own_name), marks.get("JsonProperty")
        name = (renamed and renamed.text("value")) or field.name
        needed = own.flag("required", True) if own else True
        if renamed and (own is None or needed is False):
            needed = renamed.flag("required", False)
        if (
            isinstance(name, Unknown)
            or isinstance(needed, Unknown)
            or not (renamed or self._visible(field, owner))
        ):
            raise _UndescribedError
        return (
            name,
            needed,
            _description(marks.get("JsonPropertyDescription"), "value") or _description(own, "description"),
        )

    def _visible(self, field: Variable, owner: Class) -> bool:
        getters = [prefix + field.name[0].upper() + field.name[1:] for prefix in ("get", "is")]
        return (
            owner.kind == "record"
            or "public" in field.keywords
            or any(
                methods_named(self._names, owner, each) or accessor_type(self._names, owner, each)
                for each in getters
            )
        )

    def _marks(self, declared: Declared, scope: Class, *understood: str) -> dict[str, Annotation]:
        """Gives up on any other annotation that may change the schema."""
        found = {}
        for full, node in self._names.annotations(declared, scope):
            name = full.removeprefix(f"{JACKSON}.")
            if name in understood:
                found[name] = Annotation(node, scope, self._values)
            elif not full.startswith(_INERT) and name not in ("JsonInclude", "JsonCreator"):
                raise _UndescribedError
        return found


def _description(annotation: Annotation | None, attribute: str) -> Schema:
    text = annotation.text(attribute) if annotation else None
    if isinstance(text, Unknown):
        raise _UndescribedError
    return {"description": text} if text else {}
