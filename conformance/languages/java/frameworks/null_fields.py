"""Handlers that certainly call a method on a field which nothing ever sets."""

import re
from collections.abc import Iterator

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.frameworks.stubs import may_get_a_body
from conformance.languages.java.symbols.scopes import Member, Scope, is_wholly_known
from conformance.languages.java.symbols.usage import nodes_near
from conformance.languages.java.syntax.declarations import Class, Method, Variable, dotted
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Flaw

_REFLECTS = re.compile(
    r"getDeclaredField|getField|setAccessible|VarHandle|findSetter|FieldUpdater|FieldUtils|Unsafe|@Aspect"
    r"|Reflection\w*Utils|FieldAccess|readerForUpdating|updateValue|AnnotationsTransformer|BuildStep"
)
_COLLECTIONS = re.compile(r"java\.util\.\w*(?:List|Map|Set|Collection)")
_THEIR_STATICS = ("of", "copyOf", "entry", "ofEntries")
# Whenever one of these is evaluated, so is each of its parts.
_EVALUATES_ALL = frozenset(
    """return_statement expression_statement local_variable_declaration variable_declarator method_invocation
    argument_list object_creation_expression parenthesized_expression cast_expression field_access
    unary_expression assignment_expression""".split()  # noqa: SIM905
)
_EVALUATES_ONE = {
    "if_statement": "condition",
    "ternary_expression": "condition",
    "enhanced_for_statement": "value",
}


def null_field_in(sources: Sources, method: Method) -> Flaw | None:
    owner = method.owner
    blank = {it.name: it for it in owner.fields.values() if _is_blank(it)}
    if not blank or not method.body or method.body.broken:
        return None
    for call in _certain_calls(method.body):
        receiver = call.get("object")
        if receiver is None or not (field := blank.get(_field_name(receiver))):
            continue
        scope = Scope(sources.names, owner, Member(method.node))
        if receiver.kind == "identifier" and field.name in scope.locals:
            continue
        if _needs_an_object(sources, scope, field, call) and _is_never_set(sources, owner, field):
            is_replaced = may_get_a_body(sources.names, method)
            return None if is_replaced else Flaw("null-field", owner.file.span(receiver), field.name)
    return None


def _is_blank(field: Variable) -> bool:
    """The compiler refuses a final one, and code that is not at hand may set a visible one."""
    is_bare = field.node.kind == "field_declaration" and not field.value and not field.annotations
    return is_bare and not field.keywords & {"final", "public", "protected"}


def _field_name(receiver: Node) -> str:
    if receiver.kind == "field_access" and receiver.children[0].kind == "this":
        return receiver.text_of("field")
    return receiver.text if receiver.kind == "identifier" else ""


def _certain_calls(body: Node) -> Iterator[Node]:
    """Those that are made before any way to return, outside every `try`."""
    for statement in body.children:
        pending = [statement]
        for node in pending:  # it grows
            if node.kind == "method_invocation":
                yield node
            if node.kind in _EVALUATES_ALL:
                pending += node.children
            elif node.kind == "binary_expression":
                pending += node.children[:1] if node.text_of("operator") in ("&&", "||") else node.children
            elif node.kind in _EVALUATES_ONE:
                pending += filter(None, [node.get(_EVALUATES_ONE[node.kind])])
        if any(it.kind == "return_statement" for it in statement.walk()):
            return


def _needs_an_object(sources: Sources, scope: Scope, field: Variable, call: Node) -> bool:
    """A static method can be called on null."""
    if targets := scope.targets(call):
        return not any("static" in it.keywords for it in targets)
    held = sources.names.type_of(field, scope.owner).name
    return bool(_COLLECTIONS.fullmatch(held)) and call.text_of("name") not in _THEIR_STATICS


def _is_never_set(sources: Sources, owner: Class, field: Variable) -> bool:
    files = sources.names.files
    if not is_wholly_known(sources.names, owner) or any("native" in it.keywords for it in owner.methods):
        return False
    # A library that is handed the class, such as a JSON parser, may fill its fields.
    handed = re.compile(rf"(?<!run\()\b{re.escape(owner.name)}\s*\.\s*class\b")
    if any(it.problem or _REFLECTS.search(it.source.text) or handed.search(it.source.text) for it in files):
        return False
    writers = [owner.file] if "private" in field.keywords else files
    return not any(
        node.kind == "assignment_expression" and dotted(node.children[0]).rpartition(".")[2] == field.name
        for node in nodes_near(writers, field.name)
    )
