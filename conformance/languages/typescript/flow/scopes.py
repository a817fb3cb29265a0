"""Which declaration a name means, from the syntax alone."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from conformance.languages.typescript.syntax.parsing import Node, children, parse, string_value, text_of
from conformance.source.files import SourceFile

DECLARED_FUNCTIONS = frozenset({"function_declaration", "generator_function_declaration"})
FUNCTIONS = DECLARED_FUNCTIONS | {
    "arrow_function",
    "function_expression",
    "generator_function",
    "method_definition",
}
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
NAMES = frozenset({"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"})
VARIABLES = frozenset({"lexical_declaration", "variable_declaration"})
ASSIGNMENTS = frozenset({"assignment_expression", "augmented_assignment_expression"})
# They give the value of what is inside them.
_FIRST_INSIDE = frozenset(
    {"as_expression", "satisfies_expression", "non_null_expression", "await_expression", "yield_expression"}
)
_LAST_INSIDE = frozenset({"parenthesized_expression", "type_assertion"})
_WRAPPERS = _FIRST_INSIDE | _LAST_INSIDE
_BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement"})
_SCOPES = _BLOCKS | FUNCTIONS | {"for_in_statement", "catch_clause"}
_ASSIGNED = rb"\b\s*(?:\?\?|\|\||\+)?=(?![=>])"


class Binding(Struct, frozen=True, eq=False):
    name: str
    kind: Literal["const", "let", "parameter", "element", "caught", "definition", "import"]
    node: Node  # the declarator, the parameter, the loop, the definition or the import
    scope: Node
    owner: Node  # the function that it belongs to, or the program
    path: tuple[str, ...] = ()  # the members that a pattern or an import takes; "" for any
    default: Node | None = None


class _Step(Struct):
    """A node on the way from the root to another."""

    node: Node
    outer: "_Step | None"
    start: int
    end: int
    scopes: tuple[Node, ...]  # those that hold its children, the nearest first

    def surrounds(self, start: int, end: int) -> bool:
        """A node of the same extent may be above it, and an empty one beside it."""
        return self.start <= start < end <= self.end and end - start < self.end - self.start


def bare(node: Node) -> Node:
    """Without parentheses, type assertions and `await`."""
    while node.type in _WRAPPERS and (inner := children(node)):
        node = inner[0 if node.type in _FIRST_INSIDE else -1]
    return node


def part(node: Node | None, *fields: str) -> Node | None:
    """The first of these fields that it has."""
    if node:
        for name in fields:
            if found := node.child_by_field_name(name):
                return found
    return None


def key_of(node: Node | None) -> str:
    """The name of a property, or "" if it is computed."""
    if node is None or node.type == "computed_property_name":
        return ""
    return string_value(node) if node.type == "string" else text_of(node)


def has_word(node: Node, word: str) -> bool:
    return any(it.type == word for it in node.children)


def arguments_of(call: Node) -> list[Node]:
    given = part(call, "arguments")
    return children(given) if given and given.type == "arguments" else []


def parameters_of(function: Node) -> list[Node]:
    if only := part(function, "parameter"):
        return [only]
    return [it for it in children(part(function, "parameters")) if text_of(part(it, "pattern")) != "this"]


def pattern_of(parameter: Node) -> tuple[Node, Node | None]:
    """With its default."""
    return part(parameter, "pattern", "left") or parameter, part(parameter, "value", "right")


def taken_by(
    pattern: Node | None, path: tuple[str, ...] = (), default: Node | None = None
) -> Iterator[tuple[Node, tuple[str, ...], Node | None]]:
    """Each name in a pattern, with the members that lead to it and its default."""
    if pattern is None:
        return
    if pattern.type in NAMES:
        yield pattern, path, default
    elif pattern.type in ("assignment_pattern", "object_assignment_pattern"):
        yield from taken_by(part(pattern, "left"), path, part(pattern, "right"))
    elif pattern.type in ("rest_pattern", "object_pattern", "array_pattern"):
        for rank, each in enumerate(children(pattern)):
            if "rest_pattern" in (pattern.type, each.type):
                yield from taken_by(each, path)
            elif pattern.type == "array_pattern":
                yield from taken_by(each, (*path, str(rank)))
            else:
                key = key_of(part(each, "key", "left") or each)
                yield from taken_by(part(each, "value") or each, (*path, key))


def descendants(node: Node) -> Iterator[Node]:
    """With itself, and without what is inside another function."""
    pending = [node]
    for each in pending:
        yield each
        if each is node or each.type not in FUNCTIONS:
            pending += each.named_children


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def scopes_of(file: SourceFile) -> "Scopes":
    return file.derived(Scopes)


class Scopes:
    def __init__(self, file: SourceFile) -> None:
        self.root = parse(file).root
        self._source = file.text.encode()
        self._tables: dict[int, dict[str, Binding]] = {}
        self._bindings: dict[int, Binding | None] = {}
        self._assigned: dict[tuple[str, int], list[Node]] = {}
        self._variables: dict[int, list[tuple[Node, Binding]]] = {}
        self._returned: dict[int, list[Node]] = {}
        self._written: dict[bytes, list[Node]] = {}
        self._latest = _Step(self.root, None, 0, 0, (self.root,) if self.root.type in _SCOPES else ())

    def around(self, node: Node) -> list[Node]:
        """What holds it, the nearest first."""
        found, step = [], self._above(node) if node != self.root else None
        while step:
            found.append(step.node)
            step = step.outer
        return found

    def _above(self, node: Node) -> _Step:
        """Its parent. Nodes that are asked about in turn share most of the way from the root."""
        step, (start, end) = self._latest, node.byte_range
        while step.outer and not step.surrounds(start, end):
            step = step.outer
        while (inner := step.node.child_with_descendant(node)) and inner != node:
            scopes = (inner, *step.scopes) if inner.type in _SCOPES else step.scopes
            step = _Step(inner, step, *inner.byte_range, scopes)
        self._latest = step
        return step

    def binding(self, name: Node) -> Binding | None:
        """None for a global."""
        if name.id not in self._bindings:
            self._bindings[name.id] = self._look_up(text_of(name), self._above(name).scopes)
        return self._bindings[name.id]

    def _look_up(self, name: str, scopes: Sequence[Node]) -> Binding | None:
        for scope in scopes:
            if found := self.table(scope).get(name):
                return found
        return None

    def variables_in(self, node: Node) -> list[tuple[Node, Binding]]:
        """The names in it that are no globals, without those inside another function."""
        if node.id not in self._variables:
            names = (it for it in descendants(node) if it.type in NAMES)
            self._variables[node.id] = [(it, found) for it in names if (found := self.binding(it))]
        return self._variables[node.id]

    def returned_in(self, body: Node) -> list[Node]:
        """The expressions of its own `return` statements."""
        if body.id not in self._returned:
            found, pending = [], [body]
            for each in pending:
                if each.type == "return_statement":
                    found += children(each)
                elif each.type not in FUNCTIONS:
                    pending += (
                        it for it in each.named_children if self._source.find(b"return", *it.byte_range) >= 0
                    )
            self._returned[body.id] = found
        return self._returned[body.id]

    def written(self, pattern: bytes) -> list[Node]:
        """The names that a pattern, or its one group, starts with. A search costs far less than a walk."""
        if pattern not in self._written:
            self._written[pattern] = list(self._search(pattern, self.root))
        return self._written[pattern]

    def _search(self, pattern: bytes, region: Node) -> Iterator[Node]:
        for match in re.compile(pattern).finditer(self._source, *region.byte_range):
            start = match.start(match.lastindex or 0)
            node = self.root.descendant_for_byte_range(start, start + 1)
            if node and node.start_byte == start and node.type.endswith("identifier"):
                yield node

    def assignments(self, name: str, within: Node) -> list[Node]:
        """To a variable or a member of that name."""
        if (name, within.id) not in self._assigned:
            found = self._assigned[name, within.id] = []
            for each in self._search(re.escape(name.encode()) + _ASSIGNED, within):
                target = each if each.type == "identifier" else each.parent
                if target and (holder := target.parent) and holder.type in ASSIGNMENTS:
                    found.append(holder)
        return self._assigned[name, within.id]

    def reassignments(self, binding: Binding) -> list[Node]:
        found = self.assignments(binding.name, binding.scope) if binding.kind == "let" else []
        return [
            it
            for it in found
            if (to := part(it, "left")) and to.type in NAMES and self.binding(to) is binding
        ]

    def table(self, scope: Node) -> dict[str, Binding]:
        if scope.id not in self._tables:
            owner = next((it for it in (scope, *self.around(scope)) if it.type in FUNCTIONS), self.root)
            self._tables[scope.id] = {it.name: it for it in _declared(scope, owner)}
        return self._tables[scope.id]


def _declared(scope: Node, owner: Node) -> Iterator[Binding]:
    if scope.type in FUNCTIONS:
        for parameter in parameters_of(scope):
            pattern, given = pattern_of(parameter)
            for name, path, default in taken_by(pattern, (), given):
                yield Binding(text_of(name), "parameter", parameter, scope, owner, path, default)
    elif scope.type == "catch_clause":
        for name, _, _ in taken_by(part(scope, "parameter")):
            yield Binding(text_of(name), "caught", scope, scope, owner)
    elif scope.type == "for_in_statement":
        for name, path, _ in taken_by(part(scope, "left"), ("",)):
            yield Binding(text_of(name), "element", scope, scope, owner, path)
    else:
        statements = children(scope)
        if scope.type == "switch_body":
            statements = [it for case in statements for it in children(case)]
        for statement in statements:
            yield from _declared_by(part(statement, "declaration") or statement, scope, owner)


def _declared_by(statement: Node, scope: Node, owner: Node) -> Iterator[Binding]:
    if statement.type in VARIABLES:
        is_const = text_of(statement.child(0)) == "const"
        for each in children(statement):
            for name, path, default in taken_by(part(each, "name")):
                yield Binding(
                    text_of(name), "const" if is_const else "let", each, scope, owner, path, default
                )
    elif (
        statement.type in DECLARED_FUNCTIONS
        or statement.type in CLASSES
        or statement.type == "enum_declaration"
    ):
        yield Binding(text_of(part(statement, "name")), "definition", statement, scope, owner)
    elif statement.type == "import_statement":
        for clause in children(statement):
            source = clause if clause.type == "import_require_clause" else statement
            for each in descendants(clause):
                if each.type == "import_specifier":
                    taken = (key_of(part(each, "name")),)
                    yield Binding(text_of(part(each, "alias", "name")), "import", source, scope, owner, taken)
                elif each.type in ("import_clause", "namespace_import", "import_require_clause"):
                    path = ("default",) if each.type == "import_clause" else ()
                    for name in (it for it in children(each) if it.type == "identifier"):
                        yield Binding(text_of(name), "import", source, scope, owner, path)
