"""Writes the summary of one function, class or module."""

import ast
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Protocol

from msgspec.structs import replace

from conformance.languages.python.flow.bindings import Given, passed_to
from conformance.languages.python.flow.constraints import Constraints, Models, fields_given
from conformance.languages.python.flow.environments import Env
from conformance.languages.python.flow.implicit import CONSTRUCTORS, Implicit
from conformance.languages.python.flow.inference import Inference, type_name
from conformance.languages.python.flow.reads import Reads
from conformance.languages.python.flow.stdout import marked, use_of_call, with_child
from conformance.languages.python.flow.tracing import Trace, trace_of
from conformance.languages.python.flow.variables import Variables
from conformance.languages.python.flow.variants import Values
from conformance.languages.python.frameworks.registry import spec_of
from conformance.languages.python.interpreter.library.reflection import unwrapped
from conformance.languages.python.interpreter.values import (
    CONTAINERS,
    OPAQUE,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
    Value,
)
from conformance.languages.python.syntax.parsing import span_of
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.code import Call, Passed, Summary
from conformance.model.origins import UNTRACED, Origin
from conformance.model.regexes import regex

_MAY_BE_RUN = (Function, Bound, *CONTAINERS)
_BUFFERS = ("io.StringIO", "io.BytesIO")
_TAKES_A_FILE = regex(r"(?:read|load|to)_\w+|open|load|(?:iter)?parse|save|\w*(?:File|Reader|Document)")
# In an adapter, these hide no unit of the project unless it has a method of that name too.
_VALUE_METHODS = frozenset(
    [
        *(
            name
            for kind in (str, bytes, float, list, dict, set, Counter, deque, re.Match)
            for name in dir(kind)
        ),
        *("date", "time", "weekday", "timestamp", "total_seconds", "astimezone", "hexdigest"),
    ]
)


class Project(Protocol):
    inference: Inference
    reads: Reads
    plain_models: Models
    handlers: dict[Function, None]
    adapter_modules: dict[Module, None]

    def key(self, env: Env) -> str: ...


