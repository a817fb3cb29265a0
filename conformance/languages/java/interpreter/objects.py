"""The project's classes at run time: their fields, constructors and methods."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from conformance.languages.java.interpreter.constants import Values
from conformance.languages.java.interpreter.state import Exhausted, Outcomes, State
from conformance.languages.java.interpreter.values import (
    Call,
    Cell,
    Either,
    Function,
    Instance,
    Items,
    Json,
    Opaque,
    Scope,
    Site,
    Table,
    TypeName,
    Value,
    flagged,
    is_open,
    merged,
)
from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.declarations import Class, Method, Variable, anonymous_class, variables
from conformance.languages.java.syntax.literals import Char
from conformance.languages.java.syntax.parsing import Node

IDENTITY = "java.util.function.Function.identity"
_MAX_CALLS = 45  # in progress
_MAX_NESTING = 24  # of undecided branches
_DEFAULTS = {"boolean": False, "int": 0, "long": 0, "short": 0, "byte": 0, "double": 0.0, "float": 0.0}
_SIMPLE_TYPES: dict[type, tuple[str, ...]] = {
    str: ("String", "CharSequence", "InputStream", "Reader", "byte[]"),
    Json: ("String", "CharSequence"),
    Char: ("char", "Character", "int"),
    bool: ("boolean", "Boolean"),
    int: ("int", "Integer", "long", "Long", "double", "Double", "float", "Number"),
    float: ("double", "Double", "float", "Float", "Number"),
    Items: ("List", "Collection", "Set", "Iterable", "Stream", "Optional", "ArrayNode", "JsonNode"),
    Table: ("Map", "HashMap", "LinkedHashMap", "ObjectNode", "JsonNode", "JsonObject", "JSONObject"),
    TypeName: ("Class", "Type"),
}
_CLOSED_TYPES = {name for names in _SIMPLE_TYPES.values() for name in names}


class Objects(State, ABC):
    def __init__(self, names: Names, constants: Values, resource: Callable[[str], str | None]) -> None:
        super().__init__()
        self.names, self.constants, self.resource = names, constants, resource
        self.entered: set[Method] = set()
        self.singletons: dict[Any, Value] = {}  # by class or by factory method
        self.built: dict[Class, Value] = {}  # the latest object of each class
        self._statics: dict[Class, dict[str, Cell]] = {}
        self._anonymous: dict[Node, Class] = {}
        self._methods: dict[tuple[Class, str], list[Method]] = {}
        self._stack: list[tuple[Node, int]] = []
        self._too_costly: set[Node] = set()

    @abstractmethod
    def evaluate(self, node: Node | None, scope: Scope) -> Value: ...

    @abstractmethod
    def execute(self, node: Node, scope: Scope) -> Outcomes: ...

    @abstractmethod
    def library(self, call: Call) -> Value: ...

    def bounded(self, code: Node, site: Site, touched: list[Value], work: Callable[[], Value]) -> Value:
        """Code that costs too much gives an opaque value, and leaves steps for its callers to go on."""
        undecided = sum(node is code and branch != self.branch for node, branch in self._stack)
        deep = len(self._stack) > _MAX_CALLS or self.nesting > _MAX_NESTING or undecided > 1
        if not deep and code not in self._too_costly and not code.broken:
            floor = self.floor
            self.floor += (self.steps - floor) // 8
            self._stack.append((code, self.branch))
            try:
                return work()
            except (Exhausted, RecursionError):
                self._too_costly.add(code)
            finally:
                self.floor = floor
                self._stack.pop()
        self.abandon(site, touched)
        return site.opaque()

    def abandon(self, site: Site, touched: list[Value]) -> None:
        owners = (each.data for each in touched if isinstance(each.data, Instance))
        held = [cell.value for each in owners for cell in each.fields.values() if cell.value]
        self.spoil([*touched, *held], site)

    def declare(self, scope: Scope, variable: Variable, value: Value | None) -> None:
        if value and isinstance(value.data, Opaque) and not value.data.type:
            value = value.site.opaque(self.names.type_of(variable, scope.owner).name)
        scope.cells[variable.name] = Cell(value and flagged(value, False), self.clock, variable)

    def parent_of(self, owner: Class) -> Class | None:
        return next((each for each in self.names.lineage(owner)[1:] if each.kind != "interface"), None)

    def is_a(self, owner: Class, name: str) -> bool:
        lineage = self.names.lineage(owner)
        return any(each.qualified == name for each in lineage) or name in self.names.library_supertypes(owner)

    def is_static(self, owner: Class, field: Variable) -> bool:
        return "static" in field.keywords or owner.kind == "interface"

    def statics(self, owner: Class) -> dict[str, Cell]:
        if owner not in self._statics:
            scope = Scope(owner)
            site = Site(owner.identifier, scope)
            fields = [each for each in owner.fields.values() if self.is_static(owner, each)]
            self._statics[owner] = {each.name: self._blank(each, scope) for each in fields}
            with self.surely():
                self._initialise(scope, self._statics[owner], static=True, site=site)
        return self._statics[owner]

    def _blank(self, field: Variable, scope: Scope) -> Cell:
        site, type_ = Site(field.identifier, scope), self.names.type_of(field, scope.owner).name
        # Whoever reads an annotation may fill its field.
        filled = field.value or field.annotations
        return Cell(site.opaque(type_) if filled else site.of(_DEFAULTS.get(type_)), self.clock, field)

    def initial(self, field: Variable, owner: Class) -> Value:
        """What a field holds when it is given nothing."""
        if field.value:
            return self.evaluate(field.value, Scope(owner))
        return Site(field.identifier, Scope(owner)).of(_DEFAULTS.get(self.names.type_of(field, owner).name))

    def _initialise(self, scope: Scope, cells: dict[str, Cell], static: bool, site: Site) -> None:
        owner = scope.owner
        fields = {each.value or each.node: each for each in owner.fields.values()}
        for node in owner.initialisers:
            if field := fields.get(node):
                if self.is_static(owner, field) == static:
                    first = partial(self._first_value, field, scope)
                    here = Site(node, scope)
                    constant = (
                        self.constants.of_field(owner, field) if node.kind == "string_literal" else None
                    )
                    value = self.bounded(node, here, [], first) if constant is None else here.of(constant)
                    cells[field.name].value = value
            elif (node.kind == "static_initializer") == static:
                block = node.children[-1] if static else node
                touched = [each.value for each in cells.values() if each.value]
                self.bounded(node, site, touched, partial(self.result, block, scope, site))

    def _first_value(self, field: Variable, scope: Scope) -> Value:
        if field.node.kind != "enum_constant":
            return self.evaluate(field.value, scope)
        given = [self.evaluate(each, scope) for each in field.node.inside("arguments")]
        body = field.node.get("body")
        owner = self.anonymous(body, scope.owner.identifier, scope.owner) if body else scope.owner
        return self.construct(owner, given, Site(field.node, scope), field.name)

    def constants_of(self, owner: Class) -> list[Value]:
        cells = self.statics(owner).values()
        return [
            it.value for it in cells if it.value and it.variable and it.variable.node.kind == "enum_constant"
        ]

    def anonymous(self, body: Node, supertype: Node, outer: Class) -> Class:
        if body not in self._anonymous:
            self._anonymous[body] = anonymous_class(body, supertype, outer)
        return self._anonymous[body]

    def construct(self, owner: Class, given: list[Value], site: Site, constant: str = "") -> Value:
        is_inner = owner.outer and owner.kind == "class" and "static" not in owner.keywords
        made = Instance(owner.qualified, self.clock, owner, site.scope if is_inner else None, {}, constant)
        this = self.built[owner] = site.of(made)
        for each in reversed(self.names.lineage(owner)):
            self.spend(1 + len(each.fields))
            self.statics(each)
            for field in each.fields.values():
                if not self.is_static(each, field):
                    made.fields[field.name] = self._blank(field, Scope(each))
        self._build(owner, this, given, site)
        return this

    def generated_parameters(self, owner: Class) -> list[list[Variable]]:
        """Of the constructors that a record has, or that Lombok may write."""
        fields = [each for each in owner.fields.values() if not self.is_static(owner, each)]
        if owner.kind == "record":
            return [fields]
        if not any(name.startswith("lombok.") for name in self.names.annotated(owner, owner)):
            return []
        required = [each for each in fields if "final" in each.keywords and not each.value]
        return [required, [each for each in fields if not ("final" in each.keywords and each.value)]]

    def _build(self, owner: Class, this: Value, given: list[Value], site: Site) -> None:
        generated = next((it for it in self.generated_parameters(owner) if len(it) == len(given)), None)
        chosen = self.choose(owner.constructors, given)
        if chosen and generated and self._fit(chosen, given) < 0:
            chosen = None
        scope = Scope(owner, chosen, this, this.data.around)

        def work() -> Value:
            body = chosen.body if chosen else None
            if chosen:
                self._bind(chosen, given, scope, site)
            first = next(iter(body.of_kind("explicit_constructor_invocation")), None) if body else None
            passed = [self.evaluate(each, scope) for each in first.inside("arguments")] if first else []
            if first and first.text_of("constructor") == "this":
                self._build(owner, this, passed, site)
            else:
                if parent := self.parent_of(owner):
                    self._build(parent, this, given if owner.node.kind == "class_body" else passed, site)
                self._initialise(Scope(owner, None, this, this.data.around), this.data.fields, False, site)
            if body:
                self.execute(body, scope)
            if chosen is None:
                for field, value in zip(generated or (), given, strict=False):
                    self.set_field(this.data, field.name, value)
            elif chosen.node.kind == "compact_constructor_declaration":
                this.data.fields.update(scope.cells)
            return this

        self.bounded(chosen.node if chosen else owner.identifier, site, [this, *given], work)

    def methods(self, owner: Class, name: str) -> list[Method]:
        """Those that override come first."""
        if (owner, name) not in self._methods:
            lineage = sorted(self.names.lineage(owner), key=lambda each: each.kind == "interface")
            self._methods[owner, name] = [it for each in lineage for it in each.own_methods(name) if it.body]
        return self._methods[owner, name]

    def choose(self, methods: list[Method], given: list[Value]) -> Method | None:
        fitting = [
            each
            for each in methods
            if len(each.parameters) == len(given)
            or (each.variadic and len(each.parameters) <= len(given) + 1)
        ]
        if len(fitting) < 2:
            return fitting[0] if fitting else None
        self.spend(len(fitting))
        # An overload that passes its arguments on means another one: only static types would show it.
        running = self._stack[-1][0] if self._stack else None
        return max(fitting, key=lambda each: self._fit(each, given) - 1.5 * (each.node is running))

    def _fit(self, method: Method, given: list[Value]) -> float:
        wanted = [self.names.type_of(each, method.owner) for each in method.parameters]
        if method.variadic and not self._passes_array(method, given):
            wanted[-1:] = [wanted[-1].argument(0)] * (len(given) - len(wanted) + 1)
        fits = (self._fits(it.data, to.name, to.simple_name) for it, to in zip(given, wanted, strict=False))
        return sum(fits) - 0.5 * method.variadic

    def _fits(self, data: Any, name: str, simple: str) -> int:
        if data is None:
            return -100 * (name in _DEFAULTS)
        if simple in ("", "Object") or is_open(data):
            return 2 * (isinstance(data, Opaque) and bool(name) and data.type == name)
        if isinstance(data, Instance):
            if data.type == name or (data.owner and self.is_a(data.owner, name)):
                return 2 + (data.type == name)
        elif isinstance(data, Items) and "array" in (data.kind, "array" * (name == "[]")):
            return 2 if name == "[]" and data.kind == "array" else -100
        elif isinstance(data, Function):
            owner = self.names.classes.get(name)
            return -100 if simple in _CLOSED_TYPES or (owner and owner.kind != "interface") else 1
        elif simple in (usual := _SIMPLE_TYPES.get(type(data), ())):
            return 2 + (simple == usual[0])
        return -100 if simple in _CLOSED_TYPES or name in self.names.classes or name == "[]" else -1

    @staticmethod
    def _passes_array(method: Method, given: list[Value]) -> bool:
        last = given[-1].data if len(given) == len(method.parameters) else ""
        is_array = isinstance(last, Items) and last.kind == "array"
        return is_array or last is None or (isinstance(last, Opaque) and last.type == "[]")

    def _bind(self, method: Method, given: list[Value], scope: Scope, site: Site) -> None:
        self.entered.add(method)
        if method.variadic and not self._passes_array(method, given):
            fixed = len(method.parameters) - 1
            given = [*given[:fixed], self.items(site, given[fixed:], "array")]
        for parameter, value in zip(method.parameters, given, strict=False):
            self.declare(scope, parameter, value)

    def result(self, body: Node | None, scope: Scope, site: Site) -> Value:
        if body is None or body.kind != "block":
            return self.evaluate(body, scope)
        self.execute(body, scope)
        return merged(scope.returned, site)

    def run(self, method: Method, this: Value | None, given: list[Value], site: Site) -> Value:
        if "static" in method.keywords:
            this = None
            self.statics(method.owner)
        scope = Scope(method.owner, method, this, this.data.around if this else None)

        def work() -> Value:
            self._bind(method, given, scope, site)
            return self.result(method.body, scope, site)

        return self.bounded(method.node, site, [this, *given] if this else given, work)

    def invoke(self, call: Call) -> Value:
        data, site, given = call.receiver.data, call.site, call.arguments
        self.spend()
        if isinstance(data, Either):
            calls = [Call(site, call.name, each, given) for each in data.options if each.data is not None]
            if len(calls) == 1:
                return self.invoke(calls[0])
            return merged(self.one_of(partial(self.invoke, each) for each in calls), site)
        if isinstance(data, Function) and call.name not in ("andThen", "compose", "negate", "getClass"):
            return self.apply(call.receiver, given, site)
        this = call.receiver if isinstance(data, Instance) else None
        owner = data.owner if this else self.names.classes.get(call.type)
        if owner and call.name == "new":
            return self.construct(owner, given, site)
        method = self.choose(self.methods(owner, call.name), given) if owner else None
        if method and (this or "static" in method.keywords):
            return self.run(method, this, given, site)
        if isinstance(data, Opaque) and data.type in self.names.classes:
            self.spoil(given, site)
        return self.library(call)

    def apply(self, function: Value, given: list[Value], site: Site) -> Value:
        data = function.data
        if isinstance(data, Instance) and data.owner and len(data.owner.methods) == 1:
            return self.run(data.owner.methods[0], function, given, site)
        if not isinstance(data, Function):
            return given[0] if given and getattr(data, "type", "") == IDENTITY else site.opaque()
        node, around = data.site.node, data.site.scope
        if data.holder:
            name, holder = node.children[-1].text, data.holder
            call = Call(data.site, name, holder, given)
            if call.type and name != "new" and given and not self._is_static_call(call):
                call = Call(data.site, name, given[0], given[1:])
            return self.invoke(call)
        scope = Scope(around.owner, around.method, around.this, around)
        for parameter, value in zip(lambda_parameters(node), given, strict=False):
            self.declare(scope, parameter, value)
        return self.bounded(node, site, given, partial(self.result, node.get("body"), scope, site))

    def _is_static_call(self, call: Call) -> bool:
        if owner := self.names.classes.get(call.type):
            method = self.choose(self.methods(owner, call.name), call.arguments)
            return method is not None and "static" in method.keywords
        return (
            call.name in ("of", "valueOf", "nonNull", "isNull", "asList") or call.type == "java.util.Arrays"
        )


def lambda_parameters(node: Node) -> list[Variable]:
    written = node.get("parameters")
    listed = [written] if written and written.kind == "identifier" else node.inside("parameters")
    return [
        variable
        for each in listed
        for variable in variables(each) or [Variable(node=each, identifier=each, type=None)]
    ]
