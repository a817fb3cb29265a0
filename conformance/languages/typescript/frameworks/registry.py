"""What the models of the frameworks record while start-up code is followed."""

from collections.abc import Callable, Mapping
from typing import Literal

from msgspec import Struct, field

from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Condition,
    External,
    Model,
    Native,
    Object,
    OneOf,
    Place,
    Promise,
    Runtime,
    Value,
    either,
)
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
    is_listed: bool = False  # by the project's own handler, so its schemas are served as they are
    is_positional: bool = False  # its description follows its name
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
    handlers: dict[str, list[RequestHandler]] = {}
    pending: list[Callable[[], object]] = []  # what happens once a client is there
    transports: list[str] = []
    is_started: bool = False
    adds_capabilities: bool = False
    failures: list[Failure] = []


Method = Callable[["Registry", Runtime, ServerState, Arguments], Value]


class Registry(Struct, eq=False):
    version_of: Callable[[str], str | None]
    is_guarded: Callable[[], bool] = bool  # whether a `try` would catch what is thrown now
    servers: list[ServerState] = []
    visited: set[Spot] = field(default_factory=set)
    reading: int = 0
    by_object: dict[Object, ServerState] = {}

    def visit(self, place: Place) -> None:
        self.visited.add((place.file, place.node.end_byte))

    def build(
        self, rt: Runtime, framework: Framework, call: Arguments, cls: str, name: Value, options: Value
    ) -> ServerState:
        instance = call.this
        if not isinstance(instance, Object) or instance.prototype is None:  # no subclass of the project
            instance = instance_of(rt, cls, call.place)
        server = ServerState(
            framework=framework,
            instance=instance,
            site=call.place,
            name=name,
            options=options,
            given=frozenset(rt.conditions),
        )
        self.servers.append(server)
        self.by_object[instance] = server
        self.visit(call.place)
        rt.progress()
        return server

    def declare(self, rt: Runtime, server: ServerState, declaration: Declaration) -> None:
        declaration.conditions += rt.conditions
        declaration.reading = self.reading
        declaration.fields.properties.setdefault("enabled", True)
        server.declarations.append(declaration)
        rt.progress()

    def is_certain(self, rt: Runtime, server: ServerState) -> bool:
        is_real = all(it.kind == "conditional" for it in rt.conditions)
        return is_real and server.given.issuperset(rt.conditions) and not self.is_guarded()

    def servers_in(self, value: Value) -> list[ServerState]:
        options = options_of(value.value if isinstance(value, Promise) else value)
        return [self.by_object[it] for it in options if isinstance(it, Object) and it in self.by_object]

    def refuse(
        self, rt: Runtime, server: ServerState, cause: FailureCause, place: Place, name: str, owner: str = ""
    ) -> None:
        """The SDK throws here. That is a failure if it happens whenever the server is built."""
        if self.is_certain(rt, server):
            failure = Failure(cause=cause, location=place.span, name=str.__str__(name), owner=owner)
            server.failures.append(failure)

    def methods(self, cls: str, methods: Mapping[str, Method]) -> dict[str, Model]:
        return {
            f"{cls}.{via}{name}": self._on_receiver(method)
            for name, method in methods.items()
            for via in ("", "prototype.")
        }

    def bound(self, server: ServerState, method: Method) -> Native:
        def run(rt: Runtime, call: Arguments) -> Value:
            self.visit(call.place)
            return method(self, rt, server, call)

        return Native(run)

    def _on_receiver(self, method: Method) -> Callable[[Runtime, Arguments], Value]:
        def run(rt: Runtime, call: Arguments) -> Value:
            return either(self.bound(it, method).run(rt, call) for it in self.servers_in(call.this))

        return run


def instance_of(rt: Runtime, cls: str, place: Place) -> Object:
    instance = Object(rt.clock, None, place)
    instance.prototype = External(cls)
    return instance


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
