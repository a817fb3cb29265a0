"""The members that the compiler or Lombok writes, as far as they move a value to or from a field."""

from conformance.languages.java.flow.constraints import constraint
from conformance.languages.java.flow.values import THIS
from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.declarations import Class, Variable
from conformance.model.code import Store, Summary
from conformance.model.origins import Field, Parameter

BUILDER = "builder"  # stands for every method of Lombok's builder


def field_key(owner: Class, name: str) -> str:
    return f"{owner.qualified}.{name}"


def settable_fields(names: Names, owner: Class) -> list[Variable]:
    """Those that a generated constructor or builder may take, as parameters of the same name."""
    if owner.kind != "record" and not any(it.startswith("lombok.") for it in names.annotated(owner, owner)):
        return []
    return [
        each
        for each in owner.fields.values()
        if "static" not in each.keywords and not (each.value and "final" in each.keywords)
    ]


def constructor_parameters(names: Names, owner: Class, count: int) -> list[str]:
    """Of the generated constructor that takes that many: all the fields, or the required ones."""
    fields = settable_fields(names, owner)
    required = [
        each
        for each in fields
        if "final" in each.keywords or (not each.value and "lombok.NonNull" in names.annotated(each, owner))
    ]
    return next(([each.name for each in taken] for taken in (fields, required) if len(taken) == count), [])


def parameter_stores(names: Names, owner: Class) -> list[Store]:
    return [Store(field_key(owner, it.name), Parameter(it.name)) for it in settable_fields(names, owner)]


def accessed_field(names: Names, owner: Class, accessor: str) -> tuple[Class, Variable] | None:
    stems = (accessor[len(it) :] for it in ("get", "is", "set", "with") if accessor.startswith(it))
    spellings = (accessor, *(name for stem in stems for name in (stem[:1].lower() + stem[1:], stem)))
    return next((found for name in spellings if (found := names.field(owner, name))), None)


def generated_summary(names: Names, owner: Class, name: str) -> Summary:
    if name == BUILDER:
        return Summary(stores=tuple(parameter_stores(names, owner)))
    if not (found := accessed_field(names, owner, name)):
        return Summary()
    declaring, field = found
    key = field_key(declaring, field.name)
    stores = (Store(key, Parameter(field.name)),)
    if name != field.name and name.startswith(("set", "with")):
        return Summary(result=THIS, stores=stores)
    # Lombok's fluent accessors read and write under one name.
    is_fluent = name == field.name and owner.kind != "record"
    read = Field(field.name, key, THIS)
    return Summary(
        result=read, checks=constraint(names, field, declaring, read), stores=stores if is_fluent else ()
    )
