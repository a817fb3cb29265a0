"""What a value's type, its annotations or its record says of the text that it can hold."""

from conformance.languages.java.flow.values import NUMBERS
from conformance.languages.java.symbols.names import Names, Type
from conformance.languages.java.syntax.declarations import Class, Variable
from conformance.model.code import Check
from conformance.model.origins import Origin
from conformance.model.patterns import matches

_CLOSED = (
    "java.lang.{Integer,Long,Short,Byte,Float,Double,Number}",
    "java.math.*",
    "java.time.*",
    "java.util.{UUID,Date}",
)
_REQUIRING = ("requireNonNull", "isEmpty", "isBlank", "length", "trim", "strip", "hasText", "notNull")
_RESTRICTING = ("{jakarta,javax}.validation.constraints.{Pattern,Email,Digits}",)


def is_closed(names: Names, held: Type) -> bool:
    """Whether its values are spelled by the program, whatever a client sends."""
    owner = names.classes.get(held.name)
    return owner.kind == "enum" if owner else held.name in NUMBERS or matches(held.name, _CLOSED)


def constraint(names: Names, variable: Variable, owner: Class, value: Origin) -> tuple[Check, ...]:
    """The check that its annotations amount to."""
    is_marked = any(matches(name, _RESTRICTING) for name in names.annotated(variable, owner))
    if is_marked or (owner.fields.get(variable.name) is variable and _is_examined(variable.name, owner)):
        return (Check("declared", value, owner.file.span(variable.identifier)),)
    return ()


def _is_examined(component: str, owner: Class) -> bool:
    """Whether a record's compact constructor, which a client's value meets, does more than require it."""
    compact = (it.node for it in owner.constructors if it.node.kind == "compact_constructor_declaration")
    return any(
        call.text_of("name") not in _REQUIRING and any(it.text == component for it in call.walk())
        for node in compact
        for call in node.walk()
        if call.kind == "method_invocation"
    )
