"""Walks the code of a function, giving each expression a type so that its calls resolve."""

from collections import ChainMap
from collections.abc import Generator, Iterable

from msgspec import Struct

from conformance.languages.java.flow.calls import INITIALISER, Calls, Site, Target
from conformance.languages.java.flow.loggers import lombok_logger
from conformance.languages.java.flow.paths import PATHS, carries, is_scheme, joined, passed_on
from conformance.languages.java.flow.settings import injected_texts
from conformance.languages.java.flow.texts import MAX_TEXTS, slot
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.interpreter.constants import binary
from conformance.languages.java.symbols import library
from conformance.languages.java.symbols.members import STRING, variables_of
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import (
    TYPE_KINDS,
    Class,
    Method,
    Variable,
    dotted,
    variables,
)
from conformance.languages.java.syntax.literals import Char, Constant, literal
from conformance.languages.java.syntax.parsing import Node


class Value(Struct, frozen=True):
    type: Type = Type()
    constant: Constant | None = None
    path_texts: tuple[str, ...] = ()  # the constant strings, or their slots, that a path was built from
    name: str = ""  # as written, when it is a type or a package rather than a variable

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.constant,) if type(self.constant) is str else self.path_texts


# A step yields the nodes whose values it needs, so that deep code never deepens Python's stack.
Step = Generator[Node | None, Value, Value]

_NOTHING = Value()
_STREAMS = frozenset(f"java.lang.System.{name}" for name in ("out", "err", "in"))
_LITERAL_TYPES = {
    str: STRING,
    Char: Type("char"),
    bool: Type("boolean"),
    int: Type("int"),
    float: Type("double"),
}
_SCOPES = frozenset(
    {"block", "for_statement", "try_with_resources_statement", "catch_clause", "switch_block", "switch_rule"}
    | {"method_declaration", "constructor_declaration"}
)
_BRANCHES = frozenset({"if_statement", "switch_block", "catch_clause"})
_INFERRED = ("var", "val", "lombok.val")
_NOT_CODE = frozenset({"modifiers", "break_statement", "continue_statement", "type_arguments", "throws"})
_ELEMENT_CONSUMERS = frozenset(
    {
        "forEach",
        "map",
        "flatMap",
        "filter",
        "peek",
        "ifPresent",
        "anyMatch",
        "allMatch",
        "noneMatch",
        "removeIf",
    }
    | {"thenApply", "thenAccept", "mapToInt", "mapToLong", "mapToDouble", "ifPresentOrElse", "takeWhile"}
)


