"""Handlers that do no work."""

import ast

from conformance.languages.python.interpreter.library.reflection import running
from conformance.languages.python.interpreter.values import Value
from conformance.languages.python.listing.flaws.bodies import Body, body_of, is_log, without_await
from conformance.languages.python.syntax.parsing import name_span
from conformance.languages.python.syntax.walking import own_nodes, walk
from conformance.model.facts import Flaw, StubCause
from conformance.model.regexes import regex

_ALLOWS_NONE = regex(r"\A(?:\w+\.)?(?:Any|object)\Z|\b(?:None|Optional)\b")
_MAX_WRAPPERS = 8


def stub_of(body: Body) -> Flaw | None:
    """Also when it only hands over to a stub."""
    for each in (body, _delegate(body)):
        if each and (cause := stub_cause(each.statements)):
            return Flaw(cause, name_span(body.function.file, body.function.node), each.function.name)
    return None


def answering(body: Body | None) -> Body | None:
    """The handler whose result the wrappers round it pass on. None if one may answer in its place."""
    for _ in range(_MAX_WRAPPERS):
        if body is None or body.function is running(body.function):
            return body
        inner = body.function.values["__wrapped__"]
        body = body_of(body.interpreter, inner) if _passes_on(body, inner) else None
    return None


def _passes_on(wrapper: Body, inner: Value) -> bool:
    """A wrapper that does more than call may be all the work of a handler that promises no result."""
    caught = own_nodes(it for it in wrapper.nodes if isinstance(it, ast.ExceptHandler))
    results = [
        without_await(wrapper.assigned(it.value))
        for it in wrapper.nodes
        if isinstance(it, ast.Return) and it not in caught
    ]
    if not results or not all(isinstance(it, ast.Call) and wrapper.value(it.func) is inner for it in results):
        return False
    promised = getattr((running(inner) or wrapper.function).node, "returns", None)
    promises_a_result = promised is not None and not _ALLOWS_NONE.search(ast.unparse(promised))
    return promises_a_result or _delegate(wrapper) is not None


def stub_cause(statements: list[ast.stmt]) -> StubCause | None:
    work = _work(statements)
    unlogged = [
        it for it in work if not is_log(it)
    ]  # a log may be all that a tool is for, unless it then raises
    if unlogged and _is_not_implemented(unlogged[0]):
        return "not-implemented"
    if unlogged and _is_not_implemented(unlogged[-1]):
        earlier = (node for it in unlogged[:-1] for node in walk(it))
        if not any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in earlier):
            return "not-implemented"
    if not work:
        return "empty"
    return "returns-null" if _returns_none(work[0]) else None


def _is_not_implemented(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Raise(ast.Name("NotImplemented")) | ast.Return(ast.Name("NotImplemented")):
            return True
    return False


def _returns_none(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return(None | ast.Constant(None)):
            return True
    return False


def _work(statements: list[ast.stmt]) -> list[ast.stmt]:
    return [
        it
        for it in statements
        if not isinstance(it, ast.Pass)
        and not (isinstance(it, ast.Expr) and isinstance(it.value, ast.Constant))
    ]


def _delegate(body: Body) -> Body | None:
    match _work(body.statements):
        case [ast.Return(value) | ast.Expr(value)]:
            call = without_await(value)
        case [ast.Expr(value), last] if _returns_none(last):
            call = without_await(value)
        case [ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(returned))] if name == returned:
            call = without_await(value)
        case _:
            return None
    is_trivial = call is not None and sum(isinstance(it, ast.Call) for it in walk(call)) == 1
    return body.callee(call) if is_trivial else None
