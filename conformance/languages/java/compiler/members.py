"""Calls to what a wholly known class lacks, missing returns, and fields that are never set."""

from collections.abc import Iterator
from difflib import get_close_matches

from conformance.languages.java.symbols.members import OBJECT_METHODS, applicable
from conformance.languages.java.symbols.names import Names, Type
from conformance.languages.java.symbols.scopes import Scope, is_rewritten, is_wholly_known
from conformance.languages.java.syntax.declarations import Class, Method, dotted
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Failure

_OF_OBJECTS = {*OBJECT_METHODS, "clone", "finalize", "notify", "notifyAll", "wait"}
_GIVEN = {
    "enum": {"values", "valueOf", "name", "ordinal", "compareTo", "getDeclaringClass", "describeConstable"},
}


def bad_calls(names: Names, scope: Scope) -> Iterator[Failure]:
    file = scope.owner.file
    for node in scope.nodes:
        if node.kind == "method_invocation" and (name := node.get("name")) and not node.of_kind("super"):
            if receiver := node.get("object"):
                holders = [holder] if (holder := scope.class_of(receiver)) else []
            else:
                imported = name.text in file.static_imports or file.static_wildcards
                holders = [] if imported else scope.owner.enclosing()
            yield from _bad_call(names, scope, holders, name, node)
        elif node.kind == "method_reference" and node.children[-1].kind == "identifier":
            holder = scope.class_of(node.children[0])
            yield from _bad_call(names, scope, [holder] if holder else [], node.children[-1], None)
        elif node.kind == "object_creation_expression" and (built := scope.class_of(node)):
            yield from _bad_construction(names, scope, built, node)


def _bad_call(
    names: Names, scope: Scope, holders: list[Class], name: Node, call: Node | None
) -> Iterator[Failure]:
    if not holders or name.text in _OF_OBJECTS:
        return
    classes = [each for holder in holders for each in names.lineage(holder)]
    found = [method for each in classes for method in each.own_methods(name.text)]
    if found and (call is None or _takes(names, found, call)):
        return
    given = {name for each in classes for name in _given_methods(each)}
    if name.text in given or not all(
        it.kind != "annotation" and is_wholly_known(names, it) for it in holders
    ):
        return
    place = scope.owner.file.span(name)
    if found:
        yield Failure(cause="arguments", location=place, owner=name.text, name=_signature(found[0]))
        return
    existing = {*given, *(method.name for each in classes for method in each.methods)}
    similar = "".join(get_close_matches(name.text, sorted(existing), 1))
    yield Failure(
        cause="missing-member", location=place, owner=holders[0].name, name=name.text, similar=similar
    )


def _given_methods(owner: Class) -> set[str]:
    return set(owner.fields) if owner.kind == "record" else _GIVEN.get(owner.kind, set())


def _takes(names: Names, methods: list[Method], call: Node) -> bool:
    return bool(applicable(names, methods, [Type()] * len(call.inside("arguments"))))


def _signature(method: Method) -> str:
    return f"({', '.join(each.name for each in method.parameters)})"


def _bad_construction(names: Names, scope: Scope, built: Class, node: Node) -> Iterator[Failure]:
    count, components = len(node.inside("arguments")), built.node.inside("parameters")
    has_own = built.kind == "record" or not built.constructors
    variadic = any(each.kind == "spread_parameter" for each in components)
    if _takes(names, built.constructors, node) or (has_own and (variadic or count == len(components))):
        return
    if scope.is_closed and is_wholly_known(names, built):
        own = f"({', '.join(list(built.fields)[: len(components)])})"
        signature = own if has_own else _signature(built.constructors[0])
        yield Failure(
            cause="arguments", location=scope.owner.file.span(node), owner=built.name, name=signature
        )


def missing_returns(owner: Class) -> Iterator[Failure]:
    for method in owner.methods:
        if method.body and not method.node.of_kind("void_type") and _runs_off_the_end(method.body):
            yield Failure(cause="no-return", location=owner.file.span(method.identifier), owner=method.name)


def _runs_off_the_end(body: Node) -> bool:
    """Loops and switches are taken never to."""
    pending = [body]
    while pending:
        node = pending.pop()
        if node.kind == "block" and node.children:
            pending.append(node.children[-1])
        elif node.kind in ("block", "local_variable_declaration", "enhanced_for_statement"):
            return True
        elif node.kind == "expression_statement":
            if node.children[0].kind != "switch_expression":
                return True
        elif node.kind == "if_statement":
            if node.get("alternative") is None:
                return True
            pending += node.children[1:]
        elif node.kind.startswith("try_") and not node.of_kind("finally_clause"):
            pending += filter(None, (each.get("body") for each in (node, *node.of_kind("catch_clause"))))
    return False


def unset_fields(names: Names, owner: Class, scopes: list[Scope]) -> Iterator[Failure]:
    blank = [
        each
        for each in owner.fields.values()
        if each.node.kind == "field_declaration" and "final" in each.keywords and not each.value
    ]
    if not blank or is_rewritten(names, owner):
        return
    assigned = {
        dotted(node.children[0]).rpartition(".")[2]
        for scope in scopes
        for node in scope.nodes
        if node.kind == "assignment_expression"
    }
    # A constructor that only throws need not set anything.
    if not any(each.body and each.body.of_kind("throw_statement") for each in owner.constructors):
        for field in blank:
            if field.name not in assigned:
                yield Failure(cause="never-set", location=owner.file.span(field.identifier), name=field.name)
