"""Who calls whom, from the handlers outwards."""

import ast
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from conformance.languages.python.flow.inference import Env, Inference, Values, type_name
from conformance.languages.python.flow.provenance import Provenance, Routine
from conformance.languages.python.flow.stdout import stdout_use, use_of_call
from conformance.languages.python.frameworks.registry import Reader, spec_of
from conformance.languages.python.interpreter.core import VIRTUAL_ROOT
from conformance.languages.python.interpreter.library.reflection import unwrapped
from conformance.languages.python.interpreter.values import (
    CONTAINERS,
    OPAQUE,
    SCALARS,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
    Scope,
    Value,
)
from conformance.languages.python.syntax.parsing import name_span, span_of
from conformance.model import code
from conformance.model.code import Call, Code, Unit
from conformance.model.spans import Span

_CONSTRUCTORS = ("__init__", "__post_init__", "model_post_init", "__new__")
_MANAGING = ("__enter__", "__aenter__", "__exit__", "__aexit__")
_BUFFERS = ("io.StringIO", "io.BytesIO")
_TAKES_A_FILE = re.compile(r"(?:read|load|to)_\w+|open|load|(?:iter)?parse|save|\w*(?:File|Reader|Document)")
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


class _OnFirstUse:
    """Most rules look no further than the adapters, and resolving the rest would be most of the work."""

    def __init__(self, resolve: Callable[[], Iterable[Call]]) -> None:
        self._resolve = resolve

    @cached_property
    def _calls(self) -> tuple[Call, ...]:
        return tuple(dict.fromkeys(self._resolve()))

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls)


