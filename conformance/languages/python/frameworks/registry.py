"""What the frameworks' models record: servers, and what is declared on them."""

import ast
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Literal

from msgspec import Struct, field

from conformance.languages.budget import Condition
from conformance.languages.python.frameworks.versions import version_in_use
from conformance.languages.python.interpreter.calls import Activity, Frame
from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.layout import Layout
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    CONTAINERS,
    OPAQUE,
    Arguments,
    External,
    Instance,
    Opaque,
    Value,
)
from conformance.languages.python.manifests import Manifest
from conformance.model.facts import Binding, Flaw

Kind = Literal["tool", "resource", "prompt"]
DETAILS = ("annotations", "icons", "meta")  # attributes that any kind of component may have
_MAX_SERVERS = 200  # built by one call
_MAX_REPEATS = 2_000  # registrations by one call; one unknown stands for the rest


class Framework(Struct, frozen=True):
    name: str
    distributions: tuple[str, ...]  # any of them provides it; the first is the one to declare
    first_name_wins: bool = False


class Spec(Struct, kw_only=True):
    """The state of a component: an object whose name, description, title, uri, annotations and
    parameters (a JSON Schema) are ordinary attributes, which project code may still change."""

    kind: Kind
    handler: Value = None
    options: Arguments  # the call in which its name and description are, or could be, written
    takes_options: bool = False
    is_template: bool = False
    binding: Binding | None = None


class Declaration(Struct, eq=False):
    component: Instance
    conditions: tuple[Condition, ...]
    site: Arguments
    reading: Activity | None = None  # within one, code is read as often as it runs


class Mount(Struct, eq=False):
    server: "ServerState"
    prefix: Value
    renamed: Callable[[str], Value]  # a tool's name in the parent
    conditions: tuple[Condition, ...]
    prefixes_resource_names: bool = False


class Switch(Struct):
    """Turns off, or back on, what was declared. `applies` gives None when that cannot be decided."""

    applies: Callable[[Instance], bool | None]
    on: bool
    conditions: tuple[Condition, ...]
    reach: int | None = None  # only so many entries existed; None for all


class Event(Struct, eq=False):
    """A call that bears on standard output."""

    subject: "ServerState | External"  # the server that it starts, or the library's function
    call: Arguments
    conditions: tuple[Condition, ...]
    within: tuple[Activity, ...]  # the first is the command or script
    frames: tuple[Frame, ...]
    contexts: list[Value]  # of the `with` blocks round it
    leaving: Value = None  # the context manager whose exit makes the call


class ServerState(Struct, eq=False, kw_only=True):
    framework: Framework
    instance: Instance
    name: Value
    site: Arguments
    given: set[Condition]  # these held when it was built or started, so they hold for any client
    entries: list[Declaration | Mount] = field(default_factory=list)
    switches: list[Switch] = field(default_factory=list)
    runs: list[Arguments] = field(default_factory=list)
    lifespan: Value = None
    handlers: dict[str, Value] = field(default_factory=dict)  # of a low-level server
    pending: list[Callable[[], object]] = field(default_factory=list)  # what happens once it is started
    # Each private dictionary of tools that project code was given, with the tools that it held then.
    tool_tables: list[tuple[dict[Value, Value], list[Instance]]] = field(default_factory=list)
    decorators: dict[str, Arguments] = field(default_factory=dict)  # low-level ones, always applied
    is_mounted: bool = False
    takes_snake_case: bool = True  # the protocol's types did not before mcp 2
    tags_key: Value = None  # under which fastmcp serves a component's tags in `_meta`


