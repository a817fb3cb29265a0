"""Calling functions and building objects."""

import ast
import sys
from collections import Counter
from functools import partial
from typing import Protocol

from msgspec import Struct

from conformance.languages.python.interpreter.machine import Raised
from conformance.languages.python.interpreter.objects import Objects
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    DATA,
    OPAQUE,
    SCALARS,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Native,
    OneOf,
    Opaque,
    Scope,
    Subscripted,
    Value,
    Yielded,
    either,
    primitive,
)

MAX_CALL_DEPTH = 48
MAX_RECURSION = 16
MAX_BLIND_RECURSION = 2  # on an unknown argument it would never end, and may branch at each level

FIELD = "pydantic.Field"
SETTINGS_BASES = ("pydantic_settings.BaseSettings", "pydantic.BaseSettings")
MODEL_BASES = ("pydantic.BaseModel", *SETTINGS_BASES)
_DEFAULT_HOLDERS = (FIELD, "dataclasses.field", "typer.Option", "typer.Argument")


def _may_fill(callee: str) -> bool:
    """Whether a library function that is called for its effect may add to a list that it is given."""
    is_standard = callee.partition(".")[0] in sys.stdlib_module_names
    return not is_standard and callee.rpartition(".")[2] not in ("debug", "info", "warning", "error", "print")


class Frame:
    __slots__ = ("returned", "steered", "steering", "yielded")

    def __init__(self) -> None:
        self.returned: list[Value] = []
        self.yielded: Yielded | None = None
        self.steering = 0  # how many enclosing conditions were decided by an optional setting
        self.steered = False  # so was its result


class Activity(Struct, eq=False):
    """A function being called, or top-level code being run."""

    callee: Value = None
    body: list[ast.stmt] = []
    scope: Scope | None = None


class Observer(Protocol):
    """Whoever the code is read for. It is also what the models of `Library.for_observer` are given."""

    def overflowed(self, site: Arguments) -> None:
        """The code at `site` nests too deeply, and was left half read."""


