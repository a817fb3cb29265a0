"""Handlers that do no work: they only say that they are not written, return null, or are empty."""

import re

from conformance.languages.java.symbols.names import Names
from conformance.languages.java.symbols.scopes import Member, Scope
from conformance.languages.java.syntax.declarations import Method, dotted
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Flaw, StubCause

_NOT_WRITTEN = re.compile(r"(?i)\bnot (?:yet )?implemented|\bunimplemented|^\WTODO\b|\bnon impl[ée]ment")
_NOT_WRITTEN_TYPE = re.compile(r"UnsupportedOperationException|Not(?:Yet)?Implemented\w*")
_LOGS = re.compile(r"(?i)(?:log|logger)\.(?:trace|debug|info|warn|error)\w*|System\.(?:out|err)\.print\w*")
_MAX_HOPS = 3


def stub_in(names: Names, method: Method, hops: int = 0) -> Flaw | None:
    """The method's own fault, or that of the one method to which it only passes the call on."""
    body = method.body
    if body and [each.kind for each in body.children] == ["lambda_expression"]:
        body = body.children[0].get("body")
    if body is None or body.broken or hops > _MAX_HOPS:
        return None
    written = body.children if body.kind == "block" else [body]
    work = [each for each in written if not _only_logs(each)]
    # To write to the log may be the tool's job.
    if len(work) > 1 or (written and not work) or may_get_a_body(names, method):
        return None
    if cause := _cause(work[0]) if work else "empty":
        return Flaw(cause, method.owner.file.span(work[0] if work else method.identifier), method.name)
    call = work[0].children[0] if work[0].kind == "return_statement" else work[0]
    if call.kind != "method_invocation":
        return None
    targets = Scope(names, method.owner, Member(method.node)).targets(call)
    return stub_in(names, targets[0], hops + 1) if len(targets) == 1 else None


def never_answers(names: Names, method: Method, *, refuses_null: bool) -> Flaw | None:
    """Whatever it does first, it ends as a stub does, and has no other way to return."""
    body = method.body
    if body is None or body.broken or not body.children or not (cause := _cause(last := body.children[-1])):
        return None
    endings = {cause, *(_cause(each) for each in body.walk() if each.kind == "return_statement")}
    null_fails = refuses_null and not method.node.text_of("type").endswith("Void")
    failures = {"not-implemented", "returns-null"} if null_fails else {"not-implemented"}
    if not endings <= failures or may_get_a_body(names, method):
        return None
    return Flaw(cause, method.owner.file.span(last), method.name)


def may_get_a_body(names: Names, method: Method) -> bool:
    """From a subclass, a proxy or an aspect of the project's own."""
    owner = method.owner
    return (
        owner.kind in ("interface", "enum")
        or owner.abstract
        or any(each.own_methods(method.name) for each in names.subclasses(owner))
        or any(mark in names.classes or mark.endswith(".Lookup") for mark in names.annotated(method, owner))
    )


def _only_logs(statement: Node) -> bool:
    if statement.kind != "expression_statement":
        return False
    call = statement.children[0]
    is_log = _LOGS.fullmatch(f"{dotted(call.get('object'))}.{call.text_of('name')}")
    return bool(is_log) and sum(each.kind == "method_invocation" for each in call.walk()) == 1


def _cause(statement: Node) -> StubCause | None:
    match statement.kind, [each.kind for each in statement.children]:
        case ("null_literal", _) | ("return_statement", ["null_literal"]):
            return "returns-null"
        case "return_statement", []:
            return "empty"
        case "throw_statement", ["object_creation_expression"]:
            thrown = statement.children[0]
            texts = (each.text for each in thrown.inside("arguments") if each.kind == "string_literal")
            named = _NOT_WRITTEN_TYPE.fullmatch(dotted(thrown.get("type")).rpartition(".")[2])
            return "not-implemented" if named or any(map(_NOT_WRITTEN.search, texts)) else None
    return None
