"""URI templates whose variables are plain `{name}`s, bound to parameters by name."""

import re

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
