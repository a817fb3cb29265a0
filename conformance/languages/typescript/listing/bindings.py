"""How the variables of a URI template meet the keys that its handler takes."""

import re

from conformance.languages.typescript.interpreter.values import Function
from conformance.languages.typescript.listing.handlers import keys_taken
from conformance.model.facts import Binding

_EXPRESSION = re.compile(r"\{[^{}]*\}?")
_VALID = re.compile(r"\{[+#./;?&]?\s*([^{}]+)\}")


def bind(uri: str, handler: Function | None, position: int) -> Binding:
    """The handler's parameter at `position` is one object with every variable, which it need not use."""
    expressions = {it: _VALID.fullmatch(it) for it in _EXPRESSION.findall(uri)}
    names = (name for it in expressions.values() if it for name in it[1].split(","))
    variables = tuple(dict.fromkeys(it.partition(":")[0].strip("* ") for it in names))
    keys = list(keys_taken(handler, position)) if handler else []
    unmatched = tuple(key for key, _, has_default in keys if key not in variables and not has_default)
    parameters = tuple(key for key, _, _ in keys)
    return Binding(
        variables=variables,
        parameters=parameters,
        unmatched_variables=tuple(it for it in variables if unmatched and it not in parameters),
        unmatched_parameters=unmatched,
        invalid_expressions=tuple(written for written, match in expressions.items() if not match),
        takes_any=True,
    )
