"""The units and functions that a server's adapters reach."""

from conformance.extract.java.framework import Declaration, Sources
from conformance.model.code import Code, Function, Unit


def read_code(sources: Sources, declared: list[Declaration]) -> Code:
    units, functions = {}, {}
    for each in declared:
        owner, method = each.adapter, each.method
        units[owner.qualified] = Unit(
            name=owner.name, location=owner.file.span(owner.identifier), adapter=True
        )
        functions[method.key] = Function(
            name=f"{owner.name}.{method.name}",
            unit=owner.qualified,
            location=owner.file.span(method.identifier),
            calls=(),
        )
    return Code(units, functions)
