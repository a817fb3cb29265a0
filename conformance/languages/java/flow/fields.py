"""Which calls of an initialiser give a field its content."""

from collections.abc import Iterator

from conformance.languages.java.flow.calls import Calls, Target
from conformance.languages.java.syntax.declarations import Class, variables
from conformance.languages.java.syntax.parsing import Node

_SEQUENCES = ("block", "constructor_body", "static_initializer", "try_statement")


def fillers(initialiser: Target, calls: Calls) -> Iterator[tuple[str, Target]]:
    """Each field that a statement names, with what the statement calls, itself or through a local."""
    owner, method = initialiser.owner, initialiser.method
    by_key = {each.key: each for each in calls.targets}
    made = [(call.location, by_key[call.callee]) for call in calls.found if call.kind == "project"]
    if not made:
        return

    def called_in(node: Node) -> list[Target]:
        span = owner.file.span(node)
        return [target for location, target in made if span.contains(location)]

    for field in () if method else owner.fields.values():
        yield from ((field.name, target) for target in (called_in(field.value) if field.value else ()))
    held: dict[str, list[Target]] = {}
    for statement in _statements(owner, method.body if method else None):
        named = dict.fromkeys(node.text for node in statement.walk() if node.kind == "identifier")
        through_locals = (target for name in named for target in held.get(name, ()))
        targets = list(dict.fromkeys([*called_in(statement), *through_locals]))
        if statement.kind == "local_variable_declaration":
            held.update((each.name, targets) for each in variables(statement))
        else:
            yield from ((name, target) for name in named if name in owner.fields for target in targets)


def _statements(owner: Class, body: Node | None) -> Iterator[Node]:
    pending = [body] if body else [node for node in reversed(owner.initialisers) if node.kind in _SEQUENCES]
    while pending:
        node = pending.pop()
        if node.kind in _SEQUENCES:
            pending += reversed(node.children)
        else:
            yield node
