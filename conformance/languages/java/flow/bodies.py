"""Walks the code of a function, giving each expression a type, so that its calls resolve, and an origin."""

from collections.abc import Generator

from msgspec.structs import replace

from conformance.languages.java.flow import operators
from conformance.languages.java.flow.calls import INITIALISER, STATIC_INITIALISER, Calls, Site, Target
from conformance.languages.java.flow.constraints import constraint, is_closed
from conformance.languages.java.flow.containers import container_call, left_in_builders, new_container
from conformance.languages.java.flow.control import CONTROL, repeated
from conformance.languages.java.flow.frame import Frame
from conformance.languages.java.flow.generated import field_key
from conformance.languages.java.flow.loggers import lombok_logger
from conformance.languages.java.flow.settings import injected_setting, requested_setting
from conformance.languages.java.flow.values import NOTHING, THIS, Step, Value, constant_value, values_of
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols import library
from conformance.languages.java.symbols.members import variables_of
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import (
    TYPE_KINDS,
    Class,
    Method,
    Variable,
    dotted,
    variables,
)
from conformance.languages.java.syntax.literals import literal
from conformance.languages.java.syntax.parsing import Node
from conformance.model.composing import either, items, part_of, text_of
from conformance.model.origins import EACH, UNTRACED, Constant, Origin, Parameter, Result