class Calls(Objects):
    observer: Observer
    within: tuple[Activity, ...] = ()  # outermost first

    def __init__(self, budget: int) -> None:
        super().__init__(budget)
        self.frames = [Frame()]
        self.last_scope: dict[ast.AST, Scope] = {}  # of each function that ran
        self.last_instance: dict[Class, Instance] = {}
        self.statement_call: ast.expr | None = None  # the latest call whose result is thrown away
        self._wasteful: set[ast.AST] = set()  # they used up an allowance and registered nothing
        self._running: Counter[ast.AST] = Counter()

    def run_body(self, body: list[ast.stmt], scope: Scope) -> None:
        raise NotImplementedError

    def call(self, callee: Value, arguments: Arguments) -> Value:
        self.steps += 1
        if isinstance(callee, Function):
            if not callee.is_cached or arguments.positional or arguments.keywords:
                return self._call_function(callee, arguments)
            if "<result>" not in callee.values:
                self.store(callee, "<result>", self._call_function(callee, arguments))
            return self.load(callee, "<result>")
        if isinstance(callee, Bound):
            full = arguments.shifted(callee.leading)
            if callee.keywords:
                full.keywords = callee.keywords | arguments.keywords
            return self.call(callee.callee, full)
        if isinstance(callee, External):
            return self._call_library(callee, arguments)
        if isinstance(callee, Native):
            return callee.run(arguments)
        if isinstance(callee, Class):
            return self._instantiate(callee, arguments)
        if isinstance(callee, Subscripted):
            return self.call(callee.origin, arguments)
        if isinstance(callee, OneOf):
            options = [option for option in callee.options if option not in (None, ABSENT)]
            return either(self.fork([partial(self.call, option, arguments) for option in options]))
        if hook := self.special(callee, "__call__"):
            return self.call(hook, arguments)
        return self._not_followed(callee, arguments)

    def _call_library(self, callee: External, arguments: Arguments) -> Value:
        if callee.made_from is None:
            if model := self.library.models.get(callee.name):
                if callee.name.endswith(".__init__") and not isinstance(arguments.get(0, ""), Instance):
                    return self._not_followed(callee, arguments)
                return model(self, arguments)
            if constructor := self.library.models.get(f"{callee.name}.__init__"):
                instance = Instance(self.clock, callee, arguments)
                constructor(self, arguments.shifted((instance,)))
                return instance
        self._not_followed(callee, arguments)
        if arguments.decorated:
            # Libraries' decorators keep the name, docstring and signature of what they wrap.
            target = arguments.positional[-1]
            if isinstance(target, Function) and callee.name.rpartition(".")[2] in (
                "command",
                "callback",
                "group",
            ):
                target.is_entry = True
            return target
        return External(callee.name, (*arguments.positional, *arguments.keywords.values()))

    def _not_followed(self, callee: Value, arguments: Arguments) -> Value:
        for hook in self.library.on_escape:
            hook(self, callee, arguments)
        if arguments.node is self.statement_call and isinstance(callee, External) and _may_fill(callee.name):
            for value in arguments.positional:
                if isinstance(value, list):
                    self.will_change(value)
                    value.append(ANY_NUMBER)
        return OPAQUE

    def _call_function(self, function: Function, arguments: Arguments) -> Value:
        node = function.node
        given, start = (*arguments.positional, *arguments.keywords.values()), self.steps
        if self._running[node] >= MAX_BLIND_RECURSION and any(isinstance(it, Opaque) for it in given):
            return self._not_followed(function, arguments)
        too_deep = len(self.frames) > MAX_CALL_DEPTH or self._running[node] >= MAX_RECURSION
        if too_deep or self.overran(0) or node in self._wasteful:
            for value in given:
                self.forget(value)
            return self._not_followed(function, arguments)
        scope = Scope(self.clock, function.closure.module, function.closure)
        scope.function, scope.called_at = function, arguments
        self.last_scope[node] = scope
        self._bind(function, arguments, scope)
        frame, assuming, conditions = Frame(), self.assuming, self.conditions
        self.frames.append(frame)
        self._running[node] += 1
        try:
            if isinstance(node, ast.Lambda):
                return self.evaluate(node.body, scope)
            self.run_body(node.body, scope)
        finally:
            self._running[node] -= 1
            self.frames.pop()
            self.conditions = conditions
            was_idle = self.last_progress <= start
            if self.write_off(start) and was_idle:
                self._wasteful.add(node)
        result = either(frame.returned) if frame.yielded is None else frame.yielded
        self.assuming = assuming or (frame.steered and isinstance(result, DATA))
        return result

    def _bind(self, function: Function, arguments: Arguments, scope: Scope) -> None:
        given, values = function.node.args, scope.values
        by_position = [*given.posonlyargs, *given.args]
        keywords = dict(arguments.keywords)
        for position, parameter in enumerate([*by_position, *given.kwonlyargs]):
            name = parameter.arg
            source: int | str = name
            if position < min(len(by_position), len(arguments.positional)):
                values[name], source = arguments.positional[position], position
            elif name in keywords:
                values[name] = keywords.pop(name)
            elif arguments.is_open:
                values[name] = OPAQUE
            else:
                default = function.options.get(name, function.defaults.get(name, OPAQUE))
                from_flag = isinstance(default, Instance) and default.is_a("typer.Option", "typer.Argument")
                values[name] = self.default_of(default, OPAQUE) if from_flag else default
                if function.is_entry or from_flag or name in function.assumed:
                    scope.assumed.add(name)
            if source in arguments.settled_by_default:
                scope.assumed.add(name)
        unknown_rest = [ANY_NUMBER] if arguments.is_open else []
        if given.vararg:
            values[given.vararg.arg] = (*arguments.positional[len(by_position) :], *unknown_rest)
        if given.kwarg:
            values[given.kwarg.arg] = keywords | dict.fromkeys(unknown_rest, ANY_NUMBER)

    def default_of(self, declared: Value, missing: Value = ABSENT) -> Value:
        """The default that a `Field(...)`, `field(...)` or `typer.Option(...)` holds, or the value itself."""
        if not (isinstance(declared, Instance) and declared.is_a(*_DEFAULT_HOLDERS) and declared.site):
            return missing if declared is ABSENT or declared is Ellipsis else declared
        site = declared.site
        if (factory := site.keywords.get("default_factory")) is not None:
            return self.call(factory, site.replaced([]))
        default = site.get(0, "default", ABSENT)
        return missing if default is ABSENT or default is Ellipsis else default

    def _instantiate(self, cls: Class, arguments: Arguments) -> Value:
        if cls.members is not None:
            return self._member(cls.members, primitive(arguments.get(0, "value", OPAQUE)))
        if cls.inherits("typing.TypedDict"):
            return self.call(External("builtins.dict"), arguments)
        instance = self.last_instance[cls] = Instance(self.clock, cls, arguments)
        constructor = self.special(instance, "__init__")
        if not constructor and (cls.is_record or cls.inherits("typing.NamedTuple", *MODEL_BASES)):
            self.fill_fields(instance, arguments)
        elif isinstance(found := self.inherited(cls.ancestry, "__init__", instance), Bound):
            self.call(found, arguments)
        return instance

    def _member(self, members: list[Instance], wanted: Value) -> Value:
        if isinstance(wanted, Opaque):
            return OPAQUE
        for member in members:
            if member is wanted or (isinstance(wanted, SCALARS) and member.values["value"] == wanted):
                return member
        return OPAQUE

    def fill_fields(self, instance: Instance, arguments: Arguments) -> None:
        """What the generated `__init__` of a dataclass or a pydantic model does."""
        cls = instance.cls
        assert isinstance(cls, Class)
        from_environment, assuming = cls.inherits(*SETTINGS_BASES), self.assuming
        for position, name in enumerate(cls.fields()):
            self.assuming = not arguments.settled_by_default.isdisjoint((position, name))
            value = arguments.get(position, name, ABSENT)
            if value is ABSENT:
                declared = self.inherited(
                    [base for base in cls.ancestry if isinstance(base, Class)], name, cls
                )
                value = self.default_of(declared, OPAQUE)
                self.assuming |= from_environment
            self.store(instance, name, value)
        self.assuming = assuming
        if hook := self.special(instance, "__post_init__"):
            self.invoke(hook)
        elif hook := self.special(instance, "model_post_init"):
            self.invoke(hook, None)

    def attempt(self, callee: Value, arguments: Arguments) -> Value:
        """A call made from outside the project's code, which goes on whatever happens in it."""
        self.last_progress = self.steps
        outer, self.within = self.within, (*self.within, Activity(callee))
        try:
            return self.call(callee, arguments)
        except Raised:
            return OPAQUE
        except RecursionError:
            self.observer.overflowed(arguments)
            return OPAQUE
        finally:
            self.within = outer