class Body:
    def __init__(self, sources: Sources, owner: Class, method: Method | None = None) -> None:
        self.calls = Calls(sources.names)
        self._sources = sources
        self._names = sources.names
        self._owner = owner
        self._result = slot(method.key) if method else ""
        self._branches = 0  # how many conditions the current node is under
        self._bindings = dict(variables_of(self._names, method)) if method else {}
        self._locals: ChainMap[str, Value] = ChainMap()
        self._local_methods: set[str] = set()  # of anonymous and local classes, whose code counts as ours
        self._anonymous_parents: list[Type] = []
        self._elements: dict[Node, tuple[Type, ...]] = {}  # what a lambda's parameters are given
        self._made: dict[Node, Type] = {}  # what a lambda or a method reference returns
        for rank, parameter in enumerate(method.parameters if method else ()):
            texts = injected_texts(sources, parameter, owner)
            self._declare(parameter, Value(path_texts=texts or ()))
            if method and texts is None and carries(held := self._locals[parameter.name].type):
                self._locals[parameter.name] = Value(held, path_texts=(slot(method.key, rank),))

    def evaluate(self, node: Node) -> Value:
        steps, value = [self._step(node)], None
        while steps:
            try:
                wanted = next(steps[-1]) if value is None else steps[-1].send(value)
            except StopIteration as finished:
                steps.pop()
                value = finished.value
                continue
            if wanted is None or wanted.kind in _NOT_CODE:
                value = _NOTHING
            elif not wanted.children:
                value = self._leaf(wanted)
            else:
                steps.append(self._step(wanted))
                value = None
        return value or _NOTHING

    def _step(self, node: Node) -> Step:
        match node.kind:
            case "method_invocation":
                return self._invocation(node)
            case "method_reference":
                return self._reference(node)
            case "object_creation_expression":
                return self._creation(node)
            case "explicit_constructor_invocation":
                return self._constructor_call(node, node.text_of("constructor"))
            case "field_access":
                return self._field_access(node)
            case "local_variable_declaration" | "field_declaration" | "resource" | "formal_parameter":
                return self._declaration(node)
            case "catch_formal_parameter" | "spread_parameter":
                return self._declaration(node)
            case "lambda_expression" | "enhanced_for_statement":
                return self._with_element(node)
            case "instanceof_expression" | "type_pattern" | "record_pattern_component":
                return self._pattern(node)
            case "class_body":
                return self._class_body(node)
        return self._other(node)

    def _type(self, node: Node | None) -> Type:
        return self._names.type(node, self._owner, self._bindings)

    def _leaf(self, node: Node) -> Value:
        if node.kind == "this":
            return Value(Type(self._owner.qualified))
        if node.kind == "super":
            parents = self._anonymous_parents[-1:] or self._names.supertypes(self._owner)
            extends = self._anonymous_parents or self._owner.node.get("superclass")
            return Value(parents[0] if parents and extends else Type("java.lang.Object"))
        if node.kind != "identifier":
            return _constant(literal(node))
        if node.text in self._locals:
            return self._locals[node.text]
        if found := self._names.visible_field(node.text, self._owner):
            return self._read(*found, Type(self._owner.qualified), node)
        file = self._owner.file
        for imported in file.static_imports.get(node.text, file.static_wildcards):
            if (stream := f"{imported}.{node.text}") in _STREAMS:
                return Value(Type(stream))
        if node.text in self._bindings:
            return _NOTHING
        if node.text == "log" and (logger := lombok_logger(self._names, self._owner)):
            return Value(logger)
        return Value(Type(self._names.resolve(node.text, self._owner)), name=node.text)

    def _read(self, owner: Class, field: Variable, receiver: Type, node: Node) -> Value:
        constant = self._sources.values.of_field(owner, field)
        held = self._names.type_of(field, owner, self._names.bindings(receiver, owner))
        if constant is not None:  # the compiler copies it: its class is not even loaded
            return Value(held, constant)
        if "final" in field.keywords and field.value and owner.file.quote(field.value) == "System.out":
            return Value(Type("java.lang.System.out"))
        if owner is not self._owner:
            self.calls.reach(Target(owner, INITIALISER), Site(field.name, self._owner.file.span(node)))
        else:
            self.calls.reads.setdefault(field.name, node)
        return Value(held, path_texts=(slot(owner.qualified, field.name),) if carries(held) else ())

    def _field_access(self, node: Node) -> Step:
        base = yield node.get("object")
        name = node.text_of("field")
        if name == "this":
            return Value(base.type)
        if owner := self._names.classes.get(base.type.name):
            if found := self._names.field(owner, name):
                return self._read(*found, base.type, node)
            member = self._names.member_type(owner, name)
            return Value(Type(member), name=member)
        if not base.name or len(base.name) > 300:
            return _NOTHING
        written, full = f"{base.name}.{name}", f"{base.type.name or base.name}.{name}"
        if full in _STREAMS:
            return Value(Type(full))
        if base.type.name:
            return Value(Type(full), name=written) if library.looks_like_type(name) else _NOTHING
        if not name[:1].isupper():
            return Value(name=written)
        return Value(Type(self._names.resolve(written, self._owner)), name=written)

    def _site(self, node: Node, name: str, receiver: Value = _NOTHING) -> Generator[Node | None, Value, Site]:
        given = []
        for argument in node.inside("arguments"):
            if name in _ELEMENT_CONSUMERS and (len(receiver.type.arguments) == 1 or name == "forEach"):
                self._elements[argument] = receiver.type.arguments
            given.append((yield argument))
        texts = _texts([receiver, *given] if receiver.type.name in PATHS else given)
        # In a chain that spans lines, point at this link rather than at the chain's first line.
        file, link = self._owner.file, node.get("name")
        start = (
            link.start if link and file.source.text.find("\n", node.start, link.start) >= 0 else node.start
        )
        arguments = node.get("arguments") or node
        return Site(
            name,
            file.source.span(start, arguments.end),
            [each.type for each in given],
            texts,
            [each.texts for each in given],
        )

    def _invocation(self, node: Node) -> Step:
        name, target = node.text_of("name"), node.get("object")
        if name in ("super", "this"):
            return (yield from self._constructor_call(node, name))
        receiver = yield target
        site = yield from self._site(node, name, receiver)
        if name in self._local_methods and (
            target is None or target.kind == "this" or not receiver.type.name
        ):
            return _NOTHING
        before = len(self.calls.targets)
        if target is None:
            result = self.calls.unqualified(self._owner, site, self._anonymous_parents[::-1])
        else:
            result = self.calls.on(receiver.type, site, virtual=not node.of_kind("super"))
        if name == "map" and result.name.startswith("java.util.") and (given := node.inside("arguments")):
            result = Type(result.name, (self._made.get(given[0], Type()),))
        if result.name and not carries(result):
            return Value(result)
        if reached := self.calls.targets[before:]:
            return Value(result, path_texts=tuple(slot(each.key) for each in reached[:MAX_TEXTS]))
        return Value(result, path_texts=passed_on(self._sources, receiver.type, receiver.texts, site, result))

    def _reference(self, node: Node) -> Step:
        first, last = node.children[0], node.children[-1]
        receiver = self._type(first) if _is_type(first) else (yield first).type
        site = Site(last.text, self._owner.file.span(node), None)
        if last.kind == "new":
            self._made[node] = self.calls.construct(receiver, site)
        else:
            self._made[node] = self.calls.on(receiver, site, virtual=first.kind != "super")
        return _NOTHING

    def _creation(self, node: Node) -> Step:
        built, bodies = self._type(node.get("type")), node.of_kind("class_body")
        if node.children[0].role is None and node.children[0] not in bodies:
            yield node.children[0]  # outer.new Inner()
        site = yield from self._site(node, "new")
        if dotted(node.get("type")) not in self._bindings:
            self.calls.construct(built, site)
        for body in bodies:
            self._anonymous_parents.append(built)
            yield body
            self._anonymous_parents.pop()
        return Value(built, path_texts=joined(site) if built.name in PATHS else ())

    def _constructor_call(self, node: Node, keyword: str) -> Step:
        site = yield from self._site(node, "new")
        self.calls.construct(self._leaf(Node(keyword, None, 0, 0, keyword, False, [])).type, site)
        return _NOTHING

    def _declare(self, variable: Variable, given: Value = _NOTHING) -> None:
        inferred = variable.type is None or dotted(variable.type) in _INFERRED
        inferred = inferred or given.type.name in _STREAMS
        held = given.type if inferred else self._names.type_of(variable, self._owner, self._bindings)
        self._locals[variable.name] = Value(held, given.constant, given.path_texts)

    def _declaration(self, node: Node) -> Step:
        for variable in variables(node):
            self._declare(variable, (yield variable.value))
        return _NOTHING

    def _with_element(self, node: Node) -> Step:
        """A lambda or a for-each loop, whose variable may take its type from a container."""
        if node.kind == "lambda_expression":
            written = node.get("parameters")
            parameters = (written.children or [written]) if written else []
            elements = self._elements.get(node, ())
            texts: tuple[str, ...] = ()
        else:
            listed = yield node.get("value")
            parameters, container, texts = [node], listed.type, listed.path_texts
            elements = container.arguments[:1] if container.name not in self._names.classes else ()
        if len(elements) != len(parameters):
            elements = (Type(),) * len(parameters)
        self._locals.maps.insert(0, {})
        for parameter, element in zip(parameters, elements, strict=True):
            if parameter.kind == "identifier":
                self._locals[parameter.text] = Value(element)
            for variable in variables(parameter):
                self._declare(variable, Value(element, path_texts=texts))
        around = self._result
        self._result = "" if node.kind == "lambda_expression" else around
        self._made[node] = (yield node.get("body")).type
        self._result = around
        del self._locals.maps[0]
        return _NOTHING

    def _pattern(self, node: Node) -> Step:
        *rest, last = node.children
        if last.kind == "identifier" and rest and _is_type(rest[-1]):
            yield node.get("left")
            self._locals[last.text] = Value(self._type(rest[-1]))
        else:
            yield from _each(node.children)

        return Value(Type("boolean"))

    def _class_body(self, node: Node) -> Step:
        around = self._local_methods
        self._local_methods = around | {each.text_of("name") for each in node.of_kind("method_declaration")}
        self._locals.maps.insert(0, {})
        yield from _each(sorted(node.children, key=lambda member: member.kind != "field_declaration"))
        del self._locals.maps[0]
        self._local_methods = around
        return _NOTHING

    def _other(self, node: Node) -> Step:
        if not node.children:
            return self._leaf(node)
        if node.kind in TYPE_KINDS:  # a local class hides any other of its name
            self._bindings[node.text_of("name")] = Type()
        if node.kind in _SCOPES:
            self._locals.maps.insert(0, {})
        self._branches += node.kind in _BRANCHES
        parts = yield from _each(
            child for child in node.children if child.role not in ("name", "operator") and not _is_type(child)
        )
        self._branches -= node.kind in _BRANCHES
        if node.kind in _SCOPES:
            del self._locals.maps[0]
        return _NOTHING if node.broken else self._combine(node, parts)

    def _combine(self, node: Node, parts: list[Value]) -> Value:
        match node.kind, parts:
            case "parenthesized_expression", [inner]:
                return inner
            case "cast_expression", [inner]:
                return Value(self._type(node.get("type")), path_texts=inner.texts)
            case "class_literal", _:
                return Value(Type("java.lang.Class", (self._type(node.children[0]),)))
            case "array_creation_expression", _:
                return Value(Type("[]", (self._type(node.get("type")),)))
            case "array_initializer", _:
                return Value(path_texts=_texts(parts))
            case "array_access", [array, _]:
                return Value(array.type.argument(0))
            case "ternary_expression", [_, first, second]:
                return Value(
                    first.type if first.type.name else second.type, path_texts=_texts([first, second])
                )
            case "assignment_expression", [left, right]:
                self._assign(node, left, right)
                return Value(left.type)
            case "return_statement", [value] if self._result and value.texts:
                self.calls.flows.append((self._result, value.texts))
            case "binary_expression", [left, right]:
                sign = node.text_of("operator")
                if (constant := binary(sign, left.constant, right.constant)) is not None:
                    return _constant(constant)
                if sign == "+" and STRING in (left.type, right.type):
                    # Only its beginning says where a path leads: `base + "/home/x"` is not absolute.
                    return Value(STRING, path_texts=right.texts if is_scheme(left.constant) else left.texts)
        return _NOTHING

    def _assign(self, node: Node, left: Value, right: Value) -> None:
        name, replaces = node.text_of("left"), node.text_of("operator") == "="
        for scope in self._locals.maps:
            if name in scope:
                kept = _texts([left, right]) if self._branches else right.texts
                scope[name] = Value(left.type, path_texts=kept if replaces else left.texts)
                return
        if replaces and right.texts:
            self.calls.flows += ((field, right.texts) for field in left.path_texts)


def _each(nodes: Iterable[Node]) -> Generator[Node | None, Value, list[Value]]:
    values = []
    for node in nodes:
        values.append((yield node))
    return values


def _constant(constant: Constant | None) -> Value:
    return _NOTHING if constant is None else Value(_LITERAL_TYPES[type(constant)], constant)


def _texts(values: Iterable[Value]) -> tuple[str, ...]:
    return tuple(text for value in values for text in value.texts)[:MAX_TEXTS]


def _is_type(node: Node) -> bool:
    return node.kind.endswith(("_type", "type_identifier"))
