"""A Python project's units and functions, each summarised when it is first asked for."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from re import Pattern

from conformance.languages.python.flow.bindings import Given
from conformance.languages.python.flow.constraints import Models
from conformance.languages.python.flow.environments import Env
from conformance.languages.python.flow.implicit import CONSTRUCTORS
from conformance.languages.python.flow.inference import Inference
from conformance.languages.python.flow.provenance import Provenance, Routine
from conformance.languages.python.flow.reads import Reads
from conformance.languages.python.flow.stdout import may_print, may_share_output, may_start_child
from conformance.languages.python.flow.summaries import SummaryWriter
from conformance.languages.python.flow.variables import Variables
from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.interpreter.library.reflection import running
from conformance.languages.python.interpreter.values import Class, Function, Module, Scope, Value
from conformance.languages.python.syntax.parsing import name_span
from conformance.languages.python.syntax.spelling import spelling
from conformance.model import code
from conformance.model.code import Call, Effect, Entry, Summary, Unit
from conformance.model.outlines import Outline
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_START_UP = "<start-up>"  # stands for all that the interpreter ran on the way to serving
_SIGNS = {"prints": may_print, "shares-input": may_start_child, "shares-output": may_share_output}


class ProjectCode:
    def __init__(
        self,
        reader: Reader,
        home: Module,
        handlers: Iterable[Value],
        declaring: Iterable[Module],
        start_up: Iterable[Call],
    ) -> None:
        """`home` builds the server. The modules that are `declaring` have decorators that register on it."""
        self.inference = Inference(reader)
        self.provenance = Provenance(self.inference)
        self.reads = Reads(self.provenance, self.key)
        self.plain_models: Models = set()
        self.handlers = dict.fromkeys(function for each in handlers if (function := running(each)))
        self.adapter_modules = dict.fromkeys([*(it.closure.module for it in self.handlers), *declaring])
        # A class that holds handlers is part of its module's adapter; any other is a unit of its own.
        self._adapter_classes = dict.fromkeys(cls for it in self.handlers if (cls := _class_of(it.closure)))
        self._keys: dict[Env, str] = {}
        self._envs: dict[str, Env] = {}
        self._variants: Counter[ast.AST] = Counter()
        self._owners: dict[str, Class | Module] = {}
        self._units: dict[str, Unit] = {}
        self._functions = {
            _START_UP: code.Function(name=_START_UP, unit=self._unit_key(home), location=_location(home))
        }
        self._summaries = {_START_UP: Summary(tuple(start_up))}
        self._bare_calls: dict[str, tuple[Call, ...]] = {}
        self._outlines = {_START_UP: Outline()}
        self.adapters = tuple(map(self._unit_key, self.adapter_modules))

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        starters = (self.key(self.inference.as_started(it)) for it in self.provenance.starters())
        return (Entry(_START_UP, "start-up"), *(Entry(key, "other") for key in dict.fromkeys(starters)))

    def key_of_handler(self, handler: Value) -> str:
        function = running(handler)
        assert function is not None
        return self.key(self.inference.called(function, handler, Given(), self.inference.env_of(function)))

    def key(self, env: Env) -> str:
        if env not in self._keys:
            routine = _routine(env)
            location = _location(routine)
            self._variants[env.node] += 1
            key = f"{location.path}:{location.line}:{location.column}#{self._variants[env.node]}"
            key += "" if isinstance(routine, Function) else ":body"
            self._keys[env], self._envs[key] = key, env
            self._functions[key] = code.Function(
                name=_display_name(routine), unit=self._unit_key(routine), location=location
            )
        return self._keys[env]

    def function(self, key: str) -> code.Function | None:
        return self._functions.get(key)

    def summary(self, key: str) -> Summary:
        if key not in self._summaries:
            self._summaries[key] = SummaryWriter(self, self._envs[key]).summary()
        return self._summaries[key]

    def bare_calls(self, key: str) -> tuple[Call, ...]:
        if key in self._summaries:
            return self._summaries[key].calls
        if key not in self._bare_calls:
            self._bare_calls[key] = SummaryWriter(self, self._envs[key]).calls()
        return self._bare_calls[key]

    def stored_keys(self, key: str) -> set[str]:
        env = self._envs.get(key)
        if env and env.scope.function and not (env.body.outer or env.body.definitions):
            return set(map(Variables(self.inference, env).key_of, env.body.assigned_attributes))
        return {it.key for it in self.summary(key).stores}

    def outline(self, key: str) -> Outline:
        if key not in self._outlines:
            from conformance.languages.python.flow.outlines import OutlineWriter

            env = self._envs.get(key)
            self._outlines[key] = OutlineWriter(self.inference, env).outline() if env else Outline()
        return self._outlines[key]

    def unit(self, key: str) -> Unit:
        if key not in self._units:
            owner = self._owners[key]
            initialisers = (self.key(self.inference.as_started(it)) for it in self._initialisers(owner))
            self._units[key] = Unit(
                name=_display_name(owner),
                location=_location(owner),
                adapter=owner in self.adapter_modules,
                initialisers=tuple(dict.fromkeys(initialisers)),
            )
        return self._units[key]

    def declared(self) -> None:
        return None

    def may_hold(self, text: Pattern[str]) -> bool:
        return any(any(map(text.search, spelling(file).texts)) for file in self._files())

    def may_have(self, effect: Effect) -> bool:
        sign = _SIGNS.get(effect)
        return sign is None or any(file.derived(sign) for file in self._files())

    def _files(self) -> list[SourceFile]:
        return self.inference.interpreter.layout.tree.ending(".py")

    def _unit_key(self, routine: Routine) -> str:
        scope = routine.closure if isinstance(routine, Function) else routine
        cls = _class_of(scope)
        owner = cls if cls and cls not in self._adapter_classes else scope.module
        key = f"{scope.module.file.name}:{owner.node.lineno if isinstance(owner, Class) else ''}"
        self._owners.setdefault(key, owner)
        return key

    def _initialisers(self, owner: Class | Module) -> Iterator[Routine]:
        yield owner
        if isinstance(owner, Class):
            yield from (it for name in CONSTRUCTORS if isinstance(it := owner.values.get(name), Function))
            return
        for cls in (it for it in self._adapter_classes if it.module is owner):
            yield from self._initialisers(cls)
        for handler in (it for it in self.handlers if it.closure.module is owner):
            scope: Scope | None = handler.closure
            while scope:  # a factory sets its handlers up, as a module does
                if scope.function and scope.function.node is not handler.node:
                    yield scope.function
                scope = scope.parent


def _routine(env: Env) -> Routine:
    routine = env.scope.function or env.scope
    assert isinstance(routine, Function | Class | Module)
    return routine


def _class_of(scope: Scope | None) -> Class | None:
    while scope is not None and not isinstance(scope, Class):
        scope = scope.parent
    return scope


def _location(routine: Routine) -> Span:
    if isinstance(routine, Module):
        return Span(routine.file.path)
    return name_span(routine.file if isinstance(routine, Function) else routine.module.file, routine.node)


def _display_name(routine: Routine) -> str:
    if isinstance(routine, Module):
        return routine.name
    if isinstance(routine, Class):
        return routine.node.name
    return f"{routine.owner.node.name}.{routine.name}" if routine.owner else routine.name