class Reader:
    """Observes an interpreter, and records the servers that the project builds."""

    def __init__(self, layout: Layout, library: Library, manifest: Manifest) -> None:
        self.interpreter = Interpreter(layout, library, observer=self)
        self.manifest = manifest
        self.servers: list[ServerState] = []
        self.version = cache(partial(version_in_use, manifest))
        self.events: list[Event] = []
        self.listeners: list[Event] = []  # calls that start a web server
        self.refused: list[tuple[Arguments, str]] = []  # calls on which the SDK raises, and its error
        self.bindings: dict[ast.AST, list[tuple[str, Binding]]] = {}  # of each function, with their URIs
        self.never_met: dict[Condition, Flaw] = {}  # conditions that the project's structure rules out
        self.structlog_setups: list[tuple[Arguments, tuple[Condition, ...]]] = []
        self._built: Counter[ast.AST] = Counter()
        self._cut_short: set[tuple[ServerState, ast.AST]] = set()
        self._declared: Counter[ast.AST] = Counter()

    def note(self, subject: ServerState | External, call: Arguments) -> None:
        now = self.interpreter
        self.events.append(Event(subject, call, now.conditions, now.within, tuple(now.frames), now.contexts))

    def refuse(self, call: Arguments, error: str) -> None:
        if not self.interpreter.conditions:  # else it may be meant for another framework, or never run
            self.refused.append((call, error))

    def overflowed(self, site: Arguments) -> None:
        if self.servers:  # it may have been about to register something
            self.declare(self.servers[-1], OPAQUE, site)

    def new_server(self, framework: Framework, call: Arguments, instructions: Value) -> ServerState:
        """For a constructor's model: the instance comes first, then the name."""
        instance, name = call.positional[0], call.get(1, "name")
        state = ServerState(
            framework=framework,
            instance=instance,
            name=OPAQUE if isinstance(name, CONTAINERS) else name,
            site=instance.site or call,
            given=set(self.interpreter.conditions),
            lifespan=call.keywords.get("lifespan"),
        )
        instance.state = state
        instance.values.setdefault("name", state.name)
        instance.values["instructions"] = instructions
        if state.lifespan is not None:
            state.pending.append(lambda: self.interpreter.attempt(state.lifespan, call.replaced([instance])))
        self._built[state.site.node] += 1
        if self._built[state.site.node] <= _MAX_SERVERS:
            self.servers.append(state)
        elif self._built[state.site.node] == _MAX_SERVERS + 1:
            self.declare(self.servers[-1], OPAQUE, state.site)  # stands for what the rest serve
        return state

    def component(self, class_name: str, spec: Spec, **attributes: Value) -> Instance:
        component = Instance(self.interpreter.machine.clock, External(class_name), spec.options)
        component.state, component.values = spec, attributes
        return component

    def unknown_component(self, site: Arguments, kind: Kind = "tool", cause: Value = None) -> Instance:
        if not (isinstance(cause, Opaque) and cause.node):
            cause = Opaque(site.node, site.file)
        unknowns = dict.fromkeys(
            ("name", "description", "parameters", "uri", "output_schema", *DETAILS), cause
        )
        return self.component("?", Spec(kind=kind, options=site), **unknowns)

    def declare(self, server: ServerState, component: Value, site: Arguments, kind: Kind = "tool") -> Value:
        """Anything but a component is recorded as a primitive of which nothing is known."""
        if spec_of(component) is None:
            component = self.unknown_component(site, kind, component)
        self._declared[site.node] += 1
        if self._declared[site.node] <= _MAX_REPEATS:
            reading = self.interpreter.within[-1] if self.interpreter.within else None
            server.entries.append(Declaration(component, self.interpreter.conditions, site, reading))
            self.interpreter.machine.last_progress = self.interpreter.machine.steps
        elif (server, site.node) not in self._cut_short:
            self._cut_short.add((server, site.node))
            server.entries.append(Declaration(self.unknown_component(site, kind), (), site))
        return component


def spec_of(value: Value) -> Spec | None:
    return value.state if isinstance(value, Instance) and isinstance(value.state, Spec) else None


def server_of(value: Value) -> ServerState | None:
    return value.state if isinstance(value, Instance) and isinstance(value.state, ServerState) else None


ServerMethod = Callable[[Reader, ServerState, Arguments], Value]


def add_methods(library: Library, class_name: str, methods: dict[str, ServerMethod]) -> None:
    def model(method: ServerMethod) -> Callable[[Reader, Arguments], Value]:
        def run(reader: Reader, call: Arguments) -> Value:
            server = server_of(call.get(0, "self"))
            return method(reader, server, call.shifted(dropped=1)) if server else OPAQUE

        return run

    library.models |= {f"{class_name}.{name}": model(method) for name, method in methods.items()}


def started(reader: Reader, server: ServerState, call: Arguments) -> Value:
    if not server.runs:
        server.given.update(reader.interpreter.conditions)
    server.runs.append(call)
    reader.note(server, call)
    return OPAQUE
