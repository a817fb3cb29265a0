"""What the models of the frameworks record while start-up code is followed."""

import re
from collections.abc import Callable, Mapping
from typing import Literal

from msgspec import Struct

from conformance.languages.typescript.interpreter.core import Interpreter
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    UNDEFINED,
    Arguments,
    Condition,
    External,
    Native,
    Object,
    OneOf,
    Place,
    Promise,
    Runtime,
    Value,
)
from conformance.languages.typescript.syntax.parsing import Node, text_of
from conformance.model.facts import Failure, FailureCause
from conformance.source.files import SourceFile

Kind = Literal["tool", "prompt", "resource", "template"]
Dialect = Literal["v1", "v2", "fastmcp"]
Spot = tuple[SourceFile, int]  # a call, by its file and the byte where it ends


class Framework(Struct, frozen=True):
    name: str
    package: str
    dialect: Dialect
    is_low_level: bool = False


class Declaration(Struct, eq=False, kw_only=True):
    kind: Kind
    # By the protocol's names, with `handler` and `enabled`. A handle changes them, as does a branch.
    fields: Object
    site: Place  # the registering call, or the item of a listing
    options: Place | None = None  # the object literal that could take another field
    conditions: tuple[Condition, ...] = ()
    reading: int = 0  # which entry point led here
    made: int = 0  # how many registrations came before it
    is_listed: bool = False  # by the project's own handler, so its schemas are served as they are
    is_positional: bool = False  # its description follows its name
    is_selected: bool = False  # the setting that holds it back only picks among tools that are always defined
    may_fail: bool = False  # if the framework refuses it, the server does not start

    def get(self, key: str) -> Value:
        return self.fields.properties.get(key, UNDEFINED)


class RequestHandler(Struct, frozen=True):
    function: Value
    site: Place
    conditions: tuple[Condition, ...]


class ServerState(Struct, eq=False, kw_only=True):
    framework: Framework
    instance: Object
    site: Place
    name: Value
    options: Value
    given: frozenset[Condition]  # under which it was built, and which therefore cast no doubt on its parts
    declarations: list[Declaration] = []
    by_name: dict[tuple[Kind, str], list[Declaration]] = {}  # as they were first declared
    handlers: dict[str, list[RequestHandler]] = {}
    pending: list[Callable[[], object]] = []  # what happens once a client is there
    transports: list[str] = []
    is_started: bool = False
    is_handed_out: bool = False  # to code that was not followed
    adds_capabilities: bool = False
    failures: list[Failure] = []


Method = Callable[["Registry", Runtime, ServerState, Arguments], Value]


class ServerObject(Object):
    """A server of a framework, or the low-level server inside one. A subclass's methods come first."""

    __slots__ = ("methods", "registry", "state")
    state: ServerState

    def __init__(self, registry: "Registry", cls: str, methods: Mapping[str, Method], place: Place) -> None:
        super().__init__(registry.rt.clock, None, place)
        self.registry, self.methods, self.prototype = registry, methods, External(cls)

    def member(self, rt: Runtime, key: str) -> Value:
        return self.registry.bound(self.state, self.methods[key]) if key in self.methods else ABSENT


class Registry:
    def __init__(self, rt: Interpreter, version_of: Callable[[str], str | None]) -> None:
        self.rt, self.version_of = rt, version_of
        self.servers: list[ServerState] = []
        self.visited: set[Spot] = set()
        self.reading = 0

    def visit(self, place: Place) -> None:
        self.visited.add((place.file, place.node.end_byte))

    def build(
        self, framework: Framework, instance: ServerObject, call: Arguments, options: Value
    ) -> ServerState:
        instance.state = ServerState(
            framework=framework,
            instance=instance,
            site=call.place,
            name=member(self.rt, call.get(0), "name"),
            options=options,
            given=frozenset(self.rt.conditions),
        )
        self.servers.append(instance.state)
        self.visit(call.place)
        if isinstance(call.this, Object) and call.this.place:  # the `new` of a subclass
            self.visit(call.this.place)
        self.rt.progress()
        return instance.state

    def declare(self, server: ServerState, declaration: Declaration) -> None:
        declaration.conditions += self.rt.conditions
        declaration.reading, declaration.made = self.reading, self.rt.registrations
        declaration.fields.properties.setdefault("enabled", True)
        server.declarations.append(declaration)
        self.rt.progress()

    def is_selected(self, definition: Value, call: Arguments, position: int) -> bool:
        """Whether start-up defines it in any case, and hands it to a function where a setting picks it."""
        switches = [it for it in self.rt.conditions if it.kind == "off"]
        written = call.places[position] if position < len(call.places) else None
        if not (switches and written and isinstance(definition, Object)):
            return False
        before = max((it.clock for it in self.rt.journals if switches[0] not in it.conditions), default=0)
        return definition.born < before and _is_parameter(written.node)

    def is_certain(self, server: ServerState) -> bool:
        """Whether what is thrown now is thrown whenever the server is built, and not caught."""
        conditions = self.rt.conditions
        is_real = all(it.kind == "conditional" for it in conditions)
        return is_real and server.given.issuperset(conditions) and self.rt.catching is None

    def refuse(
        self, server: ServerState, cause: FailureCause, place: Place, name: str, owner: str = ""
    ) -> None:
        if self.is_certain(server):
            server.failures.append(
                Failure(cause=cause, location=place.span, name=str.__str__(name), owner=owner)
            )

    def bound(self, server: ServerState, method: Method) -> Native:
        def run(rt: Runtime, call: Arguments) -> Value:
            self.visit(call.place)
            return method(self, rt, server, call)

        return Native(run)


def _is_parameter(name: Node) -> bool:
    node = name.parent
    while node and not (
        parameters := node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
    ):
        node = node.parent
    return (
        bool(node)
        and name.type == "identifier"
        and text_of(name) in re.findall(r"[\w$]+", text_of(parameters))
    )


def servers_in(value: Value) -> list[ServerState]:
    options = options_of(value.value if isinstance(value, Promise) else value)
    return [it.state for it in options if isinstance(it, ServerObject)]


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, OneOf) else (value,)


def is_nothing(value: Value) -> bool:
    return value is None or value is UNDEFINED


def member(rt: Runtime, value: Value, key: str) -> Value:
    """As `value?.key`."""
    return UNDEFINED if is_nothing(value) else rt.get(value, key)


def fields_from(rt: Runtime, source: Value, names: Mapping[str, str]) -> Object:
    """A copy of some properties and of their places. `names` gives each one's name in the source."""
    fields = Object(rt.clock)
    for name, key in names.items():
        fields.properties[name] = member(rt, source, key)
        if isinstance(source, Object) and key in source.places:
            fields.places[name] = source.places[key]
    return fields


def same_names(*names: str) -> dict[str, str]:
    return dict(zip(names, names, strict=True))


def literal_of(value: Value) -> Place | None:
    place = value.place if isinstance(value, Object) else None
    return place if place and place.node.type == "object" else None


def take_argument(fields: Object, name: str, call: Arguments, position: int) -> None:
    fields.properties[name] = call.get(position)
    if position < len(call.places) and (place := call.places[position]):
        fields.places[name] = place
