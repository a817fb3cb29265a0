"""The JSON Schema of a Java type."""

from conformance.extract.java.declarations import Class
from conformance.extract.java.names import Names, Type
from conformance.model.facts import Schema, Unknown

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
_ARRAYS = {"[]", *(f"java.util.{name}" for name in ("List", "ArrayList", "Set", "HashSet", "Collection"))}
_MAX_TYPES = 500


def schema_of(described: Type, names: Names) -> Schema | Unknown:
    """Unknown as a whole when any part of it is."""
    budget = iter(range(_MAX_TYPES))

    def describe(current: Type, within: tuple[Class, ...]) -> Schema | None:
        if next(budget, None) is None or len(within) > 10:
            return None
        if current.name in _SCALARS:
            return {"type": _SCALARS[current.name]}
        if current.name == "java.lang.Object":
            return {}
        if current.name == "java.util.Optional":
            return describe(current.argument(0), within)
        if current.name in _ARRAYS:
            items = describe(current.argument(0), within)
            return None if items is None else {"type": "array", "items": items}
        owner = names.classes.get(current.name)
        if owner is None or owner in within or owner.abstract or names.library_supertypes(owner):
            return None
        if owner.kind == "enum":
            constants = [name for name, each in owner.fields.items() if each.node.kind == "enum_constant"]
            return {"type": "string", "enum": constants}
        properties = {}
        for each in names.lineage(owner):
            for name, field in each.fields.items():
                if "static" not in field.keywords:
                    held = names.type_of(field, each, names.bindings(current, each))
                    # Whether an annotation changes the schema depends on the libraries installed.
                    properties[name] = None if field.annotations else describe(held, (*within, owner))
        if None in properties.values():
            return None
        return {"type": "object", "properties": dict(sorted(properties.items()))}

    schema = describe(described, ())
    return Unknown(str(described)) if schema is None else schema
