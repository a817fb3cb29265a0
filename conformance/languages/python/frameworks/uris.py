"""URI templates, by each framework's own grammar."""

import re
from collections.abc import Mapping

from conformance.model.facts import Binding
from conformance.model.regexes import regex

_EXPRESSION = regex(r"\{[^{}]*\}?|\}")
RFC_6570 = regex(r"\{([+#./;?&]?)([\w.]+\*?(?:,[\w.]+\*?)*)\}")


def bind(
    uri: str, grammar: re.Pattern[str], parameters: Mapping[str, bool] | None, *, extras: bool = False
) -> Binding:
    """`grammar` captures the operator and the names. `parameters` says of each whether it has a default;
    None when the handler takes the URI whole. `extras`: one with a default needs no variable."""
    variables, invalid = [], []
    for expression in _EXPRESSION.findall(uri):
        if match := grammar.fullmatch(expression):
            names = [name.rstrip("*").replace("-", "_") for name in match[2].split(",")]
            variables += names
            # A client may leave out a query's variables, so their parameters need defaults.
            if match[1] in ("?", "&") and parameters and not all(parameters.get(it, True) for it in names):
                invalid.append(expression)
        else:
            invalid.append(expression)
    if parameters is None:
        return Binding(variables=tuple(variables), invalid_expressions=tuple(invalid), takes_any=True)
    named = {name: optional for name, optional in parameters.items() if not name.startswith("*")}
    takes_any = any(name.startswith("**") for name in parameters)
    return Binding(
        variables=tuple(variables),
        parameters=tuple(named),
        unmatched_variables=() if takes_any else tuple(name for name in variables if name not in named),
        unmatched_parameters=tuple(
            name
            for name, optional in named.items()
            if name not in variables and not (optional and extras and variables)
        ),
        invalid_expressions=tuple(invalid),
        takes_any=takes_any,
    )


def unmatchable_expressions(uri: str) -> tuple[str, ...]:
    """Valid RFC 6570 that the official SDK 2 refuses, as it could not tell the values apart in a URI."""
    refused: list[str] = []
    seen: set[str] = set()
    greedy = queries = 0
    end = None
    for match in RFC_6570.finditer(uri):
        operator, explodes, names = match[1], "*" in match[2], match[2].replace("*", "").split(",")
        is_greedy = explodes or operator in ("+", "#")
        greedy, queries = greedy + is_greedy, queries + (operator == "?")
        if (
            (explodes and operator not in ("/", ".", ";"))
            or len(set(names) - seen) < len(names)
            or (match.start() == end and operator in ("", "+"))
            or (is_greedy and greedy > 1)
            or (operator == "?" and queries > 1)
        ):
            refused.append(match[0])
        seen.update(names)
        end = match.end()
    return tuple(refused)