class SummaryWriter:
    def __init__(self, project: Project, env: Env) -> None:
        self._project, self._env = project, env
        self._inference = project.inference
        self._interpreter = project.inference.interpreter
        self._implicit = Implicit(project.inference)
        self._file = env.scope.module.file
        self._constraints = Constraints(project.inference, project.key, project.plain_models)
        self._trace: Trace | None = None

    def calls(self) -> tuple[Call, ...]:
        """They have values only once `summary` has traced the body."""
        if self._env.scope.function in self._project.handlers:
            self._constraints.of_handler(self._env)
        written = list(self._calls())
        return tuple(dict.fromkeys((*written, *self._constraints.calls)))

    def summary(self) -> Summary:
        self._constraints = Constraints(self._inference, self._project.key)
        variables = Variables(self._inference, self._env)
        given = variables.parameters(is_handler=self._env.scope.function in self._project.handlers)
        trace = self._trace = trace_of(self._file, self._env.node, given, variables)
        stores = (*trace.stores, *variables.left(trace.variables))
        calls = self.calls()
        checks = (*trace.checks, *self._constraints.checks)
        branches = tuple(trace.branches)
        return Summary(
            calls,
            trace.result,
            checks,
            stores,
            branches,
            tuple(variables.in_order()),
            trace.edits_in_place,
            trace.assumes_start_up,
            tuple(trace.lookups),
        )

    def _calls(self) -> Iterator[Call]:
        env, body, key = self._env, self._env.body, self._project.key
        for node, runs in self._implicit.around(env, is_handler=env.scope.function in self._project.handlers):
            yield Call("project", key(runs), span_of(self._file, node))
        with_setters = not (env.scope.function and self._only_forwards())
        for use in body.uses:
            written = use.func if type(use) is ast.Call else use
            if not (type(written) is ast.Name and written.id in env.own):  # the commonest use
                getters, setters = self._project.reads.on_the_way(written, env)
                for getter in getters:
                    yield Call("project", getter, span_of(self._file, use))
                for setter in setters if with_setters else ():
                    yield Call("project", setter, span_of(self._file, use), earlier=True)
            targets = self._inference.values(written, env)
            calls = self._called(targets, use) if type(use) is ast.Call else self._mentioned(targets, use)
            if calls and self._trace and body.handed_over.get(use, use) in self._trace.conditional:
                calls = [replace(it, conditional=True) for it in calls]
            yield from calls

    def _called(self, targets: Values, use: ast.Call) -> list[Call]:
        calls: list[Call] = []
        for target in targets:
            calls += (
                self._to_library(target, use) if isinstance(target, External) else self._call(target, use)
            )
        return calls if targets else list(self._unresolved(use))

    def _mentioned(self, targets: Values, use: ast.expr) -> list[Call]:
        """Most mentions are of data and objects, which lead nowhere."""
        calls: list[Call] = []
        for target in targets:
            if isinstance(target, External):
                calls += self._to_library(target, use) if self._is_handed_over(use, target) else ()
            elif isinstance(target, _MAY_BE_RUN) or spec_of(target):
                calls += self._call(target, use)
        return calls

    def _given(self, use: ast.expr) -> Given:
        """A function that is only mentioned counts as called: it is being handed to something that will."""
        if isinstance(use, ast.Call):
            return Given.of(use)
        taker = self._env.body.handed_over.get(use)
        return Given.handed_with(use, taker) if taker else Given()

    def _call(self, target: Value, use: ast.expr) -> Iterator[Call]:
        is_call = isinstance(use, ast.Call)
        if spec := spec_of(target):
            target = spec.handler
        callee = target.callee if isinstance(target, Bound) else target
        if function := unwrapped(target) if is_call or not isinstance(target, Instance) else None:
            called = Bound(function, (target,)) if isinstance(target, Instance) and function.owner else target
            yield self._to_project(function, called, use)
            if isinstance(callee, Function) and callee is not function:
                yield self._to_project(callee, target, use)
        elif isinstance(target, Class) and is_call:
            yield from self._construction(target, use)
        elif isinstance(callee, External) and (is_call or self._is_handed_over(use, callee)):
            yield from self._to_library(callee, use)
        elif isinstance(target, CONTAINERS) and self._env.scope.function:
            for element in self._inference.contents([target]):
                if isinstance(element, Function | Bound) and (function := unwrapped(element)):
                    runs = self._inference.called(function, element, Given(), self._env)
                    yield marked(
                        self._file, Call("project", self._project.key(runs), span_of(self._file, use))
                    )

    def _to_project(self, function: Function, target: Value, use: ast.expr) -> Call:
        given = self._given(use)
        runs = self._inference.called(function, target, given, self._env)
        arguments = passed_to(function, target, given, self._origin) if self._trace else {}
        if self._trace and function.defaults and not given.is_spread:
            arguments = Variables(self._inference, runs).defaults() | arguments
        passed = tuple([Passed(value, "", name) for name, value in arguments.items()])
        call = Call("project", self._project.key(runs), span_of(self._file, use), passed, self._receiver(use))
        return marked(self._file, call)

    def _construction(self, cls: Class, use: ast.expr) -> Iterator[Call]:
        location = span_of(self._file, use)
        fields = fields_given(cls, self._given(use), self._origin) if self._trace else UNTRACED
        self._constraints.of_construction(cls, fields, location.end)
        body = self._project.key(self._inference.env_of(cls))
        yield Call("project", body, location, (Passed(fields),), earlier=True, constructs=True)
        made = self._inference.built(cls, self._given(use), self._env)
        for name in CONSTRUCTORS:
            if isinstance(constructor := self._interpreter.attribute(cls, name, None), Function):
                call = self._to_project(constructor, Bound(constructor, (made,)), use)
                yield replace(call, constructs=name == "__init__")
        for runs in self._implicit.on_construction(cls):
            yield marked(self._file, Call("project", self._project.key(runs), location))

    def _to_library(self, callee: External, use: ast.expr) -> list[Call]:
        given = self._given(use)
        positional, passed = [], []
        for node in given.positional:
            positional.append(values := self._inference.values(node, self._env))
            passed.append(Passed(self._origin(node), _type(values)))
        if positional and _works_in_memory(callee, positional[0]):
            return []
        named = {}
        for keyword in given.keywords:
            values = named[keyword.arg] = self._inference.values(keyword.value, self._env)
            passed.append(Passed(self._origin(keyword.value), _type(values), keyword.arg or "**"))
        is_method = callee.made_from is not None or callee.name.startswith(("builtins.", "pathlib."))
        call = Call(
            "external",
            callee.name,
            span_of(self._file, use),
            tuple(passed),
            self._receiver(use) if is_method else None,
        )
        if not isinstance(use, ast.Call):
            return [call]
        if None not in named:
            keywords = {name: values[0] if values else OPAQUE for name, values in named.items() if name}
            first = [values[0] if values else OPAQUE for values in positional]
            if writes := use_of_call(self._inference.reader, callee, first, keywords):
                call = marked(self._file, call, writes)
        calls = [with_child(self._file, call)]
        for runs in self._implicit.on_library_call(use, self._env):
            calls.append(Call("project", self._project.key(runs), call.location))
        return calls

    def _origin(self, node: ast.expr) -> Origin:
        return self._trace.origins.get(node, UNTRACED) if self._trace else UNTRACED

    def _receiver(self, use: ast.expr) -> Origin | None:
        if isinstance(use, ast.Call):
            return self._origin(use.func.value) if isinstance(use.func, ast.Attribute) else None
        return getattr(self._origin(use), "of", None)

    def _is_handed_over(self, use: ast.expr, callee: External) -> bool:
        """As in `asyncio.to_thread(path.read_text)`. A variable holds a result, which is not a call."""
        if isinstance(use, ast.Name) and callee.made_from is not None:
            return False
        taker = self._env.body.handed_over.get(use)
        return taker is not None and (use in taker.args or any(it.arg == "target" for it in taker.keywords))

    def _unresolved(self, use: ast.Call) -> Iterator[Call]:
        if isinstance(use.func, ast.Attribute):
            name = use.func.attr
        elif isinstance(use.func, ast.Name) and not self._is_decorated_function(use.func.id):
            name = use.func.id
        else:
            return
        passed = (
            *(Passed(self._origin(it)) for it in use.args),
            *(Passed(self._origin(it.value), name=it.arg or "**") for it in use.keywords),
        )
        call = Call("unresolved", name, span_of(self._file, use), passed, self._receiver(use))
        # Behind an adapter, the receiver may be a library's client with a `get` of its own.
        is_own = call.receiver is not None and self._env.scope.module in self._project.adapter_modules
        if is_own and name in _VALUE_METHODS and not self._is_defined(name):
            call = replace(call, kind="external", callee=f"builtins.object.{name}")
        yield call

    def _is_defined(self, method: str) -> bool:
        return any(method in spelling(it).definitions for it in self._interpreter.layout.tree.ending(".py"))

    def _only_forwards(self) -> bool:
        """A wrapper that passes on just what it was given: the settings that it reads feed no handler."""
        env = self._env
        if env.parent is None or env.parent.scope.function is None:
            return False
        calls = [
            use
            for use in env.body.uses
            if isinstance(use, ast.Call)
            and isinstance(use.func, ast.Name)
            and self._is_decorated_function(use.func.id)
        ]
        untouched = {it for it in env.body.parameters - env.body.changed if not env.body.values[it]}
        given = (it for call in calls for it in (*call.args, *(each.value for each in call.keywords)))
        names = (it.value if isinstance(it, ast.Starred) else it for it in given)
        return bool(calls) and all(isinstance(it, ast.Name) and it.id in untouched for it in names)

    def _is_decorated_function(self, name: str) -> bool:
        """A wrapper's call to what it wraps leads back to the function whose decorator it is."""
        holder = self._inference.holder(name, self._env)
        if holder is None or holder is self._env or holder.body.parameters != {name}:
            return False
        ran = holder.scope.function and self._interpreter.last_scope.get(holder.scope.function.node)
        return bool(ran and ran.called_at and ran.called_at.decorated)


def _type(values: Values) -> str:
    return type_name(values[0]) if values else ""


def _works_in_memory(callee: External, first: Values) -> bool:
    """As in `pandas.read_csv(io.StringIO(text))`."""
    if _type(first) not in _BUFFERS or not all(type_name(it) in _BUFFERS for it in first):
        return False
    return bool(_TAKES_A_FILE.fullmatch(callee.name.rpartition(".")[2]))
