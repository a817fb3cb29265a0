"""Results that a client never gets: a coroutine that is not awaited, a value that its schema refuses."""

import ast
from collections.abc import Iterator
from typing import Any

from conformance.languages.python.frameworks.official import OFFICIAL
from conformance.languages.python.frameworks.outputs import takes_only_its_schema
from conformance.languages.python.interpreter.library.reflection import result_of
from conformance.languages.python.interpreter.values import Class, Function
from conformance.languages.python.listing.flaws.bodies import Body
from conformance.languages.python.listing.merging import Listed
from conformance.languages.python.listing.texts import shortened
from conformance.languages.python.syntax.walking import own_nodes
from conformance.model.facts import Flaw, Primitive, Tool

_NUMERIC = {"integer", "number", "boolean"}


def result_flaws(body: Body, handler: Body | None, item: Listed, primitive: Primitive) -> Iterator[Flaw]:
    """`handler` is the function whose result `body` passes on, if it is a wrapper."""
    if not isinstance(primitive, Tool) or body.is_generator:
        return
    is_official = item.owner.framework is OFFICIAL
    is_wrapper = body.function.closure.function is not None and body.function.node is not item.site.decorated
    returns = list(_returns(body.statements, in_branches=True))
    if body.is_async or is_official:  # FastMCP awaits a plain one's
        # A wrapper's branches may tell coroutine functions from the others.
        sure = list(_returns(body.statements, in_branches=False)) if is_wrapper else returns
        judged = (it for it in returns if it in sure or _calls_a_global(body, it))
        yield from filter(None, (not_awaited(body, it) for it in judged))
    if handler and handler is not body and handler.is_async and not handler.is_generator:
        inner = _returns(handler.statements, in_branches=True)
        yield from filter(None, (not_awaited(handler, it) for it in inner if _calls_a_global(handler, it)))
    if not is_wrapper and isinstance(schema := primitive.output_schema, dict):
        result = result_of(body.interpreter, item.spec.handler)
        if "output_schema" not in item.spec.options.keywords and not takes_only_its_schema(result):
            return
        is_model = isinstance(result, Class)
        properties = schema.get("properties")
        is_wrapped = "x-fastmcp-wrap-result" in schema or (is_official and not is_model)
        if is_wrapped and isinstance(properties, dict):
            schema = properties.get("result")
        for statement in returns:
            value = body.assigned(statement.value) or ast.Constant(None)
            if isinstance(schema, dict) and _is_refused(value, schema):
                yield Flaw("output-mismatch", body.span(statement), shortened(ast.unparse(value)))
                break


def _returns(statements: list[ast.stmt], *, in_branches: bool) -> Iterator[ast.Return]:
    """Not those of an exception handler, where the call has failed already."""
    for statement in statements:
        if isinstance(statement, ast.Return):
            yield statement
            return
        if isinstance(statement, ast.Try | ast.With | ast.AsyncWith):
            yield from _returns(statement.body, in_branches=in_branches)
        elif not in_branches:
            if any(isinstance(it, ast.Return) for it in own_nodes([statement])):
                return
        elif isinstance(statement, ast.If | ast.For | ast.AsyncFor | ast.While):
            yield from _returns(statement.body, in_branches=True)
            yield from _returns(statement.orelse, in_branches=True)


def _calls_a_global(body: Body, statement: ast.Return) -> bool:
    """Rather than something that a function round it was given."""
    call = body.assigned(statement.value)
    root = call.func if isinstance(call, ast.Call) else None
    while isinstance(root, ast.Attribute):
        root = root.value
    if not isinstance(root, ast.Name):
        return False
    scope = body.function.closure
    while scope.parent and root.id not in scope.values:
        scope = scope.parent
    return scope.parent is None


def not_awaited(body: Body, statement: ast.Return) -> Flaw | None:
    call = body.assigned(statement.value)
    callee = body.callee(call) or _wrapped(body, call)
    if callee and callee.is_async and not callee.is_generator:
        return Flaw("not-awaited", body.span(statement), callee.function.name)
    return None


def _wrapped(wrapper: Body, call: ast.expr | None) -> Body | None:
    """The handler that a wrapper calls, if that wrapper's decorator is all that stands below the SDK's."""
    inner = wrapper.function.values.get("__wrapped__")
    if isinstance(inner, Function) and isinstance(call, ast.Call) and wrapper.value(call.func) is inner:
        return (
            Body(wrapper.interpreter, inner, ())
            if len(getattr(inner.node, "decorator_list", ())) <= 2
            else None
        )
    return None


def _fitting_types(value: ast.expr) -> set[str] | None:
    """The JSON types that it has, or that pydantic may turn it into."""
    match value:
        case ast.Constant(None):
            return {"null"}
        case ast.Constant(str()) | ast.JoinedStr() | ast.Call(ast.Attribute(ast.Name("json"), "dumps")):
            return {"string", *_NUMERIC}
        case ast.Constant(int() | float()):
            return _NUMERIC
        case ast.Dict() | ast.DictComp():
            return {"object"}
        case ast.List() | ast.ListComp():
            return {"array"}
    return None


def _is_refused(value: ast.expr, schema: dict[str, Any]) -> bool:
    fitting, options = _fitting_types(value), schema.get("anyOf", [schema])
    if fitting is None or not isinstance(options, list):
        return False
    types = [it.get("type") if isinstance(it, dict) else None for it in options]
    if all(isinstance(it, str) and it not in fitting for it in types):
        return True
    required = schema.get("required")
    if not isinstance(value, ast.Dict) or not isinstance(required, list):
        return False
    keys = [it.value for it in value.keys if isinstance(it, ast.Constant)]
    return len(keys) == len(value.keys) and any(isinstance(it, str) and it not in keys for it in required)