class CallGraph:
    def __init__(self, reader: Reader, handlers: Iterable[Value], declaring: Iterable[Module]) -> None:
        self.reader, self.interpreter = reader, reader.interpreter
        self.inference = Inference(reader)
        self.provenance = Provenance(self.inference)
        self._defined: dict[str, bool] = {}
        self._keys: dict[Routine, str] = {}
        self._closures: Counter[ast.AST] = Counter()
        self.code = Code({}, {})
        self._initialisers: set[Routine] = set()
        receivers = [it.leading[0] for it in handlers if isinstance(it, Bound) and it.leading]
        functions = [function for handler in handlers if (function := unwrapped(handler))]
        # A class that holds handlers is part of its module's adapter; any other is a unit of its own.
        self._adapter_classes = {cls for function in functions if (cls := _class_of(function.closure))}
        self._adapters = dict.fromkeys([*(it.closure.module for it in functions), *declaring])
        for receiver in receivers:
            if isinstance(receiver, Instance) and isinstance(receiver.cls, Class):
                reader.interpreter.last_instance[receiver.cls] = receiver
        self.inference.settled.update(functions)  # a client calls them
        for module in self._adapters:
            self._unit(module)
        for cls in sorted(self._adapter_classes, key=lambda it: (it.module.name, it.node.lineno)):
            self._add_initialisers(cls)
        for function in functions:
            scope: Scope | None = function.closure
            while scope:  # a factory sets its handlers up, as a module does
                if (
                    scope.function
                    and scope.module in self._adapters
                    and scope.function.node is not function.node
                ):
                    self._initialisers.add(scope.function)
                    self.key(scope.function)
                scope = scope.parent
        for starter in self.provenance.starters():  # no handler leads there, but it may open data too
            self.key(starter)

    def key_of_handler(self, handler: Value) -> str:
        function = unwrapped(handler)
        assert function is not None
        return self.key(function)

    def key(self, routine: Routine) -> str:
        if routine not in self._keys:
            location = _location(routine)
            node = routine.tree if isinstance(routine, Module) else routine.node
            self._closures[node] += 1
            key = f"{location.path}:{location.line}:{location.column}#{self._closures[node]}"
            self._keys[routine] = key
            unit = self._unit(routine)  # first, as it says which are its initialisers
            self.code.functions[key] = code.Function(
                name=_display_name(routine),
                unit=unit,
                location=location,
                calls=_OnFirstUse(partial(self._calls, routine)),
                initialiser=routine in self._initialisers,
            )
        return self._keys[routine]

    def _unit(self, routine: Routine) -> str:
        scope = routine.closure if isinstance(routine, Function) else routine
        cls = _class_of(scope)
        owner = cls if cls and cls not in self._adapter_classes else scope.module
        key = f"{scope.module.file.name}:{owner.node.lineno if isinstance(owner, Class) else ''}"
        if key not in self.code.units:
            self.code.units[key] = Unit(
                name=_display_name(owner), location=_location(owner), adapter=owner in self._adapters
            )
            self._add_initialisers(owner)
        return key

    def _add_initialisers(self, owner: Class | Module) -> None:
        constructors = [owner.values.get(name) for name in _CONSTRUCTORS] if isinstance(owner, Class) else []
        for routine in (owner, *(it for it in constructors if isinstance(it, Function))):
            self._initialisers.add(routine)
            self.key(routine)

    def _calls(self, routine: Routine) -> Iterator[Call]:
        self.inference.settled.add(routine)
        env = self.inference.env_of(routine)
        file = env.scope.module.file
        is_function = isinstance(routine, Function)
        if isinstance(routine, Function):
            for decorator in getattr(routine.node, "decorator_list", ()):  # its wrappers run with it
                written = decorator.func if isinstance(decorator, ast.Call) else decorator
                for wrapper in self.inference.values(written, self.inference.env_of(routine.closure.module)):
                    if isinstance(wrapper, Function):
                        yield Call("project", self.key(wrapper), span_of(file, decorator))
        for manager in env.body.managers:
            for value in self.inference.values(manager, env):
                for hook in filter(None, (self.interpreter.special(value, name) for name in _MANAGING)):
                    yield Call("project", self.key(hook.callee), span_of(file, manager))
        is_guard = is_function and self._only_forwards(env)
        for use in env.body.uses:
            written = use.func if isinstance(use, ast.Call) else use
            location = span_of(file, use)
            # A local variable, the commonest use, was set by the very function that reads it.
            if not (is_function and isinstance(written, ast.Name) and env.body.is_local(written.id)):
                yield from self._read_on_the_way(written, env, location, with_setters=not is_guard)
            targets = self.inference.values(written, env)
            for target in targets:
                yield from self._call(target, use, env, location)
            if not targets and isinstance(use, ast.Call):
                yield from self._unresolved(use, env, location)

    def _call(self, target: Value, use: ast.expr, env: Env, location: Span, depth: int = 0) -> Iterator[Call]:
        """A function that is only mentioned counts as called: it is being handed to something that will."""
        is_call = isinstance(use, ast.Call)
        if isinstance(target, SCALARS):
            return
        if spec := spec_of(target):
            target = spec.handler
        callee = target.callee if isinstance(target, Bound) else target
        if function := unwrapped(target) if is_call or not isinstance(target, Instance) else None:
            self.inference.pass_arguments(function, target, use, env)
            stdout = stdout_use(env.scope.module.file, location)
            yield Call("project", self.key(function), location, stdout=stdout)
            if isinstance(callee, Function) and callee is not function:
                yield Call("project", self.key(callee), location, stdout=stdout)
        elif isinstance(target, Class) and is_call:
            yield Call("project", self.key(target), location)
            for name in _CONSTRUCTORS:
                if isinstance(constructor := self.interpreter.attribute(target, name, None), Function):
                    self.inference.pass_arguments(constructor, Bound(constructor, (target,)), use, env)
                    yield Call("project", self.key(constructor), location)
        elif isinstance(callee, External) and (is_call or self._is_handed_over(use, env)):
            given = [self.inference.values(it, env) for it in getattr(use, "args", ())]
            if _works_in_memory(callee, given):
                return
            named = [self.inference.values(it.value, env) for it in getattr(use, "keywords", ())]
            values = [*(callee.made_from or ()), *(it for options in (*given, *named) for it in options[:1])]
            types = tuple(type_name(options[0]) if options else "" for options in given)
            keywords = {
                it.arg: options[0] if options else OPAQUE
                for it, options in zip(getattr(use, "keywords", ()), named, strict=True)
            }
            positional = [options[0] if options else OPAQUE for options in given]
            is_plain = is_call and None not in keywords
            writes = use_of_call(self.reader, callee, positional, keywords) if is_plain else ""
            stdout = stdout_use(env.scope.module.file, location, writes) if writes else ""
            yield Call("external", callee.name, location, types, tuple(dict.fromkeys(_texts(values))), stdout)
        elif isinstance(target, CONTAINERS) and not depth and env.scope.function:
            for element in self.inference.contents([target]):
                if isinstance(element, Function | Bound):
                    yield from self._call(element, ast.Name(""), env, location, depth + 1)

    def _is_handed_over(self, use: ast.expr, env: Env) -> bool:
        """As in `asyncio.to_thread(path.read_text)`. A variable holds a result, which is not a call."""
        if isinstance(use, ast.Name):
            values = self.inference.values(use, env)
            if any(isinstance(it, External) and it.made_from is not None for it in values):
                return False
        return use in env.body.handed_over

    def _read_on_the_way(
        self, node: ast.expr, env: Env, location: Span, *, with_setters: bool
    ) -> Iterator[Call]:
        """The code that set the variables, and the getters, that a chain of attributes goes through."""
        setters: list[Routine] = []
        while isinstance(node, ast.Attribute):
            for base in self.inference.values(node.value, env):
                if isinstance(base, Module):
                    setters += self.provenance.of_name(node.attr, self.inference.env_of(base), env)
                elif isinstance(cls := base.cls if isinstance(base, Instance) else base, Class):
                    member = self.interpreter.attribute(cls, node.attr, None)
                    if isinstance(member, Function) and member.binding == "property":
                        yield Call("project", self.key(member), location)
                    elif not isinstance(member, Function | Bound):
                        setters.append(cls)
                setters += self.provenance.of_attribute(base, node.attr)
            node = node.value
        if isinstance(node, ast.Name) and (holder := self.inference.holder(node.id, env)):
            setters += self.provenance.of_name(node.id, holder, env)
        for setter in setters if with_setters else ():
            if isinstance(setter, Function):
                self.inference.recall_arguments(setter)
            # It does not run again for being read, so what it prints is not the reader's doing.
            yield Call("project", self.key(setter), location, stdout="diverted")

    def _unresolved(self, call: ast.Call, env: Env, location: Span) -> Iterator[Call]:
        if isinstance(call.func, ast.Attribute):
            name = call.func.attr
            # Behind an adapter, the receiver may be a library's client with a `get` of its own.
            if name in _VALUE_METHODS and env.scope.module in self._adapters and not self._is_defined(name):
                yield Call("external", f"builtins.object.{name}", location)
            else:
                yield Call("unresolved", name, location)
        elif isinstance(call.func, ast.Name) and not self._is_decorated_function(call.func.id, env):
            yield Call("unresolved", call.func.id, location)

    def _is_defined(self, method: str) -> bool:
        if method not in self._defined:
            files = self.interpreter.layout.tree.ending(".py")
            self._defined[method] = any(f"def {method}(" in file.text for file in files)
        return self._defined[method]

    def _only_forwards(self, env: Env) -> bool:
        """A wrapper that passes on just what it was given: the settings that it reads feed no handler."""
        if env.parent is None or env.parent.scope.function is None:
            return False
        calls = [
            use
            for use in env.body.uses
            if isinstance(use, ast.Call)
            and isinstance(use.func, ast.Name)
            and self._is_decorated_function(use.func.id, env)
        ]
        untouched = {it for it in env.body.parameters - env.body.changed if not env.body.values[it]}
        given = (it for call in calls for it in (*call.args, *(each.value for each in call.keywords)))
        names = (it.value if isinstance(it, ast.Starred) else it for it in given)
        return bool(calls) and all(isinstance(it, ast.Name) and it.id in untouched for it in names)

    def _is_decorated_function(self, name: str, env: Env) -> bool:
        """A wrapper's call to what it wraps leads back to the function whose decorator it is."""
        holder = self.inference.holder(name, env)
        if holder is None or holder is env or holder.body.parameters != {name}:
            return False
        ran = holder.scope.function and self.interpreter.last_scope.get(holder.scope.function.node)
        return bool(ran and ran.called_at and ran.called_at.decorated)


def _works_in_memory(callee: External, given: list[Values]) -> bool:
    """As in `pandas.read_csv(io.StringIO(text))`."""
    if not (given and given[0] and all(type_name(it) in _BUFFERS for it in given[0])):
        return False
    return bool(_TAKES_A_FILE.fullmatch(callee.name.rpartition(".")[2]))


def _texts(values: Iterable[Value], depth: int = 0) -> Iterator[str]:
    for value in values:
        if isinstance(value, Instance) and type_name(value) == "pathlib.Path" and value.state:
            value = str(value.state)
        if isinstance(value, str) and value and not value.startswith(VIRTUAL_ROOT.rstrip("/")):
            yield str.__str__(value)
        elif isinstance(value, External) and value.made_from and depth < 6:
            yield from _texts(value.made_from[:1], depth + 1)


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
