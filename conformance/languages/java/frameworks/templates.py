"""URI templates, and how their variables meet a handler's parameters."""

import re

from msgspec.structs import replace

from conformance.model.facts import Binding


def variables_in(uri: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"\{(\w+)\}", uri, re.ASCII)))


def bind(uri: str, parameters: tuple[str, ...]) -> Binding:
    variables = variables_in(uri)
    return Binding(
        variables=variables,
        parameters=parameters,
        unmatched_variables=tuple(name for name in variables if name not in parameters),
        unmatched_parameters=tuple(name for name in parameters if name not in variables),
        invalid_expressions=tuple(
            each for each in re.findall(r"\{[^{}]*\}", uri) if each[1:-1] not in variables
        ),
    )


def bind_with_operators(uri: str, parameters: tuple[str, ...]) -> Binding:
    """Also takes `{+path}`, `{.ext}`, `{parts*}` and `{id:pattern}`.

    The SDK routes no URI to `{/path}`, and Micronaut never fills a query or a fragment.
    """
    return bind(re.sub(r"\{[+.]?(\w+)(?:\*|:[^{}/]+)?\}", r"{\1}", uri, flags=re.ASCII), parameters)


def bind_all(uri: str) -> Binding:
    """For a handler that is given the whole request, or every variable in one map."""
    return replace(bind(uri, variables_in(uri)), takes_any=True)


def bind_in_order(uri: str, parameters: tuple[str, ...]) -> Binding:
    """For a framework that gives the variables to the parameters by position, whatever their names."""
    variables = tuple(re.findall(r"\{([^/]+?)\}", uri))
    spare_variables = [name for name in variables if name not in parameters]
    spare_parameters = [name for name in parameters if name not in variables]
    excess = len(variables) - len(parameters)
    return Binding(
        variables=variables,
        parameters=parameters,
        unmatched_variables=tuple(spare_variables or variables)[-excess:] if excess > 0 else (),
        unmatched_parameters=tuple(spare_parameters)[excess:] if excess < 0 else (),
    )
