"""Parameters that a high-level framework serves as arguments, though no client can give them."""

import ast
from collections.abc import Iterator

from conformance.languages.python.frameworks.official import OFFICIAL
from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.interpreter.library.reflection import EMPTY, parameters_of, unwrapped
from conformance.languages.python.listing.merging import Listed
from conformance.languages.python.syntax.parsing import name_span
from conformance.model.facts import Flaw, Primitive, Prompt, Tool, Unknown

_STARS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}


def parameter_flaws(reader: Reader, item: Listed, primitive: Primitive) -> Iterator[Flaw]:
    function = unwrapped(item.spec.handler)
    if not function or not isinstance(primitive, Tool | Prompt) or isinstance(primitive.arguments, Unknown):
        return
    served = {it.name: it.location for it in primitive.arguments if it.required is True}
    parameters = [
        it for it in parameters_of(reader.interpreter, item.spec.handler) or () if it["name"] in served
    ]
    stars = {str(it["name"]): _STARS[it["kind"]] for it in parameters if it["kind"] in _STARS}
    if stars and item.owner.framework is not OFFICIAL:  # the others refuse to start
        return
    texts = (it.value for it in ast.walk(function.node) if isinstance(it, ast.Constant))
    if stars and not stars.keys().isdisjoint(texts):  # it unpacks `kwargs["kwargs"]` on purpose
        return
    called_at = function.closure.called_at
    wrapped = called_at.decorated if called_at else None
    if isinstance(wrapped, ast.FunctionDef | ast.AsyncFunctionDef) and wrapped is not function.node:
        if stars or (primitive.named_after_handler and function.name != wrapped.name):
            yield Flaw("unwrapped", name_span(function.file, function.node), function.name, tuple(stars))
        return
    for name, prefix in stars.items():
        yield Flaw("variadic", served[name], prefix + name, (name,))
    for first in parameters[:1]:
        if (name := str(first["name"])) in ("self", "cls") and first["annotation"] is EMPTY:
            yield Flaw("receiver", served[name], name, (name,))