_STREAMS = frozenset(f"java.lang.System.{name}" for name in ("out", "err", "in"))
_STEPS = CONTROL | {
    "binary_expression": operators.operation,
    "assignment_expression": operators.assignment,
    "update_expression": operators.increment,
}
_EQUALITIES = ("equals", "equalsIgnoreCase")
_SCOPES = frozenset({"block", "catch_clause"})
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
        self.calls = Calls(sources.names, owner)
        self.frame = Frame(self.calls, owner.file)
        self._sources = sources
        self._names = sources.names
        self._owner = owner
        self._bindings = dict(variables_of(self._names, method)) if method else {}
        self._local_methods: set[str] = set()  # of anonymous and local classes, whose code counts as ours
        self._anonymous_parents: list[Type] = []
        self._containers: dict[Node, Value] = {}  # whose elements a lambda or a method reference is given
        self._made: dict[Node, Type] = {}  # what a lambda or a method reference returns
        # A lambda that is a handler comes wrapped in a method, whose body holds it directly.
        self._handlers = method.body.of_kind("lambda_expression") if method and method.body else []
        for parameter in method.parameters if method else ():
            origin = injected_setting(sources, parameter, owner) or Parameter(parameter.name)
            self._declare(parameter, Value(origin=origin))
            self.frame.parameters += (parameter.name,)
            self.frame.checks += constraint(self._names, parameter, owner, origin)

    def evaluate(self, node: Node) -> Value:
        steps, value = [self._step(node)], None
        while steps:
            try:
                wanted = next(steps[-1]) if value is None else steps[-1].send(value)
            except StopIteration as finished:
                steps.pop()
                value = self._typed(finished.value)
                continue
            if wanted is None or wanted.kind in _NOT_CODE:
                value = NOTHING
            elif not wanted.children:
                value = self._typed(self._leaf(wanted))
            else:
                steps.append(self._step(wanted))
                value = None
        return value or NOTHING

    def _typed(self, value: Value) -> Value:
        """A number or a date holds none of the text that it may have been parsed from."""
        is_kept = isinstance(value.origin, Constant) or not is_closed(self._names, value.type)
        return value if is_kept else replace(value, origin=UNTRACED)

    def _step(self, node: Node) -> Step:
        if step := _STEPS.get(node.kind):
            return step(self.frame, node) if node.children else self._other(node)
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
            case "lambda_expression" | "method_declaration" | "constructor_declaration":
                return self._inner_function(node)
            case "enhanced_for_statement":
                return self._for_each(node)
            case "instanceof_expression" | "type_pattern" | "record_pattern_component":
                return self._pattern(node)
            case "class_body":
                return self._class_body(node)
        return self._other(node)

    def _type(self, node: Node | None) -> Type:
        return self._names.type(node, self._owner, self._bindings)

    def _leaf(self, node: Node) -> Value:
        if node.kind == "this":
            return Value(Type(self._owner.qualified), THIS)
        if node.kind == "super":
            parents = self._anonymous_parents[-1:] or self._names.supertypes(self._owner)
            extends = self._anonymous_parents or self._owner.node.get("superclass")
            return Value(parents[0] if parents and extends else Type("java.lang.Object"), THIS)
        if node.kind == "null_literal":
            return Value(origin=Constant(None))
        if node.kind != "identifier":
            return constant_value(literal(node))
        if local := self.frame.locals.get(node.text):
            return replace(local.value, local=node.text)
        if found := self._names.visible_field(node.text, self._owner):
            return self._read(*found, Value(Type(self._owner.qualified), THIS), node)
        file = self._owner.file
        for imported in file.static_imports.get(node.text, file.static_wildcards):
            if (stream := f"{imported}.{node.text}") in _STREAMS:
                return Value(Type(stream))
        if node.text in self._bindings:
            return NOTHING
        if node.text == "log" and (logger := lombok_logger(self._names, self._owner)):
            return Value(logger)
        return Value(Type(self._names.resolve(node.text, self._owner)), name=node.text)

    def _read(self, owner: Class, field: Variable, receiver: Value, node: Node) -> Value:
        constant = self._sources.values.of_field(owner, field)
        held = self._names.type_of(field, owner, self._names.bindings(receiver.type, owner))
        if constant is not None:  # the compiler copies it: its class is not even loaded
            return replace(constant_value(constant), type=held)
        fixed = field.value if "final" in field.keywords else None
        if fixed and dotted(fixed if fixed.kind == "field_access" else None) == "System.out":
            return Value(Type("java.lang.System.out"))
        is_static = "static" in field.keywords
        if owner is not self._owner:
            initialiser = Target(owner, STATIC_INITIALISER if is_static else INITIALISER)
            self.calls.reach(initialiser, Site(field.name, self._owner.file.span(node)))
        else:
            self.calls.reads.setdefault(field.name, node)
        origin = part_of(None if is_static else receiver.origin, field.name, field_key(owner, field.name))
        self.frame.checks += constraint(self._names, field, owner, origin)
        is_new = fixed is not None and fixed.kind == "object_creation_expression"
        return Value(held, origin, built=self._built(fixed, owner) if fixed and is_new else "")

    def _built(self, creation: Node, scope: Class) -> str:
        return "" if creation.of_kind("class_body") else self._names.type(creation.get("type"), scope).name

    def _field_access(self, node: Node) -> Step:
        base = yield node.get("object")
        name = node.text_of("field")
        if name == "this":
            return Value(base.type, THIS)
        if owner := self._names.classes.get(base.type.name):
            if found := self._names.field(owner, name):
                return self._read(*found, base, node)
            member = self._names.member_type(owner, name)
            return Value(Type(member), name=member) if member else Value(origin=part_of(base.origin, name))
        if not base.name:
            is_count = base.type.name == "[]"
            return NOTHING if is_count else Value(origin=part_of(base.origin, name))
        if len(base.name) > 300:
            return NOTHING
        written, full = f"{base.name}.{name}", f"{base.type.name or base.name}.{name}"
        if full in _STREAMS:
            return Value(Type(full))
        if base.type.name == "java.util.concurrent.TimeUnit":  # a constant of it
            return Value(base.type)
        if base.type.name:
            return Value(Type(full), name=written) if library.looks_like_type(name) else NOTHING
        if not name[:1].isupper():
            return Value(name=written)
        return Value(Type(self._names.resolve(written, self._owner)), name=written)

    def _site(self, node: Node, name: str, receiver: Value = NOTHING) -> Generator[Node | None, Value, Site]:
        given = []
        for argument in node.inside("arguments"):
            if name in _ELEMENT_CONSUMERS and (len(receiver.type.arguments) == 1 or name == "forEach"):
                self._containers[argument] = receiver
            elif name in _ELEMENT_CONSUMERS:
                self._containers[argument] = Value(origin=receiver.origin)
            given.append((yield argument))
        # In a chain that spans lines, point at this link rather than at the chain's first line.
        file, link = self._owner.file, node.get("name")
        start = (
            link.start if link and file.source.text.find("\n", node.start, link.start) >= 0 else node.start
        )
        arguments = node.get("arguments") or node
        on_object = node.get("object") is not None and not receiver.name
        return Site(
            name, file.source.span(start, arguments.end), given, receiver.origin if on_object else None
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
            return NOTHING
        self.calls.behind_library(receiver if target else Value(Type(self._owner.qualified), THIS), site)
        if target is None:
            result = self.calls.unqualified(self._owner, site, self._anonymous_parents[::-1])
        else:
            result = self.calls.on(receiver.type, site, virtual=not node.of_kind("super"))
        if name == "map" and result.name.startswith("java.util.") and (given := node.inside("arguments")):
            result = Type(result.name, (self._made.get(given[0], Type()),))
        if setting := requested_setting(self._sources, receiver, site.given):
            return Value(result, setting)
        call = self.calls.found[-1]
        if call.kind == "project":
            left_in_builders(self.frame, call, site.given)
        callee = call.callee if call.kind == "external" else ""
        built = container_call(self.frame, callee, receiver, site.given, result) if callee else None
        if (
            name in _EQUALITIES
            and len(compared := [*([] if receiver.name else [receiver]), *site.given]) == 2
        ):
            value, option = sorted((it.origin for it in compared), key=lambda it: isinstance(it, Constant))
            if text_of(option):
                return Value(result, Result(site.location), selects=(value, items([option]), True))
            if option == Constant(""):
                return Value(result, checks=self.frame.looked_at(Value(origin=value), node))
        return built or Value(result, Result(site.location))

    def _elements(self, function: Node, count: int) -> list[Value]:
        """What the parameters of a lambda or a method reference are given."""
        container = self._containers.get(function, NOTHING)
        types = container.type.arguments if len(container.type.arguments) == count else (Type(),) * count
        is_entry = count == 2 and container.type.name.endswith("Map")
        names = (EACH, "") if is_entry else ("",) * count
        return [Value(each, part_of(container.origin, name)) for each, name in zip(types, names, strict=True)]

    def _reference(self, node: Node) -> Step:
        first, last = node.children[0], node.children[-1]
        receiver = Value(self._type(first), name=dotted(first)) if _is_type(first) else (yield first)
        given = self._elements(node, 1) if node in self._containers else []
        site = Site(last.text, self._owner.file.span(node), given, is_reference=True)
        if last.kind == "new":
            self._made[node] = self.calls.construct(receiver.type, site)
        else:
            if not receiver.name:
                site = replace(site, receiver=receiver.origin)
            elif given and given[0].type.name == receiver.type.name:  # File::delete
                site = replace(site, given=(), receiver=given[0].origin)
            self._made[node] = self.calls.on(receiver.type, site, virtual=first.kind != "super")
        return Value(origin=Result(site.location))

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
        origin = new_container(built, site.given) or Result(site.location)
        return Value(built, origin, built="" if bodies else built.name)

    def _constructor_call(self, node: Node, keyword: str) -> Step:
        site = yield from self._site(node, "new")
        self.calls.construct(self._leaf(Node(keyword, None, 0, 0, keyword, False, [])).type, site)
        return NOTHING

    def _declare(self, variable: Variable, given: Value = NOTHING) -> None:
        inferred = variable.type is None or dotted(variable.type) in _INFERRED
        inferred = inferred or given.type.name in _STREAMS
        held = given.type if inferred else self._names.type_of(variable, self._owner, self._bindings)
        self.frame.declare(variable.name, replace(given, type=held, name="", local=""))

    def _declaration(self, node: Node) -> Step:
        """Its value is that of the last variable, which a `try` may have to close."""
        declared = variables(node)
        for variable in declared:
            self._declare(variable, (yield variable.value))
        if declared:
            return self.frame.locals[declared[-1].name].value
        return (yield node.children[0]) if node.kind == "resource" and node.children else NOTHING

    def _for_each(self, node: Node) -> Step:
        listed = yield node.get("value")
        element = Type() if listed.type.name in self._names.classes else listed.type.argument(0)
        with self.frame.scope():
            for variable in variables(node):
                self._declare(variable, Value(element, part_of(listed.origin)))
            yield from repeated(self.frame, [each for each in node.children if each.role == "body"])
        return NOTHING

    def _inner_function(self, node: Node) -> Step:
        """Its code counts as ours. A lambda stands for what it returns."""
        frame, written, body = self.frame, node.get("parameters"), node.get("body")
        parameters = (written.children or [written]) if written else []
        around, frame.returned = frame.returned, []
        is_handler = node in self._handlers
        if is_handler:
            frame.parameters = tuple(
                it.text if it.kind == "identifier" else it.text_of("name") for it in parameters
            )
        conditional = node.kind == "lambda_expression" and not is_handler
        with frame.scope(), frame.branch(conditional=conditional) as changes:
            for parameter, element in zip(parameters, self._elements(node, len(parameters)), strict=True):
                if parameter.kind == "identifier":
                    name = parameter.text
                    frame.declare(name, Value(origin=Parameter(name)) if is_handler else element)
                for variable in variables(parameter):
                    self._declare(variable, Value(origin=Parameter(variable.name)) if is_handler else element)
            value = yield body
        frame.merge([{}, changes])
        self._made[node] = value.type
        origin = self.result(body, value)
        frame.returned = around
        if is_handler:
            around.append(origin)
        return Value(origin=origin)

    def result(self, body: Node | None, value: Value) -> Origin:
        """What a function returns, once its body has been read and gave that value."""
        return either(self.frame.returned) if body is None or body.kind == "block" else value.origin

    def _pattern(self, node: Node) -> Step:
        *rest, last = node.children
        tested = yield node.get("left")
        if last.kind == "identifier" and rest and _is_type(rest[-1]):
            self.frame.declare(last.text, Value(self._type(rest[-1]), tested.origin))
        else:
            yield from values_of(each for each in node.children if each.role != "left")
        return Value(Type("boolean"), checks=self.frame.looked_at(tested, node))

    def _class_body(self, node: Node) -> Step:
        around = self._local_methods
        self._local_methods = around | {each.text_of("name") for each in node.of_kind("method_declaration")}
        with self.frame.scope():
            yield from values_of(sorted(node.children, key=lambda member: member.kind != "field_declaration"))
        self._local_methods = around
        return NOTHING

    def _other(self, node: Node) -> Step:
        if not node.children:
            return self._leaf(node)
        if node.kind in TYPE_KINDS:  # a local class hides any other of its name
            self._bindings[node.text_of("name")] = Type()
        code = (it for it in node.children if it.role not in ("name", "operator") and not _is_type(it))
        if node.kind in _SCOPES:
            with self.frame.scope():
                yield from values_of(code)
            return NOTHING
        parts = yield from values_of(code)
        return NOTHING if node.broken else self._combine(node, parts)

    def _combine(self, node: Node, parts: list[Value]) -> Value:
        match node.kind, parts:
            case "parenthesized_expression" | "expression_statement", [inner]:
                return inner
            case "unary_expression", [inner] if node.text_of("operator") == "!":
                opposite = inner.selects and (*inner.selects[:2], not inner.selects[2])
                return Value(checks=self.frame.looked_at(inner, node), selects=opposite)
            case "cast_expression", [inner]:
                return Value(self._type(node.get("type")), inner.origin, built=inner.built, local=inner.local)
            case "class_literal", _:
                return Value(Type("java.lang.Class", (self._type(node.children[0]),)))
            case "array_creation_expression", _:
                origin = parts[-1].origin if node.get("value") else items(())
                return Value(Type("[]", (self._type(node.get("type")),)), origin)
            case "array_initializer", _:
                return Value(origin=items(each.origin for each in parts))
            case "array_access", [array, _]:
                return Value(array.type.argument(0), part_of(array.origin))
            case "return_statement", [value]:
                self.frame.returned.append(value.origin)
            case "yield_statement", [value]:
                self.frame.yielded.append(value.origin)
        return NOTHING


def _is_type(node: Node) -> bool:
    return node.kind.endswith(("_type", "type_identifier"))
