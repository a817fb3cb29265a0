"""Finds the function that answers a request, behind the lambdas and templates that only pass it on."""

from msgspec.structs import replace

from conformance.languages.java.frameworks.framework import handler_of
from conformance.languages.java.interpreter.machine import Interpreter
from conformance.languages.java.interpreter.values import (
    Call,
    Function,
    Instance,
    Member,
    Opaque,
    Scope,
    Site,
    TypeName,
    Value,
    options_of,
)
from conformance.languages.java.syntax.declarations import Method, dotted
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Handler

_MAX_HOPS = 5
_MAX_NODES = 5_000
_Found = tuple[Method, Handler | None]


def handler_for(run: Interpreter, given: Value, name: Value | None, shared: bool) -> _Found:
    """`shared` says that the same code is the handler of other primitives."""
    return _Search(run, name, shared).handler(given, 0)


def enclosed(site: Site, code: list[Node]) -> Method:
    """A method of the given code, whose parameters are the variables that it can capture."""
    node, scopes = site.node, list(site.scope.outwards())
    owner = next(each for each in site.scope.owner.enclosing() if each.node.kind != "class_body")
    name = site.scope.method.name if site.scope.method else "handler"
    visible = (cell.variable for each in reversed(scopes) for cell in each.cells.values())
    captured = {
        each.name: replace(each, type=each.value.get("type"))
        if each.value and dotted(each.type) == "var"
        else each
        for each in visible
        if each and each.node.start < node.start
    }
    body = Node("block", "body", node.start, node.end, "", False, code)
    return Method(
        node=Node("method_declaration", None, node.start, node.end, "", False, [body]),
        identifier=Node("identifier", "name", node.start, node.end, name, False, []),
        owner=owner,
        key=f"{owner.qualified}.{name}@{node.start}",
        parameters=list(captured.values()),
    )


class _Search:
    def __init__(self, run: Interpreter, name: Value | None, shared: bool) -> None:
        self._run, self._shared = run, shared
        self._namer = name.site.scope.owner if name else None
        self._named = name.site.scope.this if name else None  # the object that gave the name
        self._left = _MAX_NODES

    def handler(self, given: Value, hops: int) -> _Found:
        run, data = self._run, given.data
        site = data.site if isinstance(data, Function) else given.site
        if isinstance(data, Function) and data.holder:
            holder = data.holder.data
            named = getattr(holder, "name", None) or getattr(holder, "type", "")
            owner = run.names.classes.get(named)
            methods = run.methods(owner, site.node.children[-1].text) if owner else []
            if methods and len({len(each.parameters) for each in methods}) == 1:
                this = data.holder if isinstance(holder, Instance) else None
                method = methods[0]
                is_template = method.owner is not owner
                inner = is_template and self._passed_on(method.node, Scope(method.owner, method, this), hops)
                if inner or this or "static" in method.keywords or not method.owner.abstract:
                    return inner or (method, handler_of(method))
        elif isinstance(data, Function) and (found := self._passed_on(site.node, site.scope, hops)):
            return found
        elif isinstance(data, Instance) and data.owner and data.type in run.names.classes:
            applied = [it for name in ("apply", "handle", "call") for it in run.methods(data.owner, name)]
            if applied:
                return applied[0], handler_of(applied[0])
        method = enclosed(site, [site.node])
        readable = isinstance(data, Function) or site.node.of_kind("class_body")
        return method, Handler(method.key, method.name, site.span) if readable else None

    def _peek(self, node: Node, scope: Scope) -> Value | None:
        """The value of a name, or of a record's part, without any effect."""
        if node.kind == "this":
            return scope.this
        if node.kind == "identifier":
            cell = self._run.variable(node.text, scope)
            if cell is None:
                named = self._run.names.resolve(node.text, scope.owner)
                return Site(node, scope).of(TypeName(named)) if named in self._run.names.classes else None
            # A field that several branches fill holds objects of one class, as a rule.
            return (
                next((it for it in options_of(cell.value) if it.data is not None), None)
                if cell.value
                else None
            )
        holder = (
            None
            if node.inside("arguments") or not (inner := node.get("object"))
            else self._peek(inner, scope)
        )
        if holder and isinstance(holder.data, Instance):
            return holder.data.get(node.text_of("field") or node.text_of("name"))
        return None

    def _passed_on(self, code: Node, scope: Scope, hops: int) -> _Found | None:
        run = self._run
        for node in code.walk() if hops < _MAX_HOPS else ():
            self._left -= 1
            if self._left < 0:
                break
            if node.kind != "method_invocation" or not node.inside("arguments"):
                continue
            site, name, written = Site(node, scope), node.text_of("name"), node.get("object")
            receiver = self._peek(written, scope) if written else run.implicit_receiver(name, site)
            if (receiver is None or isinstance(receiver.data, Opaque)) and self._is_dispatched(name):
                receiver = self._named
            if receiver is None:
                continue
            given = [self._peek(each, scope) or site.opaque() for each in node.inside("arguments")]
            if found := self._called(Call(site, name, receiver, given), hops + 1):
                return found
        return None

    def _is_dispatched(self, name: str) -> bool:
        """Shared code looks an object up by the request's name, and calls a method that each must have."""
        owner = self._named.data.owner if self._named and self._shared else None
        lineage = self._run.names.lineage(owner) if owner else []
        return any(it.body is None for each in lineage for it in each.own_methods(name))

    def _called(self, call: Call, hops: int) -> _Found | None:
        run, data, scope = self._run, call.receiver.data, call.site.scope
        if isinstance(data, Function):
            # A constant or a field may be any helper; a parameter is what this primitive was given.
            written = call.site.node.text_of("object")
            cell = run.variable(written, scope)
            is_given = cell and cell.variable and not cell.variable.value
            return self.handler(call.receiver, hops) if is_given or (self._shared and not written) else None
        if isinstance(data, Member) and isinstance(data.declared, Method) and call.name == "invoke":
            return data.declared, handler_of(data.declared)
        owner = data.owner if isinstance(data, Instance) else run.names.classes.get(call.type)
        method = run.choose(run.methods(owner, call.name), call.arguments) if owner else None
        if owner is None or method is None:
            return None
        lineage = run.names.lineage(owner)
        overrides = any(each.own_methods(call.name) for each in run.names.lineage(method.owner)[1:])
        is_its_own = self._namer in lineage or (self._shared and self._is_one_of_several(method))
        if overrides and is_its_own and method.owner is owner is not scope.owner:
            if owner.node.kind == "class_body":
                made = enclosed(call.receiver.site, [call.receiver.site.node])
                return made, Handler(made.key, made.name, call.receiver.site.span)
            return method, handler_of(method)
        if not self._shared or not method.body:
            return None
        inner = Scope(method.owner, method, call.receiver if isinstance(data, Instance) else None)
        for parameter, value in zip(method.parameters, call.arguments, strict=False):
            run.declare(inner, parameter, value)
        return self._passed_on(method.body, inner, hops)

    def _is_one_of_several(self, method: Method) -> bool:
        names = self._run.names
        parents = (each for each in names.lineage(method.owner)[1:] if each.own_methods(method.name))
        return method.owner.node.kind == "class_body" or any(len(names.subclasses(it)) > 1 for it in parents)
