"""What a handler's own text shows: its name, the keys that it takes, and whether it does any work."""

import re
from collections.abc import Iterator

from conformance.languages.typescript.interpreter.values import Bound, Function, Value
from conformance.languages.typescript.syntax.parsing import (
    Node,
    children,
    span_of,
    string_value,
    text_of,
)
from conformance.model.facts import Flaw, StubCause
from conformance.model.spans import Span

FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
_NOT_IMPLEMENTED = re.compile(
    r"""(?i)throw\s+(?:new\s+)?(?:NotImplemented\w*\(|"""
    r"""\w*Error\(\s*["'`](?:todo\b|(?:method )?(?:not (?:yet )?|un)implemented(?: yet)?\W*["'`]))"""
)
_NEEDS_A_VALUE = ("arguments", "template_substitution", "as_expression")
_HOLD_STATEMENTS = ("statement", "statement_block", "clause", "switch_body", "switch_case", "switch_default")
_ENDS_ABRUPTLY = re.compile(r"\b(?:throw|never|process\.exit)\b")
LOG = re.compile(r"(?:console|logger|log)\.\w+\(")


def function_of(handler: Value) -> Function | None:
    while isinstance(handler, Bound) and not handler.leading:
        handler = handler.callee
    return handler if isinstance(handler, Function) and handler.node.type in FUNCTIONS else None


def name_span(function: Function) -> Span:
    node, parent = function.node, function.node.parent
    name = node.child_by_field_name("name")
    if name is None and parent and parent.type == "variable_declarator":
        name = parent.child_by_field_name("name")
    return span_of(function.file, name or node)


def parameters_of(function: Node) -> list[Node]:
    single = function.child_by_field_name("parameter")
    written = [single] if single else children(function.child_by_field_name("parameters"))
    return [it for it in written if (it.child_by_field_name("pattern") or it).type != "this"]


def parameter(function: Function, position: int) -> Node | None:
    """Its name or its pattern."""
    written = parameters_of(function.node)
    patterns = [it.child_by_field_name("pattern") or it.child_by_field_name("left") or it for it in written]
    return patterns[position] if position < len(patterns) else None


def destructured(pattern: Node | None) -> Iterator[tuple[str, Node, bool]]:
    """Each key of an object pattern, where it is written, and whether it has a default."""
    for part in children(pattern) if pattern and pattern.type == "object_pattern" else ():
        key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
        value = part.child_by_field_name("value") or part
        if key.type.endswith(("property_identifier", "identifier_pattern", "string")):
            name = string_value(key) if key.type == "string" else text_of(key)
            yield name, key, value.type.endswith("assignment_pattern")


def keys_taken(function: Function, position: int) -> Iterator[tuple[str, Node, bool]]:
    """As `destructured` gives them, also from a parameter that is used for nothing but reading its keys."""
    pattern = parameter(function, position)
    if pattern is None or pattern.type != "identifier":
        yield from destructured(pattern)
        return
    found: dict[str, tuple[str, Node, bool]] = {}
    optional: set[str] = set()
    for use in within(function.node.child_by_field_name("body")):
        if "identifier" not in use.type or use.type == "property_identifier" or use.text != pattern.text:
            continue
        holder = use.parent
        if holder is None or holder.parent is None:
            return
        key = holder.child_by_field_name("property")
        if key and holder.parent.type != "assignment_expression":
            is_needed = holder.parent.type in _NEEDS_A_VALUE and text_of(key) not in optional
            keys = [(text_of(key), key, not is_needed)]
        elif holder.type == "variable_declarator" and text_of(holder).startswith("{"):
            keys = list(destructured(holder.child_by_field_name("name")))
        else:
            return
        optional |= {name for name, _, is_optional in keys if is_optional}
        found |= {it[0]: it for it in keys}
    yield from found.values()


def within(node: Node | None) -> Iterator[Node]:
    pending = [node] if node else []
    while pending:
        yield (each := pending.pop())
        pending += reversed(children(each))


def stub_of(function: Function) -> Flaw | None:
    cause = _stub_cause(function.node.child_by_field_name("body"))
    return Flaw(cause, name_span(function), function.name) if cause else None


def _stub_cause(body: Node | None) -> StubCause | None:
    if body is None or body.type != "statement_block":
        return "returns-null" if body and body.type in ("null", "undefined") else None
    work = [it for it in children(body) if it.type != "empty_statement"]
    if not work:
        return "empty"
    if is_not_implemented(work):
        return "not-implemented"
    gives_nothing = all(it.type in ("null", "undefined") for it in children(work[0]))
    return "returns-null" if work[0].type == "return_statement" and gives_nothing else None


def is_not_implemented(statements: list[Node]) -> bool:
    first = next((it for it in map(text_of, statements) if not LOG.match(it)), "")
    return bool(_NOT_IMPLEMENTED.match(first))


def never_returns(function: Function) -> bool:
    """It has no `return` with a value, and does not look meant to end in a failure."""
    body = function.node.child_by_field_name("body")
    if body is None or body.type != "statement_block" or any(it.type == "*" for it in function.node.children):
        return False
    pending = [body]
    while pending:
        node = pending.pop()
        if node.type == "return_statement" and children(node):
            return False
        if node.type.endswith(_HOLD_STATEMENTS):
            pending += children(node)
    last, promised = (
        next(reversed(statements_of(body)), None),
        function.node.child_by_field_name("return_type"),
    )
    return not _ENDS_ABRUPTLY.search(f"{text_of(last)} {text_of(promised)}")


def text_only_result(function: Function) -> Node | None:
    """The result at the end of the handler, if it is written there with `content` alone."""
    body = function.node.child_by_field_name("body")
    last = next(reversed(statements_of(body)), None)
    result = last
    while result and result.type in ("return_statement", "parenthesized_expression"):
        result = next(iter(children(result)), None)
    if result is None or result.type != "object":
        return None
    keys = [text_of(it.child_by_field_name("key") or it) for it in children(result)]
    return last if keys == ["content"] else None


def statements_of(node: Node | None) -> list[Node]:
    """Those of a block. A final `try` whose `catch` only reports the error is opened too."""
    if node is None or node.type != "statement_block":
        return [node] if node else []
    parts = children(node)
    if parts and parts[-1].type == "try_statement" and _only_reports(parts[-1]):
        return parts[:-1] + statements_of(parts[-1].child_by_field_name("body"))
    return parts


def _only_reports(attempt: Node) -> bool:
    return "await" not in text_of(attempt.child_by_field_name("handler"))
