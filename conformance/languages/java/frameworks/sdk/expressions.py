"""Follows an expression to where its value is written: through locals, fields, parameters and helpers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from msgspec import Struct

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.members import applicable, methods_named
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import Class, Method, Variable, dotted, variables
from conformance.languages.java.syntax.parsing import Node

T = TypeVar("T")

CALL, NEW = "method_invocation", "object_creation_expression"
_MAX_STEPS = 5_000
_MAX_DEPTH = 40
_MAX_RUNS = 2_000
_LISTS = {
    "java.util.List.of",
    "java.util.Set.of",
    "java.util.Arrays.asList",
    "java.util.stream.Stream.of",
} | {f"java.util.Collections.{name}" for name in ("singletonList", "singleton", "emptyList")}
_EMPTY_LISTS = {"java.util.ArrayList", "java.util.LinkedList"}


class Frame(Struct, frozen=True):
    owner: Class
    method: Method | None = None
    call: "Expr | None" = None  # None: any of its callers
    this: Class | None = None  # None: any concrete subclass


class Expr(Struct, frozen=True):
    node: Node
    frame: Frame

    def at(self, node: Node) -> "Expr":
        return Expr(node, self.frame)

    def part(self, role: str) -> "Expr | None":
        node = self.node.get(role)
        return self.at(node) if node else None

    @property
    def name(self) -> str:
        return self.node.text_of("name")

    @property
    def arguments(self) -> list["Expr"]:
        return [self.at(node) for node in self.node.inside("arguments")]


class _Fork(Exception):
    def __init__(self, key: Hashable, options: Sequence[Any]) -> None:
        self.key, self.options = key, options


class Resolver:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.names = sources.names
        self.choices: dict[Hashable, Any] = {}
        self.parents: dict[Node, Node] = {}
        self.calls: list[Expr] = []
        self._assignments: dict[str, list[Expr]] = defaultdict(list)
        self._named: dict[str, list[Expr]] = defaultdict(list)
        self._steps = self._depth = 0
        for owner in self.names.classes.values():
            roots = [(node, Frame(owner)) for node in owner.initialisers]
            roots += [(each.node, Frame(owner, each)) for each in (*owner.constructors, *owner.methods)]
            for root, frame in sorted(roots, key=lambda pair: pair[0].start):
                self._index(root, frame)

    def _index(self, root: Node, frame: Frame) -> None:
        for node in root.walk():
            self.parents.update(dict.fromkeys(node.children, node))
            if node.broken:
                continue
            if node.kind in (CALL, NEW):
                self.calls.append(Expr(node, frame))
                name = node.text_of("name") or dotted(node.get("type")).rpartition(".")[2]
                self._named[name].append(self.calls[-1])
            elif node.kind == "explicit_constructor_invocation":
                self._named["super"].append(Expr(node, frame))
            elif node.kind in ("assignment_expression", "update_expression"):
                self._assignments[dotted(node.children[0]).rpartition(".")[2]].append(Expr(node, frame))

    @cached_property
    def referenced(self) -> set[str]:
        """The names of the methods that some code calls or refers to."""
        return {*self._named, *(n.children[-1].text for n in self.parents if n.kind == "method_reference")}

    def each_way(self, read: Callable[[], T]) -> Iterator[T]:
        """What `read` gives for each caller, subclass and loop element that it turns out to depend on."""
        pending: list[dict[Hashable, Any]] = [{}]
        runs = 0
        while pending:
            runs += 1
            self.choices, self._depth = pending.pop(), 0
            self._steps = 0 if runs < _MAX_RUNS else _MAX_STEPS
            try:
                yield read()
            except _Fork as fork:
                pending += [self.choices | {fork.key: option} for option in reversed(fork.options)]
        self.choices, self._steps = {}, 0

    def _choose(self, key: Hashable, options: Sequence[T] | None) -> T | None:
        if options and key not in self.choices:
            raise _Fork(key, options)
        return cast(T | None, self.choices.get(key))

    def ancestors(self, node: Node) -> Iterator[Node]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def spend(self) -> bool:
        self._steps += 1
        return self._steps < _MAX_STEPS

    def follow(self, expr: Expr) -> Expr:
        """The last expression on the way to the value."""
        self._depth += 1
        while self._depth < _MAX_DEPTH and self.spend() and (following := self._step(expr)):
            expr = following
        self._depth -= 1
        return expr

    def given(self, expr: Expr) -> Expr | None:
        """One step of `follow`, unless it leads to a static field, which others may share."""
        if expr.node.kind in ("identifier", "field_access") and expr.node.text not in self.locals_at(expr):
            field = self._field(expr)
            if field is None or "static" in field[1].keywords:
                return None
        return self._step(expr)

    def _step(self, expr: Expr) -> Expr | None:
        if expr.node.broken:
            return None
        match expr.node.kind:
            case "parenthesized_expression" | "cast_expression":
                return expr.at(expr.node.children[-1])
            case "identifier" if local := self.locals_at(expr).get(expr.node.text):
                return self._local(expr, local)
            case "identifier" | "field_access":
                found = self._field(expr)
                return self._field_value(expr, *found) if found else None
            case "method_invocation":
                return self._returned(expr)
        return None

    def locals_at(self, expr: Expr) -> dict[str, Variable]:
        found: dict[str, Variable] = {}
        for scope in self.ancestors(expr.node):
            declaring = [
                each for each in scope.of_kind("local_variable_declaration") if each.start < expr.node.start
            ]
            declaring += [
                each for group in scope.of_kind("resource_specification") for each in group.children
            ]
            if scope.kind == "enhanced_for_statement":
                declaring.append(scope)
            if written := scope.get("parameters"):
                declaring += written.children or [written]
            for node in declaring:
                bare = [Variable(node=node, identifier=node, type=None)] if node.kind == "identifier" else []
                for variable in bare or variables(node):
                    found.setdefault(variable.name, variable)
        return found

    def _local(self, expr: Expr, local: Variable) -> Expr | None:
        frame = expr.frame
        if any(each.frame.method is frame.method for each in self._assignments.get(local.name, ())):
            return None
        if local.node.kind == "enhanced_for_statement" and local.value:
            return self._choose((local.node, frame), self.elements(expr.at(local.value)))
        if local.value:
            return self._with_statements(expr, local, local.value)
        written = [each.identifier for each in frame.method.parameters] if frame.method else []
        if not frame.method or local.identifier not in written:
            return None
        call = frame.call or self._choose(frame.method, self._callers(frame.method, frame.this))
        if call is None:
            return None
        given = call.node.inside("arguments")[written.index(local.identifier) :]
        if local.node.kind == "spread_parameter":
            return call.at(Node("array_initializer", None, call.node.start, call.node.end, "", False, given))
        return call.at(given[0]) if given else None

    def _with_statements(self, use: Expr, local: Variable, value: Node) -> Expr | None:
        """Reads `var b = start(); b.one(); b.two();` as `start().one().two()`."""
        block = self.parents.get(local.node)
        mutable = value.kind in (CALL, NEW)
        kind = dotted(local.type).rpartition(".")[2]
        if block is None or not mutable or kind in ("String", "Tool", "JsonSchema", "Prompt", "Resource"):
            return use.at(value)
        for statement in block.walk():
            call = statement.children[0] if statement.kind == "expression_statement" else None
            if call is None or call.kind != CALL or statement.start < local.node.end:
                continue
            if call.start <= use.node.start < call.end:
                continue
            root = call
            while (inner := root.get("object")) and inner.kind == CALL:
                root = inner
            if root.text_of("object") == local.name:
                if self.parents[statement] is not block:
                    return None
                if statement.start < use.node.start:
                    value = _grafted(call, value)
            elif (
                kind.endswith(("Map", "List", "Builder", "var"))
                and statement.start < use.node.start
                and any(each.text == local.name for each in call.inside("arguments"))
                and self._candidates(use.at(call))
            ):
                return None  # a helper may fill it
        return use.at(value)

    def _field(self, expr: Expr) -> tuple[Class, Variable] | None:
        if (holder := expr.part("object")) is None:
            return self.names.visible_field(expr.node.text, expr.frame.owner)
        owner = self.names.classes.get(self.type_of(holder))
        return self.names.field(owner, expr.node.text_of("field")) if owner else None

    def _field_value(self, use: Expr, owner: Class, field: Variable) -> Expr | None:
        writes = [
            each
            for each in self._assignments.get(field.name, ())
            if each.node.children[0].text not in self.locals_at(each)
            and self._field(each.at(each.node.children[0])) == (owner, field)
        ]
        if field.value:
            filled_later = field.value.kind == NEW and not field.value.inside("arguments")
            return None if writes or filled_later else Expr(field.value, Frame(owner))
        holder = use.part("object")
        if len(writes) != 1 or writes[0].node.text_of("operator") != "=":
            return None
        if holder and holder.node.kind != "this" and "static" not in field.keywords:
            return None
        written = writes[0].frame
        return Expr(writes[0].node.children[-1], Frame(written.owner, written.method, None, use.frame.this))

    def type_of(self, expr: Expr, depth: int = 0) -> str:
        """The declared type of a value, or the type that a name stands for; "" when not known."""
        node, scope = expr.node, expr.frame.owner
        if depth > _MAX_DEPTH:
            return ""
        if node.kind == "this":
            return scope.qualified
        if node.kind == NEW:
            return self.names.type(node.get("type"), scope).name
        if node.kind == CALL:
            found = self._candidates(expr, depth + 1)
            returned = {self.names.type(each.node.get("type"), each.owner).name for each in found}
            return returned.pop() if len(returned) == 1 else ""
        if node.kind == "identifier" and (local := self.locals_at(expr).get(node.text)):
            if dotted(local.type) == "var" and local.value:
                return self.type_of(expr.at(local.value), depth + 1)
            return self.names.type_of(local, scope).name
        if node.kind not in ("identifier", "field_access"):
            return ""
        if field := self._field(expr):
            return self.names.type_of(field[1], field[0]).name
        return self.names.resolve(dotted(node), scope)

    def callee(self, expr: Expr) -> str:
        """The full name of a library's method, or of the type that is constructed."""
        if expr.node.kind != CALL:
            return self.type_of(expr) if expr.node.kind == NEW else ""
        if receiver := expr.part("object"):
            return f"{self.type_of(receiver)}.{expr.name}"
        return f"{expr.frame.owner.file.static_imports.get(expr.name, [''])[0]}.{expr.name}"

    def _fitting(self, methods: list[Method], call: Expr) -> list[Method]:
        typed = len(methods) > 1
        given = [
            Type("java.lang.String" if typed and each.node.kind == "string_literal" else "")
            for each in call.arguments
        ]
        return applicable(self.names, methods, given)

    def _candidates(self, call: Expr, depth: int = 0) -> list[Method]:
        scope, classes = call.frame.owner, self.names.classes
        if receiver := call.part("object"):
            owners = [classes.get(self.type_of(receiver, depth))]
        else:
            imported = scope.file.static_imports.get(call.name) or scope.file.static_wildcards
            owners = [*scope.enclosing(), *map(classes.get, imported)]
        found = (methods_named(self.names, owner, call.name) for owner in owners if owner)
        return self._fitting(next(filter(None, found), []), call)

    def _callers(self, method: Method, this: Class | None) -> list[Expr]:
        owner = method.owner
        if method not in owner.constructors:
            return [each for each in self._named.get(method.name, ()) if self._candidates(each) == [method]]
        calls = [each for each in self._named.get(owner.name, ()) if self.callee(each) == owner.qualified]
        calls += [
            Expr(each.node, Frame(each.frame.owner, each.frame.method, None, each.frame.owner))
            for each in self._named.get("super", ())
            if each.node.text_of("constructor") == "super"
            and self.names.lineage(each.frame.owner)[1:2] == [owner]
            and (this is None or each.frame.owner in self.names.lineage(this))
        ]
        return [each for each in calls if self._fitting(owner.constructors, each) == [method]]

    def target(self, call: Expr) -> Frame | None:
        """The method of the project that a call runs."""
        found = self._candidates(call)
        if len(found) != 1:
            return None
        method, receiver = found[0], call.part("object")
        own = receiver is None or receiver.node.kind == "this"
        this = call.frame.this if own else None
        declared = self.names.classes.get(self.type_of(receiver)) if receiver else call.frame.owner
        if declared is None or method.owner not in self.names.lineage(declared):
            declared, this = method.owner, None
        if this is None and not declared.abstract:
            this = declared
        elif this is None and not method.keywords & {"static", "private"}:
            concrete = [each for each in self.names.subclasses(declared) if not each.abstract]
            this = self._choose("subclass", concrete)
            if this not in concrete:
                return None
        if this and len(found := self._fitting(methods_named(self.names, this, call.name), call)) == 1:
            method = found[0]
        return Frame(method.owner, method, call, this)

    def _returned(self, call: Expr) -> Expr | None:
        frame = self.target(call)
        pending = [frame.method.body] if frame and frame.method and frame.method.body else []
        returns = []
        while pending:
            node = pending.pop()
            if node.kind == "return_statement":
                returns += node.children
            elif node.kind not in ("lambda_expression", "class_body"):
                pending += node.children
        return Expr(returns[0], frame) if frame and len(returns) == 1 else None

    def chain(self, expr: Expr) -> list[Expr]:
        """The links of `a.b().c()`, from the first call or construction to the last."""
        links = [self.follow(expr)]
        while self.spend() and links[-1].node.kind == CALL and (receiver := links[-1].part("object")):
            before = self.follow(receiver)
            if before.node.kind not in (CALL, NEW):
                break
            links.append(before)
        return links[::-1]

    def elements(self, expr: Expr) -> list[Expr] | None:
        start, *links = self.chain(expr)
        callee = self.callee(start)
        if start.node.kind in ("array_initializer", "array_creation_expression"):
            array = start.node.get("value") or start.node
            found = [start.at(each) for each in array.children]
        elif callee in _LISTS or (callee in _EMPTY_LISTS and not start.arguments):
            found = start.arguments
            if start.name in ("asList", "of") and len(found) == 1:
                inner = self.follow(found[0])
                if inner.node.kind.startswith("array_"):
                    return None if links or inner.node.kind == "array_access" else self.elements(inner)
        else:
            return None
        if any(link.name != "add" or len(link.arguments) != 1 for link in links):
            return None
        return [*found, *(link.arguments[0] for link in links)]


def _grafted(call: Node, root: Node) -> Node:
    """A copy of a chain of calls that starts from `root`."""
    links = [call]
    while (inner := links[-1].get("object")) and inner.kind == CALL:
        links.append(inner)
    for link in reversed(links):
        receiver = Node("parenthesized_expression", "object", root.start, root.end, "", False, [root])
        rest = [child for child in link.children if child.role != "object"]
        root = Node(CALL, None, link.start, link.end, "", False, [receiver, *rest])
    return root
